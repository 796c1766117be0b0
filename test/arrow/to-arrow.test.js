import * as flechette from '@uwdata/flechette';
import * as apache from 'apache-arrow';
import { Column, compress, decompress, open, t } from 'lanepack';
import { fromArrow, toArrow } from 'lanepack/arrow';
import { expect, test } from 'vitest';
import { generateArray } from '../support/numbers.js';
import { expectRows, forRandomRows } from '../support/rows.js';
import { toWellFormedType, toWellFormedValue } from '../support/well-formed.js';

test.each(['latest', 'core'])('any type round-trips through Arrow, under the %s edition', (edition) => {
  const check = (anyType, anyRows, random) => {
    const [type, rows] = [toWellFormedType(anyType), toWellFormedValue(anyRows)];
    const column = Column.from(rows, { type, edition });
    const splitIndex = Math.floor(random() * rows.length);
    const rotated = [...rows.slice(splitIndex), ...rows.slice(0, splitIndex)];
    const bytes = toArrow(Column.concat([column.slice(splitIndex), column.slice(0, splitIndex)]), {
      format: splitIndex % 2 ? 'file' : 'stream',
    });
    const decoded = fromArrow(bytes, { edition });
    expect(fromArrow(toArrow(column), { edition }).type.name).toBe(type.name);
    expectRows(decoded.toArray(), rotated);
    expect(apache.tableFromIPC(bytes).numRows).toBe(rows.length);
    if (!/optional\(.*nullable/.test(type.name)) expectRows(fromArrow(apache.tableFromIPC(bytes)).toArray(), rotated);
  };
  forRandomRows(edition === 'core' ? 40 : 160, check, edition === 'core');
});

test('both libraries read nulls, an all-null Bool and a null-typed first column', () => {
  const rows = generateArray(518, (i) => ({
    nothing: null,
    count: i % 3 ? i : null,
    flag: null,
    word: i % 5 ? `é${i}` : null,
    list: i % 7 ? [i, null] : null,
    point: i % 2 ? { x: i, label: i % 4 === 1 ? null : 'p' } : null,
  }));
  const type = t.struct({ ...Column.from(rows).type.fields, flag: t.nullable(t.bool) });
  const bytes = toArrow(Column.from(rows, { type }));
  expect(JSON.parse(JSON.stringify(apache.tableFromIPC(bytes).toArray()))).toEqual(rows);
  expect(flechette.tableFromIPC(bytes).toArray()).toEqual(rows);
  const empty = apache.tableFromIPC(toArrow(Column.from([], { type })));
  expect([empty.numRows, empty.schema.names]).toEqual([0, Object.keys(rows[0])]);
});

test('a timestamp keeps its unit, zone and last digit, and a Date is a timestamp in UTC', () => {
  const type = t.struct({ exact: t.timestamp('ns', 'Europe/Oslo'), date: t.date });
  const rows = [new Date(-1), new Date(8.64e15), new Date(Number.NaN)].map((date) => ({
    exact: 1700000000123456789n,
    date,
  }));
  const table = apache.tableFromIPC(toArrow(Column.from(rows, { type })));
  expect(table.schema.fields.map(String)).toEqual([
    'exact: Timestamp<NANOSECOND, Europe/Oslo>',
    'date: Timestamp<MILLISECOND, UTC>',
  ]);
  expect(table.getChild('exact').data[0].values[0]).toBe(1700000000123456789n);
  expect([...table.getChild('date').data[0].values]).toEqual([-1n, 8640000000000000n, -(2n ** 63n)]);
  expect(Array.from(fromArrow(table), ({ date }) => date.getTime())).toEqual([-1, 8.64e15, Number.NaN]);
});

test('a typed array of several row groups round-trips as the same bytes', () => {
  for (const values of [
    Int16Array.from(generateArray(140_000, (i) => i % 999)),
    Buffer.from('abc'),
    new Float32Array(0),
  ]) {
    const bytes = compress(values);
    expect(Buffer.compare(fromArrow(toArrow(open(bytes))).toBytes(), bytes)).toBe(0);
  }
  expect(decompress(fromArrow(toArrow(Column.from([1, 2]))).toBytes())).toEqual([1, 2]);
});

test('slices of runs have their own rows and no others', () => {
  const rows = [1, 1, 1, 2, 2, 3].flatMap((value) => generateArray(200, () => value));
  const column = Column.from(Int32Array.from(rows));
  for (const [start, end] of [
    [0, 600],
    [600, 1000],
    [400, 800],
    [600, 600],
    [1200, 1200],
  ]) {
    const skip = Math.min(1, end - start);
    const table = apache.tableFromIPC(toArrow(column.slice(start, end).slice(skip)));
    expect([...table.getChild('values')]).toEqual(rows.slice(start + skip, end));
  }
});

test('a value from outside a slice does not leak into a null slot', () => {
  const secret = 1234.5678;
  for (const wrap of [(value) => value, (value) => ({ inner: { value } })]) {
    const column = Column.from([secret, null, null, 1].map(wrap));
    const containsSecret = (start) =>
      Buffer.from(toArrow(column.slice(start))).includes(Buffer.from(Float64Array.of(secret).buffer));
    expect([containsSecret(0), containsSecret(1)]).toEqual([true, false]);
  }
});

test('absent and null are both null to other readers', () => {
  const bytes = toArrow(Column.from([{ a: 1 }, { a: null }, {}]));
  expect([...apache.tableFromIPC(bytes).getChild('a')]).toEqual([1, null, null]);
  expect(fromArrow(bytes).toArray()).toStrictEqual([{ a: 1 }, { a: null }, {}]);
});

test('values and types that Arrow cannot represent are rejected, and the error names them', () => {
  expect(() => toArrow(Column.from([{ a: { b: ['\ud800'] } }]))).toThrow(/"a.b.item" has a lone surrogate/);
  expect(() => toArrow(Column.from([{ '\ud800': 1 }]))).toThrow(/lone surrogate/);
  const wide = t.enum(Object.fromEntries(generateArray(129, (i) => [`v${i}`, t.u8])));
  expect(() => toArrow(Column.from([], { type: wide }))).toThrow(/128 variants/);
  expect(() => toArrow([1])).toThrow(/takes a Column/);
  expect(() => toArrow(Column.from([1]), { format: 'feather' })).toThrow(RangeError);
});
