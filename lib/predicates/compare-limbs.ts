// Evaluates an interval on integers that are stored as several limbs, with a kernel call for each limb.
import { BitwiseOp } from '../addon/compute-kernels.ts';
import type { Span } from '../addon/span.ts';
import { allocateBitmap, combineBits, fillBits, invertBits } from '../types/bitmaps.ts';
import { splitLimbs } from '../types/limbs.ts';
import { numberTypes } from '../types/numbers.ts';
import {
  createIntegerRange,
  findIntegerInterval,
  getIntegerLimits,
  type PhysicalPredicate,
} from './physical-predicate.ts';
import type { Interval } from './predicate.ts';

type CompareLimb = (limbIndex: number, predicate: PhysicalPredicate, out: Span) => void;

export type CompareLimbs = (rowCount: number, out: Span, compareLimb: CompareLimb) => void;

/** Sets the rows that are at least `bound`, or with `direction` -1 at most. Each higher limb decides unless it is equal. */
function createBoundComparison(bound: bigint, limbCount: number, direction: 1n | -1n): CompareLimbs {
  const [min, max] = getIntegerLimits(numberTypes.i64);
  const createRange = (limit: bigint): PhysicalPredicate =>
    direction > 0n ? createIntegerRange(8, limit, max, 0) : createIntegerRange(8, min, limit, 0);
  const ranges = splitLimbs(bound, limbCount).map((limb) => [createRange(limb), createRange(limb + direction)]);
  return (rowCount, out, compareLimb) => {
    const bits = allocateBitmap(rowCount);
    compareLimb(0, ranges[0][0], out);
    for (let index = 1; index < limbCount; index++) {
      compareLimb(index, ranges[index][0], bits);
      combineBits(BitwiseOp.and, rowCount, out, bits, out);
      compareLimb(index, ranges[index][1], bits);
      combineBits(BitwiseOp.or, rowCount, out, bits, out);
    }
  };
}

/** Every row is from `min` to `max`. */
export function compileForLimbs(interval: Interval, limbCount: number, min: bigint, max: bigint): CompareLimbs {
  const [low, high] = findIntegerInterval(interval.low, interval.high, min, max);
  if (low > high) return (rowCount, out) => fillBits(out, rowCount, interval.negated);
  const compareLow = createBoundComparison(low, limbCount, 1n);
  const compareHigh = createBoundComparison(high, limbCount, -1n);
  return (rowCount, out, compareLimb) => {
    const bits = allocateBitmap(rowCount);
    compareLow(rowCount, out, compareLimb);
    compareHigh(rowCount, bits, compareLimb);
    combineBits(BitwiseOp.and, rowCount, out, bits, out);
    if (interval.negated) invertBits(out, rowCount, out);
  };
}
