import { formatValue } from '#platform';
import { scratch } from '../addon/scratch.ts';
import { Span } from '../addon/span.ts';
import type { SerializedField } from '../arrays/array.ts';
import { getValueBytes } from '../arrays/binary.ts';
import { decodeString } from '../arrays/text-decode.ts';
import { encodeStrings } from '../arrays/text-encode.ts';
import { createCorruptionError, createUnsupportedError, LanepackError } from '../types/errors.ts';
import { getJsClass, getPlainType, withJsClass } from '../types/js-class.ts';
import { MAX_DECIMAL_PRECISION, MAX_FIELDS, MAX_ROW_BYTES, MAX_TYPE_DEPTH } from '../types/limits.ts';
import { viewAsBytes } from '../types/numbers.ts';
import {
  createFixedSizeList,
  createNamedType,
  createStruct,
  getChildTypes,
  type JsClass,
  never,
  omitRest,
  TIME_UNITS,
  type TimeUnit,
  type Type,
  t,
} from '../types/type.ts';
import { estimateRetainedSize, RecentCache } from '../types/type-cache.ts';
import type { ByteReader } from './byte-reader.ts';
import { toBytes } from './byte-writer.ts';

/** The stored code of each type that has no parameters, by name. A released code never changes. */
// biome-ignore format: a row for each family
export const LEAF_CODES = {
  u8: 0, u16: 1, u32: 2, u64: 3,
  i8: 4, i16: 5, i32: 6, i64: 7,
  f32: 8, f64: 9,
  bool: 10, string: 11, binary: 12, date: 13, never: 14,
  f16: 15, date32: 28,
} as const;

/** The stored code of each kind of type whose parameters follow it. */
// biome-ignore format: a row for each parameter layout
export const KIND_CODES = {
  nullable: 16, optional: 17, list: 18, map: 19, repeats: 20, lookbacks: 21,
  tuple: 22, union: 23,
  struct: 24, enum: 25,
  timestamp: 26,
  structWithRest: 27,
  time: 29, duration: 30,
  decimal: 31,
  fixedSizeBinary: 32, fixedSizeList: 33,
} as const;

/** It precedes the index of a class in `JS_CLASSES`, and the type without that class. */
const CLASS_CODE = 34;

/** In the order of their stored indices. */
// biome-ignore format: a row for each family
export const JS_CLASSES: readonly JsClass[] = [
  'Set', 'Map',
  'Instant', 'PlainDate', 'PlainTime', 'PlainDateTime', 'ZonedDateTime',
  'Uint8Array', 'Uint16Array', 'Uint32Array', 'BigUint64Array',
  'Int8Array', 'Int16Array', 'Int32Array', 'BigInt64Array',
  'Float32Array', 'Float64Array', 'Float16Array', 'Uint8ClampedArray',
];

type LeafName = keyof typeof LEAF_CODES;
type CodedKind = keyof typeof KIND_CODES;

const leafTypes: Record<LeafName, Type> = { ...t, never };
const leavesByCode = new Map<number, Type>(
  Object.entries(LEAF_CODES).map(([name, code]) => [code, leafTypes[name as LeafName]]),
);
const kindsByCode = new Map<number, CodedKind>(
  Object.entries(KIND_CODES).map(([kind, code]) => [code, kind as CodedKind]),
);

/** As WTF-8, so that any key comes back as it was. */
function pushText(fields: SerializedField[], text: string): void {
  if (/^[ -~]*$/.test(text)) {
    fields.push(text.length);
    for (let i = 0; i < text.length; i++) fields.push(text.charCodeAt(i));
    return;
  }
  const mark = scratch.mark();
  const bytes = Uint8Array.from(viewAsBytes(getValueBytes(encodeStrings([text]))));
  scratch.release(mark);
  fields.push(bytes.length, Span.of(bytes));
}

function pushParameters(fields: SerializedField[], type: Type): void {
  if ('unit' in type) fields.push(TIME_UNITS.indexOf(type.unit));
  if (type.kind === 'timestamp') pushText(fields, type.zone ?? '');
  if (type.kind === 'decimal') fields.push(type.precision, type.scale + MAX_DECIMAL_PRECISION);
  if ('size' in type && type.size !== undefined) fields.push(type.size);
  if ('types' in type) fields.push(type.types.length);
  if ('names' in type) for (const name of type.names) pushText(fields, name);
  for (const child of getChildTypes(type)) pushType(fields, child);
}

function getTypeCode(type: Type): number {
  if ('size' in type && type.size !== undefined)
    return type.kind === 'list' ? KIND_CODES.fixedSizeList : KIND_CODES.fixedSizeBinary;
  return KIND_CODES[type.kind as CodedKind] ?? LEAF_CODES[(type.kind === 'number' ? type.name : type.kind) as LeafName];
}

