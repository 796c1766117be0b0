import { Column, compress, decompress, decompressAsync, open, t } from 'lanepack';
import { describe, expect, test } from 'vitest';
import { resolveColumnLimit } from '../../lib/column/decoded-size.ts';

const DEFAULT_LIMIT = `maxBytes is ${2 ** 30}`;
const ROW_GROUP_ROWS = 65_536;

const repeatColumn = (column, count) => Column.concat(Array(count).fill(column));
const getLimit = (column) => resolveColumnLimit(Column.getData(column), undefined);

describe('1.1 GB of constant numbers', () => {
  const bytes = repeatColumn(Column.from(new Float64Array(ROW_GROUP_ROWS)), 2100).toBytes();
  const column = open(bytes);

  test('are refused by default by every call that would allocate them', async () => {
    expect(() => decompress(bytes)).toThrow(DEFAULT_LIMIT);
    expect(() => column.decode()).toThrow(DEFAULT_LIMIT);
    expect(() => column.slice(1).decode()).toThrow(DEFAULT_LIMIT);
    expect(() => repeatColumn(column, 2).compare('==', 0).indices()).toThrow(DEFAULT_LIMIT);
    await expect(decompressAsync(bytes)).rejects.toThrow(DEFAULT_LIMIT);
  });

  test('can be scanned and read in parts', () => {
    expect([column.sum(), column.get(column.length - 1), column.cursor().next().value]).toEqual([0, 0, 0]);
    expect(column.slice(0, 10).decode()).toEqual(new Float64Array(10));
  });

  test('are decoded with into, or with a larger maxBytes', () => {
    const values = decompress(bytes, { maxBytes: Infinity });
    expect(values.length).toBe(column.length);
    expect(decompress(bytes, { into: values })).toBe(values);
    expect(getLimit(open(bytes, { maxBytes: 2e9 }).slice(1))).toBe(2e9);
  });
});

test.each([
  ['strings', 'x'.repeat(1 << 20)],
  ['binaries', new Uint8Array(1 << 20)],
  ['lists', Array(1 << 17).fill(0)],
  ['records', { text: 'x'.repeat(1 << 20) }],
])('1.1 GB of repeated %s are refused by default', (_name, value) => {
  const column = repeatColumn(Column.from(Array(8).fill(value)), 135);
  expect(() => column.toArray()).toThrow(DEFAULT_LIMIT);
  expect(column.get(1000)).toEqual(value);
});

test('the default is 1,000 times an input of more than 1 MiB', () => {
  const bytes = compress(Float64Array.from({ length: 300_000 }, (_, i) => Math.sin(i)));
  expect(getLimit(open(bytes))).toBe(1000 * bytes.length);
  expect(getLimit(repeatColumn(open(bytes).slice(5), 2))).toBe(2000 * bytes.length);
});

test('values that were in memory have no default limit, until rows are repeated', () => {
  const column = Column.from([{ id: 1 }, { id: 2 }]);
  expect([column, column.slice(1).field('id')].map(getLimit)).toEqual([Infinity, Infinity]);
  expect([column.take([0, 0]), repeatColumn(column, 2)].map(getLimit)).toEqual([2 ** 30, 2 ** 30]);
});

test('an explicit maxBytes is exact', () => {
  const [numbers, strings] = [Column.from(new Int32Array(100)), Column.from(['abc', 'de'])];
  const calls = [
    [400, (maxBytes) => numbers.decode({ maxBytes })],
    [400, (maxBytes) => numbers.toArray({ maxBytes })],
    [400, (maxBytes) => numbers.compare('==', 0).indices({ maxBytes })],
    [13, (maxBytes) => strings.toArray({ maxBytes })],
    [15, (maxBytes) => strings.cast(t.union(t.string, t.f64), { maxBytes })],
  ];
  for (const [byteLength, call] of calls) {
    call(byteLength);
    expect(() => call(byteLength - 1)).toThrow(`maxBytes is ${byteLength - 1}`);
  }
  expect(() => strings.toArray({ maxBytes: '1' })).toThrow('maxBytes must be a number');
});
