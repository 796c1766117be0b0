import { readdirSync, readFileSync } from 'node:fs';
import { gzipSync, zstdCompressSync } from 'node:zlib';
import { fromArrow, toArrow } from 'lanepack/arrow';
import { fromParquet } from 'lanepack/parquet';
import { expect, test } from 'vitest';
import { withScratch } from '../../lib/addon/scratch.ts';
import { decodeHybrid } from '../../lib/interop/parquet/read/hybrid.ts';
import { encodeHybrid } from '../../lib/interop/parquet/write/hybrid.ts';
import { createRandom, generateArray, randomInt } from '../support/numbers.js';
import {
  createColumn,
  DELTA_BINARY_PACKED,
  encodeDataPage,
  encodeDictionaryPage,
  encodeFile,
  encodeInts,
  encodePage,
  createField as field,
  PLAIN,
  RLE_DICTIONARY,
} from './encode.js';

const FIXTURES = new URL('files/', import.meta.url);
const readFixture = (name) => fromParquet(new URL(`${name}.parquet`, FIXTURES));
const getValues = (column) => column.field(column.type.names.at(-1)).toArray();
const readValues = async (bytes) => getValues(await fromParquet(bytes));
const toMicroseconds = (text) => 1000n * BigInt(Date.parse(text));

// biome-ignore format: one case per line
test.each([
  ['list-logical-type', [[1n, 2n], [], [3n]]],
  ['dotted-field-name', [{ 'a.b': 1n, a: { b: 2n } }, { 'a.b': 3n, a: { b: 4n } }]],
  ['map-struct-keys', [new Map([[{ x: 1, y: 2 }, 10], [{ x: 3, y: 4 }, 20]])]],
  ['map-date-keys', [new Map([[new Date('2024-01-02'), 10], [new Date('2024-01-03'), 20]])]],
  ['int96-range', ['1492-10-12T06:00Z', '2020-05-01T00:00Z', '9999-12-31T12:00Z'].map(toMicroseconds)],
])('%s.parquet has its values', async (name, expected) => expect(getValues(await readFixture(name))).toEqual(expected));

test('__proto__ is an ordinary map key', async () => {
  expect(JSON.stringify(getValues(await readFixture('map-proto-key')))).toBe('[{"__proto__":1,"size":2}]');
});

test.each([
  ['time-zone', 'timestamp(us, "Asia/Tokyo")'],
  ['duration', 'duration(ms)', [1500n, 90_000n]],
  ['date32', 'date32', [new Date('2024-03-01'), new Date('2024-07-15')]],
])('%s.parquet has the type %s, also as Arrow', async (name, typeName, expected) => {
  const column = await readFixture(name);
  const copy = fromArrow(toArrow(column));
  expect(copy.type.types.at(-1).name).toBe(`nullable(${typeName})`);
  expect(getValues(copy)).toEqual(expected ?? getValues(column));
});

test.each([
  ['page-checksum-mismatch', /checksum of a DATA_PAGE_V2 is 0x\w+, expected 0x\w+, in field "amount"/],
  ['date-infinity', /Field "valid_to" has a date 2147483647 days from 1970/],
])('%s.parquet is rejected with the name of the field', async (name, message) => {
  await expect(readFixture(name)).rejects.toThrow(message);
});

const createLeaf = (name, repetition = 'required') => field(repetition, name);
const createList = (repeated) => field('optional', 'x', 'LIST', repeated);
/** The rows [1, 2], null and []. */
const items = createColumn([1, 2], [2, 2, 0, 1], [0, 1, 0, 0]);

