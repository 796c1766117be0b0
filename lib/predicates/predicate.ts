// What a row is compared with, apart from how the rows are stored.

import { formatValue } from '#platform';
import type { SearchMode } from '../addon/query-kernels.ts';
import { getJsTypeOfType, getJsTypeOfValue, isDate, JsType } from '../types/js-type.ts';
import { getTimeUnit, NANOSECONDS } from '../types/time.ts';
import { getUnionMembers, getValueType, type TimeUnit, type Type } from '../types/type.ts';
import {
  createKeyGetter,
  findScaledMember,
  getComparableType,
  type Key,
  type ScaledKey,
  toKey,
  toScaledKey,
} from './keys.ts';

const OPERATORS = ['<', '<=', '==', '!=', '>=', '>'] as const;
export type Operator = (typeof OPERATORS)[number];

export interface Bound {
  readonly key: Key;
  readonly inclusive: boolean;
}

interface RowKeys {
  readonly getKey: (value: unknown) => Key;
  /** Set for a union with a timestamp member. Its Dates and its timestamps then compare as ticks of this unit. */
  readonly timeUnit?: TimeUnit;
}

/** The values of one JS type between two limits, or with `negated` all other values. */
export interface Interval extends RowKeys {
  readonly kind: 'interval';
  readonly jsType: JsType;
  readonly low: Bound | undefined;
  readonly high: Bound | undefined;
  readonly negated: boolean;
}

export interface Membership extends RowKeys {
  readonly kind: 'members';
  readonly keys: ReadonlyMap<JsType, ReadonlySet<Key>>;
}

export type SearchName = keyof typeof SearchMode;

/** The strings or the binaries that have `text`, as its key, in them, at their start or at their end. */
export interface Search {
  readonly kind: 'search';
  readonly name: SearchName;
  readonly jsType: JsType;
  readonly text: string;
}

/** No predicate holds for a null. */
export type Predicate = Interval | Membership | Search;

function getTicks(date: Date, unit: TimeUnit): Key {
  const time = date.getTime();
  if (unit === 's' || Number.isNaN(time)) return time / 1000;
  return toKey((BigInt(time) * NANOSECONDS.ms) / NANOSECONDS[unit]);
}

function getUnionTimeUnit(columnType: Type): TimeUnit | undefined {
  const type = getValueType(columnType);
  if (type.kind !== 'union') return undefined;
  const timestamp = type.types.map(getValueType).find((member) => member.kind === 'timestamp' && !member.jsClass);
  return timestamp && getTimeUnit(timestamp);
}

const getRowKeys = (type: Type): RowKeys => ({ getKey: createKeyGetter(type), timeUnit: getUnionTimeUnit(type) });

function toOperand(columnType: Type, value: unknown): ScaledKey & { jsType: JsType } {
  const type = getValueType(columnType);
  const jsType = getComparableType(getJsTypeOfValue(value));
  const scaledMember = findScaledMember(type, value);
  const scaled = toScaledKey(scaledMember ?? type, value);
  if (scaled) return { ...scaled, jsType: getComparableType(getJsTypeOfType(scaledMember ?? type)) as JsType };
  const timeUnit = getUnionTimeUnit(type);
  if (timeUnit && isDate(value)) return { jsType: JsType.date, key: getTicks(value, timeUnit), isExact: true };
  const members = scaledMember ? [] : getUnionMembers(type);
  if (
    jsType !== undefined &&
    (type.kind === 'never' || members.some((member) => getComparableType(getJsTypeOfType(member)) === jsType))
  ) {
    return { jsType, key: typeof jsType === 'string' ? Number.NaN : toKey(value), isExact: true };
  }
  const hint = value === null ? '; use isNull()' : type.kind === 'struct' ? '; compare one of its fields' : '';
  throw new TypeError(`A column of ${columnType.name} cannot be compared with ${formatValue(value)}${hint}`);
}

