// The builders of dates, timestamps, times and durations.
import { createRangeError, createTypeMismatch } from '../types/conversion-error.ts';
import { getJsClass } from '../types/js-class.ts';
import { getJsTypeOfValue, isDate } from '../types/js-type.ts';
import { numberTypes } from '../types/numbers.ts';
import { getNanoseconds } from '../types/temporal.ts';
import { DAY_MS, isInTickRange, toTicks } from '../types/time.ts';
import { type Date32Type, type JsClass, type Type, t, type ZonedDateTimeType } from '../types/type.ts';
import type { BuilderContext } from './array-builder.ts';
import { FieldsBuilder } from './containers.ts';
import { BigintBuilder, NumberBuilder, StringBuilder } from './scalars.ts';

const { getTime } = Date.prototype;

/** A declared type also takes any other object that holds its kind of time, unless that would drop a zone. */
function convertToTicks(value: unknown, type: Type, { allowsConversion }: BuilderContext): bigint | undefined {
  const jsType = getJsTypeOfValue(value);
  const isAllowed = jsType === getJsClass(type) || (allowsConversion && jsType !== 'ZonedDateTime');
  const nanoseconds = isAllowed ? getNanoseconds(value, type) : undefined;
  if (nanoseconds === undefined) return undefined;
  const ticks = toTicks(nanoseconds, type);
  if (ticks === undefined) throw createRangeError(value, type.name);
  return ticks;
}

export class TicksBuilder extends BigintBuilder {
  private readonly type: Type;
  private readonly jsClass: JsClass | undefined;

  constructor(context: BuilderContext, capacity: number, type: Type) {
    super(context, capacity, type.name, true);
    this.type = type;
    this.jsClass = getJsClass(type);
  }

  override push(value: unknown): void {
    const { type } = this;
    const ticks = typeof value === 'bigint' && !this.jsClass ? value : this.convertToBigint(value);
    if (type.kind === 'time' && !isInTickRange(ticks, type)) throw createRangeError(value, type.name);
    super.push(ticks);
  }

  protected override convertToBigint(value: unknown): bigint {
    const ticks = convertToTicks(value, this.type, this.context);
    if (ticks === undefined && this.jsClass) throw createTypeMismatch(`a Temporal.${this.jsClass}`, value);
    return ticks ?? super.convertToBigint(value);
  }
}

export class DateBuilder extends NumberBuilder<Float64Array> {
  constructor(context: BuilderContext, capacity: number) {
    super(context, numberTypes.f64, capacity);
  }

  push(value: unknown): void {
    const time = isDate(value) ? getTime.call(value) : Number(convertToTicks(value, t.date, this.context));
    if (Number.isNaN(time) && !isDate(value)) throw createTypeMismatch('a Date', value);
    if (this.length === this.array.length) this.grow(0);
    this.array[this.length++] = time;
  }
}

export class Date32Builder extends NumberBuilder<Int32Array> {
  private readonly type: Date32Type;

  constructor(context: BuilderContext, capacity: number, type: Date32Type) {
    super(context, numberTypes.i32, capacity);
    this.type = type;
  }

  push(value: unknown): void {
    const days = isDate(value) && !this.type.jsClass ? this.getDateDays(value) : this.convertToDays(value);
    if (this.length === this.array.length) this.grow(0);
    this.array[this.length++] = days;
  }

  private getDateDays(date: Date): number {
    const time = getTime.call(date);
    const days = Math.round(time / DAY_MS);
    if (days * DAY_MS !== time) throw createRangeError(date, 'date32, which holds midnight UTC');
    return days;
  }

  private convertToDays(value: unknown): number {
    const days = convertToTicks(value, this.type, this.context);
    if (days === undefined) throw createTypeMismatch(this.type.jsClass ? 'a Temporal.PlainDate' : 'a Date', value);
    return Number(days);
  }
}

export class ZonedDateTimeBuilder extends FieldsBuilder {
  constructor(context: BuilderContext, capacity: number, type: ZonedDateTimeType) {
    super([new TicksBuilder(context, capacity, type), new StringBuilder(context, capacity)]);
  }

  push(value: unknown): void {
    if (getJsTypeOfValue(value) !== 'ZonedDateTime') throw createTypeMismatch('a Temporal.ZonedDateTime', value);
    this.fields[0].push(value);
    this.fields[1].push((value as Temporal.ZonedDateTime).timeZoneId);
    this.length++;
  }
}
