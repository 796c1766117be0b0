// Converts between decimal strings and unscaled integers.
import { createRangeError, createTypeMismatch } from './conversion-error.ts';
import type { DecimalType } from './kinds.ts';
import { MAX_DECIMAL_PRECISION } from './limits.ts';

export function formatDecimal(unscaled: bigint, scale: number): string {
  const text = `${unscaled}`;
  if (scale <= 0) return unscaled === 0n ? text : text + '0'.repeat(-scale);
  const signLength = unscaled < 0n ? 1 : 0;
  const pointIndex = text.length - scale;
  if (pointIndex > signLength) return `${text.slice(0, pointIndex)}.${text.slice(pointIndex)}`;
  return `${signLength ? '-' : ''}0.${text.slice(signLength).padStart(scale, '0')}`;
}

/** A number in some unit, rounded down. */
export interface ScaledValue {
  readonly floor: bigint;
  readonly isExact: boolean;
}

const DECIMAL_PATTERN = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:[eE]([+-]?\d+))?$/;

/** `text` times 10 ** `scale`; undefined if it is not a number. A magnitude beyond every decimal type is clamped. */
export function scaleDecimal(text: string, scale: number): ScaledValue | undefined {
  const match = DECIMAL_PATTERN.exec(text);
  if (!match) return undefined;
  const [, sign, whole, fraction = '', exponent = 0] = match;
  const digits = (whole + fraction).replace(/^0+/, '');
  if (digits === '') return { floor: 0n, isExact: true };
  const wholeLength = Math.max(0, digits.length - fraction.length + Number(exponent) + scale);
  const isTooLong = wholeLength > MAX_DECIMAL_PRECISION;
  const magnitude = isTooLong
    ? 10n ** BigInt(MAX_DECIMAL_PRECISION)
    : BigInt(digits.slice(0, wholeLength).padEnd(wholeLength, '0'));
  const isExact = !isTooLong && !/[1-9]/.test(digits.slice(wholeLength));
  return { floor: sign === '-' ? -magnitude - (isExact ? 0n : 1n) : magnitude, isExact };
}

const MAX_EXACT_MAGNITUDE = 2 ** 53;
const [MINUS, POINT, ZERO] = [45, 46, 48];

/** The unscaled integer of text that has exactly `scale` fraction digits, as most has, and otherwise undefined. */
function parseCanonicalDecimal(text: string, scale: number): bigint | undefined {
  const { length } = text;
  const start = text.charCodeAt(0) === MINUS ? 1 : 0;
  const pointIndex = scale > 0 ? length - scale - 1 : length;
  if (scale < 0 || pointIndex <= start || length > 2 * MAX_DECIMAL_PRECISION) return undefined;
  if (scale > 0 && text.charCodeAt(pointIndex) !== POINT) return undefined;
  let magnitude = 0;
  for (let i = start; i < length; i++) {
    const digit = text.charCodeAt(i) - ZERO;
    if (i === pointIndex) continue;
    if (digit < 0 || digit > 9) return undefined;
    magnitude = 10 * magnitude + digit;
  }
  if (magnitude < MAX_EXACT_MAGNITUDE) return BigInt(start ? -magnitude : magnitude);
  return BigInt(text.slice(0, pointIndex) + text.slice(pointIndex + 1));
}

const decimalLimits: bigint[] = [];

/** Every unscaled integer of the type is smaller in magnitude. */
export function getDecimalLimit({ precision }: DecimalType): bigint {
  decimalLimits[precision] ??= 10n ** BigInt(precision);
  return decimalLimits[precision];
}

/** The unscaled integer. Throws a ConversionError unless the type holds the value exactly. */
export function parseDecimal(text: string, type: DecimalType): bigint {
  const floor = parseCanonicalDecimal(text, type.scale);
  const scaled = floor === undefined ? scaleDecimal(text, type.scale) : { floor, isExact: true };
  if (!scaled) throw createTypeMismatch(`a decimal string (${type.name})`, text);
  const limit = getDecimalLimit(type);
  if (scaled.isExact && scaled.floor < limit && -scaled.floor < limit) return scaled.floor;
  throw createRangeError(text, type.name);
}
