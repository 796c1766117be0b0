import type { DataReader } from 'hyparquet';
import { checkRange } from '../../random-access.ts';

export const createReader = ({ buffer, byteOffset, length }: Uint8Array): DataReader => ({
  view: new DataView(buffer, byteOffset, length),
  offset: 0,
});

/** For a range that the input itself declares. `name` identifies it in the error message. */
export function sliceBytes(bytes: Uint8Array, start: number, byteLength: number, name: string): Uint8Array {
  checkRange(bytes, start, byteLength, name);
  return bytes.subarray(start, start + byteLength);
}

/** The bytes that follow a 32-bit length at the start of `bytes`. */
export function slicePrefixed(bytes: Uint8Array, name: string): Uint8Array {
  checkRange(bytes, 0, 4, name);
  return sliceBytes(bytes, 4, (bytes[0] | (bytes[1] << 8) | (bytes[2] << 16) | (bytes[3] << 24)) >>> 0, name);
}