export function createComparison(type: Type, operator: Operator, value: unknown): Interval {
  if (!OPERATORS.includes(operator)) {
    const error = typeof operator === 'string' ? RangeError : TypeError;
    throw new error(`The operator must be one of ${OPERATORS.join(' ')}, not ${formatValue(operator)}`);
  }
  const { jsType, key, isExact } = toOperand(type, value);
  const isOrdering = operator[0] === '<' || operator[0] === '>';
  // No row equals an inexact constant, and those up to its key are below it.
  const limit = isExact
    ? { key, inclusive: operator.length === 2 }
    : { key: isOrdering ? key : Number.NaN, inclusive: operator[0] !== '>' };
  const low = operator[0] === '<' ? undefined : limit;
  const high = operator[0] === '>' ? undefined : limit;
  return { kind: 'interval', jsType, low, high, negated: operator === '!=', ...getRowKeys(type) };
}

export function createBetween(type: Type, lowest: unknown, highest: unknown): Interval {
  const from = createComparison(type, '>=', lowest);
  const to = createComparison(type, '<=', highest);
  if (from.jsType === to.jsType) return { ...from, high: to.high };
  throw new TypeError(
    `No value lies between ${formatValue(lowest)} and ${formatValue(highest)}, which are of different types`,
  );
}

export function createMembership(type: Type, values: Iterable<unknown>): Membership {
  if (typeof values !== 'object' || typeof values?.[Symbol.iterator] !== 'function') {
    throw new TypeError(`isIn takes an Array, a typed array or a Set, not ${formatValue(values)}`);
  }
  const keys = new Map<JsType, Set<Key>>();
  for (const value of values) {
    if (value === null || value === undefined) continue;
    const { jsType, key, isExact } = toOperand(type, value);
    if (isExact) keys.set(jsType, (keys.get(jsType) ?? new Set<Key>()).add(key));
  }
  return { kind: 'members', keys, ...getRowKeys(type) };
}

export function createSearch(columnType: Type, name: SearchName, value: unknown): Search {
  const type = getValueType(columnType);
  const jsType = getJsTypeOfValue(value);
  const kind = jsType === JsType.string ? 'string' : jsType === JsType.binary ? 'binary' : undefined;
  const hasKind = type.kind === 'never' || getUnionMembers(type).some((member) => getValueType(member).kind === kind);
  if (kind && hasKind) return { kind: 'search', name, jsType: jsType as JsType, text: toKey(value) as string };
  throw new TypeError(`${name} cannot search a column of ${columnType.name} for ${formatValue(value)}`);
}

export const isAbove = (key: Key, low: Bound | undefined): boolean =>
  !low || (low.inclusive ? key >= low.key : key > low.key);

export const isBelow = (key: Key, high: Bound | undefined): boolean =>
  !high || (high.inclusive ? key <= high.key : key < high.key);

/** The meaning of a predicate, which every other path must agree with. */
export function evaluatePredicate(predicate: Predicate, value: unknown): boolean {
  if (value === null || value === undefined) return false;
  if (predicate.kind === 'search') {
    const { jsType, name, text } = predicate;
    return (
      getJsTypeOfValue(value) === jsType && (toKey(value) as string)[name === 'contains' ? 'includes' : name](text)
    );
  }
  const { timeUnit } = predicate;
  if (timeUnit && (typeof value === 'bigint' || isDate(value))) {
    const ticks = isDate(value) ? getTicks(value, timeUnit) : toKey(value);
    if (predicate.kind === 'members')
      return [JsType.date, JsType.number].some((jsType) => predicate.keys.get(jsType)?.has(ticks));
    return predicate.jsType === JsType.date || predicate.jsType === JsType.number
      ? isInInterval(predicate, ticks)
      : predicate.negated;
  }
  const jsType = getComparableType(getJsTypeOfValue(value));
  if (predicate.kind === 'members') return predicate.keys.get(jsType as JsType)?.has(predicate.getKey(value)) ?? false;
  return jsType === predicate.jsType ? isInInterval(predicate, predicate.getKey(value)) : predicate.negated;
}

function isInInterval(predicate: Interval, key: Key): boolean {
  return (isAbove(key, predicate.low) && isBelow(key, predicate.high)) !== predicate.negated;
}
