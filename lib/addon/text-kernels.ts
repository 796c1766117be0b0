import { operations } from './load.ts';
import type { BufferArgs } from './memory-kernels.ts';

/** A buffer, preceded by its length in bytes. */
export type SizedBuffer = [byteLength: number, ...data: BufferArgs];

/** Row `i` is `data[offsets[i], offsets[i + 1])`, with u32 offsets. */
export type StringArrayArgs = [rowCount: number, ...offsets: BufferArgs, ...data: SizedBuffer];

/** What a kernel returns instead of a size when its input is malformed or its output is full. */
export const KERNEL_FAILURE = -1;

/** 256 symbols, each padded to 8 bytes, and then their lengths, which are 0 for unused codes. */
export const SYMBOL_TABLE_BYTES = 256 * 9;

export const LZ_PAGE_BYTES = 8192;
export const LZ_PADDING_BYTES = 128;

/** Lengths, offsets, codes and row indices are u32. A string result is undefined for invalid WTF-8. */
interface TextKernels {
  decodeString(...text: SizedBuffer): string | undefined;
  /** All rows as one string. Unless all are ASCII, `ends` receives the end of each row in that string. */
  decodeStringRows(...rest: [...StringArrayArgs, ...ends: BufferArgs]): string | undefined;
  /** Encodes UTF-16 rows, and converts `lengths` to bytes. Unless all are ASCII, `out` needs 3 bytes per unit. */
  encodeWtf8(
    unitCount: number,
    ...rest: [...utf16: BufferArgs, rowCount: number, ...lengths: BufferArgs, ...out: SizedBuffer]
  ): number;
  /** The lengths follow one free slot. Returns the last offset. */
  convertLengthsToOffsets(rowCount: number, ...rest: [...lengths: BufferArgs, firstOffset: number]): number;
  convertOffsetsToLengths(rowCount: number, ...rest: [...offsets: BufferArgs, ...lengths: BufferArgs]): void;
  sumTakenStringBytes(...rest: [...StringArrayArgs, count: number, ...indices: BufferArgs]): number;
  takeStrings(
    ...rest: [...StringArrayArgs, count: number, ...indices: BufferArgs, ...outOffsets: BufferArgs, ...out: SizedBuffer]
  ): number;
  /** Writes the minimum and the maximum of the rows' first 16 bytes, each padded with zeros. */
  findStringBounds(...rest: [...StringArrayArgs, ...out: BufferArgs]): void;
  /** Writes each row's code and each code's first row, and returns the number of codes. A slot has 16 bytes. */
  findDistinctStrings(
    ...rest: [
      ...StringArrayArgs,
      ...codes: BufferArgs,
      ...firstRows: BufferArgs,
      slotCount: number,
      ...hashTable: BufferArgs,
    ]
  ): number;
  /** Counts the duplicates among `pairCount` pairs of adjacent rows, up to `maxDuplicates`. */
  sampleDuplicateStrings(
    ...rest: [...StringArrayArgs, pairCount: number, maxDuplicates: number, slotCount: number, ...hashTable: BufferArgs]
  ): number;

  /** Compresses one page, and returns its size. `out` has LZ_PAGE_BYTES + LZ_PADDING_BYTES bytes. */
  compressLzPage(...rest: [...page: SizedBuffer, ...out: BufferArgs]): number;
  /** Writes `decodedSize` bytes of a page, and may overwrite LZ_PADDING_BYTES more. Returns false for a corrupt page. */
  decompressLzPage(...rest: [...page: SizedBuffer, decodedSize: number, ...out: BufferArgs]): boolean;

  getFsstWorkspaceSize(): number;
  /** Returns the estimated number of code bytes per input byte. */
  trainFsst(...rest: [...StringArrayArgs, sampleBytes: number, ...table: BufferArgs, ...workspace: BufferArgs]): number;
  encodeFsst(
    ...rest: [
      ...StringArrayArgs,
      ...table: BufferArgs,
      ...workspace: BufferArgs,
      ...lengths: BufferArgs,
      ...out: SizedBuffer,
    ]
  ): number;
  getFsstDecodedSize(...rest: [...table: BufferArgs, ...codes: SizedBuffer]): number;
  decodeFsst(
    ...rest: [...table: BufferArgs, ...StringArrayArgs, ...outOffsets: BufferArgs, ...out: SizedBuffer]
  ): number;
  /** Also returns undefined for a row of more than 8 KiB. */
  decodeFsstString(...rest: [...table: BufferArgs, ...codes: SizedBuffer]): string | undefined;
}

export const textKernels = operations as TextKernels;
