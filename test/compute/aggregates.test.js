import { Column, t } from 'lanepack';
import { FoR } from 'lanepack/encodings';
import { describe, expect, test } from 'vitest';
import { COLUMN_FACTORIES } from './column-factories.js';
import { modelFloatSum } from './model.js';

const getAggregates = (column) => [column.sum(), column.min(), column.max(), column.mean()];

describe.each(COLUMN_FACTORIES)('%s', (_, createColumn) => {
  test('sums of 64-bit integers do not wrap', () => {
    const repeatEach = (values) => values.flatMap((value) => new Array(1100).fill(value));
    expect(createColumn(new Array(3).fill(2n ** 62n), t.i64).sum()).toBe(3n * 2n ** 62n);
    expect(createColumn(repeatEach([2n ** 64n - 1n, 2n ** 64n - 3n]), t.u64).sum()).toBe(1100n * (2n ** 65n - 4n));
    expect(createColumn(repeatEach([-(2n ** 63n), 2n ** 63n - 1n, -(2n ** 63n)]), t.i64).sum()).toBe(
      1100n * (-(2n ** 63n) - 1n),
    );
  });

  test('floats are added in the documented order, however the rows are split', () => {
    const rows = Array.from({ length: 3000 }, (_, i) => [1e16, 1, -1e16][i % 3]);
    const column = createColumn(rows, t.f64);
    const split = Column.concat([column.slice(0, 7), column.slice(7, 1030), column.slice(1030)]);
    const withNulls = createColumn(
      rows.flatMap((row) => [row, null]),
      t.nullable(t.f64),
    );
    expect([column.sum(), split.sum(), withNulls.sum()]).toEqual(new Array(3).fill(modelFloatSum(rows)));
    expect(createColumn([Infinity, -Infinity], t.f64).sum()).toBeNaN();
  });

  test('min and max match Math.min and Math.max', () => {
    expect(getAggregates(createColumn([0, -0], t.f64))).toEqual([0, -0, 0, 0]);
    expect(getAggregates(createColumn([1, Number.NaN, 2], t.f32))).toEqual(new Array(4).fill(Number.NaN));
  });

  test('nulls are skipped', () => {
    expect(getAggregates(createColumn([null, 42.5], t.nullable(t.f64)))).toEqual([42.5, 42.5, 42.5, 42.5]);
    expect(getAggregates(createColumn([null, null], t.nullable(t.i32)))).toEqual([0, null, null, null]);
    const rows = Array.from({ length: 3072 }, (_, i) => (i >> 10 === 1 ? null : 5 + (i % 2)));
    expect(getAggregates(createColumn(rows, t.nullable(t.u8)))).toEqual([11_264, 5, 6, 5.5]);
  });
});

test('a sum above 2 ** 53 throws, unless the bigint option is set', () => {
  const values = new Uint32Array(3_000_000).fill(2 ** 32 - 1);
  const repeatEach = values.slice().fill(2 ** 32 - 2, 0, 1000);
  for (const [column, deficit] of [
    [Column.from(values), 0n],
    [FoR.encode(values), 0n],
    [Column.from(repeatEach), 1000n],
  ]) {
    expect(() => column.sum()).toThrow(RangeError);
    expect(column.sum({ bigint: true })).toBe(3_000_000n * (2n ** 32n - 1n) - deficit);
  }
});

test('the contents of a null slot are ignored', () => {
  const column = Column.from(Int32Array.of(1, 2_147_483_647, 2), { validity: Uint8Array.of(0b101) });
  expect(getAggregates(column)).toEqual([3, 1, 2, 1.5]);
  expect(column.cast(t.nullable(t.i8)).toArray()).toEqual([1, null, 2]);
});

test('with no values the sum is zero and the others are null', () => {
  expect(getAggregates(Column.from(new BigInt64Array(0)))).toEqual([0n, null, null, null]);
  expect([getAggregates(Column.from([])), getAggregates(Column.from([null]))]).toEqual(
    new Array(2).fill([0, null, null, null]),
  );
});

test('booleans count as 0 and 1, and Dates have a mean', () => {
  expect(getAggregates(Column.from([true, null, false, true, true]))).toEqual([3, false, true, 0.75]);
  expect(Column.from([new Date(10), null, new Date(20)]).mean()).toEqual(new Date(15));
});

test('an aggregate that the type does not support is rejected', () => {
  expect(() => Column.from(['a']).sum()).toThrow('A column of string has no sum');
  expect(() => Column.from([new Date(0)]).sum()).toThrow(TypeError);
  expect(() => Column.from([{ a: 1 }]).min()).toThrow(/one of its fields/);
  expect(() => Column.from([0.5]).sum({ bigint: true })).toThrow(TypeError);
});
