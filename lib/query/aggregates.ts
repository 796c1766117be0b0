// What each aggregate accumulates, and how its results are read.
import { formatValue } from '#platform';
import { allocateSpan } from '../addon/allocate.ts';
import type { TypedArray } from '../addon/memory-kernels.ts';
import { scratch } from '../addon/scratch.ts';
import { Span } from '../addon/span.ts';
import type { CanonicalArray } from '../arrays/canonical.ts';
import { PrimitiveArray } from '../arrays/physical-array.ts';
import { BuilderContext } from '../builders/array-builder.ts';
import { RowGroupBuilder } from '../builders/row-group-builder.ts';
import { toMean } from '../compute/aggregate.ts';
import { toOwnedArray } from '../compute/filter.ts';
import type { Extreme } from '../compute/min-max.ts';
import { formatDecimal, getDecimalLimit } from '../types/decimal.ts';
import { getJsClass } from '../types/js-class.ts';
import { getJsTypeOfType, JsType } from '../types/js-type.ts';
import { getKeyLimbCount, joinLimbs } from '../types/limbs.ts';
import { MAX_DECIMAL_PRECISION } from '../types/limits.ts';
import { NumericKind, numberTypes, viewAsTypedArray } from '../types/numbers.ts';
import { getValueFactory } from '../types/stored-values.ts';
import { getTimeUnit } from '../types/time.ts';
import { type Type, t } from '../types/type.ts';
import { getPhysicalType, getValueType } from '../types/type-parts.ts';
import {
  type Accumulator,
  CountAccumulator,
  DistinctAccumulator,
  FloatSumAccumulator,
  type GroupCells,
  IntegerSumAccumulator,
  NumberExtremeAccumulator,
  RankedExtremeAccumulator,
} from './accumulators.ts';
import { QuantileAccumulator } from './quantiles.ts';
import { createKeyTable } from './row-ids.ts';

export const AGGREGATE_NAMES = ['count', 'countDistinct', 'sum', 'mean', 'min', 'max', 'quantile'] as const;
export type AggregateName = (typeof AGGREGATE_NAMES)[number];

export interface Aggregate {
  /** Never nullable. */
  readonly type: Type;
  /** The result is null for a group of which these have counted nothing. Undefined if it never is. */
  readonly cells?: GroupCells;
  /** The results of at least one group, none of them null. May allocate scratch memory. */
  read(groups: Int32Array): CanonicalArray;
}

/** The accumulators of one field, which its aggregates share. */
export class FieldAccumulators {
  readonly type: Type;
  readonly valueType: Type;
  /** As errors name it. */
  readonly description: string;
  readonly byName = new Map<string, Accumulator & GroupCells>();

  constructor(type: Type, description: string) {
    this.type = type;
    this.valueType = getValueType(type).kind === 'never' ? t.f64 : getValueType(type);
    this.description = description;
  }

  getAccumulator<A extends Accumulator & GroupCells>(name: string, create: () => A): A {
    return this.byName.getOrInsertComputed(name, create) as A;
  }

  createError(aggregateName: string): TypeError {
    return new TypeError(`${this.description} has the type ${this.type.name}, which has no ${aggregateName}`);
  }
}

/** Works in place. The sign and the payload of a computed NaN depend on the CPU and on the order of the operands. */
function canonicalizeNans(doubles: Float64Array): Float64Array {
  for (let i = 0; i < doubles.length; i++) if (Number.isNaN(doubles[i])) doubles[i] = Number.NaN;
  return doubles;
}

/** The results are JS values of `type`. */
function createAggregate(type: Type, cells: GroupCells | undefined, getResult: (group: number) => unknown): Aggregate {
  const readDoubles = (groups: Int32Array): CanonicalArray => {
    const doubles = viewAsTypedArray(scratch.allocate(8, groups.length), numberTypes.f64);
    for (let i = 0; i < groups.length; i++) doubles[i] = getResult(groups[i]) as number;
    return new PrimitiveArray(Span.of(canonicalizeNans(doubles)));
  };
  const readValues = (groups: Int32Array): CanonicalArray => {
    const builder = new RowGroupBuilder(type, new BuilderContext(allocateSpan, 'declared'), 0, groups.length);
    for (const group of groups) builder.push(getResult(group));
    return builder.toCanonical();
  };
  return { type, cells, read: type === t.f64 ? readDoubles : readValues };
}

