import { scratch } from '../../addon/scratch.ts';
import { type ByteWidth, Span } from '../../addon/span.ts';
import { type BooleanArray, CanonicalStructArray } from '../../arrays/canonical.ts';
import { PrimitiveArray } from '../../arrays/physical-array.ts';
import { getBit } from '../../types/bitmaps.ts';
import type { NumberType } from '../../types/numbers.ts';
import { DAY_MS, MAX_DATE_DAYS } from '../../types/time.ts';
import { getPhysicalType, hasNullSlots, TIME_UNITS, type TimeUnit, type Type, t } from '../../types/type.ts';
import { decodeDecimals } from '../decimals.ts';
import { checkIntegerRange, createDateRangeError, resizeSignedIntegers } from '../integers.ts';
import { type ArrowArray, getIntegerType } from './arrays.ts';
import { describeArrowType, getDefaultBitWidth, getIntervalType, INTERVAL_NAMES } from './column-metadata.ts';
import { getKinds, NOT_A_TIME } from './hints.ts';
import { createCheckedType, type FieldContext, readBitmap, type ValueReader } from './reader.ts';
import { DateUnit } from './schema.ts';
import { type RowSelection, takeBits, takeFixedWidthRows, takeIntegers, takeNumbers } from './selection.ts';

const MAX_DATE_MS = MAX_DATE_DAYS * DAY_MS;

const createZeroCopyReader = (type: Type): ValueReader => ({
  type,
  acceptsNullRows: true,
  readValues: (array, rows) => takeNumbers(array.values, rows),
});

/** Tells whether an index into `rows` is that of a null. It reads the bitmap on its first call. */
function createNullTest(array: ArrowArray, rows: RowSelection): (index: number) => boolean {
  let validity: BooleanArray | undefined;
  return (index) => {
    validity ??= readBitmap(array, rows);
    return getBit(validity.bits, index) === 0;
  };
}

export const createBoolReader = (): ValueReader => ({
  type: t.bool,
  acceptsNullRows: true,
  readValues: (array, rows) => takeBits(array.values, array.bitOffset, rows),
});

export const createIntegerReader = ({ field }: FieldContext): ValueReader =>
  createZeroCopyReader(getIntegerType(field.type));

export const createFloatReader = ({ field }: FieldContext): ValueReader =>
  createZeroCopyReader([t.f16, t.f32, t.f64][field.type.precision as number]);

const getUnit = ({ field }: FieldContext): TimeUnit => TIME_UNITS[field.type.unit as number];

export const createDurationReader = (context: FieldContext): ValueReader =>
  createZeroCopyReader(t.duration(getUnit(context)));

/** For a type that has fewer values than the integers that store it. */
const createRangeCheckingReader = (type: Type, path: string): ValueReader => ({
  type,
  acceptsNullRows: true,
  readValues(array, rows) {
    const { values } = takeNumbers(array.values, rows);
    checkIntegerRange(values, type, path, createNullTest(array, rows));
    return new PrimitiveArray(resizeSignedIntegers(values, (getPhysicalType(type) as NumberType).byteWidth));
  },
});

export const createTimeReader = (context: FieldContext): ValueReader =>
  createRangeCheckingReader(t.time(getUnit(context)), context.path);

export function createDecimalReader(context: FieldContext): ValueReader {
  const { precision = 0, scale = 0, bitWidth = 128 } = context.field.type;
  const type = createCheckedType(context, () => t.decimal(precision, scale));
  const byteWidth = bitWidth / 8;
  return {
    type,
    metadata: describeArrowType(bitWidth === getDefaultBitWidth(precision) ? undefined : `Decimal${bitWidth}`),
    acceptsNullRows: hasNullSlots(type),
    readValues(array, rows) {
      context.budget.add(byteWidth * rows.count);
      const bytes = takeFixedWidthRows(array.values, byteWidth, rows);
      return decodeDecimals(bytes, { byteWidth }, type, createNullTest(array, rows));
    },
  };
}

/** Extracts the integer at `byteOffset` in each of the rows that fill `bytes`. */
function extractField(bytes: Span, rowCount: number, byteOffset: number, byteWidth: ByteWidth): PrimitiveArray {
  const values = scratch.allocate(byteWidth, rowCount);
  const rowBytes = bytes.length / rowCount;
  for (let word = 0; word < byteWidth; word += 4) {
    for (let row = 0; row < rowCount; row++) {
      const value = bytes.view.getInt32(bytes.byteOffset + row * rowBytes + byteOffset + word, true);
      values.view.setInt32(values.byteOffset + row * byteWidth + word, value, true);
    }
  }
  return new PrimitiveArray(values);
}

export function createIntervalReader({ field, budget }: FieldContext): ValueReader {
  const unit = field.type.unit as number;
  const type = getIntervalType(unit);
  const byteWidth = 4 << unit;
  return {
    type,
    metadata: describeArrowType(INTERVAL_NAMES[unit]),
    readValues(array, rows) {
      budget.add(byteWidth * rows.count);
      const bytes = takeFixedWidthRows(array.values, byteWidth, rows);
      if (type.kind !== 'struct') return new PrimitiveArray(bytes.reinterpret(4, rows.count));
      const fields = type.types.map((part, i) =>
        extractField(bytes, rows.count, 4 * i, (part as NumberType).byteWidth),
      );
      return new CanonicalStructArray(rows.count, fields);
    },
  };
}

/** Checks milliseconds, and replaces NOT_A_TIME with NaN in place. `path` is the name of the field. */
export function convertToDates(times: Float64Array, path: string): Span {
  for (let i = 0; i < times.length; i++) {
    if (Math.abs(times[i]) <= MAX_DATE_MS) continue;
    if (times[i] !== NOT_A_TIME) throw createDateRangeError(path, times[i] / DAY_MS);
    times[i] = Number.NaN;
  }
  return Span.of(times);
}

const createMillisecondsReader = (path: string, typeName?: string): ValueReader => ({
  type: t.date,
  metadata: describeArrowType(typeName),
  readValues: (array, rows) => new PrimitiveArray(convertToDates(takeIntegers(array.values, rows), path)),
});

export const createDateReader = ({ field, path }: FieldContext): ValueReader =>
  field.type.unit === DateUnit.day
    ? createRangeCheckingReader(t.date32, path)
    : createMillisecondsReader(path, 'Date64');

export function createTimestampReader(context: FieldContext): ValueReader {
  const { field, path } = context;
  const unit = getUnit(context);
  if (unit === 'ms' && getKinds(field).includes('date')) return createMillisecondsReader(path);
  return createZeroCopyReader(t.timestamp(unit, field.type.timezone ?? undefined));
}
