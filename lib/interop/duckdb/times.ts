// Vectors of instants, times and durations. Most of DuckDB's types for them count microseconds.

import { scratch } from '../../addon/scratch.ts';
import type { Span } from '../../addon/span.ts';
import { numberTypes, viewAsTypedArray } from '../../types/numbers.ts';
import { DAY_MS, MAX_DATE_DAYS, NANOSECONDS } from '../../types/time.ts';
import type { DurationType, TimestampType, TimeType, TimeUnit } from '../../types/type.ts';
import { checkIntegerRange } from '../integers.ts';
import { createConvertingWriter, createCopyingWriter, type TypeName } from './numbers.ts';
import type { VectorWriter } from './vector.ts';

const NAIVE_TYPE_NAMES: Record<TimeUnit, TypeName> = {
  s: 'TIMESTAMP_S',
  ms: 'TIMESTAMP_MS',
  us: 'TIMESTAMP',
  ns: 'TIMESTAMP_NS',
};

const viewAsWords = (ticks: Span): Int32Array =>
  viewAsTypedArray(ticks.reinterpret(4, 2 * ticks.length), numberTypes.i32);

const createFitError = (path: string, value: string, typeName: string): RangeError =>
  new RangeError(`Field ${JSON.stringify(path)} has ${value}, which DuckDB's ${typeName} cannot hold`);

/** Multiplies in place by a factor of up to a million. Returns the index of a product that overflows, or -1. */
function multiplyTicks(ticks: Span, factor: number): number {
  const words = viewAsWords(ticks);
  for (let i = 0; i < words.length; i += 2) {
    const low = (words[i] >>> 0) * factor;
    const high = words[i + 1] * factor + Math.floor(low / 2 ** 32);
    if ((high | 0) !== high) return i / 2;
    words[i] = low;
    words[i + 1] = high;
  }
  return -1;
}

/** Divides in place. Returns the index of a value that has a fraction of a microsecond, or -1. */
function divideNanoseconds(ticks: Span): number {
  const values = viewAsTypedArray(ticks, numberTypes.i64);
  for (let i = 0; i < values.length; i++) {
    if (values[i] % NANOSECONDS.us !== 0n) return i;
    values[i] /= NANOSECONDS.us;
  }
  return -1;
}

function convertToMicroseconds(ticks: Span, unit: TimeUnit, path: string, typeName: TypeName): Span {
  if (unit === 'us') return ticks;
  const index =
    unit === 'ns' ? divideNanoseconds(ticks) : multiplyTicks(ticks, Number(NANOSECONDS[unit] / NANOSECONDS.us));
  if (index < 0) return ticks;
  throw createFitError(path, `the value ${viewAsTypedArray(ticks, numberTypes.i64)[index]} ${unit}`, typeName);
}

/** Converts the `getTime()` of Dates to i64, in place. */
function convertDatesToTicks(dates: Span, path: string): Span {
  const [times, words] = [viewAsTypedArray(dates, numberTypes.f64), viewAsWords(dates)];
  for (let i = 0; i < times.length; i++) {
    const time = times[i];
    if (!(Math.abs(time) <= MAX_DATE_DAYS * DAY_MS)) throw createFitError(path, 'an invalid Date', 'TIMESTAMP_TZ');
    words[2 * i] = time;
    words[2 * i + 1] = Math.floor(time / 2 ** 32);
  }
  return dates;
}

export const createDateWriter = (path: string): VectorWriter =>
  createConvertingWriter('TIMESTAMP_TZ', (dates) =>
    convertToMicroseconds(convertDatesToTicks(dates, path), 'ms', path, 'TIMESTAMP_TZ'),
  );

export function createTimestampWriter({ unit, zone }: TimestampType, path: string): VectorWriter {
  if (!zone) return createCopyingWriter(NAIVE_TYPE_NAMES[unit]);
  if (unit === 'us' || unit === 'ns') return createCopyingWriter(unit === 'us' ? 'TIMESTAMP_TZ' : 'TIMESTAMP_TZ_NS');
  return createConvertingWriter('TIMESTAMP_TZ', (ticks) => convertToMicroseconds(ticks, unit, path, 'TIMESTAMP_TZ'));
}

export function createTimeWriter(type: TimeType, path: string): VectorWriter {
  return createConvertingWriter(type.unit === 'ns' ? 'TIME_NS' : 'TIME', (ticks) => {
    if (ticks.length > 0) checkIntegerRange(ticks, type, path, () => false);
    return type.unit === 'ns' ? ticks : convertToMicroseconds(ticks, type.unit, path, 'TIME');
  });
}

/** An interval is 32 bits of months, 32 of days and 64 of microseconds. */
function createIntervals(microseconds: Span): Span {
  const intervals = scratch.allocate(8, 2 * microseconds.length);
  const [source, target] = [viewAsWords(microseconds), viewAsWords(intervals).fill(0)];
  for (let i = 0; i < source.length; i += 2) {
    target[2 * i + 2] = source[i];
    target[2 * i + 3] = source[i + 1];
  }
  return intervals;
}

export const createDurationWriter = ({ unit }: DurationType, path: string): VectorWriter =>
  createConvertingWriter('INTERVAL', (ticks) => createIntervals(convertToMicroseconds(ticks, unit, path, 'INTERVAL')));
