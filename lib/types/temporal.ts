// Converts between nanoseconds and the objects that hold a time: Dates and Temporal's. Plain ones count as UTC.
import { ConversionError } from './conversion-error.ts';
import { createUnsupportedError } from './errors.ts';
import { getJsTypeOfValue, JsType } from './js-type.ts';
import type { TemporalClass, Type } from './kinds.ts';
import { DAY_MS, DAY_NANOSECONDS, getTimeFamily, NANOSECONDS } from './time.ts';

/** The Gregorian calendar repeats after this many years and days. */
const [CYCLE_YEARS, CYCLE_DAYS] = [400, 146_097];

function checkCalendar({ calendarId }: { calendarId: string }): void {
  if (calendarId === 'iso8601') return;
  throw new ConversionError(`the calendar is ${calendarId}, expected iso8601; use withCalendar('iso8601')`, RangeError);
}

/** The year is moved into one cycle, because `Date.UTC` misreads years below 100 and has a smaller range. */
function getEpochDays(date: Temporal.PlainDate | Temporal.PlainDateTime): number {
  checkCalendar(date);
  const { year, month, day } = date;
  const cycles = Math.floor(year / CYCLE_YEARS) - 5;
  return Date.UTC(year - cycles * CYCLE_YEARS, month - 1, day) / DAY_MS + cycles * CYCLE_DAYS;
}

function getNanosecondOfDay(time: Temporal.PlainTime | Temporal.PlainDateTime): number {
  const seconds = 3600 * time.hour + 60 * time.minute + time.second;
  return 1e9 * seconds + 1e6 * time.millisecond + 1000 * time.microsecond + time.nanosecond;
}

/** Since 1970, or for a PlainTime since midnight. */
export function getTemporalNanoseconds(value: unknown, jsClass: TemporalClass): bigint {
  const dateTime = value as Temporal.PlainDateTime;
  if (jsClass === 'ZonedDateTime') checkCalendar(dateTime);
  if (jsClass === 'Instant' || jsClass === 'ZonedDateTime') return (value as Temporal.Instant).epochNanoseconds;
  const date = jsClass === 'PlainTime' ? 0n : BigInt(getEpochDays(dateTime)) * DAY_NANOSECONDS;
  return jsClass === 'PlainDate' ? date : date + BigInt(getNanosecondOfDay(dateTime));
}

/** A plain date has no zone, so it is no value of a type that has one. */
function isOfFamily(jsType: JsType | undefined, type: Type): boolean {
  const family = getTimeFamily(type);
  if (jsType === 'PlainTime') return family === 'time';
  if (jsType === 'PlainDate' || jsType === 'PlainDateTime')
    return type.kind === 'date32' || (type.kind === 'timestamp' && !type.zone);
  return family === 'instant' && (jsType === JsType.date || jsType === 'Instant' || jsType === 'ZonedDateTime');
}

/** NaN for an invalid Date. Undefined unless `value` is an object that holds the kind of time that `type` does. */
export function getNanoseconds(value: unknown, type: Type): bigint | number | undefined {
  const jsType = getJsTypeOfValue(value);
  if (!isOfFamily(jsType, type)) return undefined;
  if (jsType !== JsType.date) return getTemporalNanoseconds(value, jsType as TemporalClass);
  const milliseconds = Date.prototype.getTime.call(value);
  return Number.isNaN(milliseconds) ? milliseconds : BigInt(milliseconds) * NANOSECONDS.ms;
}

function getTemporal(): typeof Temporal {
  if (typeof Temporal !== 'undefined') return Temporal;
  throw new TypeError('The values are Temporal objects, which this runtime lacks; install a global polyfill');
}

function getDateFields(epochDays: number): [year: number, month: number, day: number] {
  const cycles = Math.floor(epochDays / CYCLE_DAYS);
  const date = new Date((epochDays - cycles * CYCLE_DAYS) * DAY_MS);
  return [date.getUTCFullYear() + cycles * CYCLE_YEARS, date.getUTCMonth() + 1, date.getUTCDate()];
}

function getTimeFields(nanoseconds: number): [number, number, number, number, number, number] {
  const getField = (length: number, count: number): number => Math.floor(nanoseconds / length) % count;
  // biome-ignore format: from hours to nanoseconds
  return [getField(3600e9, Infinity), getField(60e9, 60), getField(1e9, 60), getField(1e6, 1000), getField(1000, 1000), nanoseconds % 1000];
}

function createPlainDateTime(nanoseconds: bigint): Temporal.PlainDateTime {
  const time = ((nanoseconds % DAY_NANOSECONDS) + DAY_NANOSECONDS) % DAY_NANOSECONDS;
  const days = Number((nanoseconds - time) / DAY_NANOSECONDS);
  return new (getTemporal().PlainDateTime)(...getDateFields(days), ...getTimeFields(Number(time)));
}

const FACTORIES: Record<TemporalClass, (nanoseconds: bigint, zone: string) => unknown> = {
  Instant: (nanoseconds) => new (getTemporal().Instant)(nanoseconds),
  PlainDate: (nanoseconds) => new (getTemporal().PlainDate)(...getDateFields(Number(nanoseconds / DAY_NANOSECONDS))),
  PlainTime: (nanoseconds) => new (getTemporal().PlainTime)(...getTimeFields(Number(nanoseconds))),
  PlainDateTime: createPlainDateTime,
  ZonedDateTime: (nanoseconds, zone) => new (getTemporal().ZonedDateTime)(nanoseconds, zone),
};

/** Stored ticks may be out of range, and a stored zone may be one that this runtime does not know. */
export function createTemporal(jsClass: TemporalClass, nanoseconds: bigint, zone = 'UTC'): unknown {
  try {
    return FACTORIES[jsClass](nanoseconds, zone);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw createUnsupportedError(`a Temporal.${jsClass} of ${nanoseconds} ns (${error.message})`);
  }
}
