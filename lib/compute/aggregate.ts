import { withScratch } from '../addon/scratch.ts';
import type { CanonicalStructArray } from '../arrays/canonical.ts';
import { getValidValues, hasValidity } from '../arrays/nulls.ts';
import type { PrimitiveArray } from '../arrays/physical-array.ts';
import { SumAccumulator } from '../arrays/sum-accumulator.ts';
import { divideDown } from '../predicates/keys.ts';
import { createComparison } from '../predicates/predicate.ts';
import { formatDecimal } from '../types/decimal.ts';
import { getJsTypeOfType, JsType } from '../types/js-type.ts';
import { getLimbCount, joinLimbs } from '../types/limbs.ts';
import type { NumberType } from '../types/numbers.ts';
import { getValueFactory } from '../types/stored-values.ts';
import { DAY_MS, getTimeUnit } from '../types/time.ts';
import { type DecimalType, type Type, t } from '../types/type.ts';
import { getPhysicalType, getValueType } from '../types/type-parts.ts';
import type { ChunkSlice } from './chunk-slice.ts';
import { findMatches, findNulls } from './compare.ts';

interface Totals {
  /** A bigint, except for floats. */
  readonly sum: number | bigint;
  readonly count: number;
}

export function createAggregateError(type: Type, aggregateName: string): TypeError {
  const hint = getValueType(type).kind === 'struct' ? '; take one of its fields' : '';
  return new TypeError(`A column of ${type.name} has no ${aggregateName}${hint}`);
}

function sumNumbers(type: NumberType, slices: readonly ChunkSlice[]): Totals {
  const accumulator = new SumAccumulator(type);
  for (const { view, start, end } of slices) withScratch(() => view.array.sum(accumulator, start, end));
  return { sum: accumulator.getTotal(), count: accumulator.count };
}

function sumLimbs(type: DecimalType, slices: readonly ChunkSlice[]): Totals {
  const accumulators = Array.from({ length: getLimbCount(type) }, () => new SumAccumulator(t.i64));
  for (const { view, start, end } of slices) {
    withScratch(() => {
      let values = view.array.decode(start, end);
      while (hasValidity(values)) values = getValidValues(values);
      for (const [index, limb] of (values as CanonicalStructArray).fields.entries())
        accumulators[index].add((limb as PrimitiveArray).values);
    });
  }
  return { sum: joinLimbs(accumulators.map((limb) => limb.getTotal() as bigint)), count: accumulators[0].count };
}

function computeTotals(type: Type, slices: readonly ChunkSlice[], aggregateName: string): Totals {
  const valueType = getValueType(type);
  const physicalType = getPhysicalType(valueType);
  if (physicalType) return withScratch(() => sumNumbers(physicalType, slices));
  if (valueType.kind === 'decimal') return withScratch(() => sumLimbs(valueType, slices));
  if (valueType.kind !== 'bool' && valueType.kind !== 'never') throw createAggregateError(type, aggregateName);
  const trueRows = findMatches(type, slices, createComparison(t.bool, '==', true));
  return { sum: BigInt(trueRows.count()), count: trueRows.length - findNulls(type, slices).count() };
}

export function computeSum(type: Type, slices: readonly ChunkSlice[], asBigint: boolean): number | bigint | string {
  const valueType = getValueType(type);
  if (getTimeUnit(valueType) && getValueFactory(valueType)) throw createAggregateError(type, 'sum');
  const { sum } = computeTotals(type, slices, 'sum');
  if (asBigint && (typeof sum === 'number' || valueType.kind === 'decimal'))
    throw new TypeError(
      `The sum of ${type.name} is a ${typeof sum === 'number' ? 'float' : 'decimal'}, and cannot be a bigint`,
    );
  if (typeof sum === 'number') return sum;
  if (valueType.kind === 'decimal') return formatDecimal(sum, valueType.scale);
  if (asBigint || getJsTypeOfType(valueType) === JsType.bigint) return sum;
  if (sum <= 2 ** 53 && sum >= -(2 ** 53)) return Number(sum);
  throw new RangeError(`The sum is ${sum}, which a number cannot hold exactly; use sum({ bigint: true })`);
}

export function computeMean(type: Type, slices: readonly ChunkSlice[]): unknown {
  const { sum, count } = computeTotals(type, slices, 'mean');
  return count > 0 ? toMean(getValueType(type), sum, count) : null;
}

/** `sum` is that of the stored numbers. */
export function toMean(valueType: Type, sum: number | bigint, count: number): unknown {
  if (valueType.kind === 'decimal') return Number(formatDecimal(sum as bigint, valueType.scale)) / count;
  const mean = Number(sum) / count;
  if (getJsTypeOfType(valueType) === JsType.date)
    return new Date(Math.round(valueType.kind === 'date32' ? mean * DAY_MS : mean));
  return getValueFactory(valueType)?.(divideToNearest(sum as bigint, BigInt(count))) ?? mean;
}

/** A half rounds up, as in `Math.round`. */
const divideToNearest = (dividend: bigint, divisor: bigint): bigint =>
  divideDown(2n * dividend + divisor, 2n * divisor).floor;
