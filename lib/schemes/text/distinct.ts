import { scratch } from '../../addon/scratch.ts';
import type { Span } from '../../addon/span.ts';
import { KERNEL_FAILURE, textKernels } from '../../addon/text-kernels.ts';
import { getBinaryArguments } from '../../arrays/binary.ts';
import type { BinaryArray } from '../../arrays/canonical.ts';

/** Up to this many rows, hashing them all costs too little to be worth a sample. */
const MAX_UNSAMPLED_ROWS = 256;
/** Among 4 sqrt(n) pairs of rows, about 32 (k - 1) duplicates are expected if each value occurs k times; this is k = 1.25. */
const MIN_SAMPLED_DUPLICATES = 8;

export interface DistinctValues {
  /** A code for each row, in order of first appearance. */
  readonly codes: Span;
  /** The row in which each code first appears. */
  readonly firstRows: Span;
}

/** Runs `callback` with memory for a hash set, which grows to under 4 slots per row and abandons its smaller tables. */
function withHashTable(rowCount: number, callback: (slotCount: number, table: Span) => number): number {
  const mark = scratch.mark();
  // Not `2 ** n`: V8 boxes that, and would then box the length of every Span.
  const slotCount = 2 << (32 - Math.clz32(2 * rowCount - 1));
  const result = callback(slotCount, scratch.allocate(8, 2 * slotCount));
  scratch.release(mark);
  return result;
}

export function mayHaveDuplicates(canonical: BinaryArray): boolean {
  if (canonical.length <= MAX_UNSAMPLED_ROWS) return canonical.length >= 2;
  const pairCount = Math.floor(4 * Math.sqrt(canonical.length));
  const duplicateCount = withHashTable(2 * pairCount, (slotCount, { array, byteOffset }) =>
    textKernels.sampleDuplicateStrings(
      ...getBinaryArguments(canonical),
      pairCount,
      MIN_SAMPLED_DUPLICATES,
      slotCount,
      array,
      byteOffset,
    ),
  );
  return duplicateCount >= MIN_SAMPLED_DUPLICATES;
}

/** `canonical` has at least one row. Returns undefined if the hashes collide too often. */
export function findDistinctValues(canonical: BinaryArray): DistinctValues | undefined {
  const codes = scratch.allocate(4, canonical.length);
  const firstRows = scratch.allocate(4, canonical.length);
  // biome-ignore format: an array and its offset belong together
  const count = withHashTable(canonical.length, (slotCount, table) =>
    textKernels.findDistinctStrings(...getBinaryArguments(canonical), codes.array, codes.byteOffset,
      firstRows.array, firstRows.byteOffset, slotCount, table.array, table.byteOffset));
  return count === KERNEL_FAILURE ? undefined : { codes, firstRows: firstRows.slice(0, count) };
}
