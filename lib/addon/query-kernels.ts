import { operations } from './load.ts';
import type { BufferArgs } from './memory-kernels.ts';
import type { Flag } from './numeric-kernels.ts';
import type { ByteWidth } from './span.ts';
import type { StringArrayArgs } from './text-kernels.ts';

type B = BufferArgs;

/** The numbers are those of the kernel. */
export const SearchMode = { contains: 0, startsWith: 1, endsWith: 2 } as const;

/** With `isForExtremes`, NaN is the least word and -0 is below 0. Otherwise NaN is the greatest value, and -0 is 0. */
export type WordOrderArgs = [numericKind: number, isDescending: Flag, isForExtremes: Flag];

/** The ids in use are below `size`. `slots` has 2 u64 for each key of the capacity, and `seed` is one u64. */
export type KeySlotsArgs = [size: number, log2Capacity: number, ...slots: B, ...seed: B];

export type GroupedRowsArgs = [count: number, groupCount: number, ...ids: B];

/** The keys `base + n` for `n` below `width`. `base` has one element. */
export type DenseRangeArgs = [isDouble: Flag, width: number, ...base: B];

/**
 * A word is a u64 that has the order of the number that it stands for. Ids and rows are u32. A cell has 16 bytes: a count
 * as a double, and then a value.
 */
interface QueryKernels {
  encodeSortWords(byteWidth: ByteWidth, ...args: [...WordOrderArgs, count: number, ...values: B, ...words: B]): void;
  decodeSortWords(byteWidth: ByteWidth, ...args: [...WordOrderArgs, count: number, ...words: B, ...values: B]): void;
  /** `interval` is one u64, or for doubles one double. A result below the type's range becomes its least value. */
  floorToMultiples(
    byteWidth: ByteWidth,
    ...args: [numericKind: number, count: number, ...interval: B, ...values: B, ...out: B]
  ): void;
  /** The id of `base + n` is `1 + n`. Returns false if a value is outside the range. */
  assignDenseIds(byteWidth: ByteWidth, ...args: [...DenseRangeArgs, count: number, ...values: B, ...ids: B]): boolean;
  listDenseKeys(byteWidth: ByteWidth, ...args: [...DenseRangeArgs, ...keys: B]): void;

  pairIds(count: number, ...buffers: [...high: B, ...low: B, ...words: B]): void;
  /** Appends new keys to `keys`, and returns the new size, or `KERNEL_FAILURE` if the table is full. */
  assignWordIds(...args: [...KeySlotsArgs, ...keys: B, count: number, ...words: B, ...ids: B]): number;
  assignStringIds(...args: [...KeySlotsArgs, ...keys: StringArrayArgs, ...strings: StringArrayArgs, ...ids: B]): number;
  countGroupRows(...args: [...GroupedRowsArgs, ...cells: B]): void;
  sumGroupDoubles(...args: [...GroupedRowsArgs, ...values: B, ...cells: B]): void;
  /** A sum is the i64 of its cell, plus its carry, a double, times 2 ** 64. */
  sumGroupIntegers(
    byteWidth: ByteWidth,
    ...args: [isSigned: Flag, ...GroupedRowsArgs, ...values: B, ...cells: B, ...carries: B]
  ): void;
  /** A cell holds the complement of the least word. */
  findGroupMinima(...args: [...GroupedRowsArgs, ...words: B, ...cells: B]): void;
  /** Writes each word to `out` at the position of its group, a u32, and increments that. */
  scatterByGroup(...args: [...GroupedRowsArgs, ...words: B, ...positions: B, outCount: number, ...out: B]): void;
  /** Writes two words for each group: that of the rank `floor((count - 1) * fraction)`, and the next. */
  selectQuantiles(
    wordCount: number,
    groupCount: number,
    ...buffers: [...fraction: B, ...words: B, ...ends: B, ...workspace: B, ...out: B]
  ): void;
  /** A stable sort of `rows`, in place. `workspace` has 2 u64 for each row. */
  sortRowsByWords(count: number, ...buffers: [...words: B, ...rows: B, ...workspace: B]): void;
  /** `workspace` has 3 u64 for each row. Returns false for text with a lone surrogate. */
  sortStrings(...args: [...StringArrayArgs, isText: Flag, ...rows: B, ...workspace: B]): boolean;
  /** Returns false where the search would take quadratic time. */
  searchStrings(...args: [...StringArrayArgs, needleLength: number, ...needle: B, mode: number, ...out: B]): boolean;
}

export const queryKernels = operations as QueryKernels;
