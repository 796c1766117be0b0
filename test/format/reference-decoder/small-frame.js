// The small frame of docs/format-records.md. Rows have the form that arrays.js gives them.
import { equal, ok } from 'node:assert/strict';
import { getItemType } from './arrays.js';
import { ByteReader, generateArray, sum } from './byte-reader.js';
import { BitReader, countEntries, readCodes, readIntegers, readRuns, readSequence } from './small-integers.js';
import { getArrayType, readDescriptor, readType } from './types.js';

function readFloats(reader, n, FloatArray) {
  const digitCount = reader.readSmallField(4);
  const integers = readIntegers(reader, n);
  if (digitCount === 15) return integers;
  const floats = FloatArray.from(integers, (integer) => Number(BigInt.asIntN(64, integer)) / Number(`1e${digitCount}`));
  const bits = new (FloatArray === Float32Array ? Uint32Array : BigUint64Array)(floats.buffer);
  const corrections = reader.readFlag() ? readIntegers(reader, n) : [];
  return Array.from(bits, (element, i) => BigInt(element) + (corrections[i] ?? 0n));
}

function readNumbers(reader, n, ArrayType) {
  const isFloat = ArrayType === Float32Array || ArrayType === Float64Array;
  const elements = isFloat ? readFloats(reader, n, ArrayType) : readIntegers(reader, n);
  return elements.map((element) => BigInt.asUintN(8 * ArrayType.BYTES_PER_ELEMENT, element));
}

function readBitmap(reader, n) {
  const mode = n > 16 ? reader.readSmallField(2) : 0;
  if (mode === 0) return generateArray(n, () => reader.readFlag());
  const isListed = new Array(n).fill(false);
  let row = -1;
  for (const gap of readIntegers(reader, reader.readCount())) {
    row += Number(gap) + 1;
    ok(row < n);
    isListed[row] = true;
  }
  let previous = false;
  return isListed.map((listed) => {
    previous = mode === 3 ? previous !== listed : listed === (mode === 1);
    return previous;
  });
}

function readTextBytes(reader, size) {
  const readBytes = (count) => readSequence(reader, count).map((value) => Number(value % 256n));
  if (size < 32) return readBytes(size);
  const matchCount = reader.readCount();
  const [literalCounts, lengths, distances] = generateArray(3, () => readSequence(reader, matchCount).map(Number));
  const literals = new ByteReader(Uint8Array.from(readBytes(size - sum(lengths) - 4 * matchCount)));
  const text = [];
  let distance = 1;
  for (let match = 0; match < matchCount; match++) {
    for (const byte of literals.readBytes(literalCounts[match])) text.push(byte);
    distance = distances[match] || distance;
    ok(distance <= text.length);
    for (let i = 0; i < lengths[match] + 4; i++) text.push(text.at(-distance));
  }
  return [...text, ...literals.readBytes(literals.remainingBytes)];
}

/** The bytes of the entries are filled in at the end of the stream. */
function readText(reader, n) {
  const hasCodes = n > 1 && reader.readFlag();
  const codes = hasCodes ? readRuns(reader, n, (count) => readCodes(reader, count)) : generateArray(n, (row) => row);
  const entries = readIntegers(reader, countEntries(codes)).map((length) => new Uint8Array(Number(length)));
  reader.entries = reader.entries.concat(entries);
  return codes.map((code) => entries[code]);
}

function readVariants(reader, n, types) {
  const tags = readIntegers(reader, n).map(Number);
  ok(tags.every((tag) => tag < types.length));
  const variants = types.map((type, variant) =>
    readRows(reader, tags.filter((tag) => tag === variant).length, type).values(),
  );
  return tags.map((variant) => ({ variant, row: variants[variant].next().value }));
}

function readRows(reader, n, type) {
  const { kind } = type;
  if (n === 0) return [];
  if (getArrayType(type)) return readNumbers(reader, n, getArrayType(type));
  if (kind === 'bool') return readBitmap(reader, n);
  if (kind === 'string' || kind === 'binary') return readText(reader, n);
  if (kind === 'repeats' || kind === 'lookbacks') return readRows(reader, n, type.inner);
  if (kind === 'nullable' || kind === 'optional') {
    const present = readBitmap(reader, n);
    const values = readRows(reader, present.filter(Boolean).length, type.inner).values();
    return present.map((isPresent) => (isPresent ? values.next().value : kind === 'nullable' ? null : undefined));
  }
  if (kind === 'list' || kind === 'map') {
    const lengths = readIntegers(reader, n).map(Number);
    const items = readRows(reader, sum(lengths), getItemType(type)).values();
    return lengths.map((length) => generateArray(length, () => items.next().value));
  }
  if (kind !== 'struct' && kind !== 'tuple') return readVariants(reader, n, type.types ?? []);
  const fields = type.types.map((fieldType) => readRows(reader, n, fieldType));
  return generateArray(n, (row) => fields.map((field) => field[row]));
}

function readStream(bytes, n, type) {
  const reader = Object.assign(new BitReader(bytes), { entries: [] });
  const rows = readRows(reader, n, type);
  const text = new ByteReader(Uint8Array.from(readTextBytes(reader, sum(reader.entries.map(({ length }) => length)))));
  for (const entry of reader.entries) entry.set(text.readBytes(entry.length));
  reader.expectEnd();
  return rows;
}

function readTypeBytes(reader) {
  const stream = reader.readSizedBytes();
  if (stream.length > 0) return readStream(stream, 1, { kind: 'binary' })[0];
  const start = reader.byteOffset;
  readType(reader);
  return reader.data.subarray(start, reader.byteOffset);
}

export function readSmallFrame(reader) {
  const descriptorReader = new ByteReader(Uint8Array.from([reader.readByte(), ...readTypeBytes(reader)]));
  const descriptor = readDescriptor(descriptorReader);
  equal(descriptorReader.remainingBytes, 0);
  const length = reader.readVarint(1, 65_536);
  const rows = readStream(reader.readBytes(reader.remainingBytes), length, descriptor.type);
  return { ...descriptor, rowGroups: [{ type: descriptor.type, rows }] };
}
