import { computeKernels } from '../addon/compute-kernels.ts';
import { scratch } from '../addon/scratch.ts';
import type { ByteWidth, Span } from '../addon/span.ts';
import { findMinMax } from '../arrays/min-max.ts';
import { createCorruptionError } from '../types/errors.ts';
import { NumericKind } from '../types/numbers.ts';
import { DAY_NANOSECONDS, MAX_DATE_DAYS, NANOSECONDS } from '../types/time.ts';
import type { Type } from '../types/type.ts';

/** Converts signed integers to the byte width of `out`, which must hold them. */
export function castIntegers(values: Span, out: Span, outKind: NumericKind = NumericKind.signed): Span {
  // biome-ignore format: an array and its offset belong together
  const isExact = computeKernels.castNumbers(values.byteWidth, NumericKind.signed, out.byteWidth, outKind, values.length,
    values.array, values.byteOffset, out.array, out.byteOffset);
  if (isExact) return out;
  throw createCorruptionError(`an integer has more than ${8 * out.byteWidth} bits, expected at most that many`);
}

/** Borrows `values` if they have that byte width, and otherwise converts them in scratch memory. */
export const resizeSignedIntegers = (values: Span, byteWidth: ByteWidth): Span =>
  values.byteWidth === byteWidth ? values : castIntegers(values, scratch.allocate(byteWidth, values.length));

const getInteger = (values: Span, index: number): bigint =>
  values.byteWidth === 8 ? values.view.getBigInt64(values.byteOffset + 8 * index, true) : BigInt(values.get(index));

/** The first of the i32 or i64 `values` that is outside `[min, max]` and is not null. */
function findOutlier(values: Span, min: bigint, max: bigint, isNull: (row: number) => boolean): bigint | undefined {
  const bounds = findMinMax(values, NumericKind.signed);
  if (getInteger(bounds, 0) >= min && getInteger(bounds, 1) <= max) return undefined;
  for (let row = 0; row < values.length; row++) {
    const value = isNull(row) ? min : getInteger(values, row);
    if (value < min || value > max) return value;
  }
  return undefined;
}

export const createDateRangeError = (path: string, days: number | bigint): RangeError =>
  new RangeError(
    `Field ${JSON.stringify(path)} has a date ${days} days from 1970, but a Date is finite and within ${MAX_DATE_DAYS} days`,
  );

/** Checks at least one stored integer of a date32, a time or a decimal of one limb. `path` is the name of the field. */
export function checkIntegerRange(values: Span, type: Type, path: string, isNull: (row: number) => boolean): void {
  if (type.kind === 'date32') {
    const days = findOutlier(values, BigInt(-MAX_DATE_DAYS), BigInt(MAX_DATE_DAYS), isNull);
    if (days !== undefined) throw createDateRangeError(path, days);
  } else if (type.kind === 'time' || type.kind === 'decimal') {
    const max = type.kind === 'time' ? DAY_NANOSECONDS / NANOSECONDS[type.unit] : 10n ** BigInt(type.precision) - 1n;
    const min = type.kind === 'time' ? 0n : -max;
    const value = findOutlier(values, min, max, isNull);
    if (value !== undefined)
      throw createCorruptionError(`a ${type.name} is stored as ${value}, expected ${min} to ${max}`);
  }
}
