/** workerd may have Node's Buffer, and a page a polyfill. As a bare identifier, bundlers would add one. */
const getBufferClass = (): typeof Buffer | undefined => globalThis.Buffer;

/** The heap limit of V8 on 64-bit desktops, for engines that do not report theirs. */
const DEFAULT_HEAP_LIMIT = 2 ** 32;

export const allocateUninitialized = (byteLength: number): Uint8Array<ArrayBuffer> => new Uint8Array(byteLength);

export function concatBytes(parts: readonly Uint8Array[]): Uint8Array {
  const bytes = new Uint8Array(parts.reduce((total, { length }) => total + length, 0));
  let byteOffset = 0;
  for (const part of parts) {
    bytes.set(part, byteOffset);
    byteOffset += part.length;
  }
  return bytes;
}

export const isNodeBuffer = (value: unknown): boolean => getBufferClass()?.isBuffer(value) ?? false;

/** A plain Uint8Array where there is no Buffer. */
export const toNodeBuffer = (buffer: ArrayBuffer): Uint8Array<ArrayBuffer> =>
  getBufferClass()?.from(buffer) ?? new Uint8Array(buffer);

let heapLimit: number | undefined;

/** Cached, because `performance.memory` collects the statistics of the whole heap. */
export function getHeapLimit(): number {
  heapLimit ??= (performance as { memory?: { jsHeapSizeLimit: number } }).memory?.jsHeapSizeLimit ?? DEFAULT_HEAP_LIMIT;
  return heapLimit;
}
