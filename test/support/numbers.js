import { equal, fail } from 'node:assert/strict';

export const INTEGER_ARRAYS = [
  Uint8Array,
  Int8Array,
  Uint16Array,
  Int16Array,
  Uint32Array,
  Int32Array,
  BigUint64Array,
  BigInt64Array,
];
export const FLOAT_ARRAYS = [Float32Array, Float64Array];
export const NUMBER_ARRAYS = [...INTEGER_ARRAYS, ...FLOAT_ARRAYS];

export const MiB = 1 << 20;

/** Returns a seeded generator of numbers in [0, 1). */
export function createRandom(seed) {
  let state = seed | 0;
  return () => {
    state = (state + 0x9e3779b9) | 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    const remixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return ((remixed ^ (remixed >>> 15)) >>> 0) / 2 ** 32;
  };
}

export const randomInt = (random, limit) => Math.floor(random() * limit);
export const pickRandom = (random, items) => items[randomInt(random, items.length)];
export const generateArray = (length, generate) => Array.from({ length }, (_, i) => generate(i));

/** Converts each `getValue(i)` to the element type of `ArrayType`. Integers wrap. */
export function createTypedArray(ArrayType, length, getValue) {
  const convert = ArrayType.name.startsWith('Big') ? BigInt : Number;
  const array = new ArrayType(length);
  for (let i = 0; i < length; i++) array[i] = convert(getValue(i));
  return array;
}

/** The generators use this, since they also run in browsers. */
export const viewAsUint8Array = (array) => new Uint8Array(array.buffer, array.byteOffset, array.byteLength);

export const viewBytes = (array) => Buffer.from(array.buffer, array.byteOffset, array.byteLength);

export function randomBits(ArrayType, length, random) {
  const array = new ArrayType(length);
  const bytes = viewAsUint8Array(array);
  for (let i = 0; i < bytes.length; i++) bytes[i] = random() * 256;
  return array;
}

/** Compares bit for bit, and reports the first row that differs. */
export function expectSameBits(actual, expected) {
  equal(actual.constructor.name, expected.constructor.name);
  equal(actual.length, expected.length);
  if (viewBytes(actual).equals(viewBytes(expected))) return;
  const expectedBytes = viewBytes(expected);
  const row = Math.floor(
    viewBytes(actual).findIndex((byte, i) => byte !== expectedBytes[i]) / expected.BYTES_PER_ELEMENT,
  );
  fail(`row ${row} of ${expected.length} is ${actual[row]}, not ${expected[row]}`);
}

/** Checks `get` sequentially and then at scattered rows, because arrays build indexes that only later calls use. */
export function expectRandomAccess(column, expected, stride = 1) {
  const check = (row) => {
    const value = column.get(row);
    if (!Object.is(value, expected[row])) fail(`get(${row}) is ${value}, not ${expected[row]}`);
  };
  for (let row = 0; row < expected.length; row += stride) check(row);
  for (let i = 0; i < Math.min(expected.length, 600); i++) check((i * 7919) % expected.length);
}

export function createBitmap(length, isSet) {
  const bitmap = new Uint8Array(Math.ceil(length / 8));
  for (let i = 0; i < length; i++) if (isSet(i)) bitmap[i >> 3] |= 1 << (i & 7);
  return bitmap;
}