// biome-ignore format: one case per line
test.each([
  ['a repeated primitive', createList(createLeaf('element', 'repeated')), [items], [1, 2]],
  ['a repeated group with two fields', createList(field('repeated', 'e', '', createLeaf('a'), createLeaf('b'))), [items, items], [{ a: 1, b: 1 }, { a: 2, b: 2 }]],
  ['a repeated group named array', createList(field('repeated', 'array', '', createLeaf('a'))), [items], [{ a: 1 }, { a: 2 }]],
  ['a repeated group named x_tuple', createList(field('repeated', 'x_tuple', '', createLeaf('a'))), [items], [{ a: 1 }, { a: 2 }]],
  ['three levels with other names', createList(field('repeated', 'bag', '', createLeaf('a'))), [items], [1, 2]],
  ['a nested two-level list', createList(field('repeated', 'e', 'LIST', createLeaf('array', 'repeated'))), [createColumn([1, 2], [3, 3, 2, 0, 1], [0, 2, 1, 0, 0])], [[1, 2], []]],
  ['MAP_KEY_VALUE in place of MAP', field('optional', 'x', 'MAP_KEY_VALUE', field('repeated', 'map', '', createLeaf('k'), createLeaf('v'))), [items, items], new Map([[1, 1], [2, 2]])],
  ["DuckDB's null array, which has a level for each item", createList(createLeaf('element', 'repeated')), [createColumn([1, 2], [2, 2, 0, 0, 1], [0, 1, 0, 1, 0])], [1, 2]],
  ['a map without values', field('optional', 'x', 'MAP', field('repeated', 'key_value', '', createLeaf('key'))), [items], [1, 2]],
])('legacy layout: %s', async (_, schema, columns, firstRow) => {
  expect(await readValues(encodeFile(schema, 3, ...columns))).toEqual([firstRow, null, new firstRow.constructor()]);
});

test('a repeated field without an annotation is a list', async () => {
  const bytes = encodeFile(createLeaf('x', 'repeated'), 2, createColumn([1, 2], [1, 1, 0], [0, 1, 0]));
  expect(await readValues(bytes)).toEqual([[1, 2], []]);
});

const encodeFlat = (count, pages, codec) => encodeFile(createLeaf('x'), count, { count, pages, codec });

test.each(['DICTIONARY_PAGE', 'DATA_PAGE', 'DATA_PAGE_V2'])('the checksum of a %s is verified', async (type) => {
  const pages = {
    DICTIONARY_PAGE: encodeDictionaryPage([7, 8]),
    DATA_PAGE: encodeDataPage(2, RLE_DICTIONARY, [1, 3, 0b01]),
    DATA_PAGE_V2: encodePage(3, { 8: { 1: 1, 2: 0, 3: 1, 4: PLAIN, 5: 0, 6: 0 } }, encodeInts([9])),
  };
  const read = () => readValues(encodeFlat(3, Object.values(pages).flat()));
  expect(await read()).toEqual([8, 7, 9]);
  pages[type][pages[type].length - 1] ^= 1;
  await expect(read()).rejects.toThrow(`the checksum of a ${type} is`);
});

test('the deprecated LZ4 codec may have Hadoop frames or a raw block', async () => {
  const block = [0x40, ...encodeInts([5])];
  for (const body of [block, [0, 0, 0, 4, 0, 0, 0, 5, ...block]]) {
    expect(await readValues(encodeFlat(1, encodeDataPage(1, PLAIN, body, { 2: 4 }), 5))).toEqual([5]);
  }
});

const [BYTE_ARRAY, DECIMAL] = [6, 5];
const zeros = new Uint8Array(1 << 20);
const HUGE = 2e9;

// biome-ignore format: one case per line
test.each([
  ['maxBytes is', encodeFile(createLeaf('x', 'optional'), 1e9, { count: 1e9, pages: encodeDataPage(1e9, PLAIN, []) })],
  ['maxBytes is', encodeFlat(1, encodeDataPage(1, PLAIN, [1], { 2: HUGE }), 1)],
  ['the PLAIN data spans', encodeFlat(1, encodePage(2, { 7: { 1: HUGE, 2: PLAIN } }, []))],
  ['have 2000000000 values, expected 1', encodeFlat(1, encodeDataPage(HUGE, PLAIN, []))],
  ['the compressed size of a page is -20', encodeFlat(1, encodeDataPage(1, PLAIN, [], { 3: -20 }))],
  ['cannot be decompressed', encodeFlat(1, encodeDataPage(1, PLAIN, [...gzipSync(zeros)], { 2: 4 }), 2)],
  ['cannot be decompressed', encodeFlat(1, encodeDataPage(1, PLAIN, [...zstdCompressSync(zeros)], { 2: 4 }), 6)],
  ['in -1 miniblocks', encodeFlat(2, encodeDataPage(2, DELTA_BINARY_PACKED, [8, 255, 255, 255, 255, 15, 2, 0, 0]))],
  ['a varint has more than 10 bytes', encodeFlat(1, [0x16, ...new Array(50).fill(255), 0, 0])],
  ['a varint has more than 10 bytes', encodeFlat(2, encodeDataPage(2, DELTA_BINARY_PACKED, [32, 1, 2, 0, ...new Array(50).fill(255)]))],
  ['Thrift data is 33 levels deep', encodeFlat(1, new Array(50).fill(0x1c))],
  ['a value is null, expected i32', encodeFile(field('required', 'x', 'MAP', field('repeated', 'e', '', createLeaf('k', 'optional'), createLeaf('v'))), 1, createColumn([], [1], [0]), createColumn([5], [1], [0]))],
  ['index is 2, expected less than 2', encodeFlat(1, [...encodeDictionaryPage([7, 8]), ...encodeDataPage(1, RLE_DICTIONARY, [2, 2, 2])])],
  ['a level is 2, expected at most 1', encodeFile(createLeaf('x', 'optional'), 1, createColumn([1], [2]))],
  ['has 1 rows, expected 2000000000, in field "x"', encodeFile(createLeaf('x'), HUGE, createColumn([1]))],
  ['a value is 200, expected the range of i8', encodeFile(field('required', 'x', 'INT_8'), 1, createColumn([200]))],
])("an invalid length or value is rejected with \"%s\"", async (message, bytes) => {
  await expect(fromParquet(bytes)).rejects.toThrow(message);
});

