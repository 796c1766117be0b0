// The narrowest type that holds the values of two types without children, which have the same JS type or are instants.
import { getJsClass, withJsClass } from './js-class.ts';
import { getJsTypeOfType, JsType } from './js-type.ts';
import { MAX_DECIMAL_PRECISION } from './limits.ts';
import { type NumberType, NumericKind } from './numbers.ts';
import { getTimeFamily, getTimeUnit, NANOSECONDS } from './time.ts';
import { type DecimalType, type TimeUnit, type Type, t } from './type.ts';

export function createJoinError(a: Type, b: Type): TypeError {
  const withUnit = [a, b].some(({ kind }) => kind === 'number') && [a, b].find(getTimeUnit);
  const hint = withUnit ? `; a plain bigint has no time unit, so cast it to a ${withUnit.kind} first` : '';
  return new TypeError(`No type holds both ${a.name} and ${b.name}${hint}`);
}

function joinNumbers(a: NumberType, b: NumberType): NumberType {
  if (getJsTypeOfType(a) === JsType.bigint) throw createJoinError(a, b);
  if (a.numericKind === b.numericKind) return a.byteWidth > b.byteWidth ? a : b;
  if (a.numericKind === NumericKind.float || b.numericKind === NumericKind.float) return t.f64;
  const [signed, unsigned] = a.numericKind === NumericKind.signed ? [a, b] : [b, a];
  return (
    [t.i16, t.i32].find(({ byteWidth }) => byteWidth >= signed.byteWidth && byteWidth > unsigned.byteWidth) ?? t.f64
  );
}

function joinDecimals(a: DecimalType, b: DecimalType): DecimalType {
  const scale = Math.max(a.scale, b.scale);
  const precision = Math.max(a.precision - a.scale, b.precision - b.scale) + scale;
  if (precision > MAX_DECIMAL_PRECISION) throw createJoinError(a, b);
  return t.decimal(precision, scale);
}

/** The finer unit. The zone is the one that the timestamps share, and otherwise UTC. */
function joinTimes(a: Type, b: Type): Type {
  if (getTimeFamily(a) !== getTimeFamily(b)) throw createJoinError(a, b);
  if ([a, b].every((type) => getJsTypeOfType(type) === JsType.date)) return t.date;
  const [unitA, unitB] = [a, b].map(getTimeUnit) as TimeUnit[];
  const unit = NANOSECONDS[unitA] < NANOSECONDS[unitB] ? unitA : unitB;
  if (a.kind === 'time' || a.kind === 'duration' || a.kind === 'zonedDateTime') return t[a.kind](unit);
  const zones = new Set([a, b].flatMap((type) => (type.kind === 'timestamp' ? [type.zone] : [])));
  const timestamp = t.timestamp(unit, zones.size > 1 ? 'UTC' : [...zones][0]);
  const jsClass = getJsClass(a);
  return jsClass ? (withJsClass(timestamp, jsClass) as Type) : timestamp;
}

/** Throws a TypeError if there is no such type. */
export function joinScalars(a: Type, b: Type): Type {
  if (a.kind === 'number' && b.kind === 'number') return joinNumbers(a, b);
  if (a.kind === 'decimal' && b.kind === 'decimal') return joinDecimals(a, b);
  const jsType = getJsTypeOfType(a);
  return jsType === JsType.string ? t.string : jsType === JsType.binary ? t.binary : joinTimes(a, b);
}
