import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { dirname } from 'node:path';
import { PassThrough } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { fileURLToPath } from 'node:url';
import { compress, open, t } from 'lanepack';
import { createWriter, openFile, readBatches } from 'lanepack/io';
import { describe, expect, test } from 'vitest';
import { collectRows, createSplitPoints, expectSameBytes, splitAt } from '../io/support.js';
import { createRandom, randomBits } from '../support/numbers.js';
import { appendBatches, createPath, createRows, expectRows, readRows, skipSyncs } from './support.js';

const getBatchLengths = async (path) => Array.fromAsync(readBatches(path), ({ length }) => length);

describe('flush', () => {
  test('shows its rows to later readers, and no others', async () => {
    const path = createPath();
    await using writer = createWriter(path, { append: true, rowGroupSize: 4 });
    await writer.flush();
    await expectRows(path, []);
    await writer.write(createRows(0, 3));
    await writer.flush();
    await using earlier = await openFile(path);
    await writer.write(createRows(3, 10));
    await expectRows(path, createRows(0, 3));
    await writer.flush();
    await expectRows(path, createRows(0, 13));
    expect(await getBatchLengths(path)).toEqual([3, 4, 4, 2]);
    expect((await earlier.read()).toArray()).toEqual(createRows(0, 3));
    expect(fs.readdirSync(dirname(path))).toEqual(['data.lpk']);
  });

  test('hides row groups that reached the disk before it, and toBytes omits them', async () => {
    const path = createPath();
    const values = randomBits(Uint32Array, 600_000, createRandom(1));
    await using writer = createWriter(path, { append: true });
    await writer.write(values.subarray(0, 5));
    await writer.flush();
    await writer.write(values.subarray(5));
    expect(fs.statSync(path).size).toBeGreaterThan(1 << 20);
    await expectRows(path, [...values.subarray(0, 5)]);
    expect(open(fs.readFileSync(path)).toBytes().length).toBeLessThan(1000);
    await writer.flush();
    expect(Buffer.compare(new Uint8Array(readRows(path).buffer), new Uint8Array(values.buffer))).toBe(0);
  });

  test('is seen by a reader that took the size of the file before it', async () => {
    const path = createPath();
    await using writer = createWriter(path, { append: true });
    await writer.write([1]);
    await writer.flush();
    const { size } = fs.statSync(path);
    await writer.write([2]);
    await writer.flush();
    expect(open(fs.readFileSync(path).subarray(0, size)).toArray()).toEqual([1, 2]);
    await writer.write(randomBits(Uint32Array, 60_000, createRandom(2)));
    await writer.flush();
    const bytes = fs.readFileSync(path);
    const file = await openFile({
      byteLength: size,
      read: (offset, length) => bytes.subarray(offset, offset + length),
    });
    expect((await file.read()).length).toBe(60_002);
  });

  test('is shared by calls that wait together, and covers the rows of each', async () => {
    const datasync = skipSyncs();
    const path = createPath();
    await using writer = createWriter(path, { append: true });
    await Promise.all(createRows(0, 50).flatMap((row) => [writer.write([row]), writer.flush()]));
    expect(datasync).toHaveBeenCalledTimes(2);
    const handleRequest = async (row) => {
      await writer.write([row]);
      await writer.flush();
      expect(open(fs.readFileSync(path)).get(row.id)).toEqual(row);
    };
    await Promise.all(createRows(50, 50).map(handleRequest));
    await writer.flush();
    expect(datasync).toHaveBeenCalledTimes(4);
    await expectRows(path, createRows(0, 100));
  });

  test('rejects without append, and leaves the writer usable', async () => {
    const path = createPath();
    const writer = createWriter(path);
    await writer.write([1]);
    await expect(writer.flush()).rejects.toThrow('flush requires a writer with append: true');
    await writer.close();
    expect(readRows(path)).toEqual([1]);
  });
});

describe('the end of an appender', () => {
  test('by disposal keeps the written rows, even if the block throws', async () => {
    const path = createPath();
    const failingBlock = async () => {
      await using writer = createWriter(path, { append: true });
      await writer.write([1]);
      writer.write([2]);
      throw new Error('block');
    };
    await expect(failingBlock()).rejects.toThrow('block');
    await expectRows(path, [1, 2]);
  });

  test('by abort keeps only the flushed rows', async () => {
    const path = createPath();
    const writer = createWriter(path, { append: true, rowGroupSize: 1 });
    await writer.write([1]);
    await writer.flush();
    await writer.write([2, 3]);
    await writer.abort();
    for (const call of [writer.write([4]), writer.flush(), writer.close()])
      await expect(call).rejects.toMatchObject({ name: 'AbortError' });
    await appendBatches(path, [[5]]);
    await expectRows(path, [1, 5]);
  });

  test('by close settles the calls before it, and rejects later writes', async () => {
    const path = createPath();
    const writer = createWriter(path, { append: true });
    await Promise.all([writer.write([1]), writer.flush(), writer.write([2]), writer.close(), writer.flush()]);
    await expect(writer.write([3])).rejects.toThrow('closed');
    await expectRows(path, [1, 2]);
  });

  test('by a failed pipeline keeps the rows before the failure', async () => {
    const path = createPath();
    async function* generateRows() {
      const row = { id: 0 };
      for (; row.id < 3; row.id++) yield row;
      yield { id: new WeakMap() };
    }
    await expect(pipeline(generateRows(), createWriter(path, { append: true }).rowStream())).rejects.toThrow('Row 3');
    await expect.poll(() => readRows(path).length).toBe(3);
    expect(readRows(path)).toEqual([{ id: 0 }, { id: 1 }, { id: 2 }]);
  });
});

