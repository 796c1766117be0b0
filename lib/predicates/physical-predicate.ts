// A predicate on numbers, restated on the physical values of one type. A constant is never wrapped or rounded to fit the type:
// the limits move to the nearest physical values that give the same answers.
import { allocateSpan } from '../addon/allocate.ts';
import type { Flag } from '../addon/numeric-kernels.ts';
import type { ByteWidth, Span } from '../addon/span.ts';
import type { JsType } from '../types/js-type.ts';
import { type NumberType, NumericKind, numberTypes, viewAsTypedArray } from '../types/numbers.ts';
import type { Key } from './keys.ts';
import { type Bound, type Interval, isAbove, type Membership } from './predicate.ts';

/** The physical values from `low` to `high`, at least one, or with `negated` all others. */
export interface PhysicalRange {
  readonly kind: 'range';
  /** Bigints for integers, whose range may wrap around, and numbers for floats. */
  readonly low: number | bigint;
  readonly high: number | bigint;
  readonly isFloat: Flag;
  readonly negated: Flag;
  /** `low` and `high` as physical values. */
  readonly limits: Span;
}

export type PhysicalPredicate =
  | PhysicalRange
  | { readonly kind: 'constant'; readonly result: boolean }
  /** In ascending unsigned order. */
  | { readonly kind: 'members'; readonly members: Span }
  | { readonly kind: 'any'; readonly terms: readonly PhysicalPredicate[] };

export const createConstantPredicate = (result: boolean): PhysicalPredicate => ({ kind: 'constant', result });

export const isIntegerRange = (predicate: PhysicalPredicate): predicate is PhysicalRange & { isFloat: 0 } =>
  predicate.kind === 'range' && predicate.isFloat === 0;

function writeInteger({ view, byteOffset, byteWidth }: Span, i: number, value: bigint): void {
  if (byteWidth === 8) view.setBigInt64(byteOffset + 8 * i, value, true);
  else if (byteWidth === 4) view.setInt32(byteOffset + 4 * i, Number(value), true);
  else if (byteWidth === 2) view.setInt16(byteOffset + 2 * i, Number(value), true);
  else view.setInt8(byteOffset + i, Number(value));
}

export function createIntegerRange(byteWidth: ByteWidth, low: bigint, high: bigint, negated: Flag): PhysicalPredicate {
  if (low > high) return createConstantPredicate(negated === 1);
  const limits = allocateSpan(byteWidth, 2);
  writeInteger(limits, 0, low);
  writeInteger(limits, 1, high);
  return { kind: 'range', low, high, isFloat: 0, negated, limits };
}

function createFloatRange(type: NumberType, low: number, high: number, negated: Flag): PhysicalPredicate {
  if (!(low <= high)) return createConstantPredicate(negated === 1);
  const limits = allocateSpan(type.byteWidth, 2);
  (viewAsTypedArray(limits, type) as Float64Array).set([low, high]);
  return { kind: 'range', low, high, isFloat: 1, negated, limits };
}

/** The first and the last integer of a type. */
export function getIntegerLimits({ byteWidth, numericKind }: NumberType): [bigint, bigint] {
  const size = 1n << BigInt(8 * byteWidth);
  return numericKind === NumericKind.signed ? [-size / 2n, size / 2n - 1n] : [0n, size - 1n];
}

/** The least integer from `min` on that is above the limit; past `max` if there is none. */
function findLowestInteger(limit: Bound | undefined, min: bigint, max: bigint): bigint {
  if (!limit || isAbove(min, limit)) return min;
  if (!isAbove(max, limit)) return max + 1n;
  const floor = typeof limit.key === 'bigint' ? limit.key : BigInt(Math.floor(limit.key as number));
  return isAbove(floor, limit) ? floor : floor + 1n;
}

const floatView = new DataView(new ArrayBuffer(8));

function getNextFloat(value: number, byteWidth: ByteWidth): number {
  const step = value < 0 ? -1 : 1;
  // Adding zero turns -0 into 0.
  if (byteWidth === 2) {
    floatView.setFloat16(0, value + 0);
    floatView.setInt16(0, floatView.getInt16(0) + step);
    return floatView.getFloat16(0);
  }
  if (byteWidth === 4) {
    floatView.setFloat32(0, value + 0);
    floatView.setInt32(0, floatView.getInt32(0) + step);
    return floatView.getFloat32(0);
  }
  floatView.setFloat64(0, value + 0);
  floatView.setBigInt64(0, floatView.getBigInt64(0) + BigInt(step));
  return floatView.getFloat64(0);
}

