// Maps the physical and logical type of a Parquet leaf to an Arrow type.

import type { ParquetType, SchemaElement } from 'hyparquet';
import { createCorruptionError, createUnsupportedError } from '../../../types/errors.ts';
import { TIME_UNITS, type TimeUnit } from '../../../types/type.ts';
import { getIntegerType } from '../../arrow/arrays.ts';
import { DECIMAL_PRECISIONS, getDefaultBitWidth } from '../../arrow/column-metadata.ts';
import { type ArrowType, DateUnit, Precision, TypeId } from '../../arrow/schema.ts';
import { INTERVAL_BYTES } from '../intervals.ts';
import type { Leaf } from './column-chunk.ts';
import type { PhysicalType } from './values.ts';

/** A decimal that is too long for `t.decimal` becomes text. This limit bounds the cost of formatting one. */
const MAX_TEXT_PRECISION = 1000;

const BYTE_WIDTHS = { BOOLEAN: 1, INT32: 4, INT64: 8, INT96: 12, FLOAT: 4, DOUBLE: 8, BYTE_ARRAY: 0 };
const UNITS: Record<string, TimeUnit> = { MILLIS: 'ms', MICROS: 'us', NANOS: 'ns' };
const UTF8 = { typeId: TypeId.Utf8 };
const MONTH_DAY_NANO = 2;

export const getAnnotation = (element: SchemaElement): string =>
  element.logical_type?.type ?? element.converted_type ?? '';

export function getPhysicalType({ type, type_length: length = 0 }: SchemaElement): PhysicalType {
  if (!type) throw createCorruptionError('a field has no physical type and no children, expected one of them');
  if (type !== 'FIXED_LEN_BYTE_ARRAY') return { name: type, byteWidth: BYTE_WIDTHS[type] };
  if (Number.isInteger(length) && length > 0) return { name: type, byteWidth: length };
  throw createCorruptionError(`type_length is ${length}, expected 1 or more`);
}

function checkPhysicalType({ element, physicalType: { name } }: Leaf, ...names: ParquetType[]): void {
  if (names.includes(name)) return;
  throw createCorruptionError(
    `a ${getAnnotation(element)} field has physical type ${name}, expected ${names.join(' or ')}`,
  );
}

function checkFixedLength(leaf: Leaf, expected: number): void {
  checkPhysicalType(leaf, 'FIXED_LEN_BYTE_ARRAY');
  const { byteWidth } = leaf.physicalType;
  if (byteWidth === expected) return;
  throw createCorruptionError(
    `a ${getAnnotation(leaf.element)} field has type_length ${byteWidth}, expected ${expected}`,
  );
}

function getAnnotatedIntegerType(leaf: Leaf, annotation: string): ArrowType {
  const { logical_type: logical } = leaf.element;
  const legacy = { bitWidth: Number(annotation.split('_')[1]), isSigned: annotation[0] !== 'U' };
  const { bitWidth, isSigned } = logical?.type === 'INTEGER' ? logical : legacy;
  checkPhysicalType(leaf, bitWidth === 64 ? 'INT64' : 'INT32');
  const type = { typeId: TypeId.Int, bitWidth, signed: isSigned === true };
  if (typeof bitWidth === 'number' && getIntegerType(type)) return type;
  throw createCorruptionError(`an integer type has ${bitWidth} bits, expected 8, 16, 32 or 64`);
}

export function getDecimalParameters(element: SchemaElement): { precision: number; scale: number } {
  const { logical_type: logical } = element;
  const { precision = MAX_TEXT_PRECISION, scale = 0 } = logical?.type === 'DECIMAL' ? logical : element;
  if (!(Number.isInteger(precision) && precision > 0))
    throw createCorruptionError(`a decimal's precision is ${precision}, expected 1 or more`);
  if (precision > MAX_TEXT_PRECISION)
    throw createUnsupportedError(`a decimal of more than ${MAX_TEXT_PRECISION} digits`);
  if (Number.isInteger(scale) && scale >= 0 && scale <= precision) return { precision, scale };
  throw createCorruptionError(`a decimal's scale is ${scale}, expected 0 to ${precision}`);
}

