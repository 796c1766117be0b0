// Maps Vortex data types to lanepack types.
import type { ByteWidth } from '../../../addon/span.ts';
import { decodeString } from '../../../arrays/text-decode.ts';
import { type ByteReader, createReader } from '../../../serde/byte-reader.ts';
import { createCorruptionError, createUnsupportedError, type LanepackError } from '../../../types/errors.ts';
import { MAX_FIELDS, MAX_NESTING } from '../../../types/limits.ts';
import { type NumberType, NumericKind, numberTypes } from '../../../types/numbers.ts';
import {
  createNamedType,
  getItemType,
  getStorageType,
  never,
  quoteName,
  type TimeUnit,
  type Type,
  t,
} from '../../../types/type.ts';
import { getChildTypes, getPhysicalType, stripNullable } from '../../../types/type-parts.ts';
import { joinPath } from '../../field-errors.ts';
import type { Table } from '../../flatbuffers/table.ts';

const { u8, u16, u32, u64, i8, i16, i32, i64, f16, f32, f64 } = numberTypes;

/** Indexed by Vortex's PType. */
export const PTYPES: readonly NumberType[] = [u8, u16, u32, u64, i8, i16, i32, i64, f16, f32, f64];

export const getIntegerType = (numericKind: NumericKind, byteWidth: ByteWidth): NumberType =>
  PTYPES[(numericKind === NumericKind.signed ? 4 : 0) + Math.log2(byteWidth)];

// biome-ignore format: one list
export const DTypeTag = {
  null: 1, bool: 2, primitive: 3, decimal: 4, utf8: 5, binary: 6, struct: 7, list: 8, extension: 9, fixedSizeList: 10,
  variant: 11, union: 12, map: 13, fixedSizeBinary: 14,
} as const;

/** Indexed by Vortex's TimeUnit, whose next value is days. */
export const VORTEX_TIME_UNITS: readonly TimeUnit[] = ['ns', 'us', 'ms', 's'];
export const DAYS = 4;

export const UUID_BYTES = 16;

export const TICKS_PER_SECOND = { s: 1, ms: 1e3, us: 1e6, ns: 1e9 } as const;

/** A lanepack type, with the parameters that reading a Vortex array of that type requires. */
export interface DType {
  readonly type: Type;
  /** The fields of a struct, the items of a list or a map, or the limbs of a wide decimal. */
  readonly children: readonly DType[];
  /** The physical type. A boolean is read as a byte. */
  readonly ptype?: NumberType;
  /** The id of an extension type. */
  readonly extensionId?: string;
  /** The unit of an extension type that counts time. */
  readonly unit?: TimeUnit | 'days';
  /** The items or the bytes in each row, if Vortex's type fixes their number. */
  readonly size?: number;
  /** The name of the field, for a type whose values are checked against its range. */
  readonly path?: string;
}

export const createPrimitiveDType = (ptype: NumberType): DType => ({ type: ptype, children: [], ptype });

export const BOOL_DTYPE: DType = { type: t.bool, children: [], ptype: u8 };

/** Undefined unless Vortex's type is a primitive, nullable or not. */
export const getPrimitiveType = (dtype: DType): NumberType | undefined =>
  dtype.extensionId || ['bool', 'decimal'].includes(getValueKind(dtype)) ? undefined : dtype.ptype;

export const isStruct = (dtype: DType): boolean => ['struct', 'tuple', 'zonedDateTime'].includes(getValueKind(dtype));

export const getValueKind = ({ type }: DType): Type['kind'] => stripNullable(type).kind;

const applyNullability = (dtype: DType, nullable: number): DType =>
  nullable ? { ...dtype, type: t.nullable(dtype.type) } : dtype;

const formatPath = (path: string): string => path && `, in field ${path}`;

const createUnsupportedTypeError = (name: string, path: string): LanepackError =>
  createUnsupportedError(`Vortex's type ${name}${formatPath(path)}`);

function readStruct(table: Table, path: string, depth: number): DType {
  const names = table.getStrings(0);
  const fields = table.getTables(1);
  if (fields.length !== names.length) {
    throw createCorruptionError(`struct has ${fields.length} field types, expected ${names.length}${formatPath(path)}`);
  }
  if (names.length > MAX_FIELDS) throw createUnsupportedTypeError(`struct with more than ${MAX_FIELDS} fields`, path);
  if (new Set(names).size < names.length) throw createUnsupportedTypeError('struct with duplicate field names', path);
  const children = fields.map((field, i) => readDType(field, joinPath(path, quoteName(names[i])), depth));
  const types = children.map(({ type }) => type);
  return applyNullability({ type: createNamedType('struct', names, types), children }, table.getUint(2, 1));
}

/** Calls a constructor of `t` with parameters from the file. */
function createCheckedType<T extends Type>(name: string, path: string, createType: () => T): T {
  try {
    return createType();
  } catch {
    throw createUnsupportedTypeError(name, path);
  }
}

function readList(table: Table, path: string, depth: number): DType {
  const items = readDType(table.getTable(0), path, depth);
  return applyNullability({ type: t.list(items.type), children: [items] }, table.getUint(1, 1));
}

function readFixedSizeList(table: Table, path: string, depth: number): DType {
  const [items, size] = [readDType(table.getTable(0), path, depth), table.getUint(1, 4)];
  const type = createCheckedType(`list of ${size} items`, path, () => t.fixedSizeList(items.type, size));
  return applyNullability({ type, children: [items], size }, table.getUint(2, 1));
}

