// Strings from the memory of an instance.
import { decodeCodeUnits } from '../code-units.ts';

/** Up to here, creating a string from its code units is faster than a TextDecoder. */
const MAX_SHORT_BYTES = 12;

let decoder: InstanceType<typeof TextDecoder> | undefined;

export function readAscii(bytes: Uint8Array, address: number, length: number): string {
  if (length <= MAX_SHORT_BYTES) return decodeCodeUnits(bytes, address, address + length);
  decoder ??= new TextDecoder();
  return decoder.decode(bytes.subarray(address, address + length));
}

export const readUtf16 = (buffer: ArrayBuffer, address: number, length: number): string =>
  decodeCodeUnits(new Uint16Array(buffer, address, length));
