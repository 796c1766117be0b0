// Reads arrays of any type. Rows keep their stored form, which preserves NaN payloads: numbers as unsigned bigints,
// text as bytes, structs and tuples as Arrays, and variants as `{ variant, row }`.
import { deepEqual, equal, ok } from 'node:assert/strict';
import { generateArray, sum } from './byte-reader.js';
import './cross-column.js';
import { getChecked, readNumbers, readPhysicalArray } from './physical-arrays.js';
import { readText } from './text.js';
import { getArrayType } from './types.js';

const BOOL = { kind: 'bool' };
const MISSING = { nullable: null, optional: undefined };

const isFixedWidth = (type) => type.kind === 'bool' || getArrayType(type) !== undefined;

export const getItemType = ({ kind, inner }) =>
  kind === 'map' ? { kind: 'tuple', types: [{ kind: 'string' }, inner] } : inner;

export function readArray(reader, n, type) {
  if (n === 0) return [];
  if (getArrayType(type)) return readPhysicalArray(reader, n, getArrayType(type).BYTES_PER_ELEMENT);
  if (type.kind === 'string' || type.kind === 'binary') return readText(reader, n);
  const tag = reader.data[reader.byteOffset];
  const [arrayTypes, read] = READERS_BY_TAG[tag] ?? [[]];
  if (type.kind === 'nullable' && !arrayTypes.includes('nullable')) return readArray(reader, n, type.inner);
  ok(type.kind !== 'nullable' || tag === 19 || !isFixedWidth(type.inner), 'these nulls must be masked');
  ok(arrayTypes.includes(type.kind), `${type.kind} cannot have the tag ${tag}`);
  reader.readByte();
  return read(reader, n, type);
}

function readBits(reader, n) {
  const bytes = readPhysicalArray(reader, Math.ceil(n / 8), 1).map(Number);
  return generateArray(n, (i) => ((bytes[i >> 3] >> (i % 8)) & 1) === 1);
}

function readPlainBits(reader, n) {
  ok(reader.data[reader.byteOffset] <= 2, 'plain bits are raw or constant');
  return readBits(reader, n);
}

function readMasked(reader, n, { inner }) {
  const validity = readArray(reader, n, BOOL);
  const slots = readArray(reader, n, inner);
  return Object.defineProperty(
    slots.map((row, i) => (validity[i] ? row : null)),
    'slots',
    { value: slots },
  );
}

/** Reads a count, a bitmap with that many set bits, and that many values. */
function readSparseValues(reader, n, type, selectsRows = false) {
  const count = reader.readVarint(1, n);
  const bitmap = readArray(reader, n, BOOL);
  equal(bitmap.filter(Boolean).length, count);
  if (selectsRows) reader.selectors.push(bitmap);
  const values = readArray(reader, count, type);
  if (selectsRows) reader.selectors.pop();
  return [bitmap, values];
}

function readOptions(reader, n, { kind, inner }) {
  const [present, values] = readSparseValues(reader, n, inner, true);
  let rank = 0;
  return present.map((isSet) => (isSet ? values[rank++] : MISSING[kind]));
}

function readStruct(reader, n, { types }) {
  const fields = types.map((type) => readArray(reader, n, type));
  return generateArray(n, (i) => fields.map((field) => field[i]));
}

function readList(reader, n, type) {
  const count = reader.readVarint(0, 83_886_080);
  const offsets = readNumbers(reader, n + 1, 4);
  ok(offsets[0] === 0 && offsets[n] === count && offsets.every((offset, i) => i === 0 || offset >= offsets[i - 1]));
  const items = readArray(reader, count, getItemType(type));
  return generateArray(n, (i) => items.slice(offsets[i], offsets[i + 1]));
}

function readVariants(reader, n, { types }) {
  const counts = types.map(() => reader.readVarint());
  equal(sum(counts), n);
  const tags = readNumbers(reader, n, 1);
  const values = types.map((type, v) => readArray(reader, counts[v], type));
  const taken = types.map(() => 0);
  const rows = tags.map((variant) => ({ variant, row: getChecked(values, variant)[taken[variant]++] }));
  deepEqual(taken, counts);
  return rows;
}

const createDeduplicatedReader = (hasDistances) => (reader, n, type) => {
  const [isNew, values] = readSparseValues(reader, n, type.kind === 'list' || type.kind === 'map' ? type : type.inner);
  const distances = hasDistances ? readNumbers(reader, n - values.length, 1) : [];
  let rank = 0;
  return isNew.map((isSet, i) => (isSet ? values[rank++] : getChecked(values, rank - 1 - (distances[i - rank] ?? 0))));
};

const READERS_BY_TAG = {
  17: [['bool'], readPlainBits],
  18: [['bool'], readBits],
  19: [['nullable'], readMasked],
  32: [['struct', 'tuple'], readStruct],
  33: [['list', 'map'], readList],
  34: [['nullable', 'optional'], readOptions],
  35: [['nullable', 'optional'], (_, n, { kind }) => Array(n).fill(MISSING[kind])],
  36: [['enum', 'union'], readVariants],
  37: [['repeats', 'list', 'map'], createDeduplicatedReader(false)],
  38: [['lookbacks', 'list', 'map'], createDeduplicatedReader(true)],
};