function readFixedSizeBinary(table: Table, path: string): DType {
  const size = table.getUint(0, 4);
  const type = createCheckedType(`binary of ${size} bytes`, path, () => t.fixedSizeBinary(size));
  return applyNullability({ type, children: [], size }, table.getUint(1, 1));
}

function readDecimal(table: Table, path: string): DType {
  const [precision, scale] = [table.getUint(0, 1), (table.getUint(1, 1) << 24) >> 24];
  const type = createCheckedType(`decimal(${precision}, ${scale})`, path, () => t.decimal(precision, scale));
  const children = getChildTypes(getStorageType(type)).map(() => createPrimitiveDType(i64));
  return applyNullability({ type, children, ptype: getPhysicalType(type), path }, table.getUint(2, 1));
}

function readTimeZone(reader: ByteReader): string {
  const byteLength = reader.readBuffer(2, 1, 'time zone length').get(0);
  return decodeString(reader.readBuffer(1, byteLength, 'time zone'));
}

/** The lanepack type of an extension type, and the storage type that it requires. */
type Extension = Pick<DType, 'type' | 'unit'> & { readonly storageType: Type };

function readTimeExtension(id: string, metadata: ByteReader, path: string): Extension {
  const code = metadata.readByte('time unit');
  const validCodes = id === 'vortex.date' ? [VORTEX_TIME_UNITS.indexOf('ms'), DAYS] : [...VORTEX_TIME_UNITS.keys()];
  if (!validCodes.includes(code))
    throw createCorruptionError(`${id} has unit ${code}, expected ${validCodes.join(' or ')}${formatPath(path)}`);
  if (code === DAYS) return { type: t.date32, unit: 'days', storageType: i32 };
  const unit = VORTEX_TIME_UNITS[code];
  if (id === 'vortex.time') return { type: t.time(unit), unit, storageType: getTimeStorageType(unit) };
  if (id === 'vortex.timestamp') return { type: t.timestamp(unit, readTimeZone(metadata)), unit, storageType: i64 };
  return { type: id === 'vortex.date' ? t.date : t.duration(unit), unit, storageType: i64 };
}

export const getTimeStorageType = (unit: TimeUnit): NumberType => (unit === 's' || unit === 'ms' ? i32 : i64);

const TIME_EXTENSION_IDS = ['vortex.timestamp', 'vortex.date', 'vortex.time', 'vortex.duration'];

function readExtensionType(id: string, metadata: ByteReader, path: string): Extension {
  if (TIME_EXTENSION_IDS.includes(id)) return readTimeExtension(id, metadata, path);
  if (id === 'vortex.uuid')
    return { type: t.fixedSizeBinary(UUID_BYTES), storageType: t.fixedSizeList(u8, UUID_BYTES) };
  if (id === 'vortex.json') return { type: t.string, storageType: t.string };
  throw createUnsupportedTypeError(id, path);
}

function readExtension(table: Table, path: string, depth: number): DType {
  const extensionId = table.getString(0);
  const { type, unit, storageType } = readExtensionType(extensionId, createReader(table.getBytes(2)), path);
  const storage = readDType(table.getTable(1), path, depth);
  if (stripNullable(storage.type).name !== storageType.name || storage.extensionId) {
    throw createCorruptionError(
      `${extensionId} has storage type ${storage.type.name}, expected ${storageType.name}${formatPath(path)}`,
    );
  }
  const dtype = { type, children: [], ptype: storage.ptype, size: storage.size, extensionId, unit, path };
  return applyNullability(dtype, Number(storage.type.kind === 'nullable'));
}

function readMap(table: Table, path: string, depth: number): DType {
  const children = [0, 1].map((slot) => readDType(table.getTable(slot), path, depth));
  const [key, value] = children.map(({ type }) => type);
  const type = key === t.string ? t.map(value) : t.entries(key, value);
  return applyNullability({ type, children: [{ type: getItemType(type), children }] }, table.getUint(3, 1));
}

export function readDType(root: Table, path = '', parentDepth = 0): DType {
  if (parentDepth > MAX_NESTING) throw createUnsupportedTypeError(`with more than ${MAX_NESTING} levels`, '');
  const tag = root.getUint(0, 1);
  const table = root.getTable(1);
  const depth = parentDepth + 1;
  switch (tag) {
    case DTypeTag.null:
      return { type: t.nullable(never), children: [] };
    case DTypeTag.bool:
      return applyNullability(BOOL_DTYPE, table.getUint(0, 1));
    case DTypeTag.primitive: {
      const index = table.getUint(0, 1);
      const ptype = PTYPES[index];
      if (!ptype) throw createUnsupportedTypeError(`primitive ${index}`, path);
      return applyNullability(createPrimitiveDType(ptype), table.getUint(1, 1));
    }
    case DTypeTag.utf8:
    case DTypeTag.binary:
      return applyNullability({ type: tag === DTypeTag.utf8 ? t.string : t.binary, children: [] }, table.getUint(0, 1));
    case DTypeTag.struct:
      return readStruct(table, path, depth);
    case DTypeTag.decimal:
      return readDecimal(table, path);
    case DTypeTag.list:
      return readList(table, path, depth);
    case DTypeTag.fixedSizeList:
      return readFixedSizeList(table, path, depth);
    case DTypeTag.fixedSizeBinary:
      return readFixedSizeBinary(table, path);
    case DTypeTag.extension:
      return readExtension(table, path, depth);
    case DTypeTag.map:
      return readMap(table, path, depth);
    default:
      throw createUnsupportedTypeError(Object.keys(DTypeTag)[tag - 1] ?? `number ${tag}`, path);
  }
}
