import { Readable } from 'node:stream';
import { decompress, open, t } from 'lanepack';
import { openFile, readBatches } from 'lanepack/io';
import { expect, test } from 'vitest';
import { Span } from '../../lib/addon/span.ts';
import { getCompressor } from '../../lib/schemes/registry.ts';
import { MemorySink } from '../../lib/serde/sinks.ts';
import { FileWriter } from '../../lib/serde/write.ts';
import { decodeFile } from '../format/reference-decoder/file.js';
import { collectRows, createCountingSource } from '../io/support.js';

const [RAW, CONSTANT, STRUCT, MAPPING, DIFFERENCE, KEYED_DELTA, FLAGS] = [1, 2, 32, 40, 41, 42, 43];

/** A record of three rows. Each field has the bytes of its array, the references that the footer lists, and a type. */
function craftFile(fields, isRecord = true) {
  const settings = { edition: 'latest', level: 'fast' };
  const types = Object.fromEntries(fields.map(([, , type = t.u8], index) => [`f${index}`, type]));
  const descriptor = { ...settings, container: 0, type: isRecord ? t.struct(types) : types.f0 };
  const file = new FileWriter(new MemorySink(), getCompressor(settings));
  const producers = fields.map(([array, referenceIndices]) => () => ({
    array: Span.of(Uint8Array.from(array)),
    nullCount: 0,
    referenceIndices,
  }));
  file.addChunks(descriptor, 3, producers, false);
  return file.end(descriptor).finish();
}

const KEYS = [[RAW, 9, 4, 9]];
const createDifference = (index) => [[DIFFERENCE, index, 0, CONSTANT, 1], [index]];
const createMapping = (...ranks) => [[MAPPING, 0, 2, 2, RAW, 0, 0, 0, 0, 1, 0, 0, 0, RAW, 7, 8, RAW, ...ranks], [0]];

test('crafted arrays decode as the format defines', () => {
  const keyedDelta = [[KEYED_DELTA, 1, 2, RAW, 10, 20, RAW, 0, 1, 255], [1]];
  expect(decompress(craftFile([KEYS, createMapping(0, 0, 0, 0, 1, 0), createDifference(1)]))).toEqual([
    { f0: 9, f1: 7, f2: 8 },
    { f0: 4, f1: 8, f2: 9 },
    { f0: 9, f1: 8, f2: 9 },
  ]);
  expect(decompress(craftFile([keyedDelta, KEYS])).map(({ f0 }) => f0)).toEqual([10, 21, 9]);
});

const fourDifferences = [STRUCT, ...Array(4).fill(createDifference(0)[0]).flat()];

test.each([
  ['a reference to itself', [createDifference(0)], /chain of reference fields/],
  ['a cycle', [createDifference(1), createDifference(0)], /chain of reference fields/],
  ['a chain of three', [KEYS, ...[0, 1, 2].map(createDifference)], /chain of reference fields is 3/],
  ['a reversed chain of three', [...[1, 2, 3].map(createDifference), KEYS], /chain of reference fields is 3/],
  ['an index out of range', [KEYS, [createDifference(2)[0], []]], /index is 2, expected less than 2/],
  ['a wrong key count', [KEYS, [[KEYED_DELTA, 0, 1, CONSTANT, 0, CONSTANT, 0], [0]]], /2 distinct values, expected 1/],
  ['a rank out of range', [KEYS, createMapping(0, 0, 1, 0, 0, 0)], /entry of row 1 is 2, expected less than 2/],
  ['a reference to booleans in a difference', [[[17, RAW, 5], [], t.bool], createDifference(0)], /expected numbers/],
  [
    'a struct as a key',
    [[[STRUCT, CONSTANT, 1], [], t.tuple([t.u8])], createMapping(0, 0, 0, 0, 0, 0)],
    /expected numbers, booleans or a text dictionary/,
  ],
  ['a child of another length', [KEYS, [[18, ...createDifference(0)[0]], [0], t.bool]], /has 1 rows, expected 3/],
  ['flags of two bytes', [KEYS, [[FLAGS, 0, CONSTANT, 1], [], t.u16]], /byte width of lanepack.flags is 2/],
  [
    'a reference that has four references',
    [KEYS, [fourDifferences, [0], t.tuple(Array(4).fill(t.u8))], createDifference(1)],
    /has 4 references, expected at most 3/,
  ],
])('%s is rejected, with a footer and without', async (_, fields, message) => {
  const bytes = craftFile(fields);
  const expected = expect.objectContaining({ code: 'ERR_CORRUPT', message: expect.stringMatching(message) });
  expect(() => decompress(bytes)).toThrow(expected);
  await expect(collectRows(readBatches(Readable.from([bytes])))).rejects.toEqual(expected);
  expect(() => decodeFile(bytes)).toThrow();
});

test('the footer must list each reference, and only fields that exist', async () => {
  const [array] = createDifference(0);
  expect(() => decompress(craftFile([KEYS, [array, []]]))).toThrow(/index is 0, expected one that the footer lists/);
  const file = await openFile(createCountingSource(craftFile([KEYS, [array, [0, 2]]])));
  await expect(file.read({ fields: ['f1'] })).rejects.toThrow(/index in the footer is 2, expected 0 to 1/);
});

test('a column that is no record has no references', () => {
  expect(() => decompress(craftFile([[createDifference(0)[0]]], false))).toThrow(/outside a record refers to field 0/);
});

test('a damaged reference is detected through the field that depends on it', () => {
  const bytes = craftFile([KEYS, createDifference(0)]);
  const field = open(bytes).field('f1');
  expect(field.toArray()).toEqual([10, 5, 10]);
  bytes[Buffer.from(bytes).indexOf(Uint8Array.from(KEYS[0])) + 1] ^= 1;
  expect(() => field.verify()).toThrow(/checksum/);
  expect(() => open(bytes).field('f1').get(0)).toThrow(/checksum/);
});
