import { execFileSync } from 'node:child_process';
import { createReadStream, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { pathToFileURL } from 'node:url';
import { compress, decompress, open, t } from 'lanepack';
import { createWriter, openFile, readBatches } from 'lanepack/io';
import { describe, expect, test } from 'vitest';
import { getSlices } from '../support/internals.js';
import { createRandom, createTypedArray, expectSameBits, randomBits } from '../support/numbers.js';
import { createTempDirectory } from '../support/temp-directory.js';
import { collectRows, createCountingSource, expectSameJson, ROW_GROUP_ROWS, splitAt, writeToBytes } from './support.js';

const rows = Array.from({ length: 2 * ROW_GROUP_ROWS + 500 }, (_, i) => ({
  id: i,
  city: `c${i % 7}`,
  n: i % 5 ? i % 90 : null,
}));
const bytes = compress(rows);

function saveToFile(contents) {
  const path = join(createTempDirectory(), 'data.lpk');
  writeFileSync(path, contents);
  return path;
}

test('ranges and fields of a file are those of its rows', async () => {
  const file = await openFile(saveToFile(bytes));
  expect([file.length, file.type.name]).toEqual([rows.length, open(bytes).type.name]);
  const allRows = await file.read();
  for (const [start, end] of [
    [0, 0],
    [5, 9],
    [ROW_GROUP_ROWS - 1, ROW_GROUP_ROWS + 1],
    [2 * ROW_GROUP_ROWS, undefined],
  ]) {
    const expected = rows.slice(start, end);
    expect((await file.read({ start, end })).toArray()).toEqual(expected);
    const projected = await file.read({ start, end, fields: ['n', 'id'] });
    expect(projected.type.names).toEqual(['n', 'id']);
    projected.verify();
    expectSameJson(
      decompress(projected.toBytes()),
      expected.map(({ n, id }) => ({ n, id })),
    );
    expect(await collectRows(file.batches({ start, end, fields: [] }))).toEqual(expected.map(() => ({})));
  }
  await expect(file.read({ end: rows.length + 1 })).rejects.toThrow(RangeError);
  await expect(file.read({ fields: ['nope'] })).rejects.toThrow('no field');
  await file.close();
  await expect(file.read()).rejects.toThrow('closed');
  expectSameJson(allRows.toArray(), rows);
});

test('a file of several fetches, a single-frame file and an empty file read the same through every API', async () => {
  for (const length of [0, 10, 12 * ROW_GROUP_ROWS + 1]) {
    const values = randomBits(Float64Array, length, createRandom(1));
    const path = saveToFile(compress(values));
    const file = await openFile(pathToFileURL(path));
    expectSameBits((await file.read()).decode(), values);
    await file.close();
    for (const from of [path, createReadStream(path), Readable.toWeb(createReadStream(path))]) {
      let offset = 0;
      for await (const batch of readBatches(from)) {
        expectSameBits(batch.decode(), values.subarray(offset, offset + ROW_GROUP_ROWS));
        offset += batch.length;
      }
      expect(offset).toBe(length);
    }
  }
});

test.skipIf(process.platform === 'win32')('a named pipe is written directly and read as a stream', async () => {
  const path = join(createTempDirectory(), 'pipe');
  execFileSync('mkfifo', [path]);
  const writer = createWriter(path);
  const [actual] = await Promise.all([collectRows(readBatches(path)), writer.write(rows), writer.close()]);
  expectSameJson(actual, rows);
});

test('only the row groups and fields that are needed are read', async () => {
  const random = createRandom(2);
  const names = Array.from({ length: 20 }, (_, i) => `f${i}`);
  const wide = Array.from({ length: 3000 }, () => Object.fromEntries(names.map((name) => [name, random()])));
  const source = createCountingSource(compress(wide));
  expect((await (await openFile(source)).read({ fields: ['f7'] })).get(5)).toEqual({ f7: wide[5].f7 });
  expect(source.bytesRead / source.byteLength).toBeLessThan(0.07);

  const long = createCountingSource(compress(randomBits(Uint8Array, 10 * ROW_GROUP_ROWS, random)));
  await (await openFile(long)).read({ start: 3 * ROW_GROUP_ROWS + 1, end: 4 * ROW_GROUP_ROWS });
  expect(long.bytesRead / long.byteLength).toBeLessThan(0.11);
});

test('fields are read from row groups that were written before they appeared or widened', async () => {
  const late = [{ id: 'x', extra: true }];
  const file = await openFile(createCountingSource(await writeToBytes([rows, late])));
  const expected = [...rows, ...late].slice(2 * ROW_GROUP_ROWS - 2).map(({ extra, id }) => ({ extra, id }));
  expectSameJson((await file.read({ start: 2 * ROW_GROUP_ROWS - 2, fields: ['extra', 'id'] })).toArray(), expected);
});

describe('corrupt data is an error, never a short or wrong result', () => {
  const samples = [
    compress([1, 2, 3]),
    compress([{ a: 1, b: 'x' }]),
    compress(createTypedArray(Int32Array, ROW_GROUP_ROWS + 1, (i) => i)),
    compress([], { type: t.struct({ a: t.i8 }) }),
  ];
  async function expectRejected(corrupted) {
    const expectedError = { code: expect.stringMatching(/ERR_CORRUPT|ERR_UNSUPPORTED/) };
    await expect(collectRows(readBatches(Readable.from([corrupted])))).rejects.toMatchObject(expectedError);
    await expect(
      openFile(createCountingSource(corrupted)).then((file) => collectRows(file.batches())),
    ).rejects.toMatchObject(expectedError);
  }

  test('truncated at any length, changed at any byte, or with trailing bytes', async () => {
    for (const sample of samples) {
      for (let offset = 0; offset < sample.length; offset++) {
        await expectRejected(sample.subarray(0, offset));
        await expectRejected(sample.with(offset, sample[offset] ^ (1 << (offset % 8))));
      }
      await expectRejected(Buffer.concat([sample, Buffer.of(0)]));
    }
  });

  test('with a whole row group missing or moved', async () => {
    const three = compress(createTypedArray(Uint8Array, 3 * ROW_GROUP_ROWS, (i) => i >>> 16));
    const size = getSlices(open(three))[1].view.rowGroup.header.byteOffset - 5;
    const [signature, first, second, rest] = splitAt(three, [5, 5 + size, 5 + 2 * size]);
    await expectRejected(Buffer.concat([signature, second, rest]));
    await expectRejected(Buffer.concat([signature, second, first, rest]));
  });

  test('truncated after it was opened', async () => {
    const path = saveToFile(bytes);
    const file = await openFile(path);
    truncateSync(path, 100);
    await expect(file.read()).rejects.toMatchObject({ code: 'ERR_CORRUPT' });
    await file.close();
  });
});

test('invalid sources are named, and a loop that stops early releases its stream', async () => {
  await expect(openFile(bytes)).rejects.toThrow('openFile takes a path');
  await expect(openFile({ byteLength: 50, read: () => 'text' })).rejects.toThrow('must give a Uint8Array');
  await expect(openFile(createTempDirectory())).rejects.toThrow(/regular file|EISDIR/);
  expect(() => readBatches(bytes)).toThrow(TypeError);
  await expect(collectRows(readBatches(Readable.from(['text'])))).rejects.toThrow('must give bytes');
  const stream = createReadStream(saveToFile(bytes));
  for await (const _ of readBatches(stream)) break;
  expect(stream.destroyed).toBe(true);
});
