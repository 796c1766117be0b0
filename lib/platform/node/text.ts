// An encoded result may share its buffer with unrelated data, so copy it before a user sees it.
// Base64 and hex need no backend: Uint8Array has them.

const viewAsBuffer = (bytes: Uint8Array): Buffer =>
  Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);

export const isAscii: (bytes: Uint8Array) => boolean = process.getBuiltinModule('node:buffer').isAscii;
export const isUtf8: (bytes: Uint8Array) => boolean = process.getBuiltinModule('node:buffer').isUtf8;

/** A lone surrogate becomes U+FFFD. */
export const encodeUtf8 = (text: string): Uint8Array => Buffer.from(text);

export const getUtf8ByteLength = (text: string): number => Buffer.byteLength(text);

/** One byte for each code unit, which must be below 256. */
export const encodeLatin1 = (text: string): Uint8Array => Buffer.from(text, 'latin1');

/** One code unit for each byte in `[start, end)`. */
export const decodeLatin1 = (bytes: Uint8Array, start = 0, end = bytes.length): string =>
  viewAsBuffer(bytes).toString('latin1', start, end);

/** Writes the whole characters that fit `maxBytes`, and returns their size. A lone surrogate becomes U+FFFD. */
export const writeUtf8 = (text: string, target: Uint8Array, byteOffset: number, maxBytes: number): number =>
  viewAsBuffer(target).write(text, byteOffset, maxBytes);

/** Writes the code units of `text`, little-endian, at the start of `target`. */
export function writeUtf16(text: string, target: Uint8Array): void {
  viewAsBuffer(target).write(text, 'utf16le');
}
