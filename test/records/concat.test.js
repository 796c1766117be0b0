import { Column, open, t } from 'lanepack';
import { expect, test } from 'vitest';
import { createRandom, generateArray, randomInt } from '../support/numbers.js';
import { expectColumn, expectRows } from '../support/rows.js';

const foldLeft = (columns) => columns.reduce((all, next) => Column.concat([all, next]));
const foldRight = (columns) => columns.reduceRight((all, next) => Column.concat([next, all]));

test.each([
  ['at the top', (i, row) => ({ id: row, [`k${i}`]: i % 2 ? i : `v${row}` })],
  ['in a nested struct', (i, row) => ({ id: row, meta: { [`k${i}`]: [i] } })],
])('columns with distinct keys %s read and serialize as their rows', (_name, createRow) => {
  const batches = generateArray(150, (i) => generateArray(1 + (i % 3), (row) => createRow(i, row)));
  const columns = batches.map((rows) => Column.from(rows));
  const rows = batches.flat();
  const { name } = Column.concat(columns).type;
  for (const column of [Column.concat(columns), foldLeft(columns), foldRight(columns)]) {
    expect(column.type.name).toBe(name);
    expectRows(column.toArray(), rows);
    expectRows(
      column.field('id').toArray(),
      rows.map((row) => row.id),
    );
  }
  const column = Column.concat(columns);
  expectColumn(column, rows);
  expectColumn(open(column.toBytes()), rows);
  expectRows(open(column.slice(2, 200).toBytes()).toArray(), rows.slice(2, 200));
  expectRows(column.take([299, 0, 7]).toArray(), [rows[299], rows[0], rows[7]]);
  expectRows(Column.concat([column, Column.from([null])]).toArray(), [...rows, null]);
});

test('the serialized size is linear in the number of columns with distinct keys', () => {
  const getByteLength = (count) =>
    Column.concat(generateArray(count, (i) => Column.from([{ [`k${i}`]: i }]))).toBytes().length;
  expect(getByteLength(1000)).toBeLessThan(5 * getByteLength(250));
});

test('a field of one column is absent from the rows of the others', () => {
  const column = Column.concat(generateArray(100, (i) => Column.from([{ [`k${i}`]: i }])));
  expect(column.field('k7').toArray()).toEqual(generateArray(100, (i) => (i === 7 ? 7 : undefined)));
  expect(column.field('k7').compare('>', 0).count()).toBe(1);
  expect(column.select(['k1', 'k0']).slice(0, 3).toArray()).toEqual([{ k0: 0 }, { k1: 1 }, {}]);
});

test('every step of a fold stays valid, whatever is concatenated to it later', () => {
  const random = createRandom(3);
  const steps = [{ column: Column.from([{ id: 0 }]), rows: [{ id: 0 }] }];
  for (let i = 1; i < 300; i++) {
    const base = steps[random() < 0.95 ? i - 1 : Math.max(0, i - 1 - randomInt(random, 5))];
    const row = { id: i, [`k${randomInt(random, 100)}`]: random() < 0.5 ? i : 'x' };
    steps.push({ column: Column.concat([base.column, Column.from([row])]), rows: [...base.rows, row] });
  }
  for (const { column, rows } of steps.filter((_, i) => i % 23 === 0).toReversed()) {
    expect(column.length).toBe(rows.length);
    expect(column.type.names.toSorted()).toEqual([...new Set(rows.flatMap(Object.keys))].toSorted());
    expectRows(column.toArray(), rows);
  }
});

test('a long fold does not overflow the stack, and throws at the step whose type does not join', () => {
  const one = Column.from([1n]);
  const all = foldLeft(generateArray(30_000, () => one));
  expect(() => Column.concat([all, Column.from([1n], { type: t.u64 })])).toThrow(/^No type holds both i64 and u64/);
  expect(all.sum()).toBe(30_000n);
});
