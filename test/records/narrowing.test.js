import { readFileSync } from 'node:fs';
import { Column, compress, open, t } from 'lanepack';
import { toArrow } from 'lanepack/arrow';
import { createWriter } from 'lanepack/io';
import { toVortex } from 'lanepack/vortex';
import { expect, test } from 'vitest';
import { expectRows } from '../support/rows.js';
import { createTempDirectory } from '../support/temp-directory.js';

const containsSecret = (bytes) => Buffer.from(bytes).includes('secret');

test.each([
  ['a field', { a: 1 }, { a: 2, secret: 1 }],
  ['a nested field', { a: { b: 1 } }, { a: { b: 2, secret: 1 } }],
  ['a field of a null struct', { a: null }, { a: { secret: 1 } }],
  ['a field of the items of an empty list', { a: [] }, { a: [{ secret: 1 }] }],
  ['a field of list items', { a: [{ b: 1 }] }, { a: [{ b: 1, secret: 1 }] }],
  ['a field of a union member', { a: 'x' }, { a: { secret: 1 } }],
  ['a field of the last of three union members', { a: [1, 'x'] }, { a: [{ secret: 1 }, true] }],
  ['a field of rows that may be null', null, { secret: 1 }],
  ['a field that is null', { a: 1 }, { a: 1, secret: null }],
])('the name of %s is stored only with a row that has it', async (_name, kept, dropped) => {
  const rows = [kept, dropped];
  const column = Column.from(rows);
  const concatenated = Column.concat(rows.map((row) => Column.from([row])));
  const withMask = column.filter(Column.from([0, 1]).compare('==', 0));
  for (const derived of [column.slice(0, 1), column.take([0]), withMask, concatenated.slice(0, 1)]) {
    const bytes = derived.toBytes();
    expect(containsSecret(bytes)).toBe(false);
    expectRows(open(bytes).toArray(), [kept]);
    const restored = open(bytes, { type: column.type });
    expect(restored.type.name).toBe(column.type.name);
    expectRows(restored.toArray(), [kept]);
  }
  const path = `${createTempDirectory()}/slice.lpk`;
  const writer = createWriter(path);
  await writer.write(column.slice(0, 1));
  await writer.close();
  const exported = [readFileSync(path), toArrow(column.slice(0, 1))];
  expect(exported.map(containsSecret)).toEqual([false, false]);
  expectRows(open(column.slice(1).toBytes()).toArray(), [dropped]);
});

test('Vortex output has no field name of a dropped row', () => {
  const column = Column.from([{ a: { b: 1 } }, { a: { b: 2, secret: 1 }, secret: 2 }]);
  expect([column.slice(0, 1), column.slice(1)].map((slice) => containsSecret(toVortex(slice)))).toEqual([false, true]);
});

test('a column with no rows keeps only its required fields', () => {
  const column = Column.from([{ id: 1, secret: 1 }, { id: 2 }]);
  expect(open(column.slice(0, 0).toBytes()).type.name).toBe('struct({id: f64})');
});

test('the type option still rejects a missing required field, an extra field and another value type', () => {
  const bytes = compress([{ a: 1, b: 'x' }]);
  for (const fields of [{ a: t.f64, b: t.string, c: t.f64 }, { a: t.f64 }, { a: t.i32, b: t.string }]) {
    expect(() => open(bytes, { type: t.struct(fields) })).toThrow(TypeError);
  }
});