/** The least float that is above the limit, or NaN. */
function findLowestFloat(limit: Bound | undefined, byteWidth: ByteWidth): number {
  if (!limit) return -Infinity;
  const nearest = (byteWidth === 2 ? Math.f16round : byteWidth === 4 ? Math.fround : Number)(Number(limit.key));
  if (isAbove(nearest, limit)) return nearest;
  return nearest < Infinity ? getNextFloat(nearest, byteWidth) : Number.NaN;
}

/** An upper limit is a lower one of the negated values. */
const negateBound = (limit: Bound | undefined): Bound | undefined =>
  limit && { key: -(limit.key as number), inclusive: limit.inclusive };

/** The first and the last integer from `min` to `max` that is between the limits. */
export const findIntegerInterval = (
  low: Bound | undefined,
  high: Bound | undefined,
  min: bigint,
  max: bigint,
): [bigint, bigint] => [findLowestInteger(low, min, max), -findLowestInteger(negateBound(high), -max, -min)];

function convertInterval(
  type: NumberType,
  low: Bound | undefined,
  high: Bound | undefined,
  negated: Flag,
): PhysicalPredicate {
  const { byteWidth } = type;
  if (type.numericKind === NumericKind.float) {
    return createFloatRange(
      type,
      findLowestFloat(low, byteWidth),
      -findLowestFloat(negateBound(high), byteWidth),
      negated,
    );
  }
  return createIntegerRange(byteWidth, ...findIntegerInterval(low, high, ...getIntegerLimits(type)), negated);
}

/** Up to here, a pass for each member is faster than a search for each row. */
const MAX_SCANNED_MEMBERS = 8;

const UNSIGNED_TYPES: Record<ByteWidth, NumberType> = {
  1: numberTypes.u8,
  2: numberTypes.u16,
  4: numberTypes.u32,
  8: numberTypes.u64,
};

function createSortedMembers(type: NumberType, keys: readonly Key[]): PhysicalPredicate {
  const members = allocateSpan(type.byteWidth, keys.length + 1);
  const array = viewAsTypedArray(members, type) as Float64Array;
  const convert = (typeof array[0] === 'bigint' ? BigInt : Number) as (key: Key) => number;
  let size = 0;
  for (const key of keys) {
    if (type.numericKind !== NumericKind.float && typeof key === 'number' && !Number.isInteger(key)) continue;
    array[size] = convert(key);
    if (array[size] >= (key as number) && array[size] <= (key as number)) size++;
  }
  if (type.numericKind === NumericKind.float && keys.includes(0)) array[size++] = -0;
  viewAsTypedArray(members.slice(0, size), UNSIGNED_TYPES[type.byteWidth]).sort();
  return size === 0 ? createConstantPredicate(false) : { kind: 'members', members: members.slice(0, size) };
}

function convertMembership(type: NumberType, keys: readonly Key[]): PhysicalPredicate {
  const createEquality = (key: Key): PhysicalPredicate =>
    convertInterval(type, { key, inclusive: true }, { key, inclusive: true }, 0);
  const all = keys.length <= MAX_SCANNED_MEMBERS ? keys.map(createEquality) : [createSortedMembers(type, keys)];
  if (type.numericKind === NumericKind.float && keys.includes(Number.NaN))
    all.push(createFloatRange(type, -Infinity, Infinity, 1));
  const terms = all.filter(({ kind }) => kind !== 'constant');
  return terms.length > 1 ? { kind: 'any', terms } : (terms[0] ?? createConstantPredicate(false));
}

export function toPhysicalPredicate(
  predicate: Interval | Membership,
  type: NumberType,
  jsType: JsType,
): PhysicalPredicate {
  if (predicate.kind === 'members') return convertMembership(type, [...(predicate.keys.get(jsType) ?? [])]);
  return convertInterval(type, predicate.low, predicate.high, predicate.negated ? 1 : 0);
}
