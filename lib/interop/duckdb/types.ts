// Maps each lanepack type to a DuckDB type, and to the writer of its vectors.

import type { BinaryArray, CanonicalListArray } from '../../arrays/canonical.ts';
import {
  allowsMissing,
  getChildTypes,
  getItemType,
  getStorageType,
  getValueType,
  type ListType,
  type TupleType,
  type Type,
} from '../../types/type.ts';
import { joinPath } from '../field-errors.ts';
import { checkFixedSize } from '../fixed-sizes.ts';
import { duckdb } from './bindings.ts';
import { createDecimalWriter } from './decimals.ts';
import { toIdentifiers } from './names.ts';
import { createArrayWriter, createListWriter, createStructWriter, createUnionWriter } from './nested.ts';
import { createBooleanWriter, createCopyingWriter, createNullWriter, createNumberWriter } from './numbers.ts';
import { createStringWriter } from './strings.ts';
import { createDateWriter, createDurationWriter, createTimestampWriter, createTimeWriter } from './times.ts';
import type { VectorWriter } from './vector.ts';

/** Every vector of an ARRAY has memory for all items of its 2,048 rows, so a type with more items a row is a LIST. */
const MAX_ARRAY_ITEMS = 16_384;
const MAX_UNION_MEMBERS = 255;

const createChildWriters = (names: readonly string[], types: readonly Type[], path: string): VectorWriter[] =>
  types.map((type, i) => createVectorWriter(type, joinPath(path, names[i])));

const createFieldsWriter = (names: readonly string[], types: readonly Type[], path: string): VectorWriter =>
  createStructWriter(toIdentifiers(names), createChildWriters(names, types, path));

function createVariantsWriter(names: readonly string[], types: readonly Type[], path: string): VectorWriter {
  if (types.length === 0) return createNullWriter();
  if (types.length <= MAX_UNION_MEMBERS)
    return createUnionWriter(toIdentifiers(names), createChildWriters(names, types, path));
  throw new TypeError(
    `Field ${JSON.stringify(path)} has ${types.length} variants, and DuckDB's UNION holds at most ${MAX_UNION_MEMBERS}`,
  );
}

/** The keys of a MAP cannot be null. */
function createMapWriter(entryType: TupleType, path: string): VectorWriter {
  const names = ['key', 'value'];
  const [key, value] = createChildWriters(names, entryType.types, path);
  const entry = createStructWriter(names, [key, value]);
  if (allowsMissing(entryType.types[0])) return createListWriter(entry);
  return createListWriter(entry, duckdb.create_map_type(key.logicalType, value.logicalType));
}

/** The product of the fixed sizes of nested lists. */
const countArrayItems = (type: Type): number =>
  ((type.kind === 'list' && type.size) || 1) *
  getChildTypes(type).reduce((max, child) => Math.max(max, countArrayItems(child)), 1);

function createItemsWriter(type: ListType, path: string): VectorWriter {
  if (type.jsClass === 'Map') return createMapWriter(type.inner as TupleType, path);
  const item = createVectorWriter(type.inner, path);
  return type.size && countArrayItems(type) <= MAX_ARRAY_ITEMS
    ? createArrayWriter(item, type.size)
    : createListWriter(item);
}

/** Checks that the stored rows of a fixed-size type have that size. */
function withSizeCheck(writer: VectorWriter, size: number | undefined): VectorWriter {
  if (size === undefined) return writer;
  return {
    ...writer,
    write(vector, values, slots) {
      checkFixedSize(values as BinaryArray | CanonicalListArray, size);
      writer.write(vector, values, slots);
    },
  };
}

/** The name of a type's constructor, such as `f64` or `list`. */
const getMemberName = ({ name }: Type): string => name.split('(', 1)[0];

/** `path` names the field in errors. */
export function createVectorWriter(fieldType: Type, path: string): VectorWriter {
  const type = getValueType(fieldType);
  switch (type.kind) {
    case 'number':
      return createNumberWriter(type);
    case 'bool':
      return createBooleanWriter();
    case 'string':
      return createStringWriter(true, path);
    case 'binary':
      return withSizeCheck(createStringWriter(false, path), type.size);
    case 'decimal':
      return createDecimalWriter(type, path);
    case 'date':
      return createDateWriter(path);
    case 'date32':
      return createCopyingWriter('DATE');
    case 'timestamp':
      return createTimestampWriter(type, path);
    case 'time':
      return createTimeWriter(type, path);
    case 'duration':
      return createDurationWriter(type, path);
    case 'zonedDateTime':
      return createVectorWriter(getStorageType(type), path);
    case 'list':
      return withSizeCheck(createItemsWriter(type, path), type.size);
    case 'map':
      return createMapWriter(getItemType(type) as TupleType, path);
    case 'struct':
      return createFieldsWriter(type.names, type.types, path);
    case 'tuple':
      return createFieldsWriter(Object.keys(type.types), type.types, path);
    case 'enum':
      return createVariantsWriter(type.names, type.types, path);
    case 'union':
      return createVariantsWriter(type.types.map(getMemberName), type.types, path);
    default:
      return createNullWriter();
  }
}
