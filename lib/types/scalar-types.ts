// The constructors of the types that have parameters and no children.
import { formatValue } from '#platform';
import type * as K from './kinds.ts';
import { MAX_DECIMAL_PRECISION, MAX_ROW_BYTES } from './limits.ts';

export const TIME_UNITS: readonly K.TimeUnit[] = ['s', 'ms', 'us', 'ns'];

export function checkParameter(name: string, value: number, min: number, max: number): void {
  if (Number.isInteger(value) && value >= min && value <= max) return;
  const error = typeof value === 'number' ? RangeError : TypeError;
  throw new error(`The ${name} is ${formatValue(value)}, expected an integer from ${min} to ${max}`);
}

function createWithUnit<Kind extends string>(kind: Kind, unit: K.TimeUnit, constructorName: string = kind) {
  if (TIME_UNITS.includes(unit)) return { kind, name: `${constructorName}(${unit})`, unit };
  throw new RangeError(`The unit of t.${constructorName} is one of ${TIME_UNITS.join(', ')}`);
}

export function timestamp(unit: K.TimeUnit, zone?: string): K.TimestampType {
  const type = createWithUnit('timestamp', unit);
  if (zone != null && typeof zone !== 'string') throw new TypeError('The zone of t.timestamp must be a string');
  const name = zone ? `timestamp(${unit}, ${JSON.stringify(zone)})` : type.name;
  return Object.freeze({ ...type, name, zone: zone || undefined });
}

export const time = (unit: K.TimeUnit): K.TimeType => Object.freeze(createWithUnit('time', unit));

export const duration = (unit: K.TimeUnit): K.DurationType => Object.freeze(createWithUnit('duration', unit));

export const instant = (unit: K.TimeUnit = 'ns'): K.Marked<K.TimestampType, 'Instant'> =>
  Object.freeze({ ...createWithUnit('timestamp', unit, 'instant'), zone: 'UTC', jsClass: 'Instant' });

export const plainDateTime = (unit: K.TimeUnit = 'ns'): K.Marked<K.TimestampType, 'PlainDateTime'> =>
  Object.freeze({ ...createWithUnit('timestamp', unit, 'plainDateTime'), zone: undefined, jsClass: 'PlainDateTime' });

export const zonedDateTime = (unit: K.TimeUnit = 'ns'): K.ZonedDateTimeType =>
  Object.freeze({ ...createWithUnit('zonedDateTime', unit), jsClass: 'ZonedDateTime' });

export const plainDate: K.Marked<K.Date32Type, 'PlainDate'> = Object.freeze({
  kind: 'date32',
  name: 'plainDate',
  jsClass: 'PlainDate',
});

export const plainTime: K.Marked<K.TimeType, 'PlainTime'> = Object.freeze({
  kind: 'time',
  name: 'plainTime',
  unit: 'ns',
  jsClass: 'PlainTime',
});

export function decimal(precision: number, scale: number): K.DecimalType {
  checkParameter('precision of t.decimal', precision, 1, MAX_DECIMAL_PRECISION);
  checkParameter('scale of t.decimal', scale, -MAX_DECIMAL_PRECISION, MAX_DECIMAL_PRECISION);
  return Object.freeze({ kind: 'decimal', name: `decimal(${precision}, ${scale})`, precision, scale: scale + 0 });
}

export function fixedSizeBinary(size: number): K.BinaryType {
  checkParameter('size of t.fixedSizeBinary', size, 0, MAX_ROW_BYTES);
  return Object.freeze({ kind: 'binary', name: `fixedSizeBinary(${size})`, size });
}
