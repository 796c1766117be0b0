import { compress, decompress, t } from 'lanepack';
import { openFile } from 'lanepack/io';
import { expect, test } from 'vitest';
import { getSlices } from '../support/internals.js';
import { createRandom, pickRandom } from '../support/numbers.js';
import { collectRows, createCountingSource, expectSameJson, ROW_GROUP_ROWS, writeToBytes } from './support.js';

const OPERATORS = {
  '<': (a, b) => a < b,
  '<=': (a, b) => a <= b,
  '==': (a, b) => a === b,
  '!=': (a, b) => a !== b,
  '>=': (a, b) => a >= b,
  '>': (a, b) => a > b,
};

const createPredicate = (where) => (row) =>
  where.every(([name, operator, value]) => row?.[name] != null && OPERATORS[operator](row[name], value));

const random = createRandom(6);
const rows = Array.from({ length: 3 * ROW_GROUP_ROWS + 50 }, (_, i) => ({
  id: i,
  day: `day ${i >> 15}`,
  score: i % 9 === 0 || i >> 16 === 1 ? null : i === 77 ? NaN : Math.floor(random() * 100),
  noise: random(),
}));
const bytes = compress(rows);

test('where returns exactly the matching rows of a range', async () => {
  const file = await openFile(createCountingSource(bytes));
  const values = {
    id: [-1, 0, ROW_GROUP_ROWS - 1, ROW_GROUP_ROWS, ROW_GROUP_ROWS + 0.5, 3 * ROW_GROUP_ROWS],
    day: ['day', 'day 1', 'day 2', 'day 6'],
    score: [0, 50, 99, NaN],
  };
  const randomCondition = (name) => [
    name,
    pickRandom(random, Object.keys(OPERATORS)),
    pickRandom(random, values[name]),
  ];
  for (let round = 0; round < 40; round++) {
    const where = Array.from({ length: 1 + (round % 3) }, () =>
      randomCondition(pickRandom(random, Object.keys(values))),
    );
    const [start, end] = round % 2 ? [] : [ROW_GROUP_ROWS - 9, 3 * ROW_GROUP_ROWS + 1];
    const found = await file.read({ start, end, where, fields: ['id'] });
    const expected = rows.slice(start, end).filter(createPredicate(where));
    expectSameJson(
      found.field('id').toArray(),
      expected.map(({ id }) => id),
    );
  }
  const where = [['score', '>', 97]];
  expectSameJson(await collectRows(file.batches({ where })), rows.filter(createPredicate(where)));
  expectSameJson(decompress((await file.read({ where })).toBytes()), rows.filter(createPredicate(where)));
  expect((await file.read({ where, fields: [] })).length).toBe(rows.filter(createPredicate(where)).length);
});

test('row groups and fields that are pruned by their statistics are not read', async () => {
  const source = createCountingSource(bytes);
  const file = await openFile(source);
  const measureReadFraction = async (options) => {
    source.bytesRead = 0;
    await file.read(options);
    return source.bytesRead / source.byteLength;
  };
  expect(await measureReadFraction({ where: [['id', '<', 0]] })).toBe(0);
  expect(await measureReadFraction({ where: [['day', '==', 'day 5']] })).toBeLessThan(0.4);
  expect(await measureReadFraction({ where: [['noise', '<', 2]], fields: ['id'] })).toBeLessThan(0.01);
});

test('a few matching rows do not retain the row groups that they came from', async () => {
  const file = await openFile(createCountingSource(bytes));
  const result = await file.read({ where: [['noise', '<', 0.001]] });
  const retainedBuffers = new Set(getSlices(result).map(({ view }) => view.rowGroup.chunks[0].frame.bytes.buffer));
  expect([...retainedBuffers].reduce((sum, { byteLength }) => sum + byteLength, 0)).toBeLessThan(bytes.length / 50);
});

test.each([
  ['appears late', { id: 5, extra: 7 }, ['extra', '!=', 0]],
  ['becomes a union', { id: 'five' }, ['id', '==', 5]],
  ['lies in rows that may be null', null, ['id', '<', 9]],
])('on a field that %s', async (_, late, randomCondition) => {
  const all = [...rows.slice(0, ROW_GROUP_ROWS + 1).map(({ id }) => ({ id })), late];
  const file = await openFile(createCountingSource(await writeToBytes([all])));
  expect((await file.read({ where: [randomCondition] })).toArray()).toEqual(
    all.filter(createPredicate([randomCondition])),
  );
});

test('invalid conditions are named, even where there are no rows', async () => {
  const file = await openFile(createCountingSource(compress([], { type: t.struct({ id: t.i32 }) })));
  await expect(file.read({ where: ['id', '>', 1] })).rejects.toThrow('[field, operator, value]');
  await expect(file.read({ where: { id: 1 } })).rejects.toThrow('[field, operator, value]');
  await expect(file.read({ where: [['nope', '>', 1]] })).rejects.toThrow('no field');
  await expect(file.read({ where: [['id', '=', 1]] })).rejects.toThrow('operator');
  await expect(file.read({ where: [['id', '>', 'one']] })).rejects.toThrow('cannot be compared');
});
