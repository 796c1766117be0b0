import { operations } from './load.ts';

export type TypedArray =
  | Int8Array
  | Uint8Array
  | Uint8ClampedArray
  | Int16Array
  | Uint16Array
  | Int32Array
  | Uint32Array
  | BigInt64Array
  | BigUint64Array
  | Float16Array
  | Float32Array
  | Float64Array;

/** Kernels take a buffer as two arguments: any typed array, and a byte offset into it. */
export type BufferArgs = [array: TypedArray, byteOffset: number];

interface MemoryKernels {
  copyBytes(byteLength: number, ...rest: [...source: BufferArgs, ...target: BufferArgs]): void;
  /** CRC-32C, as a signed 32-bit integer. */
  computeCrc32c(byteLength: number, ...data: BufferArgs): number;
  /** The number of bytes from `start` to the next 64-byte boundary. */
  getCacheLinePadding(...start: BufferArgs): number;
  adviseHugePages(byteLength: number, ...data: BufferArgs): void;
  /** Faults the pages in with one system call, instead of one page fault each. Returns whether they were new. */
  populatePages(byteLength: number, ...data: BufferArgs): boolean;
  /** The same, on the runtime's thread pool. Returns undefined if the pages are resident, or cannot be populated. */
  populatePagesAsync(byteLength: number, ...data: BufferArgs): Promise<void> | undefined;
  /** Returns the pages to the operating system now, where that is supported. Their contents are lost. */
  discardPages(byteLength: number, ...data: BufferArgs): void;
}

export const memoryKernels = operations as MemoryKernels;