function pushType(fields: SerializedField[], type: Type): void {
  const jsClass = getJsClass(type);
  if (jsClass) {
    fields.push(CLASS_CODE, JS_CLASSES.indexOf(jsClass));
    pushType(fields, getPlainType(type));
  } else if (type.kind === 'struct' && type.rest) {
    fields.push(KIND_CODES.structWithRest);
    pushParameters(fields, omitRest(type));
    pushType(fields, type.rest);
  } else {
    fields.push(getTypeCode(type));
    pushParameters(fields, type);
  }
}

const serializedTypes = new WeakMap<Type, Span>();

/** The serialized form of `type`, cached. */
export function serializeType(type: Type): Span {
  const cached = serializedTypes.get(type);
  if (cached) return cached;
  const fields: SerializedField[] = [];
  pushType(fields, type);
  const bytes = Span.of(toBytes(fields));
  serializedTypes.set(type, bytes);
  return bytes;
}

const readFieldCount = (reader: ByteReader): number => reader.readNumber(0, MAX_FIELDS, 'field count');

function readMany<T>(count: number, read: () => T): T[] {
  const items = [];
  while (items.length < count) items.push(read());
  return items;
}

function readNames(reader: ByteReader): string[] {
  const names = new Set<string>();
  for (let count = readFieldCount(reader); count > 0; count--) {
    const name = decodeString(reader.readSizedBuffer('field name'));
    if (names.has(name))
      throw createCorruptionError(`a type has the field name ${formatValue(name)} twice, expected distinct names`);
    names.add(name);
  }
  return [...names];
}

const readUnit = (reader: ByteReader): TimeUnit => TIME_UNITS[reader.readNumber(0, TIME_UNITS.length - 1, 'time unit')];

/** The constructors check the ranges of their parameters. */
const readParameter = (reader: ByteReader): number => reader.readNumber(0, MAX_ROW_BYTES, 'type parameter');

function readAtDepth(reader: ByteReader, depth: number): Type {
  const code = reader.readByte('type code');
  if (code !== CLASS_CODE) return readPlainType(reader, code, depth);
  const classIndex = reader.readByte('class index');
  const jsClass = JS_CLASSES[classIndex];
  if (!jsClass) throw createUnsupportedError(`the class with index ${classIndex}`);
  const plain = readPlainType(reader, reader.readByte('type code'), depth);
  const type = withJsClass(plain, jsClass);
  if (type) return type;
  throw createCorruptionError(`the class ${jsClass} marks the type ${plain.name}, expected one that stores it`);
}

function readPlainType(reader: ByteReader, code: number, depth: number): Type {
  const leaf = leavesByCode.get(code);
  if (leaf) return leaf;
  const kind = kindsByCode.get(code);
  if (!kind) throw createUnsupportedError(`type ${code}`);
  if (kind === 'timestamp') return t.timestamp(readUnit(reader), decodeString(reader.readSizedBuffer('time zone')));
  if (kind === 'time' || kind === 'duration') return t[kind](readUnit(reader));
  if (kind === 'decimal') return t.decimal(readParameter(reader), readParameter(reader) - MAX_DECIMAL_PRECISION);
  if (kind === 'fixedSizeBinary') return t.fixedSizeBinary(readParameter(reader));
  if (depth >= MAX_TYPE_DEPTH) {
    throw createCorruptionError(
      `the nesting depth of a ${kind} type is ${depth + 1}, expected at most ${MAX_TYPE_DEPTH}`,
    );
  }
  const readChild = (): Type => readAtDepth(reader, depth + 1);
  if (kind === 'fixedSizeList') {
    const size = readParameter(reader);
    return createFixedSizeList(readChild(), size);
  }
  if (kind === 'tuple') return t.tuple(readMany(readFieldCount(reader), readChild));
  if (kind === 'union') return t.union(readMany(readFieldCount(reader), readChild));
  if (kind !== 'struct' && kind !== 'structWithRest' && kind !== 'enum') return t[kind](readChild());
  const names = readNames(reader);
  const types = readMany(names.length, readChild);
  if (kind === 'enum') return createNamedType(kind, names, types);
  return createStruct(names, types, kind === 'structWithRest' ? readChild() : undefined);
}

function readUncachedType(reader: ByteReader): Type {
  const byteOffset = reader.byteOffset;
  try {
    return readAtDepth(reader, 0);
  } catch (error) {
    if (error instanceof LanepackError) throw error;
    throw createCorruptionError(`the type at byte offset ${byteOffset} is invalid: ${(error as Error).message}`);
  }
}

const recentlyRead = new RecentCache<{ type: Type; bytes: Uint8Array }>(16, ({ type }) => estimateRetainedSize(type));

/** No type's bytes start with those of another, so bytes that start as a cached type's do are that type. */
export function readType(reader: ByteReader): Type {
  const cached = recentlyRead.find(({ bytes }) => reader.skipIfNext(bytes));
  if (cached) return cached.type;
  const { array, byteOffset } = reader;
  const type = readUncachedType(reader);
  if ('names' in type) recentlyRead.add({ type, bytes: new Uint8Array(array.subarray(byteOffset, reader.byteOffset)) });
  return type;
}
