// Reads the FlatBuffers form of a schema. Slots and default values are those of Schema.fbs.
import { createCorruptionError, createUnsupportedError } from '../../types/errors.ts';
import { MAX_TYPE_DEPTH } from '../../types/limits.ts';
import { addFieldPath, joinPath } from '../field-errors.ts';
import type { Table } from '../flatbuffers/table.ts';
import { readMetadata } from './key-values.ts';
import { type ArrowField, type ArrowType, DateUnit, Precision, type Schema, TypeId, UnionMode } from './schema.ts';

const TIME_UNIT_VALUES = [0, 1, 2, 3];
const MILLISECOND = 1;

function checkOneOf(name: string, value: number, ...validValues: number[]): number {
  if (validValues.includes(value)) return value;
  throw createCorruptionError(`${name} is ${value}, expected ${validValues.join(' or ')}`);
}

/** The enum in the first slot of `table`. */
const readEnum = (table: Table, name: string, defaultValue: number, ...validValues: number[]): number =>
  checkOneOf(name, table.has(0) ? table.getUint(0, 2) : defaultValue, ...validValues);

const readIntType = (table: Table): ArrowType => ({
  typeId: TypeId.Int,
  bitWidth: checkOneOf('Int.bitWidth', table.getUint(0, 4), 8, 16, 32, 64),
  signed: table.getUint(1, 1) !== 0,
});

const readDecimalType = (table: Table): ArrowType => ({
  typeId: TypeId.Decimal,
  precision: table.getUint(0, 4) | 0,
  scale: table.getUint(1, 4) | 0,
  bitWidth: checkOneOf('Decimal.bitWidth', table.has(2) ? table.getUint(2, 4) : 128, 32, 64, 128, 256),
});

function readTimeType(table: Table): ArrowType {
  const unit = readEnum(table, 'Time.unit', MILLISECOND, ...TIME_UNIT_VALUES);
  const bitWidth = checkOneOf('Time.bitWidth', table.has(1) ? table.getUint(1, 4) : 32, unit <= MILLISECOND ? 32 : 64);
  return { typeId: TypeId.Time, unit, bitWidth };
}

function readLeafType(field: Table, typeId: number): ArrowType {
  switch (typeId) {
    case TypeId.Int:
      return readIntType(field.getTable(3));
    case TypeId.Float:
      return { typeId, precision: readEnum(field.getTable(3), 'FloatingPoint.precision', Precision.half, 0, 1, 2) };
    case TypeId.Decimal:
      return readDecimalType(field.getTable(3));
    case TypeId.Date:
      return { typeId, unit: readEnum(field.getTable(3), 'Date.unit', DateUnit.millisecond, 0, 1) };
    case TypeId.Time:
      return readTimeType(field.getTable(3));
    case TypeId.Timestamp: {
      const table = field.getTable(3);
      return { typeId, unit: readEnum(table, 'Timestamp.unit', 0, ...TIME_UNIT_VALUES), timezone: table.getString(1) };
    }
    case TypeId.Duration:
      return { typeId, unit: readEnum(field.getTable(3), 'Duration.unit', MILLISECOND, ...TIME_UNIT_VALUES) };
    case TypeId.Interval:
      return { typeId, unit: readEnum(field.getTable(3), 'Interval.unit', 0, 0, 1, 2) };
    case TypeId.FixedSizeBinary:
      return { typeId, stride: field.getTable(3).getUint(0, 4) };
    default:
      if (typeId < TypeId.Null || typeId > TypeId.LargeListView)
        throw createUnsupportedError(`Arrow's type number ${typeId}`);
      return { typeId };
  }
}

function readUnionType(table: Table, children: readonly ArrowField[]): ArrowType {
  const ids = table.getUints(1, 4);
  const typeIds = ids.length > 0 ? ids : [...children.keys()];
  return { typeId: TypeId.Union, children, typeIds, mode: readEnum(table, 'Union.mode', UnionMode.sparse, 0, 1) };
}

function readListType(field: Table, typeId: number, children: readonly ArrowField[]): ArrowType {
  checkOneOf('the number of children', children.length, 1);
  if (typeId === TypeId.FixedSizeList) return { typeId, children, stride: field.getTable(3).getUint(0, 4) };
  if (typeId !== TypeId.Map) return { typeId, children };
  const entry = children[0].type;
  checkOneOf('the type id of the map entries', entry.typeId, TypeId.Struct);
  checkOneOf('the number of fields in a map entry', entry.children?.length ?? 0, 2);
  return { typeId, children, keysSorted: field.has(3) && field.getTable(3).getUint(0, 1) !== 0 };
}

function readType(field: Table, children: readonly ArrowField[]): ArrowType {
  const typeId = field.getUint(2, 1);
  switch (typeId) {
    case TypeId.Struct:
      return { typeId, children };
    case TypeId.Union:
      return readUnionType(field.getTable(3), children);
    case TypeId.RunEndEncoded:
      checkOneOf('the number of children', children.length, 2);
      checkOneOf('the type id of the run ends', children[0].type.typeId, TypeId.Int);
      return { typeId, children };
    case TypeId.Map:
    case TypeId.List:
    case TypeId.LargeList:
    case TypeId.ListView:
    case TypeId.LargeListView:
    case TypeId.FixedSizeList:
      return readListType(field, typeId, children);
    default:
      return readLeafType(field, typeId);
  }
}

const readDictionaryType = (encoding: Table, dictionary: ArrowType): ArrowType => ({
  typeId: TypeId.Dictionary,
  dictionary,
  id: encoding.getBigUint(0),
  indices: encoding.has(1) ? readIntType(encoding.getTable(1)) : { typeId: TypeId.Int, bitWidth: 32, signed: true },
  ordered: encoding.getUint(2, 1) !== 0,
});

function readField(table: Table, parentPath: string, depth: number): ArrowField {
  if (depth > MAX_TYPE_DEPTH) throw createUnsupportedError(`an Arrow type with more than ${MAX_TYPE_DEPTH} levels`);
  const name = table.getString(0);
  const path = joinPath(parentPath, name);
  const children = table.getTables(5).map((child) => readField(child, path, depth + 1));
  try {
    const valueType = readType(table, children);
    const type = table.has(4) ? readDictionaryType(table.getTable(4), valueType) : valueType;
    return { name, type, nullable: table.getUint(1, 1) !== 0, metadata: readMetadata(table, 6) };
  } catch (error) {
    throw addFieldPath(error, path);
  }
}

export function readSchema(table: Table): Schema {
  if (table.getUint(0, 2) !== 0)
    throw createUnsupportedError('big-endian Arrow data; rewrite it as little-endian first');
  return { fields: table.getTables(1).map((field) => readField(field, '', 0)), metadata: readMetadata(table, 2) };
}