test('batchStream appends each batch', async () => {
  const path = createPath(compress([1]));
  await pipeline([[2], Float64Array.of(3), open(compress([4]))], createWriter(path, { append: true }).batchStream());
  await expectRows(path, [1, 2, 3, 4]);
});

test('the bytes do not depend on how rows are split across writes', async () => {
  skipSyncs();
  const random = createRandom(3);
  const rows = createRows(0, 600).map((row) => (row.id % 70 === 69 ? { [`key${row.id}`]: null, ...row } : row));
  const writeSplit = async (splitCount) => {
    const path = createPath();
    await using writer = createWriter(path, { append: true, rowGroupSize: 200 });
    for (const part of splitAt(rows, createSplitPoints(random, rows.length, splitCount))) await writer.write(part);
    await writer.close();
    return fs.readFileSync(path);
  };
  const expected = await writeSplit(0);
  for (const splitCount of [3, 30, 300]) expectSameBytes(await writeSplit(splitCount), expected);
});

test('the command reads a file that is open for append', async () => {
  const path = createPath(compress(createRows(0, 2)));
  await using writer = createWriter(path, { append: true });
  await writer.write(createRows(2, 2));
  await writer.flush();
  const command = fileURLToPath(new URL('../../dist/cli.cjs', import.meta.url));
  const run = (...args) => execFileSync(process.execPath, [command, ...args, path], { encoding: 'utf8' });
  expect(run('decompress').trim().split('\n').map(JSON.parse)).toEqual(createRows(0, 4));
  expect(run('verify')).toContain('ok, 4 rows');
  expect(JSON.parse(run('inspect', '--json'))).toMatchObject({ rows: 4, groups: 2 });
});

describe('options', () => {
  test.each([
    [{ append: 1 }, 'append must be true or false'],
    [{ append: true, overwrite: true }, 'does not apply with append'],
    [{ append: true, level: 'best' }, 'There is no level'],
    [{ rowGroupSize: 0 }, 'rowGroupSize must be an integer from 1 to 65536, not 0'],
    [{ rowGroupSize: 65_537 }, 'not 65537'],
    [{ rowGroupSize: '8' }, 'rowGroupSize must be an integer'],
  ])('%o throws before a file is created', (options, message) => {
    const path = createPath();
    expect(() => createWriter(path, options)).toThrow(message);
    expect(fs.readdirSync(dirname(path))).toEqual([]);
  });

  test('append needs a regular file', async () => {
    expect(() => createWriter(new PassThrough(), { append: true })).toThrow('append requires a path');
    await expect(appendBatches(dirname(createPath()), [[1]])).rejects.toThrow(/EISDIR|regular file/);
    await expect(appendBatches(`${createPath()}/absent.lpk`, [[1]])).rejects.toMatchObject({ code: 'ENOENT' });
  });

  test.skipIf(process.platform === 'win32')('mode applies only to a new file', async () => {
    const path = createPath();
    await appendBatches(path, [[1]], { mode: 0o640 });
    await appendBatches(path, [[2]], { mode: 0o600 });
    expect(fs.statSync(path).mode & 0o777).toBe(0o640);
  });

  test("the level and the edition default to the file's", async () => {
    const path = createPath();
    await appendBatches(path, [Int32Array.of(1)], { edition: 'gpu' });
    await expect(appendBatches(path, [['text']])).rejects.toThrow('This edition cannot express');
    await appendBatches(path, [['text']], { edition: 'latest' });
    await expectRows(path, [1, 'text']);
  });

  const ids = Int32Array.from({ length: 2500 }, (_, i) => i);
  const inputs = [
    ['rows', createRows(0, 2500)],
    ['declared rows', createRows(0, 2500), t.struct({ id: t.i32, host: t.string })],
    ['a typed array', ids],
    ['a Column', open(compress(createRows(0, 2500)))],
  ];
  test.each(inputs)('rowGroupSize splits %s', async (_, values, type = undefined) => {
    for (const append of [false, true]) {
      const path = createPath();
      const writer = createWriter(path, { append, type, rowGroupSize: 1000 });
      for (const part of splitAt(values, [1000, 1001])) await writer.write(part);
      await writer.close();
      expect(await getBatchLengths(path)).toEqual([1000, 1000, 500]);
      expect(await collectRows(readBatches(path))).toEqual([...values]);
    }
  });
});
