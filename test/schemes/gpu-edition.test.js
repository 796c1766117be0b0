import { Column, compress, estimate, open, t } from 'lanepack';
import { editions } from 'lanepack/schemes';
import { expect, test } from 'vitest';
import { createBitmap, createRandom, expectSameBits, generateArray } from '../support/numbers.js';
import { SHAPES } from '../support/shapes.js';

const edition = 'gpu';

function listEncodings(column) {
  return new Set([column, open(column.slice(7, 4000).toBytes())].flatMap((part) => part.encodings()));
}

/** The ids that the GPU decoder of release 0.1 reads. */
const INTEGER_IDS = new Set([...editions.gpu].filter((id) => /^fastlanes|raw|constant|masked|bits/.test(id)));

test.each([
  [Uint8Array, INTEGER_IDS],
  [Int16Array, INTEGER_IDS],
  [Int32Array, INTEGER_IDS],
  [BigUint64Array, INTEGER_IDS],
  [Float16Array, editions.gpu],
  [Float32Array, editions.gpu],
])('the gpu edition writes only its own ids, for slices too', (ArrayType, allowedIds) => {
  for (const shape of Object.values(SHAPES)) {
    const values = shape(ArrayType, 5000, createRandom(1));
    const nullable = Column.from(values, { edition, validity: createBitmap(5000, (i) => i > 2000) });
    expect([...listEncodings(nullable).difference(allowedIds)]).toEqual([]);
    expectSameBits(Column.from(values, { edition }).decode(), values);
  }
});

test.each([1, 7, 5000])('the gpu edition holds nullable strings, of which %i are distinct', (distinctCount) => {
  for (const nullInterval of [1, 3, Infinity]) {
    const rows = generateArray(5000, (i) => ((i + 1) % nullInterval ? `/api/items/${i % distinctCount}` : null));
    const column = Column.from(rows, { edition, type: t.nullable(t.string) });
    expect([...listEncodings(column).difference(editions.gpu)]).toEqual([]);
    expect(column.toArray()).toEqual(rows);
  }
});

test('the gpu edition rejects f64', () => {
  for (const length of [0, 10, 70_000]) {
    expect(() => compress(new Float64Array(length), { edition })).toThrow(/'gpu' edition holds .* but not f64$/);
    expect(() => estimate(new Float64Array(length), { edition })).toThrow(TypeError);
  }
});

test('the gpu edition rejects every other type', () => {
  for (const values of [[1, 2], [new Uint8Array(1)], [true], [new Date(0)], [[1n]], [{ id: 1n }]]) {
    expect(() => compress(values, { edition })).toThrow(/'gpu' edition holds/);
  }
  expect(Column.from([1, null], { edition, type: t.nullable(t.i32) }).toArray()).toEqual([1, null]);
});