/** Faster than `createAggregate`, because a loop without calls overlaps its cache misses. */
const createDoubles = (cells: GroupCells | undefined, take: (groups: Int32Array) => Float64Array): Aggregate => ({
  type: t.f64,
  cells,
  read: (groups) => new PrimitiveArray(Span.of(take(groups))),
});

export const createCount = (cells: GroupCells): Aggregate =>
  createDoubles(undefined, (groups) => cells.takeDoubles(groups));

function takeMeans(cells: FloatSumAccumulator, groups: Int32Array): Float64Array {
  const [means, counts] = [cells.takeDoubles(groups, true), cells.takeDoubles(groups)];
  for (let i = 0; i < means.length; i++) means[i] /= counts[i];
  return canonicalizeNans(means);
}

interface Sums {
  readonly cells: GroupCells;
  /** Of the stored numbers. A bigint unless they are floats. */
  getSum(group: number): number | bigint;
  getNumber(group: number): number;
}

function accumulateSums(field: FieldAccumulators, aggregateName: string): Sums {
  const type = field.valueType;
  const physicalType = type.kind === 'bool' ? t.u8 : type.kind === 'decimal' ? t.i64 : getPhysicalType(type);
  if (!physicalType) throw field.createError(aggregateName);
  if (physicalType.numericKind === NumericKind.float) {
    const cells = field.getAccumulator('sum', () => new FloatSumAccumulator());
    return { cells, getSum: (group) => cells.getNumber(group), getNumber: (group) => cells.getNumber(group) };
  }
  const limbs = Array.from({ length: getKeyLimbCount(type) }, (_, index) =>
    field.getAccumulator(
      `sum${index}`,
      () => new IntegerSumAccumulator(physicalType.numericKind === NumericKind.signed, index),
    ),
  );
  const [cells] = limbs;
  return {
    cells,
    getSum: (group) => joinLimbs(limbs.map((limb) => limb.getBigint(group))),
    getNumber: (group) => cells.getNumber(group),
  };
}

function getSumType(type: Type): Type {
  if (type.kind === 'decimal') return t.decimal(type.precision <= 18 ? 38 : MAX_DECIMAL_PRECISION, type.scale);
  if (getJsTypeOfType(type) !== JsType.bigint) return t.f64;
  return type.kind === 'number' || type.kind === 'duration' ? type : t.i64;
}

function createSum(field: FieldAccumulators): Aggregate {
  const type = field.valueType;
  if (getTimeUnit(type) && getValueFactory(type)) throw field.createError('sum');
  const { cells, getSum, getNumber } = accumulateSums(field, 'sum');
  if (cells instanceof FloatSumAccumulator)
    return createDoubles(cells, (groups) => canonicalizeNans(cells.takeDoubles(groups, true)));
  const sumType = getSumType(type);
  const checkRange = (sum: bigint, fits: boolean): bigint => {
    if (fits) return sum;
    const [text, hint] =
      sumType.kind === 'decimal' ? [formatDecimal(sum, sumType.scale), ''] : [sum, '; cast it to t.decimal(38, 0)'];
    throw new RangeError(
      `${field.description} has the sum ${text} in a group, which does not fit ${sumType.name}${hint}`,
    );
  };
  return createAggregate(sumType, cells, (group) => {
    if (sumType === t.f64 && Math.abs(getNumber(group)) < 2 ** 53) return getNumber(group);
    const sum = getSum(group) as bigint;
    if (sumType.kind === 'decimal')
      return formatDecimal(checkRange(sum, (sum < 0n ? -sum : sum) < getDecimalLimit(sumType)), sumType.scale);
    if (sumType === t.f64) return Number(checkRange(sum, sum <= 2 ** 53 && sum >= -(2 ** 53)));
    return checkRange(sum, (sumType === t.u64 ? BigInt.asUintN : BigInt.asIntN)(64, sum) === sum);
  });
}

/** The type of a mean or a quantile. */
function getAverageType(type: Type): Type {
  if (getJsTypeOfType(type) === JsType.date) return t.date;
  return getJsClass(type) ? type : t.f64;
}

