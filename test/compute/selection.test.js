// Slices, filters and takes.
import { Column, compress, decompress, Mask, open, t } from 'lanepack';
import { describe, expect, test } from 'vitest';
import { createRandom, randomInt } from '../support/numbers.js';
import { expectColumn, expectRows } from '../support/rows.js';
import { COLUMN_FACTORIES } from './column-factories.js';
import { expectAggregates, expectMask, modelCompare } from './model.js';

function expectFilter(column, rows, predicate) {
  const flags = rows.map(predicate);
  expectRows(column.filter(Mask.from(flags)).toArray(), rows.filter(predicate));
}

const expectTake = (column, rows, indices) =>
  expectRows(
    column.take(indices).toArray(),
    Array.from(indices, (row) => rows[row]),
  );

function expectComputeResults(column, rows) {
  expectColumn(column, rows);
  expectAggregates(column, rows);
  expectMask(column.compare('>', 1e6), modelCompare(rows, '>', 1e6));
  expectFilter(column, rows, (row) => row > 1e6);
  expectFilter(column, rows, (row, i) => row > 1e6 || i % 2 === 0);
  expectTake(
    column,
    rows,
    rows.flatMap((row, i) => (row > 1e6 ? [i, 0] : [])),
  );
}

const patchedValues = Array.from({ length: 4000 }, (_, i) =>
  [0, 1023, 1024, 3000].includes(i) ? 1e9 + i : (i * 7) % 13,
);

describe.each(COLUMN_FACTORIES)('%s', (_, createColumn) => {
  test('every operation applies patches, also in a slice of a slice', () => {
    const slice = createColumn(patchedValues, t.i32).slice(1000, 3500).slice(20, 1500);
    for (const column of [slice, open(slice.toBytes())]) expectComputeResults(column, patchedValues.slice(1020, 2500));
    const singleOutlier = Array.from({ length: 1024 }, (_, i) => (i === 700 ? 1e9 : 0));
    expectComputeResults(createColumn(singleOutlier, t.u32), singleOutlier);
  });

  test('a slice of runs excludes the adjacent runs', () => {
    const rows = [1, 1, 1, 2, 2, 3].flatMap((value) => new Array(50).fill(value));
    for (const [start, end] of [
      [0, 3],
      [3, 5],
      [2, 4],
      [3, 3],
      [6, 6],
    ]) {
      const slice = createColumn(rows, t.i32).slice(50 * start, 50 * end);
      expectComputeResults(slice.slice(Math.min(1, slice.length)), rows.slice(50 * start + 1, 50 * end));
    }
  });

  test('take preserves order and duplicates, and filter matches Array.prototype.filter', () => {
    const column = createColumn(patchedValues, t.i32);
    for (const indices of [[2999, 0, 1024, 1024, 5], [], Uint16Array.of(3999)])
      expectTake(column, patchedValues, indices);
    for (const predicate of [() => false, () => true, (_, i) => i === 1021, (_, i) => (i + 3) >> 10 === 1]) {
      expectFilter(column.slice(3, 3003), patchedValues.slice(3, 3003), predicate);
    }
  });
});

test('an index out of range throws, and so does a mask of another length', () => {
  const column = Column.from(patchedValues);
  for (const index of [-1, 1.5, Number.NaN, 4000, 2 ** 32]) {
    expect(() => column.take([0, index])).toThrow(RangeError);
    expect(() => column.take(Float64Array.of(index))).toThrow(RangeError);
  }
  for (const indices of [Int8Array.of(-1), Uint32Array.of(0, 4000)])
    expect(() => column.take(indices)).toThrow(RangeError);
  for (const invalid of [['1'], [null], 5, undefined]) expect(() => column.take(invalid)).toThrow(TypeError);
  expect(() => column.filter(column.slice(1).isNull())).toThrow(RangeError);
  expect(() => column.filter(patchedValues)).toThrow(TypeError);
});

test('a long chain of filters reads the original array', () => {
  let column = Column.from(Int32Array.from({ length: 9000 }, (_, i) => i));
  for (let row = 0; row < 4000; row++) column = column.slice(1).filter(column.slice(1).compare('!=', 8999 - row));
  expect([column.length, column.min(), column.max()]).toEqual([1000, 4000, 4999]);
});

test('mutating the indices after take does not change the result', () => {
  const indices = Uint32Array.of(2, 1);
  const taken = Column.from([10, 20, 30]).take(indices);
  indices.fill(0);
  expect(taken.toArray()).toEqual([30, 20]);
});

test('take and filter work on records in row groups of different types', () => {
  const random = createRandom(2);
  const createRow = (i) => ({
    i,
    city: `city ${randomInt(random, 30 + (i >> 12))}`,
    ok: i % 3 === 0,
    price: randomInt(random, 999) / 10,
  });
  const plain = Array.from({ length: 70_000 }, (_, i) => createRow(i));
  const withNulls = Array.from({ length: 900 }, (_, i) => ({
    ...createRow(i),
    ...[{ city: null }, { price: null, tag: 'x' }][i % 2],
  }));
  const [column, rows] = [Column.concat([Column.from(plain), Column.from(withNulls)]), [...plain, ...withNulls]];
  for (const length of [500, 20_000])
    expectTake(
      column,
      rows,
      Uint32Array.from({ length }, () => randomInt(random, rows.length)),
    );
  expectFilter(column, rows, ({ city }) => city === 'city 7' || city === null);
  expectFilter(column, rows, ({ i }) => i % 5 === 0);
});

test('a result serializes to the same bytes as its rows compressed directly', () => {
  const rows = Array.from({ length: 3000 }, (_, i) => ({
    name: i % 2 ? 'secret' : `n${i % 10}`,
    pay: i % 2 ? 987_654.25 : i,
  }));
  const column = Column.from(rows);
  const mask = column.field('name').compare('!=', 'secret');
  const expectedBytes = compress(rows.filter(({ name }) => name !== 'secret'));
  for (const result of [column.filter(mask), column.take(mask.indices())]) {
    expect(Buffer.compare(result.toBytes(), expectedBytes)).toBe(0);
    expect(result.encodings()).toEqual(open(expectedBytes).encodings());
  }
  expect(decompress(column.filter(mask.and(mask.not())).toBytes())).toEqual([]);
});

test('rows past 2 ** 32 can be counted, filtered and taken', () => {
  const sevens = Column.from(new Uint8Array(2 * 65_536).fill(7));
  const column = Column.concat([...new Array(32_768).fill(sevens), Column.from(Uint8Array.of(9))]);
  const mask = column.compare('>', 7);
  expect([mask.count(), mask.not().count(), column.max()]).toEqual([1, 2 ** 32, 9]);
  expect([column.filter(mask).toArray(), column.take([2 ** 32, 0]).toArray()]).toEqual([[9], [9, 7]]);
  expect(() => mask.indices()).toThrow(RangeError);
});
