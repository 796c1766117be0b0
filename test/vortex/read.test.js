import { readFileSync } from 'node:fs';
import { Column, LanepackError, open, t } from 'lanepack';
import { fromVortex, toVortex } from 'lanepack/vortex';
import { describe, expect, test } from 'vitest';
import { encodeMessage } from '../../lib/interop/vortex/format/protobuf.ts';
import { encodeInteger } from '../../lib/interop/vortex/format/scalar.ts';
import { VortexFileWriter } from '../../lib/interop/vortex/write/file.ts';
import { createConstantNode, createNode } from '../../lib/interop/vortex/write/node.ts';
import { createRandom, randomInt, viewBytes } from '../support/numbers.js';
import { expectColumn, expectRows } from '../support/rows.js';
import { buildFile, craftedFiles, createChunked, createU8 } from './crafted.js';
import { createFixtureSamples } from './samples.js';

const fixtures = createFixtureSamples().map((sample) => ({
  ...sample,
  bytes: readFileSync(new URL(`${sample.name}.vortex`, import.meta.url)),
}));

describe.each(fixtures)('the fixture $name.vortex', ({ bytes, type, rows }) => {
  test('has its type and its rows, from any alignment', () => {
    const column = fromVortex(Buffer.concat([Buffer.alloc(3), bytes]).subarray(3));
    expect(column.type.name).toBe(type.name);
    expectColumn(column, rows);
    expectRows(open(column.slice(7, 1050).toBytes()).toArray(), rows.slice(7, 1050));
  });

  test('computes the same results as lanepack encodings', () => {
    const [imported, native] = [fromVortex(bytes), Column.from(rows, { type })];
    const computeResults = (column, value) => [
      column.take([1099, 0, 5]).toArray(),
      column.filter(column.isNull().not()).length,
      ...(typeof value === 'object' ? [] : [column.min(), column.max(), column.compare('<=', value).indices()]),
      ...(typeof value === 'number' ? [column.sum()] : []),
    ];
    for (const name of type.names) {
      const value = rows.findLast((row) => row[name] !== null)[name];
      expect(computeResults(imported.field(name), value), name).toEqual(computeResults(native.field(name), value));
    }
  });
});

test.each(craftedFiles)('$name', ({ bytes, rows }) => expectColumn(fromVortex(bytes), rows));

test('fields may have different chunk boundaries, and a chunk may be longer than a row group', () => {
  const file = new VortexFileWriter();
  const createSequence = (first) =>
    createNode('vortex.sequence', encodeMessage(encodeInteger(BigInt(first), 0), encodeInteger(1n, 0)), []);
  const appendChunks = (...ends) => ({
    id: 'vortex.chunked',
    length: 150_000,
    children: ends.map((end, i) => file.appendSegment(createSequence(ends[i - 1] ?? 0), end - (ends[i - 1] ?? 0))),
  });
  const children = [appendChunks(150_000), appendChunks(5, 70_001, 150_000)];
  const column = fromVortex(
    file.finish(t.struct({ a: t.u32, b: t.u32 }), { id: 'vortex.struct', length: 150_000, children }),
  );
  for (const name of ['a', 'b'])
    expect(
      column
        .field(name)
        .decode()
        .every((value, row) => value === row),
    ).toBe(true);
  expect(column.get(70_001)).toEqual({ a: 70_001, b: 70_001 });
});

function getReadError(bytes) {
  try {
    fromVortex(bytes, { maxBytes: 1 << 22 }).toArray();
  } catch (error) {
    return error;
  }
}

const constantSeven = createConstantNode(encodeInteger(7n, 0));
const createNestedMasks = (depth) =>
  depth === 0 ? constantSeven : createNode('vortex.masked', [], [], createNestedMasks(depth - 1));

