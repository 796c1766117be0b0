import { Column, Mask, t } from 'lanepack';
import { expect, test } from 'vitest';
import { getSlices } from '../support/internals.js';

const STEP_COUNT = 3000;
const generateArray = (length, generate = (i) => i) => Array.from({ length }, (_, i) => generate(i));
const applyRepeatedly = (column, step) => generateArray(STEP_COUNT).reduce(step, column);

const dropFirstRow = (column) => column.filter(Mask.from(new Uint8Array(column.length).fill(1, 1)));
const recast = (column, i) => column.cast([t.i32, t.f32, t.nullable(t.u16)][i % 3]);

test('a chain of operations may be longer than the call stack', () => {
  const numbers = Column.from(generateArray(STEP_COUNT + 2));
  expect(applyRepeatedly(numbers, dropFirstRow).toArray()).toEqual([STEP_COUNT, STEP_COUNT + 1]);
  expect(applyRepeatedly(numbers.slice(5, 7), recast).toArray()).toEqual([5, 6]);
  expect(applyRepeatedly(numbers, (column, i) => recast(dropFirstRow(column), i)).get(1)).toBe(STEP_COUNT + 1);

  const rows = generateArray(7, (id) => ({ id, name: `n${id}` }));
  const rotated = applyRepeatedly(Column.from(rows), (column) => column.take([1, 2, 3, 4, 5, 6, 0]));
  expect(rotated.toArray()).toEqual(generateArray(7, (i) => rows[(i + STEP_COUNT) % 7]));
  expect(applyRepeatedly(Column.from([null, rows[1]]), (column) => column.select(['id'])).toArray()).toEqual([
    null,
    { id: 1 },
  ]);
});

test('a row group that is widened repeatedly is converted once', () => {
  const rows = generateArray(40, (i) => ({ inner: { [`key${i}`]: i } }));
  const all = rows.map((row) => Column.from([row])).reduce((joined, next) => Column.concat([joined, next]));
  expect(getSlices(all)[0].view.narrowest.type.name).toBe('struct({inner: struct({key0: f64})})');
  expect(all.toArray()).toEqual(rows);
});
