// Vectors of numbers and booleans.
import type { Type as TypeId } from '@duckdb/node-bindings';
import { scratch } from '../../addon/scratch.ts';
import type { Span } from '../../addon/span.ts';
import type { BooleanArray, CanonicalArray } from '../../arrays/canonical.ts';
import { fillNulls } from '../../arrays/nulls.ts';
import type { PrimitiveArray } from '../../arrays/physical-array.ts';
import { unpackBits } from '../../types/bitmaps.ts';
import { type NumberType, numberTypes, viewAsTypedArray } from '../../types/numbers.ts';
import { duckdb } from './bindings.ts';
import { copyToScratch, copyToVector, expandToSlots, type VectorSlots, type VectorWriter } from './vector.ts';

export type TypeName = keyof typeof TypeId;

const NUMBER_TYPE_NAMES: Record<string, TypeName> = {
  i8: 'TINYINT',
  i16: 'SMALLINT',
  i32: 'INTEGER',
  i64: 'BIGINT',
  u8: 'UTINYINT',
  u16: 'USMALLINT',
  u32: 'UINTEGER',
  u64: 'UBIGINT',
  f32: 'FLOAT',
  f64: 'DOUBLE',
};

const getSlotNumbers = (values: CanonicalArray, slots: VectorSlots): Span =>
  (expandToSlots(values, slots) as PrimitiveArray).values;

/** For numbers that DuckDB stores as lanepack does. */
export const createCopyingWriter = (typeName: TypeName): VectorWriter => ({
  logicalType: duckdb.create_logical_type(duckdb.Type[typeName]),
  write: (vector, values, slots) => copyToVector(vector, getSlotNumbers(values, slots)),
});

/** `convert` receives an aligned copy that it may overwrite, in which each null is zero. */
export const createConvertingWriter = (typeName: TypeName, convert: (numbers: Span) => Span): VectorWriter => ({
  logicalType: duckdb.create_logical_type(duckdb.Type[typeName]),
  write(vector, values, slots) {
    const numbers = copyToScratch(getSlotNumbers(values, slots));
    if (slots.validity) fillNulls(slots.validity, numbers.byteWidth, numbers.array, numbers.byteOffset);
    copyToVector(vector, convert(numbers));
  },
});

function widenHalves(halves: Span): Span {
  const floats = scratch.allocate(4, halves.length);
  // `set` would first copy the source, because both are in the same buffer.
  const [source, target] = [viewAsTypedArray(halves, numberTypes.f16), viewAsTypedArray(floats, numberTypes.f32)];
  for (let i = 0; i < source.length; i++) target[i] = source[i];
  return floats;
}

export const createNumberWriter = ({ name }: NumberType): VectorWriter =>
  name === 'f16' ? createConvertingWriter('FLOAT', widenHalves) : createCopyingWriter(NUMBER_TYPE_NAMES[name]);

export const createBooleanWriter = (): VectorWriter => ({
  logicalType: duckdb.create_logical_type(duckdb.Type.BOOLEAN),
  write(vector, values, slots) {
    const bytes = scratch.allocate(1, slots.length);
    unpackBits((expandToSlots(values, slots) as BooleanArray).bits, bytes);
    copyToVector(vector, bytes);
  },
});

/** For `never`, whose slots are all null. */
export const createNullWriter = (): VectorWriter => ({
  logicalType: duckdb.create_logical_type(duckdb.Type.SQLNULL),
  write() {},
});
