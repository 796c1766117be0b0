// How large decoded values are. `LogicalArray.estimateSize` applies a model without decoding anything large.
import { getHeapLimit } from '#platform';

/** The bytes that each kind of value takes, apart from the values inside it. A number takes its width. */
export interface SizeModel {
  readonly minimum: number;
  readonly list: number;
  readonly object: number;
  /** What a Date, a Temporal value or a decimal string takes beyond its stored number. */
  readonly boxed: number;
  readonly binary: number;
  /** If false, text counts only where each row gets a copy of it. */
  readonly countsAllText: boolean;
  /** If true, an array may answer with any upper bound that is quick to compute. */
  readonly isUpperBound: boolean;
}

/** The size as canonical arrays, which `maxBytes` and the limits of a row group refer to. */
// biome-ignore format: one model a line
export const CANONICAL_SIZE: SizeModel =
  { minimum: 1, list: 4, object: 0, boxed: 0, binary: 4, countsAllText: true, isUpperBound: false };

/** The least that V8 needs for the JS values. */
// biome-ignore format: one model a line
const HEAP_SIZE: SizeModel =
  { minimum: 8, list: 40, object: 32, boxed: 88, binary: 96, countsAllText: false, isUpperBound: false };

/** No less than either of the others. */
const SIZE_UPPER_BOUND: SizeModel = { ...HEAP_SIZE, countsAllText: true, isUpperBound: true };

/** Returns the size by `model`. Once that exceeds `maxBytes`, it may return any size that does too. */
export type SizeEstimator = (maxBytes: number, model: SizeModel) => number;

const MAX_FINITE_BOUND = 2 ** 40;

export function estimateUpperBound(estimate: SizeEstimator): number {
  const size = estimate(MAX_FINITE_BOUND, SIZE_UPPER_BOUND);
  return size > MAX_FINITE_BOUND ? Infinity : size;
}

/** Every heap is larger than this, and querying its limit is slow. */
const MIN_HEAP_BYTES = 4 << 20;

/** A full heap aborts the process, so values that cannot fit are rejected before any is created. */
export function checkFitsHeap(estimate: SizeEstimator, upperBound: number, alwaysAllowedBytes = 0): void {
  if (upperBound <= Math.max(MIN_HEAP_BYTES, alwaysAllowedBytes)) return;
  const maxBytes = Math.max(alwaysAllowedBytes, getHeapLimit());
  const byteLength = upperBound <= maxBytes ? upperBound : estimate(maxBytes, HEAP_SIZE);
  if (byteLength <= maxBytes) return;
  throw new RangeError(
    `The values would take at least ${byteLength} bytes, more than the heap has; read fewer at a time, or raise --max-old-space-size`,
  );
}
