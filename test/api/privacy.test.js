import { inspect } from 'node:util';
import { serialize } from 'node:v8';
import { Column, compress, Mask, open } from 'lanepack';
import { expect, test } from 'vitest';

const rows = [
  { user: 'first', password: 'SECRET-0' },
  { user: 'SECRET-1', password: 'SECRET-2', SECRETKEY: 1 },
];
const source = open(compress(rows));
const firstRow = Mask.from([true, false]);
const ALL_DETAILS = { showHidden: true, depth: null, maxArrayLength: null, customInspect: false };

test.each([
  ['slice', source.slice(0, 1)],
  ['take', source.take([0])],
  ['filter', source.filter(firstRow)],
  ['concat', Column.concat([source.slice(0, 1)])],
])('the result of %s exposes only its own rows and fields', (_name, derived) => {
  const column = derived.select(['user']);
  expect(JSON.stringify({ column })).toBe('{"column":[{"user":"first"}]}');
  expect(inspect(column)).toBe('Column<struct({user: string})>(1)');
  expect(inspect(derived)).toBe('Column<struct>(1)');
  expect(inspect(derived, ALL_DETAILS)).not.toMatch(/SECRET|Array/);
  expect(Object.values({ ...derived }).filter((value) => typeof value === 'object')).toEqual([]);
  for (const clone of [structuredClone, serialize]) expect(() => clone(column)).toThrow('toBytes()');
});

test('a cursor, a builder and a mask expose no buffers', () => {
  const cursor = source.slice(0, 1).select(['user']).cursor();
  cursor.next();
  expect(() => JSON.stringify(cursor)).toThrow('use toArray()');
  expect(inspect(cursor)).toBe('Cursor(1 to 1)');
  expect(inspect(cursor, ALL_DETAILS)).not.toContain('SECRET');
  expect(JSON.stringify([Column.builder(source.type), firstRow])).toBe('[{},{"length":2}]');
});
