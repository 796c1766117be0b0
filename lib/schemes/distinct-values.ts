// Finds the distinct values of an input, for the schemes that build dictionaries.

import { numericKernels } from '../addon/numeric-kernels.ts';
import { scratch } from '../addon/scratch.ts';
import type { Span } from '../addon/span.ts';
import { gatherValues } from '../arrays/take.ts';
import type { SchemeInput } from './compressor.ts';

// The kernels' limits.
export const MAX_ENTRIES = 32_768;
const MAX_SAMPLE_SIZE = 1024;
const getWorkspaceBytes = (capacity: number): number => 2 * 65_536 + 8 * (3 * capacity + 1024);

/** A sample contains few of the rare values, so the capacity is many times its estimate. */
const CAPACITY_PER_EXPECTED_ENTRY = 16;

/** About what the entropy coder needs beyond the entropy, which it cannot bring below one bit. */
export const estimateCodedBits = (entropy: number): number => Math.max(1.1, entropy * 1.02 + 0.15);

export interface DistinctEstimate {
  readonly entryCount: number;
  /** In bits for each value, if it was measured. */
  readonly entropy: number;
}

const sampleEntropy = new Float64Array(new ArrayBuffer(8));

/** Hashes only a sample. */
export function estimateDistinct(values: Span, measuresEntropy: boolean): DistinctEstimate {
  const { byteWidth, length } = values;
  // Enough to contain some duplicates even if a quarter of the rows are distinct.
  const sampleSize = Math.min(length, MAX_SAMPLE_SIZE, Math.ceil(4 * Math.sqrt(length)));
  // biome-ignore format: an array and its offset belong together
  const entryCount = numericKernels.estimateDistinct(byteWidth, length, sampleSize, values.array, values.byteOffset,
    measuresEntropy ? 1 : 0, sampleEntropy, 0);
  return { entryCount, entropy: sampleEntropy[0] };
}

/** In scratch memory. The codes are u16. */
export interface Dictionary {
  readonly entries: Span;
  readonly codes: Span;
}

/** Sorted by value. Undefined if there are more than `maxEntries` entries, or far more than were expected. */
export function buildDictionary(input: SchemeInput, expectedCount: number, maxEntries: number): Dictionary | undefined {
  const { values, length, numericKind } = input;
  const { byteWidth } = values;
  const { table } = input.stats;
  const capacity = Math.min(maxEntries, Math.ceil((expectedCount + 16) * CAPACITY_PER_EXPECTED_ENTRY));
  const entries = scratch.allocate(byteWidth, capacity);
  const codes = scratch.allocate(2, length);
  const mark = scratch.mark();
  const workspace = scratch.allocate(1, getWorkspaceBytes(capacity));
  // biome-ignore format: an array and its offset belong together
  const entryCount = numericKernels.buildDictionary(byteWidth, numericKind, length, capacity, values.array, values.byteOffset,
    table.array, table.byteOffset, workspace.array, workspace.byteOffset, entries.array, entries.byteOffset,
    codes.array, codes.byteOffset);
  scratch.release(mark);
  return entryCount > 0 ? { entries: entries.slice(0, entryCount), codes } : undefined;
}

/**
 * With frequent entries first, the codes suit the entropy coder, which partitions by range. Undefined if they would still
 * cost more than `maxCost`.
 */
export function orderByFrequency({ entries, codes }: Dictionary, maxCost: number): Dictionary | undefined {
  const workspace = scratch.allocate(4, 6 * entries.length);
  const order = scratch.allocate(2, entries.length);
  const ranks = scratch.allocate(2, entries.length);
  // biome-ignore format: an array and its offset belong together
  const entropyBits = numericKernels.rankByFrequency(codes.length, entries.length, codes.array, codes.byteOffset,
    workspace.array, workspace.byteOffset, order.array, order.byteOffset, ranks.array, ranks.byteOffset);
  if ((codes.length * estimateCodedBits(entropyBits / codes.length)) / 8 > maxCost) return undefined;
  return { entries: gatherValues(entries, order), codes: gatherValues(ranks, codes) };
}
