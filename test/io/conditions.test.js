import { compress, t } from 'lanepack';
import { openFile } from 'lanepack/io';
import { expect, test } from 'vitest';
import { createRandom, pickRandom } from '../support/numbers.js';
import { collectRows, createCountingSource, expectSameJson, ROW_GROUP_ROWS, writeToBytes } from './support.js';

const OPERATORS = {
  '<': (a, b) => a < b,
  '!=': (a, b) => a !== b,
  '>=': (a, b) => a >= b,
  in: (a, b) => b.includes(a),
  contains: (a, b) => a.includes(b),
  startsWith: (a, b) => a.startsWith(b),
  endsWith: (a, b) => a.endsWith(b),
  isNotNull: () => true,
};

function matchesCondition(row, condition) {
  if (condition.or) return condition.or.some((operand) => matchesCondition(row, operand));
  if (condition.and) return condition.and.every((operand) => matchesCondition(row, operand));
  const [path, operator, operand] = condition;
  const value = typeof path === 'string' ? row[path] : path.reduce((outer, name) => outer?.[name], row);
  return operator === 'isNull' ? value == null : value != null && OPERATORS[operator](value, operand);
}

const random = createRandom(18);
const rows = Array.from({ length: 2 * ROW_GROUP_ROWS + 3000 }, (_, id) => {
  const rowGroup = id >> 16;
  const name = id % 5 === 0 ? null : `user ${id % 7}`;
  return {
    id,
    path: `/${['api', 'app', 'static'][rowGroup]}/${id % 13}`,
    status: rowGroup === 1 ? null : pickRandom(random, [200, 404, 500 + rowGroup]),
    user: rowGroup === 1 || (rowGroup === 2 && id % 3 === 0) ? null : { name, address: { zip: id % 11 } },
    noise: random(),
    ...(rowGroup === 2 && id % 2 && { 'a.b': id % 4 }),
  };
});
const bytes = await writeToBytes([rows]);

const FIELDS = [
  ['id', [-1, 7, ROW_GROUP_ROWS, 2 * ROW_GROUP_ROWS + 9]],
  ['status', [200, 500, 502, 600]],
  ['a.b', [0, 1, 3]],
  ['path', ['', '/ap', '/api/1', '/static', '/12', 'z']],
  [
    ['user', 'name'],
    ['user', 'user 3', '4'],
  ],
  [
    ['user', 'address', 'zip'],
    [0, 5, 11],
  ],
];

function createCondition(depth) {
  if (depth < 2 && random() < 0.4) {
    const operands = Array.from({ length: Math.floor(random() * 4) }, () => createCondition(depth + 1));
    return random() < 0.6 ? { or: operands } : { and: operands };
  }
  const [field, values] = pickRandom(random, FIELDS);
  const searches = typeof values[0] === 'string' ? ['contains', 'startsWith', 'endsWith'] : [];
  const operator = pickRandom(random, ['<', '!=', '>=', 'in', 'isNull', 'isNotNull', ...searches]);
  if (operator.endsWith('Null')) return [field, operator];
  return [field, operator, operator === 'in' ? values.filter(() => random() < 0.5) : pickRandom(random, values)];
}

test('where and limit return the rows of a JS model', { timeout: 60_000 }, async () => {
  const file = await openFile(createCountingSource(bytes));
  for (let round = 0; round < 60; round++) {
    const where = Array.from({ length: round % 10 ? 1 + (round % 2) : 0 }, () => createCondition(0));
    const limit = pickRandom(random, [undefined, undefined, Infinity, 0, 1, 5000, ROW_GROUP_ROWS + 1]);
    const start = pickRandom(random, [0, ROW_GROUP_ROWS - 2, 2 * ROW_GROUP_ROWS - 2]);
    const options = { where, limit, start, fields: ['id'] };
    const found = round % 3 ? (await file.read(options)).toArray() : await collectRows(file.batches(options));
    const expected = rows.filter((row) => row.id >= start && matchesCondition(row, { and: where })).slice(0, limit);
    expectSameJson([where, found.map(({ id }) => id)], [where, expected.map(({ id }) => id)]);
  }
});

test.each([
  [[['status', 'in', [100, 600]]], 0],
  [[['path', 'startsWith', '/static']], 0.05],
  [[['noise', 'isNull']], 0],
  [[['a.b', 'isNotNull']], 0.05],
  [[{ or: [['id', '<', 0], { and: [['status', '==', 502]] }] }], 0.05],
  [[[['user', 'name'], 'contains', '3']], 0.55],
])('the statistics prune %j', async (where, maxFraction) => {
  const source = createCountingSource(bytes);
  const file = await openFile(source);
  source.bytesRead = 0;
  await file.read({ where });
  expect(source.bytesRead / bytes.length).toBeLessThanOrEqual(maxFraction);
});

test.each([[[]], [[['noise', '<', 0.5]]]])('limit stops fetching, with where %j', async (where) => {
  const source = createCountingSource(bytes);
  const file = await openFile(source);
  expect((await file.read({ where, limit: 10 })).length).toBe(10);
  expect(source.bytesRead / bytes.length).toBeLessThan(0.55);
});

test('a condition is copied when the call is made', async () => {
  const file = await openFile(createCountingSource(compress([{ time: new Date(1) }, { time: new Date(2) }])));
  const times = [new Date(2)];
  const result = file.read({ where: [['time', 'in', times]] });
  times[0].setTime(1);
  expect((await result).toArray()).toEqual([{ time: new Date(2) }]);
});

const cyclic = { or: [] };
cyclic.or.push(cyclic);

test.each([
  [{ where: [['id', 'in', 5]] }, 'in takes an Array'],
  [{ where: [['id', 'contains', '5']] }, 'cannot search'],
  [{ where: [['id', 'like', '5']] }, 'startsWith'],
  [{ where: [['id', 'isNull', true]] }, 'but holds'],
  [{ where: [[['id', 'part'], 'isNull']] }, 'has no fields'],
  [{ where: [[[], 'isNull']] }, 'nested names'],
  [{ where: [{ or: [], and: [] }] }, 'but holds'],
  [{ where: [{ or: 1 }] }, 'or takes an Array'],
  [{ where: [cyclic] }, 'levels deep'],
  [{ limit: -1 }, 'limit is -1'],
  [{ limit: '1' }, 'limit must be a number'],
])('invalid options are rejected: %#', async (options, message) => {
  const file = await openFile(createCountingSource(compress([], { type: t.struct({ id: t.i32 }) })));
  await expect(file.read(options)).rejects.toThrow(message);
});
