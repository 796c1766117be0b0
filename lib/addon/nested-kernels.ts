import { operations } from './load.ts';
import type { BufferArgs } from './memory-kernels.ts';
import type { ByteWidth } from './span.ts';

/** Rows `[start, end)` of a bitmap that is padded to whole 64-bit words. */
type BitRange = [start: number, end: number, ...bitmap: BufferArgs];
type CountedArray = [count: number, ...elements: BufferArgs];

interface NestedKernels {
  /** The first row has the first value, and each later set bit advances to the next value. */
  expandRepeats(byteWidth: ByteWidth, ...rest: [...BitRange, ...values: CountedArray, ...out: BufferArgs]): void;
  /** `precedingCount` of the values precede the first row. Returns false if a distance points before them. */
  expandLookbacks(
    byteWidth: ByteWidth,
    ...rest: [
      ...BitRange,
      ...values: CountedArray,
      precedingCount: number,
      ...distances: CountedArray,
      ...out: BufferArgs,
    ]
  ): boolean;
  /** Writes for each tag, as an i32, the number of equal tags before it. */
  computeVariantIndices(
    count: number,
    variantCount: number,
    ...rest: [...tags: BufferArgs, ...valueIndices: BufferArgs]
  ): void;
  /** Sets a bit for each byte that equals `tag`. */
  matchTags(count: number, tag: number, ...rest: [...tags: BufferArgs, ...bitmap: BufferArgs]): void;
}

export const nestedKernels = operations as NestedKernels;
