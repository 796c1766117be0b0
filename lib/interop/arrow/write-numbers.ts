import { allocateSpan } from '../../addon/allocate.ts';
import { Span } from '../../addon/span.ts';
import type { BooleanArray, CanonicalArray, CanonicalStructArray } from '../../arrays/canonical.ts';
import type { PrimitiveArray } from '../../arrays/physical-array.ts';
import { type NumberType, NumericKind, viewAsBytes } from '../../types/numbers.ts';
import {
  type DecimalType,
  type DurationType,
  TIME_UNITS,
  type TimestampType,
  type TimeType,
  type Type,
} from '../../types/type.ts';
import { encodeDecimals } from '../decimals.ts';
import {
  DECIMAL_PRECISIONS,
  EntryKey,
  getDefaultBitWidth,
  getIntervalType,
  INTERVAL_NAMES,
} from './column-metadata.ts';
import { NOT_A_TIME } from './hints.ts';
import { type ArrowType, DateUnit, TypeId } from './schema.ts';
import {
  copyBitmap,
  copyBytes,
  copyIntegers,
  createBuffers,
  expandSlots,
  getEntry,
  getSlotCount,
  type ValueWriter,
  type WriterContext,
} from './writer.ts';

/** `encode` takes a value for each slot. */
const createFixedWidthWriter = (type: ArrowType, encode: (values: CanonicalArray) => Uint8Array): ValueWriter => ({
  type,
  write: (canonical, slots) => createBuffers(getSlotCount(canonical, slots), [encode(expandSlots(canonical, slots))]),
});

const getValues = (array: CanonicalArray): Span => (array as PrimitiveArray).values;

const createCopyingWriter = (type: ArrowType): ValueWriter => ({
  ...createFixedWidthWriter(type, (array) => copyBytes(getValues(array))),
  isCanonical: true,
});

export const createBoolWriter = (): ValueWriter =>
  createFixedWidthWriter({ typeId: TypeId.Bool }, (array) => copyBitmap(array as BooleanArray));

export function toArrowNumberType({ byteWidth, numericKind }: NumberType): ArrowType {
  if (numericKind === NumericKind.float) return { typeId: TypeId.Float, precision: Math.log2(byteWidth) - 1 };
  return { typeId: TypeId.Int, bitWidth: 8 * byteWidth, signed: numericKind === NumericKind.signed };
}

export const createNumberWriter = (type: NumberType): ValueWriter => createCopyingWriter(toArrowNumberType(type));

export function encodeDates(dates: CanonicalArray): Uint8Array {
  const bytes = copyBytes(getValues(dates));
  const { view } = Span.of(bytes);
  for (let offset = 0; offset < bytes.length; offset += 8) {
    const stored = view.getFloat64(offset, true);
    const time = Number.isNaN(stored) ? NOT_A_TIME : stored;
    view.setInt32(offset, time, true);
    view.setInt32(offset + 4, Math.floor(time / 2 ** 32), true);
  }
  return bytes;
}

export function createDateWriter(context: WriterContext): ValueWriter {
  const type =
    getEntry(context, EntryKey.type) === 'Date64'
      ? { typeId: TypeId.Date, unit: DateUnit.millisecond }
      : { typeId: TypeId.Timestamp, unit: TIME_UNITS.indexOf('ms'), timezone: 'UTC' };
  return createFixedWidthWriter(type, encodeDates);
}

export const createDate32Writer = (): ValueWriter => createCopyingWriter({ typeId: TypeId.Date, unit: DateUnit.day });

export function createTicksWriter(type: TimestampType | TimeType | DurationType): ValueWriter {
  const unit = TIME_UNITS.indexOf(type.unit);
  if (type.kind === 'timestamp') return createCopyingWriter({ typeId: TypeId.Timestamp, unit, timezone: type.zone });
  if (type.kind === 'duration') return createCopyingWriter({ typeId: TypeId.Duration, unit });
  if (type.unit === 'us' || type.unit === 'ns') return createCopyingWriter({ typeId: TypeId.Time, unit, bitWidth: 64 });
  return createFixedWidthWriter({ typeId: TypeId.Time, unit, bitWidth: 32 }, (array) =>
    copyIntegers(getValues(array), 4),
  );
}

export function createDecimalWriter({ precision, scale }: DecimalType, context: WriterContext): ValueWriter {
  const requested = Number(getEntry(context, EntryKey.type)?.replace('Decimal', ''));
  const bitWidth = precision <= DECIMAL_PRECISIONS[requested] ? requested : getDefaultBitWidth(precision);
  const type = { typeId: TypeId.Decimal, precision, scale, bitWidth };
  if (bitWidth === 64) return createCopyingWriter(type);
  return createFixedWidthWriter(type, (array) => {
    if (bitWidth === 32) return copyIntegers(getValues(array), 4);
    const bytes = allocateSpan(1, (bitWidth / 8) * array.length);
    encodeDecimals(array, { byteWidth: bitWidth / 8 }, bytes);
    return viewAsBytes(bytes);
  });
}

/** Interleaves the fields of a struct of 32-bit and 64-bit integers. */
function encodeIntervals(array: CanonicalArray, rowBytes: number): Uint8Array {
  const out = allocateSpan(1, rowBytes * array.length);
  let target = out.byteOffset;
  for (const { view, byteOffset, byteWidth } of (array as CanonicalStructArray).fields.map(getValues)) {
    for (let word = 0; word < byteWidth; word += 4, target += 4) {
      for (let row = 0; row < array.length; row++)
        out.view.setInt32(target + row * rowBytes, view.getInt32(byteOffset + row * byteWidth + word, true), true);
    }
  }
  return viewAsBytes(out);
}

/** Undefined unless the metadata names an interval that `type` stores. */
export function createIntervalWriter(type: Type, context: WriterContext): ValueWriter | undefined {
  const unit = INTERVAL_NAMES.indexOf(getEntry(context, EntryKey.type) ?? '');
  if (unit < 0 || getIntervalType(unit).name !== type.name) return undefined;
  const arrowType = { typeId: TypeId.Interval, unit };
  return unit === 0
    ? createCopyingWriter(arrowType)
    : createFixedWidthWriter(arrowType, (array) => encodeIntervals(array, 4 << unit));
}
