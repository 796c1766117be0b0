import { decodeCodeUnits } from '../code-units.ts';

const encoder = /* @__PURE__ */ new TextEncoder();

/** Bounds the string that validation creates. */
const UTF8_CHUNK_BYTES = 1 << 20;

export function isAscii(bytes: Uint8Array): boolean {
  const { length } = bytes;
  const view = new DataView(bytes.buffer, bytes.byteOffset, length);
  let bits = 0;
  let index = 0;
  for (; index + 16 <= length; index += 16) {
    bits |= view.getInt32(index, true) | view.getInt32(index + 4, true);
    bits |= view.getInt32(index + 8, true) | view.getInt32(index + 12, true);
  }
  for (; index < length; index++) bits |= bytes[index];
  return (bits & 0x80808080) === 0;
}

export function isUtf8(bytes: Uint8Array): boolean {
  if (isAscii(bytes)) return true;
  const decoder = new TextDecoder('utf-8', { fatal: true });
  try {
    // A copy, because a TextDecoder rejects a view of a resizable buffer.
    for (let start = 0, end = 0; start < bytes.length; start = end) {
      end = start + UTF8_CHUNK_BYTES;
      decoder.decode(bytes.slice(start, end), { stream: end < bytes.length });
    }
    return true;
  } catch {
    return false;
  }
}

export const encodeUtf8 = (text: string): Uint8Array => encoder.encode(text);

export function getUtf8ByteLength(text: string): number {
  let byteLength = 0;
  for (let index = 0; index < text.length; index++) {
    const codePoint = text.codePointAt(index) as number;
    byteLength += codePoint < 0x80 ? 1 : codePoint < 0x800 ? 2 : codePoint < 0x10000 ? 3 : 4;
    if (codePoint >= 0x10000) index++;
  }
  return byteLength;
}

export function encodeLatin1(text: string): Uint8Array {
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes;
}

export const decodeLatin1: (bytes: Uint8Array, start?: number, end?: number) => string = decodeCodeUnits;

export const writeUtf8 = (text: string, target: Uint8Array, byteOffset: number, maxBytes: number): number =>
  encoder.encodeInto(text, target.subarray(byteOffset, byteOffset + maxBytes)).written;

export function writeUtf16(text: string, target: Uint8Array): void {
  const view = new DataView(target.buffer, target.byteOffset, target.length);
  for (let index = 0; index < text.length; index++) view.setUint16(2 * index, text.charCodeAt(index), true);
}
