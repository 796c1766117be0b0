import * as fc from 'fast-check';
import { Column, open, t } from 'lanepack';
import { decodeOnGpu } from 'lanepack/gpu';
import { DictionaryScheme, FoRScheme } from 'lanepack/schemes';
import { expect, test } from 'vitest';
import { download } from '../../bench/gpu/device.ts';
import { CachedChild } from '../../lib/encodings/cached-child.ts';
import { DictionaryArray } from '../../lib/encodings/dictionary.ts';
import { createRandom, createTypedArray, generateArray, randomBits, randomInt } from '../support/numbers.js';
import { SHAPES } from '../support/shapes.js';
import { createColumn, createPrimitive, device, expectGpuMatchesCpu, expectValidity } from './support.js';

/** Checks that the codes select the rows from a dictionary of exactly their distinct strings, and that nulls are 0. */
async function expectCodesMatchRows(column) {
  const { values, validity, dictionary } = await decodeOnGpu(device, column);
  const codes = new Uint32Array((await download(device, values)).buffer);
  const rows = column.toArray();
  expect(codes.length).toBe(rows.length);
  expect(rows.findIndex((row, i) => (row === null ? codes[i] !== 0 : dictionary[codes[i]] !== row))).toBe(-1);
  expect(dictionary.length).toBe(new Set(rows).difference(new Set([null])).size);
  values.destroy();
  await expectValidity(device, column, validity);
}

/** The strings of each row group overlap only partly with those of the others. */
function generateStrings(length, nullFraction) {
  const random = createRandom(1);
  const createString = (i) => `café ${(i >> 12) * 3 + randomInt(random, 9)}${i % 5000 ? '' : '\ud800'}`;
  return generateArray(length, (i) => (random() < nullFraction ? null : createString(i)));
}

const compressStrings = (rows, options) =>
  open(Column.from(rows, { type: t.nullable(t.string), edition: 'gpu', ...options }).toBytes());

test('any slice of strings gives codes into one dictionary', async () => {
  const columns = [0, 0.1].map((nullFraction) => compressStrings(generateStrings(70_000, nullFraction)));
  expect(columns[0].encodings()).toContain('lanepack.textdict');
  for (const column of columns) await expectCodesMatchRows(column);
  const row = fc.oneof(fc.nat(70_000), fc.constantFrom(0, 65_535, 65_536, 70_000));
  const property = fc.asyncProperty(fc.constantFrom(...columns), row, row, (column, a, b) =>
    expectCodesMatchRows(column.slice(Math.min(a, b), Math.max(a, b))),
  );
  await fc.assert(property, { seed: 1, numRuns: 12 });
});

test.each([
  ['no rows', []],
  ['only nulls', [null, null]],
  ['empty strings and nulls', ['', null, '', 'a']],
  ['one string', new Array(3000).fill('a')],
  ['one string and nulls', generateArray(3000, (i) => (i % 3 ? 'abc' : null))],
  ['distinct strings', generateArray(3000, (i) => (i % 9 ? `id ${i}` : null))],
])('%s, in any edition', async (_, rows) => {
  for (const edition of ['gpu', 'core', 'latest']) await expectCodesMatchRows(compressStrings(rows, { edition }));
});

test('filtered, taken and concatenated strings, and the fields of records', async () => {
  for (const rows of [generateStrings(9000, 0), generateStrings(9000, 0.1)]) {
    const column = compressStrings(rows);
    await expectCodesMatchRows(column.filter(column.compare('>', 'café 5')));
    await expectCodesMatchRows(column.take([8999, 3, 4, 3]));
    await expectCodesMatchRows(Column.concat([column.slice(8000), column, compressStrings([null])]));
    await expectCodesMatchRows(Column.from(rows.map((name, id) => ({ id, name }))).field('name'));
  }
});

test('maxBytes also limits the dictionary', async () => {
  const column = compressStrings(generateArray(100, (i) => `${i}`.repeat(1000)));
  await expect(decodeOnGpu(device, column, { maxBytes: 10_000 })).rejects.toThrow(/maxBytes is 10000/);
});

test.each([t.u8, t.i16, t.f32, t.u64])('a dictionary of $name, with codes of every size', async (type) => {
  const random = createRandom(2);
  const entries = new CachedChild(createPrimitive(randomBits(type.array, 200, random)));
  for (const CodeArray of [Uint8Array, Uint16Array, Uint32Array]) {
    const codes = createPrimitive(createTypedArray(CodeArray, 3001, () => randomInt(random, 200)));
    await expectGpuMatchesCpu(createColumn(type, [new DictionaryArray(entries, codes)]).slice(3));
  }
});

test('a dictionary of integers with packed codes', async () => {
  const values = SHAPES.fewValues(BigInt64Array, 70_000, createRandom(3));
  const column = Column.from(values, { schemes: [DictionaryScheme, FoRScheme] });
  expect(column.encodings()).toContain('lanepack.dict');
  await expectGpuMatchesCpu(column);
});

test('a code beyond the dictionary rejects, and the next call succeeds', async () => {
  const entries = new CachedChild(createPrimitive(Uint32Array.of(7, 8)));
  const column = createColumn(t.u32, [new DictionaryArray(entries, createPrimitive(Uint8Array.of(1, 0, 2)))]);
  await expect(decodeOnGpu(device, column)).rejects.toMatchObject({
    code: 'ERR_CORRUPT',
    message: expect.stringMatching(/codes\[2\] is 2, expected less than 2/),
  });
  await expectGpuMatchesCpu(column.slice(0, 2));
});