function getDecimalType(leaf: Leaf): ArrowType {
  checkPhysicalType(leaf, 'INT32', 'INT64', 'BYTE_ARRAY', 'FIXED_LEN_BYTE_ARRAY');
  const { precision, scale } = getDecimalParameters(leaf.element);
  if (precision > DECIMAL_PRECISIONS[256]) return UTF8;
  return { typeId: TypeId.Decimal, precision, scale, bitWidth: getDefaultBitWidth(precision) };
}

/** Undefined unless the element is a time or a timestamp. */
export function getStoredUnit({ logical_type: logical, converted_type: legacy }: SchemaElement): TimeUnit | undefined {
  return UNITS[logical && 'unit' in logical ? logical.unit : (legacy?.split('_')[1] ?? '')];
}

function getTimeType(leaf: Leaf, annotation: string): ArrowType {
  const { logical_type: logical } = leaf.element;
  const unit = TIME_UNITS.indexOf(getStoredUnit(leaf.element) as TimeUnit);
  if (annotation.startsWith('TIMESTAMP')) {
    checkPhysicalType(leaf, 'INT64');
    const isUtc = logical?.type !== 'TIMESTAMP' || logical.isAdjustedToUTC;
    return { typeId: TypeId.Timestamp, unit, timezone: isUtc ? 'UTC' : undefined };
  }
  const bitWidth = TIME_UNITS[unit] === 'ms' ? 32 : 64;
  checkPhysicalType(leaf, `INT${bitWidth}`);
  return { typeId: TypeId.Time, unit, bitWidth };
}

/** Returns undefined if the annotation does not change the physical type. */
function getAnnotatedType(leaf: Leaf): ArrowType | undefined {
  const annotation = getAnnotation(leaf.element);
  if (/^(INTEGER|U?INT_\d+)$/.test(annotation)) return getAnnotatedIntegerType(leaf, annotation);
  if (annotation.startsWith('TIME')) return getTimeType(leaf, annotation);
  switch (annotation) {
    case 'UTF8':
    case 'STRING':
    case 'JSON':
    case 'ENUM':
      checkPhysicalType(leaf, 'BYTE_ARRAY', 'FIXED_LEN_BYTE_ARRAY');
      return UTF8;
    case 'UUID':
      checkFixedLength(leaf, 16);
      return undefined;
    case 'FLOAT16':
      checkFixedLength(leaf, 2);
      return { typeId: TypeId.Float, precision: Precision.half };
    case 'INTERVAL':
      checkFixedLength(leaf, INTERVAL_BYTES);
      return { typeId: TypeId.Interval, unit: MONTH_DAY_NANO };
    case 'DATE':
      checkPhysicalType(leaf, 'INT32');
      return { typeId: TypeId.Date, unit: DateUnit.day };
    case 'DECIMAL':
      return getDecimalType(leaf);
    default:
      return annotation === 'NULL' && leaf.element.repetition_type === 'OPTIONAL' ? { typeId: TypeId.Null } : undefined;
  }
}

function getUnannotatedType({ name, byteWidth }: PhysicalType, int96Unit: TimeUnit): ArrowType {
  switch (name) {
    case 'BOOLEAN':
      return { typeId: TypeId.Bool };
    case 'INT32':
    case 'INT64':
      return { typeId: TypeId.Int, bitWidth: 8 * byteWidth, signed: true };
    case 'INT96':
      return { typeId: TypeId.Timestamp, unit: TIME_UNITS.indexOf(int96Unit) };
    case 'FLOAT':
    case 'DOUBLE':
      return { typeId: TypeId.Float, precision: name === 'FLOAT' ? Precision.single : Precision.double };
    case 'BYTE_ARRAY':
      return { typeId: TypeId.Binary };
    default:
      return { typeId: TypeId.FixedSizeBinary, stride: byteWidth };
  }
}

export const getArrowType = (leaf: Leaf, int96Unit: TimeUnit): ArrowType =>
  getAnnotatedType(leaf) ?? getUnannotatedType(leaf.physicalType, int96Unit);