function createMean(field: FieldAccumulators): Aggregate {
  const type = field.valueType;
  const { cells, getSum, getNumber } = accumulateSums(field, 'mean');
  if (cells instanceof FloatSumAccumulator && !getValueFactory(type))
    return createDoubles(cells, (groups) => takeMeans(cells, groups));
  return createAggregate(
    getAverageType(type),
    cells,
    getValueFactory(type)
      ? (group) => toMean(type, getSum(group), cells.getCount(group))
      : (group) => getNumber(group) / cells.getCount(group),
  );
}

function createExtreme(field: FieldAccumulators, extreme: Extreme): Aggregate {
  const type = field.valueType;
  const physicalType = getPhysicalType(type);
  if (physicalType) {
    const cells = field.getAccumulator(extreme, () => new NumberExtremeAccumulator(physicalType, extreme));
    return { type, cells, read: (groups) => cells.takeValues(groups) };
  }
  createKeyTable(type, field.description);
  const cells = field.getAccumulator(extreme, () => new RankedExtremeAccumulator(type, extreme));
  return createAggregate(type, cells, (group) => cells.values[group]);
}

/** As DuckDB's `quantile_cont` does, also for infinite neighbors. Equal neighbors are exempt from its rounding. */
const interpolate = (lower: number, upper: number, weight: number): number =>
  weight === 0 || lower === upper ? lower : lower * (1 - weight) + upper * weight;

function createInterpolator(type: Type): (lower: number | bigint, upper: number | bigint, weight: number) => unknown {
  const createValue = getValueFactory(type);
  if (type.kind === 'decimal' && getPhysicalType(type))
    return (lower, upper, weight) => interpolate(Number(createValue?.(lower)), Number(createValue?.(upper)), weight);
  if (!createValue || type.kind === 'decimal')
    return (lower, upper, weight) => interpolate(Number(lower), Number(upper), weight);
  if (getJsTypeOfType(type) === JsType.date)
    return (lower, upper, weight) =>
      new Date(Math.round(interpolate(Number(createValue(lower)), Number(createValue(upper)), weight)));
  return (lower, upper, weight) =>
    createValue(BigInt(lower) + BigInt(Math.round(Number(BigInt(upper) - BigInt(lower)) * weight)));
}

/** The quantile of decimals is a number, so those that have no physical type are ordered as numbers. */
function toDoubles(values: CanonicalArray, type: Type): Span {
  const decimals = new Array(values.length);
  toOwnedArray(values, type).readValues(0, values.length, decimals, 0);
  return Span.of(Float64Array.from(decimals, Number));
}

function createQuantile(field: FieldAccumulators, fraction: number): Aggregate {
  const type = field.valueType;
  if (!(typeof fraction === 'number' && fraction >= 0 && fraction <= 1)) {
    const error = typeof fraction === 'number' ? RangeError : TypeError;
    throw new error(`The fraction of a quantile is ${formatValue(fraction)}, expected a number from 0 to 1`);
  }
  const physicalType = getPhysicalType(type);
  if (!physicalType && type.kind !== 'decimal') throw field.createError('quantile');
  const getNumbers = (values: CanonicalArray): Span =>
    physicalType ? (values as PrimitiveArray).values : toDoubles(values, type);
  const cells = field.getAccumulator('quantile', () => new QuantileAccumulator(physicalType ?? t.f64, getNumbers));
  const interpolateValues = createInterpolator(type);
  let neighbors: TypedArray | undefined;
  return createAggregate(getAverageType(type), cells, (group) => {
    neighbors ??= cells.selectNeighbors(fraction);
    const rank = (cells.getCount(group) - 1) * fraction;
    return interpolateValues(neighbors[2 * group], neighbors[2 * group + 1], rank - Math.floor(rank));
  });
}

/** Throws a TypeError if the field's type has no such aggregate. */
export function createFieldAggregate(name: AggregateName, field: FieldAccumulators, fraction: number): Aggregate {
  switch (name) {
    case 'count':
      return createCount(field.getAccumulator(name, () => new CountAccumulator()));
    case 'countDistinct':
      return createCount(
        field.getAccumulator(name, () => new DistinctAccumulator(createKeyTable(field.type, field.description))),
      );
    case 'sum':
      return createSum(field);
    case 'mean':
      return createMean(field);
    case 'quantile':
      return createQuantile(field, fraction);
    default:
      return createExtreme(field, name);
  }
}
