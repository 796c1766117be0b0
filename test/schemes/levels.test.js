import { Column } from 'lanepack';
import { expect, test } from 'vitest';
import { decodeFile } from '../format/reference-decoder/file.js';
import { createRandom, createTypedArray, expectRandomAccess, expectSameBits } from '../support/numbers.js';

const LENGTH = 20_000;
const SPECIAL_FLOATS = [Number.NaN, -0, Infinity, -Infinity, 1e30, 5e-324];

const getBitsPerValue = (column) => (8 * column.toBytes().length) / column.length;

function compressAndCheck(values, level) {
  const column = Column.from(values, { level });
  expectSameBits(column.decode(), values);
  expectSameBits(decodeFile(column.toBytes()).values, values);
  expectRandomAccess(column, values, 7);
  return column;
}

test.each([
  ['n * 0.1', Float64Array, 16, (n) => n * 0.1 + 0],
  ['n / 60', Float64Array, 16, (n) => n / 60],
  ['n * 1.15078', Float64Array, 20, (n) => n * 1.15078],
  ['degrees as radians', Float64Array, 16, (n) => n * (Math.PI / 180)],
  ['n / 3 as f32', Float32Array, 13, (n) => n / 3],
])('%s takes little more than its multipliers, with special values among them', (_name, ArrayType, bitWidth, scale) => {
  const random = createRandom(bitWidth);
  const values = createTypedArray(ArrayType, 4000, (i) =>
    i % 500 === 7 ? SPECIAL_FLOATS[(i >> 9) % 6] : scale(Math.floor((random() - 0.5) * 2 ** bitWidth)),
  );
  for (const level of ['balanced', 'compact'])
    expect(getBitsPerValue(compressAndCheck(values, level))).toBeLessThan(bitWidth + 2.5);
});

test('a smooth series takes second-order deltas', () => {
  const values = createTypedArray(Int32Array, LENGTH, (i) => Math.round(1e6 * Math.sin(i / 900)));
  for (const level of ['balanced', 'compact'])
    expect(getBitsPerValue(compressAndCheck(values, level))).toBeLessThan(3.5);
  expect(getBitsPerValue(Column.from(values, { level: 'fast' }))).toBeGreaterThan(8);
});

test('timestamps with a little jitter cost only the jitter', () => {
  const random = createRandom(1);
  let time = 1.7e12;
  const values = createTypedArray(
    Float64Array,
    LENGTH,
    () => (time += 1000 + (random() < 0.7 ? 0 : Math.round(random() * 6 - 3))),
  );
  expect(getBitsPerValue(compressAndCheck(values, 'compact'))).toBeLessThan(2);
});

test('a dictionary is ordered by frequency where that is smaller', () => {
  const random = createRandom(2);
  const entries = createTypedArray(Uint32Array, 200, () => random() * 2 ** 32);
  const values = createTypedArray(
    Uint32Array,
    LENGTH,
    () => entries[random() < 0.1 ? Math.floor(random() * 200) : Math.floor(random() * 2)],
  );
  // The entropy is 2.1 bits, and the entries add 0.3.
  for (const level of ['balanced', 'compact']) expect(getBitsPerValue(compressAndCheck(values, level))).toBeLessThan(3);
});
