// What values are compared by.

import { decodeLatin1 } from '#platform';
import { type ScaledValue, scaleDecimal } from '../types/decimal.ts';
import { getJsClass } from '../types/js-class.ts';
import { getJsTypeOfType, getJsTypeOfValue, isDate, isListClass, JsType } from '../types/js-type.ts';
import { getNanoseconds } from '../types/temporal.ts';
import { getTickLength, getTimeUnit, NANOSECONDS } from '../types/time.ts';
import { getUnionMembers, getValueType, type Type } from '../types/type.ts';

/**
 * A value as JS's `<` should see it: a Date as its time, a boolean as 0 or 1, and bytes as a string with one in each
 * unit. A decimal, a date32 and a Temporal value are their stored integer.
 */
export type Key = number | bigint | string;

/** A constant in the terms of a column. One that lies between two stored integers has the lower as its key. */
export interface ScaledKey {
  readonly key: Key;
  readonly isExact: boolean;
}

/** The JS type that a value or a type compares as, if it has an order. Numbers and bigints compare with one another. */
export function getComparableType(jsType: JsType | undefined): JsType | undefined {
  if (jsType === JsType.bigint) return JsType.number;
  return jsType === JsType.array || jsType === JsType.object || isListClass(jsType) ? undefined : jsType;
}

/** A bigint that a number holds exactly becomes that number, so that equal values have one key. */
export function toKey(value: unknown): Key {
  if (typeof value === 'number' || typeof value === 'string') return value;
  // biome-ignore lint/suspicious/noDoubleEquals: it compares a number with a bigint exactly
  if (typeof value === 'bigint') return (Number(value) as unknown) == value ? Number(value) : value;
  if (typeof value === 'boolean') return +value;
  if (isDate(value)) return value.getTime();
  return decodeLatin1(value as Uint8Array);
}

export function divideDown(dividend: bigint, divisor: bigint): ScaledValue {
  const remainder = dividend % divisor;
  return { floor: dividend / divisor - (remainder < 0n ? 1n : 0n), isExact: remainder === 0n };
}

/** A number is the time of a Date, as in JS. */
function scaleTime(type: Type, value: unknown): ScaledValue | number | undefined {
  if (typeof value === 'object') {
    const nanoseconds = getNanoseconds(value, type);
    return typeof nanoseconds === 'bigint' ? divideDown(nanoseconds, getTickLength(type)) : nanoseconds;
  }
  if (getJsTypeOfType(type) !== JsType.date || getComparableType(getJsTypeOfValue(value)) !== JsType.number)
    return undefined;
  if (typeof value === 'number' && !Number.isFinite(value)) return value;
  const milliseconds = typeof value === 'bigint' ? value : BigInt(Math.floor(value as number));
  const fraction = typeof value === 'bigint' || Number.isInteger(value) ? 0n : 1n;
  return divideDown(milliseconds * NANOSECONDS.ms + fraction, getTickLength(type));
}

function scaleValue(type: Type, value: unknown): ScaledValue | number | undefined {
  if (type.kind !== 'decimal') return getTimeUnit(type) && scaleTime(type, value);
  if (typeof value === 'number' && !Number.isFinite(value)) return value;
  const isNumeric = typeof value === 'string' || typeof value === 'number' || typeof value === 'bigint';
  return isNumeric ? scaleDecimal(`${value}`, type.scale) : undefined;
}

/** `value` in the stored integers of a decimal or a time type. Undefined if it does not convert to them. */
export function toScaledKey(type: Type, value: unknown): ScaledKey | undefined {
  const scaled = scaleValue(type, value);
  if (typeof scaled === 'number') return { key: scaled, isExact: true };
  return scaled && { key: toKey(scaled.floor), isExact: scaled.isExact };
}

/** The member of `type` that has the JS type of `value`, if its values are compared by their stored integers. */
export function findScaledMember(type: Type, value: unknown): Type | undefined {
  const jsType = getJsTypeOfValue(value);
  const member = getUnionMembers(type).find((candidate) => getJsTypeOfType(candidate) === jsType);
  const memberType = member && getValueType(member);
  return memberType && isScaled(memberType, type) ? memberType : undefined;
}

/** In a union, the Dates of a date32 keep their time as their key, as other instants are compared with them. */
const isScaled = (member: Type, type: Type): boolean =>
  member.kind === 'decimal' || (member.kind !== 'list' && !!getJsClass(member)) || type.kind === 'date32';

/** Gives the key of each row of a column that is neither null nor absent. */
export function createKeyGetter(columnType: Type): (value: unknown) => Key {
  const type = getValueType(columnType);
  if (!getUnionMembers(type).some((member) => isScaled(getValueType(member), type))) return toKey;
  return (value) => {
    const member = findScaledMember(type, value);
    return member ? (toScaledKey(member, value) as ScaledKey).key : toKey(value);
  };
}
