import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough, Readable } from 'node:stream';
import { Column, compress } from 'lanepack';
import { createWriter, openFile, readBatches } from 'lanepack/io';
import { describe, expect, test } from 'vitest';
import { resolveColumnLimit } from '../../lib/column/decoded-size.ts';
import { createRandom, MiB, randomBits } from '../support/numbers.js';
import { createTempDirectory } from '../support/temp-directory.js';
import { collectRows, createCountingSource, ROW_GROUP_ROWS } from './support.js';

test('an unknown option is a TypeError that names it, before any file is touched', async () => {
  const directory = createTempDirectory();
  const path = join(directory, 'data.lpk');
  expect(() => createWriter(path, { appendRows: true })).toThrow("createWriter has no option 'appendRows'");
  expect(() => createWriter(path, { overWrite: false })).toThrow("nearest valid name is 'overwrite'");
  expect(() => createWriter(path, { validity: new Uint8Array(1) })).toThrow("no option 'validity'");
  await expect(openFile(path, { maxbytes: 1 })).rejects.toThrow("nearest valid name is 'maxBytes'");
  expect(() => readBatches(path, { fields: ['id'] })).toThrow("readBatches has no option 'fields'");
  expect(readdirSync(directory)).toEqual([]);

  const file = await openFile(createCountingSource(compress([{ id: 1 }])));
  await expect(file.read({ filter: [] })).rejects.toThrow(/read has no option 'filter'.*'where'/);
  expect(() => file.batches({ columns: [] })).toThrow(/batches has no option 'columns'.*'fields'/);

  const writer = createWriter(new PassThrough());
  expect(() => writer.write([1], { flush: true })).toThrow("write has no option 'flush'");
  for (const name of ['close', 'rowStream', 'batchStream']) expect(() => writer[name]({ x: 1 })).toThrow(TypeError);
});

test('an invalid mode or maxBytes is rejected', async () => {
  const path = join(createTempDirectory(), 'data.lpk');
  for (const mode of [-1, 0o1000, 0.5]) expect(() => createWriter(path, { mode })).toThrow(RangeError);
  expect(() => createWriter(path, { mode: '600' })).toThrow(TypeError);
  expect(() => createWriter(new PassThrough(), { mode: 0o600 })).toThrow('only to a path');
  await expect(openFile(path, { maxBytes: -1 })).rejects.toThrow(RangeError);
  expect(() => readBatches(path, { maxBytes: '1' })).toThrow(TypeError);
  const file = await openFile(createCountingSource(compress([])));
  expect(() => file.batches({ maxBytes: NaN })).toThrow(RangeError);
});

describe('maxBytes', () => {
  const rowGroupBytes = 8 * ROW_GROUP_ROWS;
  const bytes = compress(randomBits(Float64Array, 80 * ROW_GROUP_ROWS, createRandom(1)));
  const countRows = async (batches) => (await Array.fromAsync(batches)).reduce((sum, { length }) => sum + length, 0);

  test('limits the result of read, which stops fetching early, and a call overrides the file', async () => {
    const source = createCountingSource(bytes);
    const file = await openFile(source, { maxBytes: 2 * rowGroupBytes });
    await expect(file.read()).rejects.toThrow(`maxBytes is ${2 * rowGroupBytes}`);
    expect(source.bytesRead).toBeLessThan(bytes.length / 3);
    expect((await file.read({ end: 2 * ROW_GROUP_ROWS })).length).toBe(2 * ROW_GROUP_ROWS);
    await expect(file.read({ end: 2 * ROW_GROUP_ROWS + 1 })).rejects.toThrow(RangeError);
    expect((await file.read({ maxBytes: Infinity })).length).toBe(file.length);
    expect((await file.read({ end: 1, maxBytes: 8 })).length).toBe(1);
  });

  test('counts only the rows and fields of the result', async () => {
    const rows = Array.from({ length: 1000 }, (_, id) => ({ id, text: 'x'.repeat(100) }));
    const file = await openFile(createCountingSource(compress(rows)), { maxBytes: 10_000 });
    await expect(file.read()).rejects.toThrow(RangeError);
    expect((await file.read({ fields: ['id'] })).length).toBe(1000);
    expect((await file.read({ where: [['id', '<', 5]] })).toArray()).toEqual(rows.slice(0, 5));
  });

  test('limits each batch, from every source', async () => {
    const path = join(createTempDirectory(), 'data.lpk');
    writeFileSync(path, bytes);
    const file = await openFile(createCountingSource(bytes));
    for (const iterate of [
      (options) => file.batches(options),
      (options) => readBatches(path, options),
      (options) => readBatches(Readable.from([bytes]), options),
    ]) {
      expect(await countRows(iterate({ maxBytes: rowGroupBytes }))).toBe(file.length);
      await expect(countRows(iterate({ maxBytes: rowGroupBytes - 1 }))).rejects.toThrow(RangeError);
    }
    await expect(collectRows(readBatches(Readable.from([compress([1.5, 2.5])]), { maxBytes: 8 }))).rejects.toThrow(
      RangeError,
    );
  });

  test.each([
    ['a row group', bytes],
    ['a single frame', compress([1, 2, 3])],
  ])('rejects the declared length of %s in a stream before reading it', async (_, file) => {
    const start = Buffer.from(file.subarray(0, 10));
    start.writeUint32LE(2 ** 31, 6);
    let chunkCount = 0;
    async function* generateChunks() {
      for (yield start; ++chunkCount < 5;) yield new Uint8Array(MiB);
    }
    await expect(countRows(readBatches(generateChunks(), { maxBytes: MiB }))).rejects.toThrow('compressed bytes');
    expect(chunkCount).toBe(0);
  });

  test('rejects an oversized row group before fetching it', async () => {
    const value = randomBits(Uint8Array, 65 * MiB, createRandom(2));
    for (const rows of [[value], [{ value }]]) {
      const source = createCountingSource(compress(rows, { schemes: [] }));
      await expect(openFile(source, { maxBytes: 1000 }).then((file) => file.read())).rejects.toThrow('compressed');
      expect(source.bytesRead).toBeLessThan(1000);
    }
  });

  test('has a default, which applies when a result is materialized', async () => {
    const zeros = Column.concat(Array(2049).fill(Column.from(new Float64Array(ROW_GROUP_ROWS)))).toBytes();
    const file = await openFile(createCountingSource(zeros));
    const column = await file.read();
    expect(column.get(file.length - 1)).toBe(0);
    expect(() => column.decode()).toThrow(`maxBytes is ${2 ** 30}`);
    const unlimited = await file.read({ maxBytes: Infinity });
    expect(resolveColumnLimit(Column.getData(unlimited), undefined)).toBe(Infinity);
  });
});
