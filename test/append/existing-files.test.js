import * as fs from 'node:fs';
import { join } from 'node:path';
import { tableFromArrays, tableToIPC } from 'apache-arrow';
import { Column, compress, decompress, open, t } from 'lanepack';
import { fromArrow } from 'lanepack/arrow';
import { createWriter, openFile, readBatches } from 'lanepack/io';
import { expect, test } from 'vitest';
import { decodeFile } from '../format/reference-decoder/file.js';
import { collectRows } from '../io/support.js';
import { computeDigest } from '../support/digest.js';
import { createRandom, randomBits } from '../support/numbers.js';

import { appendBatches, createPath, createRows, expectRows, READERS, skipSyncs } from './support.js';

const VERSION_1 = join(import.meta.dirname, '../format/version-1');
const MAX_COMPARED_ROWS = 20;

test('every version 1 file, and one of each later type, takes its own rows, and keeps its type', async () => {
  skipSyncs();
  const names = fs.readdirSync(VERSION_1).filter((name) => name.endsWith('.lpk'));
  expect(names.length).toBeGreaterThan(0);
  const files = [
    ...names.map((name) => fs.readFileSync(join(VERSION_1, name))),
    compress([
      {
        set: new Set([1]),
        map: new Map([[1, 'a']]),
        vector: Float16Array.of(1),
        day: Temporal.PlainDate.from('2020-01-02'),
      },
    ]),
    compress([['19.90', 5n, new Date(0)]], { type: t.tuple([t.decimal(5, 2), t.duration('ms'), t.date32]) }),
  ];
  const path = createPath();
  for (const original of files) {
    const column = open(original);
    const added = column.slice(0, Math.min(column.length, 5));
    fs.writeFileSync(path, original);
    await appendBatches(path, [added.toArray()]);
    const bytes = fs.readFileSync(path);
    expect(open(bytes).type.name).toBe(column.type.name);
    const start = Math.max(0, column.length - MAX_COMPARED_ROWS);
    const expected = computeDigest([...column.slice(start).toArray(), ...added.toArray()]);
    await using file = await openFile(path);
    expect(computeDigest((await file.read({ start })).toArray())).toBe(expected);
    expect(computeDigest(open(bytes).slice(start).toArray())).toBe(expected);
  }
});

test.each([
  ['no bytes', new Uint8Array(0), []],
  ['an empty column', compress([]), []],
  ['an empty record', compress([], { type: t.struct({ id: t.f64, host: t.string }) }), []],
  ['a small frame', compress(createRows(0, 3)), createRows(0, 3)],
  ['a single frame', compress([7, 8], { level: 'fast' }), [7, 8]],
  ['a footer', compress(createRows(0, 3000)), createRows(0, 3000)],
])('a file with %s is appended to twice', async (_, bytes, rows) => {
  const path = createPath(bytes);
  await appendBatches(path, [createRows(10, 2)]);
  await appendBatches(path, [createRows(20, 1), createRows(30, 1)]);
  await expectRows(path, [...rows, ...createRows(10, 2), ...createRows(20, 1), ...createRows(30, 1)]);
});

test('conversion changes only the signature, and does not disturb open readers', async () => {
  const values = randomBits(Uint32Array, 200_000, createRandom(1));
  const original = compress(values);
  const path = createPath(original);
  await using earlier = await openFile(path);
  const batches = readBatches(fs.createReadStream(path, { highWaterMark: 4096 }));
  const { value: first } = await batches.next();
  await appendBatches(path, [Uint32Array.of(1)]);
  const bytes = fs.readFileSync(path);
  expect(Buffer.compare(bytes.subarray(5, original.length), original.subarray(5))).toBe(0);
  expect(bytes.length).toBeLessThan(1.001 * original.length + 500);
  expect((await earlier.read()).sum()).toBe(open(original).sum());
  expect(first.length + (await collectRows(batches)).length).toBe(values.length + 1);
  expect(decompress(bytes)).toBeInstanceOf(Uint32Array);
});

test('a file is unchanged unless a row is written to it', async () => {
  const original = compress([1, 2]);
  const path = createPath(original);
  await appendBatches(path, [[]]);
  await expect(appendBatches(path, [['a']], { type: t.string })).rejects.toThrow("holds the file's type, f64");
  expect([...fs.readFileSync(path)]).toEqual([...original]);
});

test.each([
  ['other data', Buffer.from('id,host\n1,a\n2,b\n')],
  ['a truncated file', compress(createRows(0, 3000)).subarray(0, -1)],
])('%s is refused, and unchanged', async (_, bytes) => {
  const path = createPath(bytes);
  await expect(appendBatches(path, [[1]])).rejects.toMatchObject({ code: 'ERR_CORRUPT' });
  expect(Buffer.compare(fs.readFileSync(path), bytes)).toBe(0);
});

test('column metadata is kept, and written once', async () => {
  skipSyncs();
  const table = tableFromArrays({ id: Float64Array.of(1, 2) });
  table.schema.metadata.set('note', 'x'.repeat(5000));
  const column = fromArrow(tableToIPC(table));
  const rows = Array.from({ length: 200 }, (_, id) => [{ id }]);
  for (const [bytes, firstBatch] of [
    [column.toBytes(), []],
    [undefined, column],
  ]) {
    const path = createPath(bytes);
    await appendBatches(path, [firstBatch, ...rows]);
    await appendBatches(path, [[{ id: null, added: true }]]);
    const appended = fs.readFileSync(path);
    expect(appended.length).toBeLessThan(35_000);
    expect(decodeFile(appended).metadata.entries.get('note')).toHaveLength(5000);
    await using file = await openFile(path);
    expect(decodeFile((await file.read()).toBytes()).metadata.entries.get('note')).toHaveLength(5000);
    expect(await READERS.stream(appended)).toHaveLength(203);
  }
});

test("a Column's field names reach the file only if its rows use them", async () => {
  const path = createPath();
  await using writer = createWriter(path, { append: true });
  await writer.write(Column.from([{ id: 1 }, { id: 2, secret: true }]).slice(0, 1));
  await writer.close();
  expect(fs.readFileSync(path).includes('secret')).toBe(false);
});
