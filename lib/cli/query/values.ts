// Converts the text of a value to an operand for a field of a known type.
import { parseDateTime, parseDuration, parseTimeOfDay } from '../../interop/csv/read/time-text.ts';
import { isDecimal, roundToType } from '../../interop/text/exact-float.ts';
import { divideDown } from '../../predicates/keys.ts';
import { scaleDecimal } from '../../types/decimal.ts';
import { getJsClass } from '../../types/js-class.ts';
import { type NumberType, NumericKind } from '../../types/numbers.ts';
import { createTemporal } from '../../types/temporal.ts';
import { DAY_NANOSECONDS, getTickLength, getTimeFamily, NANOSECONDS } from '../../types/time.ts';
import { getUnionMembers, getValueType, type Type } from '../../types/type.ts';
import type { Token } from './tokens.ts';

/** A float is rounded as the field's values were, so that 0.1 equals the f32 that is printed as 0.1. */
function parseNumber(text: string, type: NumberType): number | bigint | undefined {
  if (/^(NaN|[-+]?Infinity)$/.test(text)) return Number(text);
  if (!isDecimal(text)) return undefined;
  const integer = type.numericKind === NumericKind.float ? undefined : scaleDecimal(text, 0);
  if (integer?.isExact) return integer.floor;
  const rounded = roundToType(Number(text), type);
  return Number.isFinite(rounded) ? rounded : Number(text);
}

function parseInstant(text: string, type: Type): unknown {
  const nanoseconds = parseDateTime(text)?.nanoseconds;
  if (typeof nanoseconds !== 'bigint') return undefined;
  const jsClass = getJsClass(type);
  if (jsClass === 'PlainDate' || jsClass === 'PlainDateTime') return createTemporal('PlainDateTime', nanoseconds);
  const isDate = !jsClass && nanoseconds % NANOSECONDS.ms === 0n;
  return isDate ? new Date(Number(nanoseconds / NANOSECONDS.ms)) : createTemporal('Instant', nanoseconds);
}

function parseTime(text: string, type: Type): unknown {
  if (getTimeFamily(type) === 'instant') return parseInstant(text, type);
  const nanoseconds = type.kind === 'time' ? parseTimeOfDay(text) : parseDuration(text);
  if (typeof nanoseconds !== 'bigint') return undefined;
  if (getJsClass(type)) return nanoseconds < DAY_NANOSECONDS ? createTemporal('PlainTime', nanoseconds) : undefined;
  // Every value between two ticks compares as their midpoint does.
  const { floor, isExact } = divideDown(nanoseconds, getTickLength(type));
  return isExact ? floor : Number(floor) + 0.5;
}

function parseBase64(text: string): Uint8Array | undefined {
  try {
    return Uint8Array.fromBase64(text);
  } catch {
    return undefined;
  }
}

function parseScalar(text: string, type: Type): unknown {
  if (type.kind === 'number') return parseNumber(text, type);
  if (type.kind === 'decimal') return isDecimal(text) ? text : undefined;
  if (type.kind === 'bool') return /^(true|false)$/i.test(text) ? text.toLowerCase() === 'true' : undefined;
  if (type.kind === 'binary') return parseBase64(text);
  return getTimeFamily(type) && parseTime(text, type);
}

/** Undefined if the text is no value of `fieldType`. In a field of several types, quoted text is a string. */
export function parseOperand({ text, kind }: Token, fieldType: Type): unknown {
  const valueType = getValueType(fieldType);
  const members = getUnionMembers(valueType).map(getValueType);
  const hasStrings = valueType.kind === 'never' || members.some((member) => member.kind === 'string');
  if (hasStrings && kind === 'quoted') return text;
  const operand = members.map((member) => parseScalar(text, member)).find((value) => value !== undefined);
  return operand ?? (hasStrings ? text : undefined);
}
