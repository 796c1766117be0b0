import { ok } from 'node:assert/strict';
import { decodeWtf8, generateArray } from './byte-reader.js';

const NUMBERS = {
  u8: Uint8Array,
  u16: Uint16Array,
  u32: Uint32Array,
  u64: BigUint64Array,
  i8: Int8Array,
  i16: Int16Array,
  i32: Int32Array,
  i64: BigInt64Array,
  f32: Float32Array,
  f64: Float64Array,
};
const ARRAYS = { ...NUMBERS, f16: Float16Array, date: Float64Array, date32: Int32Array };
for (const kind of ['timestamp', 'time', 'duration']) ARRAYS[kind] = BigInt64Array;
const TYPED_ARRAYS = [...Object.values(NUMBERS), Float16Array, Uint8ClampedArray].map(({ name }) => name);
const CLASSES = ['Set', 'Map', 'Instant', 'PlainDate', 'PlainTime', 'PlainDateTime', 'ZonedDateTime', ...TYPED_ARRAYS];
const LEAVES = [...Object.keys(NUMBERS), 'bool', 'string', 'binary', 'date', 'never', 'f16'];
const WRAPPERS = ['nullable', 'optional', 'list', 'map', 'repeats', 'lookbacks'];
const COMPOUNDS = ['tuple', 'union', 'struct', 'enum'];
const UNITS = ['s', 'ms', 'us', 'ns'];

/** Returns the typed array constructor of a type that is stored as a physical array. */
export const getArrayType = ({ kind }) => ARRAYS[kind];

export const isRecord = ({ kind, types, jsClass }) => kind === 'struct' && types.length > 0 && !jsClass;

/** Strips nullable, optional, repeats and lookbacks from `type`. */
export const getValueType = (type) =>
  ['nullable', 'optional', 'repeats', 'lookbacks'].includes(type.kind) ? getValueType(type.inner) : type;

/** A decimal is read as the type that stores it, with its scale. */
function readDecimal(reader) {
  const [precision, scale] = [reader.readVarint(1, 76), reader.readVarint(0, 152) - 76];
  if (precision <= 18) return { kind: 'i64', scale };
  return { kind: 'tuple', types: generateArray(precision <= 38 ? 2 : 4, () => ({ kind: 'i64' })), scale };
}

const READERS_BY_CODE = {
  28: () => ({ kind: 'date32' }),
  29: (reader) => ({ kind: 'time', unit: UNITS[reader.readVarint(0, 3)] }),
  30: (reader) => ({ kind: 'duration', unit: UNITS[reader.readVarint(0, 3)] }),
  31: readDecimal,
  32: (reader) => ({ kind: 'binary', size: reader.readVarint() }),
  33: (reader) => ({ kind: 'list', size: reader.readVarint(), inner: readType(reader) }),
  34: (reader) => ({ jsClass: CLASSES[reader.readByte()], ...readType(reader) }),
};

export function readType(reader) {
  const code = reader.readByte();
  if (code in READERS_BY_CODE) return READERS_BY_CODE[code](reader);
  if (code < LEAVES.length) return { kind: LEAVES[code] };
  ok(code >= 16 && code <= 27, `no type has the code ${code}`);
  if (code < 22) return { kind: WRAPPERS[code - 16], inner: readType(reader) };
  if (code === 26)
    return { kind: 'timestamp', unit: UNITS[reader.readVarint(0, 3)], zone: decodeWtf8(reader.readSizedBytes()) };
  if (code === 27) return readStructWithRest(reader);
  const kind = COMPOUNDS[code - 22];
  const k = reader.readVarint(0, kind === 'enum' ? 256 : 16_384);
  const names = code >= 24 ? generateArray(k, () => decodeWtf8(reader.readSizedBytes())) : undefined;
  return { kind, names, types: generateArray(k, () => readType(reader)) };
}

/** The rest fields are stored as one more field, which has no name. */
function readStructWithRest(reader) {
  const k = reader.readVarint(0, 16_383);
  const names = generateArray(k, () => decodeWtf8(reader.readSizedBytes()));
  const types = generateArray(k, () => readType(reader));
  const restType = { kind: 'optional', inner: { kind: 'map', inner: readType(reader) } };
  return { kind: 'struct', names, types: [...types, restType] };
}

export function readDescriptor(reader) {
  const byte = reader.readByte();
  const edition = ['latest', 'core', 'gpu'][(byte >> 2) & 7] ?? 'latest';
  const type = readType(reader);
  ok(byte % 4 === 0 || getArrayType(getValueType(type)), `no typed array holds ${type.kind}`);
  const containers = getValueType(type).kind === 'u8' ? ['clamped', 'buffer'] : ['typed', 'typed'];
  return { container: ['array', 'typed', ...containers][byte % 4], edition, type };
}
