// Converts JS values between times of each kind and unit, decimals and numbers.

import { ConversionError, createRangeError } from '../types/conversion-error.ts';
import { scaleDecimal } from '../types/decimal.ts';
import { getJsClass } from '../types/js-class.ts';
import { NumericKind } from '../types/numbers.ts';
import { getValueFactory } from '../types/stored-values.ts';
import { getNanoseconds } from '../types/temporal.ts';
import { getTimeFamily, getTimeUnit, NANOSECONDS, toTicks } from '../types/time.ts';
import type { DecimalType, TimeUnit, Type } from '../types/type.ts';
import { getPhysicalType } from '../types/type-parts.ts';

/** Throws a conversion error if the target type cannot hold the value. */
export type ValueConverter = (value: unknown) => unknown;

export const identity: ValueConverter = (value) => value;

/** A number counts ticks of `unit`. The result is NaN for an invalid Date and for a fraction of a tick. */
function toNanoseconds(value: unknown, type: Type, unit: TimeUnit): bigint | number {
  if (typeof value === 'object') return getNanoseconds(value, type) as bigint | number;
  const isWhole = typeof value === 'bigint' || (Number.isInteger(value) && !Object.is(value, -0));
  return isWhole ? BigInt(value as number) * NANOSECONDS[unit] : Number.NaN;
}

/** A number counts ticks of the target's unit. */
function createToTimeConverter(source: Type, target: Type): ValueConverter {
  const unit = getTimeUnit(source) ?? (getTimeUnit(target) as TimeUnit);
  const createValue = getValueFactory(target) ?? identity;
  const hasBigints = getPhysicalType(target)?.name === 'i64';
  return (value) => {
    if (target.kind === 'date' && Number.isNaN(value)) return new Date(Number.NaN);
    const ticks = toTicks(toNanoseconds(value, source, unit), target);
    if (ticks === undefined) throw createRangeError(value, target.name);
    return createValue(hasBigints ? ticks : Number(ticks));
  };
}

function createFromTimeConverter(source: Type): ValueConverter {
  const unit = getTimeUnit(source) as TimeUnit;
  return (value) => {
    const nanoseconds = toNanoseconds(value, source, unit);
    return typeof nanoseconds === 'bigint' ? nanoseconds / NANOSECONDS[unit] : nanoseconds;
  };
}

/** A float holds a decimal if JS prints it with the same digits. */
function createFromDecimalConverter({ scale }: DecimalType, target: Type): ValueConverter {
  const isFloat = getPhysicalType(target)?.numericKind === NumericKind.float;
  return (value) => {
    const text = value as string;
    const scaled = isFloat ? scaleDecimal(`${Number(text)}`, scale) : scaleDecimal(text, 0);
    if (scaled?.isExact && !isFloat) return scaled.floor;
    if (scaled?.isExact && scaled.floor === scaleDecimal(text, scale)?.floor) return Number(text);
    throw createRangeError(value, target.name);
  };
}

const createRejectingConverter =
  (source: Type, target: Type): ValueConverter =>
  () => {
    throw new ConversionError(`${source.name} cannot be converted to ${target.name}`);
  };

/** Leaves every other value as it is, for the target type to accept or reject. */
export function createScalarConverter(source: Type, target: Type): ValueConverter {
  if (source.kind === 'decimal' && target.kind === 'number') return createFromDecimalConverter(source, target);
  const [family, targetFamily] = [source, target].map(getTimeFamily);
  if (family && target.kind === 'number') return createFromTimeConverter(source);
  if (family && target.kind === 'decimal') return createRejectingConverter(source, target);
  if (!targetFamily || (!family && source.kind !== 'number')) return identity;
  if (getJsClass(target) === 'ZonedDateTime') return identity;
  return family && family !== targetFamily
    ? createRejectingConverter(source, target)
    : createToTimeConverter(source, target);
}