// biome-ignore format: one case per line
test.each([
  [4, 2, ['-0.01', '0.00', '1.28', '-1.29']],
  [30, 0, ['-1', '0', '128', '-129']],
  [80, 1, ['-0.1', '0.0', '12.8', '-12.9']],
])('a decimal(%i, %i) may be a byte array of any length', async (precision, scale, expected) => {
  const body = [[255], [], [0, 128], [255, 255, 127]].flatMap((bytes) => [...encodeInts([bytes.length]), ...bytes]);
  const [element] = createLeaf('x');
  const column = { count: 4, pages: encodeDataPage(4, PLAIN, body), physicalType: BYTE_ARRAY };
  expect(await readValues(encodeFile([{ ...element, 1: BYTE_ARRAY, 6: DECIMAL, 7: scale, 8: precision }], 4, column))).toEqual(expected);
});

test('packed runs of every bit width match a BigInt model', () => {
  const random = createRandom(3);
  for (let bitWidth = 1; bitWidth <= 32; bitWidth++) {
    const values = generateArray(64, () => Math.floor(random() * 2 ** bitWidth));
    const bits = values.reduceRight((packed, value) => (packed << BigInt(bitWidth)) | BigInt(value), 0n);
    const input = Uint8Array.of(17, ...generateArray(8 * bitWidth, (i) => Number((bits >> BigInt(8 * i)) & 255n)));
    const output = new Int32Array(61);
    decodeHybrid(input, bitWidth, output);
    expect(output).toEqual(Int32Array.from(values.slice(0, 61)));
  }
});

test('hybrid runs of each bit width decode to the values that were encoded', () => {
  const random = createRandom(1);
  for (let round = 0; round < 480; round++) {
    const bitWidth = 1 + (round % 24);
    const createRun = () => Array(1 + Math.floor(40 * random() ** 4)).fill(randomInt(random, 2 ** bitWidth));
    const values = Int32Array.from(generateArray(randomInt(random, 40), createRun).flat());
    const output = new Int32Array(values.length);
    withScratch(() => decodeHybrid(encodeHybrid(values, bitWidth), bitWidth, output));
    expect(output).toEqual(values);
  }
});

test('a corrupted file returns rows or throws an error that names a cause', async () => {
  const random = createRandom(Number(process.env.SEED ?? 1));
  let errorCount = 0;
  for (const name of readdirSync(FIXTURES)) {
    const bytes = readFileSync(new URL(name, FIXTURES));
    for (let round = 0; round < 60 * Number(process.env.EFFORT ?? 1); round++) {
      const corrupted = Uint8Array.from(bytes);
      corrupted[randomInt(random, bytes.length)] ^= random() < 0.5 ? 1 << randomInt(random, 8) : randomInt(random, 256);
      try {
        (await fromParquet(corrupted, { maxBytes: 1 << 24 })).toArray();
      } catch (error) {
        expect(error.message, name).toMatch(/^(Corrupt data|This version|Field ")|maxBytes/);
        errorCount++;
      }
    }
  }
  expect(errorCount).toBeGreaterThan(300);
});