// biome-ignore format: a case is a message, a code and a file
test.each([
  ['encoding vortex.future', 'ERR_UNSUPPORTED', buildFile(t.u8, 1, createNode('vortex.future', [], []))],
  ['declares 1099511627776 rows', 'ERR_UNSUPPORTED', buildFile(t.u8, 2 ** 40, constantSeven)],
  ['a table of 80000000 entries', 'ERR_UNSUPPORTED', buildFile(t.u8, 1, createNode('vortex.dict', encodeMessage(8e7), [], createU8(0), constantSeven))],
  ['has nesting depth 433, expected at most 432', 'ERR_CORRUPT', buildFile(t.u8, 1, createNestedMasks(500))],
  ['has 2 bytes, expected 3', 'ERR_CORRUPT', buildFile(t.u8, 3, createU8(1, 2))],
  ['vortex.primitive cannot hold string', 'ERR_CORRUPT', buildFile(t.string, 1, createU8(1))],
  ['dictionary codes[0] is 2, expected less than 2', 'ERR_CORRUPT', buildFile(t.u8, 1, createNode('vortex.dict', encodeMessage(2), [], createU8(2), createU8(5, 6)))],
  ['run ends[1] is 8, expected ascending, with the last at least 9', 'ERR_CORRUPT', buildFile(t.u8, 9, createNode('vortex.runend', encodeMessage(0, 2), [], createU8(3, 8), createU8(5, 6)))],
  ['list offsets are 0 and 3, expected ascending offsets up to 2', 'ERR_CORRUPT', buildFile(t.list(t.u8), 1, createNode('vortex.list', encodeMessage(2), [], createU8(5, 6), createU8(0, 3)))],
  ['list offsets are 0 and 1, expected ascending offsets up to 0', 'ERR_CORRUPT', buildFile(t.list(t.u8), 1, createNode('vortex.list', encodeMessage(0), [], createU8(), createU8(0, 1)))],
  ['field 1 of the metadata of fastlanes.bitpacked is 9, expected 0 to 8', 'ERR_CORRUPT', buildFile(t.u8, 1, createNode('fastlanes.bitpacked', encodeMessage(9), []))],
  ['chunk offsets[1] is 2, expected ascending from 0 to 3', 'ERR_CORRUPT', buildFile(t.u8, 3, createChunked([2], createU8(5, 6)))],
  ['an empty dictionary has 1 codes that are not null', 'ERR_CORRUPT', buildFile(t.u8, 1, createNode('vortex.dict', encodeMessage(0), [], createU8(0), createU8()))],
  ['not a Vortex file', 'ERR_CORRUPT', new Uint8Array(30)],
])('throws "%s"', (text, code, bytes) => {
  expect(getReadError(bytes)).toMatchObject({ code, message: expect.stringContaining(text) });
});

test('an unsupported data type is named, with its field', () => {
  const bytes = Buffer.from(toVortex(Column.from([{ at: new Date(0) }])));
  bytes.write('vortex.timestamq', bytes.indexOf('vortex.timestamp'));
  expect(getReadError(bytes)).toMatchObject({
    code: 'ERR_UNSUPPORTED',
    message: expect.stringContaining("Vortex's type vortex.timestamq, in field at"),
  });
});

test('the error for a newer format version names it', () => {
  const bytes = toVortex(Column.from([1]));
  bytes[bytes.length - 8] = 2;
  expect(getReadError(bytes)).toMatchObject({ code: 'ERR_UNSUPPORTED', message: expect.stringContaining('version 2') });
});

test('a file that is truncated anywhere is corrupt', () => {
  const bytes = toVortex(Column.from([{ a: 1, b: 'x' }]));
  for (let length = 0; length < bytes.length; length++)
    expect(getReadError(bytes.subarray(0, length)).code).toBe('ERR_CORRUPT');
});

test('a corrupted file gives rows or a LanepackError', () => {
  const random = createRandom(Number(process.env.SEED ?? 1));

  let errorCount = 0;
  for (const { name, bytes } of [...craftedFiles, ...fixtures]) {
    for (let round = 0; round < 60 * Number(process.env.EFFORT ?? 1); round++) {
      const corrupted = Uint8Array.from(viewBytes(bytes));
      for (let count = 1 + (bytes.length >> 13); count > 0; count--)
        corrupted[randomInt(random, bytes.length)] ^=
          random() < 0.5 ? 1 << randomInt(random, 8) : randomInt(random, 256);
      const error = getReadError(corrupted);
      if (error && !(error instanceof LanepackError) && !error.message.includes('maxBytes'))
        throw new Error(name, { cause: error });
      if (error) errorCount++;
    }
  }
  expect(errorCount).toBeGreaterThan(300);
});
