import { encodeUtf8, getUtf8ByteLength } from '#platform';
import { type ColumnMetadata, EXTENSION_KEY } from '../../../types/metadata.ts';
import {
  createNamedType,
  getItemType,
  getStorageType,
  type ListType,
  type MapType,
  quoteName,
  replaceInner,
  type TimestampType,
  type Type,
  t,
} from '../../../types/type.ts';
import { allowsMissing, getChildTypes, getValueType, stripNullable } from '../../../types/type-parts.ts';
import { EntryKey } from '../../arrow/column-metadata.ts';
import { joinPath } from '../../field-errors.ts';
import { builder, REF } from '../../flatbuffers/builder.ts';
import { isExportableMap } from '../../map-keys.ts';
import { DAYS, DTypeTag, getTimeStorageType, UUID_BYTES, VORTEX_TIME_UNITS } from '../format/dtype.ts';
import { DATE_TIMESTAMP } from '../format/hint.ts';
import { getPTypeCode } from './node.ts';

const MAX_ZONE_BYTES = 0xffff;

// Types are cached by name, so each of these two needs its own.
/** The export type of 16 bytes that the column's metadata marks as a UUID. Others, such as hashes, are plain binaries. */
export const UUID_TYPE: Type = { ...t.fixedSizeBinary(UUID_BYTES), name: 'uuid' };

/** The export type of Dates that were an Arrow Date64. As timestamps, other engines would shift them to a time zone. */
const DATE64_TYPE: Type = { ...t.date, name: 'date64' };

type Metadata = ColumnMetadata | undefined;

/** The stored type, in which absent is null and no layout is forced. Throws if Vortex has no equivalent. */
export function toExportType(declared: Type, metadata: Metadata, path = ''): Type {
  const type = toExportValueType(getValueType(declared), metadata, path);
  return allowsMissing(declared) ? t.nullable(type) : type;
}

function toExportValueType(type: Type, metadata: Metadata, path: string): Type {
  const toChildType = (child: Type, name: string, pathName = name): Type =>
    toExportType(child, metadata?.children.get(name), joinPath(path, pathName));
  const createError = (subject: string): Error =>
    new TypeError(`Vortex cannot hold ${subject}${path && `, in field ${path}`}`);
  switch (type.kind) {
    case 'enum':
    case 'union':
      throw createError(type.name);
    case 'date':
      return metadata?.entries.get(EntryKey.type) === 'Date64' ? DATE64_TYPE : type;
    case 'binary':
      return type.size === UUID_BYTES && metadata?.entries.get(EXTENSION_KEY) === 'arrow.uuid' ? UUID_TYPE : type;
    case 'list':
      return replaceInner(type, toExportType(type.inner, metadata?.children.get('0'), path));
    case 'map':
      return replaceInner(type, toExportType(type.inner, metadata?.children.get('0')?.children.get('1'), path));
    case 'tuple':
      return t.tuple(type.types.map((child, i) => toChildType(child, `${i}`)));
    case 'struct': {
      const malformed = type.names.find((name) => !name.isWellFormed());
      if (malformed) throw createError(`the name ${quoteName(malformed)}, which has a lone surrogate`);
      const types = type.types.map((child, i) => toChildType(child, type.names[i], quoteName(type.names[i])));
      return types.every((child, i) => child === type.types[i]) ? type : createNamedType('struct', type.names, types);
    }
    case 'timestamp':
      if (getUtf8ByteLength(type.zone ?? '') > MAX_ZONE_BYTES)
        throw createError(`a time zone of more than ${MAX_ZONE_BYTES} bytes`);
      return type;
    default:
      return type;
  }
}

const addUnion = (tag: number, body: number): number => builder.addTable([1, REF], tag, body);

function addExtension(id: string, storageType: Type, nullable: number, metadata: readonly number[]): number {
  const storage = addDType(nullable ? t.nullable(storageType) : storageType);
  const fields = [builder.addString(id), storage, builder.addVector(1, metadata)];
  return addUnion(DTypeTag.extension, builder.addTable([REF, REF, REF], ...fields));
}

function addTimestamp({ unit, zone = '' }: TimestampType, nullable: number): number {
  const name = encodeUtf8(zone);
  const metadata = [VORTEX_TIME_UNITS.indexOf(unit), name.length & 255, name.length >>> 8, ...name];
  return addExtension('vortex.timestamp', t.i64, nullable, metadata);
}

function addList(type: ListType | MapType, nullable: number): number {
  if (isExportableMap(type)) {
    const [key, value] = getChildTypes(getItemType(type)).map(addDType);
    return addUnion(DTypeTag.map, builder.addTable([REF, REF, 1, 1], key, value, 0, nullable));
  }
  const { inner, size } = type as ListType;
  return size === undefined
    ? addUnion(DTypeTag.list, builder.addTable([REF, 1], addDType(inner), nullable))
    : addUnion(DTypeTag.fixedSizeList, builder.addTable([REF, 4, 1], addDType(inner), size, nullable));
}

/** Takes a type that `toExportType` returned. */
export function addDType(declared: Type): number {
  const valueType = stripNullable(declared);
  const nullable = Number(valueType !== declared);
  if (valueType === UUID_TYPE) return addExtension('vortex.uuid', t.fixedSizeList(t.u8, UUID_BYTES), nullable, []);
  if (valueType === DATE64_TYPE) return addExtension('vortex.date', t.i64, nullable, [VORTEX_TIME_UNITS.indexOf('ms')]);
  const type = valueType.kind === 'zonedDateTime' ? getStorageType(valueType) : valueType;
  switch (type.kind) {
    case 'number':
    case 'duration':
      return addUnion(
        DTypeTag.primitive,
        builder.addTable([1, 1], getPTypeCode(type.kind === 'number' ? type : t.i64), nullable),
      );
    case 'decimal':
      return addUnion(DTypeTag.decimal, builder.addTable([1, 1, 1], type.precision, type.scale, nullable));
    case 'date32':
      return addExtension('vortex.date', t.i32, nullable, [DAYS]);
    case 'time':
      return addExtension('vortex.time', getTimeStorageType(type.unit), nullable, [
        VORTEX_TIME_UNITS.indexOf(type.unit),
      ]);
    case 'bool':
    case 'binary':
    case 'string':
      return addUnion(type.kind === 'string' ? DTypeTag.utf8 : DTypeTag[type.kind], builder.addTable([1], nullable));
    case 'date':
    case 'timestamp':
      return addTimestamp(type.kind === 'date' ? DATE_TIMESTAMP : type, nullable);
    case 'list':
    case 'map':
      return addList(type, nullable);
    case 'struct':
    case 'tuple': {
      const names = type.types.map((_, i) => builder.addString(type.kind === 'struct' ? type.names[i] : `${i}`));
      const [nameVector, types] = [names, type.types.map(addDType)].map((refs) => builder.addVector(REF, refs));
      return addUnion(DTypeTag.struct, builder.addTable([REF, REF, 1], nameVector, types, nullable));
    }
    default:
      return addUnion(DTypeTag.null, builder.addTable([]));
  }
}
