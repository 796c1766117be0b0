/** An array that is the whole of its buffer, with arbitrary contents. It may be a Buffer, whose `slice` is a view. */
export const allocateUninitialized = (byteLength: number): Uint8Array<ArrayBuffer> =>
  Buffer.allocUnsafeSlow(byteLength);

/** The result may share its buffer with unrelated data, so copy it before a user sees it. */
export const concatBytes = (parts: readonly Uint8Array[]): Uint8Array => Buffer.concat(parts);

/** Whether `value` is a Node Buffer, which `decompress` gives back as one. */
export const isNodeBuffer = (value: unknown): boolean => Buffer.isBuffer(value);

/** A view of `buffer`. */
export const toNodeBuffer = (buffer: ArrayBuffer): Uint8Array<ArrayBuffer> => Buffer.from(buffer);

/** The size in bytes at which the JS heap is full. */
export const getHeapLimit = (): number => process.getBuiltinModule('node:v8').getHeapStatistics().heap_size_limit;
