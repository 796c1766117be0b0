// Translates a range of floats into the range of ALP integers that decode into it.

import type { ByteWidth } from '../addon/span.ts';
import { createIntegerRange, type PhysicalPredicate, type PhysicalRange } from '../predicates/physical-predicate.ts';

/** Parsed, because only a literal is sure to be the nearest double; `10 ** n` is not. */
const POWERS_OF_TEN = Float64Array.from({ length: 47 }, (_, i) => Number(`1e${i - 23}`));

export const getPowerOfTen = (exponent: number): number => POWERS_OF_TEN[exponent + 23];

/** The least integer in `[min, max]` that passes a monotonic `test`, or `max + 1`. */
function findFirst(min: number, max: number, test: (value: number) => boolean): number {
  let first = min;
  for (let last = max; first <= last;) {
    const middle = first + Math.floor((last - first) / 2);
    if (test(middle)) last = middle - 1;
    else first = middle + 1;
  }
  return first;
}

/** Up to here, doubles hold every integer and every difference of two. */
const MAX_SEARCHED = 2 ** 52 - 1;

/**
 * Each step of decoding is monotonic, so the limits are found by decoding, with no reasoning about rounding. Returns
 * undefined if a limit lies among integers that are too large to search.
 */
export function toAlpIntegerRange(
  range: PhysicalRange,
  e: number,
  f: number,
  integerByteWidth: ByteWidth,
): PhysicalPredicate | undefined {
  const round = range.limits.byteWidth === 4 ? Math.fround : Number;
  const multiplier = round(getPowerOfTen(f));
  const inverse = round(getPowerOfTen(-e));
  const decode = (integer: number): number => round(round(round(integer) * multiplier) * inverse);
  const isWide = integerByteWidth === 8;
  const [min, max] = isWide ? [-MAX_SEARCHED, MAX_SEARCHED] : [-(2 ** 31), 2 ** 31 - 1];
  const low = findFirst(min, max, (integer) => decode(integer) >= range.low);
  const high = findFirst(min, max, (integer) => decode(integer) > range.high) - 1;
  if (!isWide) return createIntegerRange(4, BigInt(low), BigInt(high), range.negated);
  const includesMin = decode(-(2 ** 63)) >= range.low;
  const includesMax = decode(2 ** 63) <= range.high;
  if (low > max || high < min || (low === min && !includesMin) || (high === max && !includesMax)) return undefined;
  const first = includesMin ? -(2n ** 63n) : BigInt(low);
  return createIntegerRange(8, first, includesMax ? 2n ** 63n - 1n : BigInt(high), range.negated);
}
