// The JS values of the types whose stored form is a different JS value.
import { formatDecimal } from './decimal.ts';
import { isTypedArrayClass } from './js-type.ts';
import { joinLimbs } from './limbs.ts';
import type { NumberType } from './numbers.ts';
import { createTemporal } from './temporal.ts';
import { DAY_MS, getTickLength } from './time.ts';
import { getPhysicalType, type ListType, type Type } from './type.ts';

/** Takes the physical number, the Array of a list's items, or the JS value of the storage type. */
// biome-ignore lint/suspicious/noExplicitAny: the parameter depends on the type
export type ValueFactory = (stored: any) => unknown;

const createDate: ValueFactory = (milliseconds) => new Date(milliseconds);
const createMidnight: ValueFactory = (days) => new Date(days * DAY_MS);
const createSet: ValueFactory = (items) => new Set(items);
const createMap: ValueFactory = (entries) => new Map(entries);

function createFactory(type: Type): ValueFactory | undefined {
  if (type.kind === 'decimal') {
    const { scale } = type;
    return getPhysicalType(type)
      ? (unscaled) => formatDecimal(unscaled, scale)
      : (limbs) => formatDecimal(joinLimbs(limbs), scale);
  }
  if (!('jsClass' in type) || !type.jsClass || type.kind === 'list') return undefined;
  const { jsClass } = type;
  const tickLength = getTickLength(type);
  if (jsClass === 'ZonedDateTime') return ({ instant, zone }) => createTemporal(jsClass, instant * tickLength, zone);
  return (ticks) => createTemporal(jsClass, BigInt(ticks) * tickLength);
}

/** Undefined where the stored value is the JS value, and for typed arrays, which are copied from stored numbers. */
export function getValueFactory(type: Type): ValueFactory | undefined {
  if (type.kind === 'number') return undefined;
  if (type.kind === 'date') return createDate;
  if (type.kind === 'date32' && !type.jsClass) return createMidnight;
  if (type.kind === 'list') return type.jsClass === 'Set' ? createSet : type.jsClass === 'Map' ? createMap : undefined;
  return createFactory(type);
}

/** The physical type, if the JS values are its numbers, so that a typed array can hold them. */
export const getArrayElementType = (type: Type): NumberType | undefined =>
  getValueFactory(type) ? undefined : getPhysicalType(type);

/** The constructor of the values of a list type that holds typed arrays. */
export const getTypedArrayConstructor = ({ inner, jsClass }: ListType): NumberType['array'] | undefined =>
  jsClass === 'Uint8ClampedArray'
    ? Uint8ClampedArray
    : isTypedArrayClass(jsClass)
      ? (inner as NumberType).array
      : undefined;
