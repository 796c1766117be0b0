import * as fs from 'node:fs';
import { decompress, t } from 'lanepack';
import { createWriter, openFile, readBatches } from 'lanepack/io';
import { expect, test } from 'vitest';
import { createRandom } from '../support/numbers.js';
import { createValueGenerator, expectRows as expectSameRows, randomType } from '../support/rows.js';
import { appendBatches, createPath, expectRows, interceptMethod, READERS, skipSyncs, toSource } from './support.js';

const createIds = (start, count) => Array.from({ length: count }, (_, i) => ({ id: start + i }));

test('the bytes of a flush and the reads of an open do not grow with the number of flushes', async () => {
  skipSyncs();
  let writtenBytes = 0;
  interceptMethod('write', (write, bytes, ...rest) => {
    writtenBytes += bytes.length;
    return write(bytes, ...rest);
  });
  const path = createPath();
  const writer = createWriter(path, { append: true });
  const bytesByPhase = [];
  for (let id = 0; id < 1280; id++) {
    await Promise.all([writer.write([{ id }]), writer.flush()]);
    if (id % 320 === 319) bytesByPhase.push(writtenBytes);
  }
  await writer.close();
  expect(bytesByPhase[3] - bytesByPhase[2]).toBeLessThan(1.1 * bytesByPhase[0]);

  const source = toSource(fs.readFileSync(path));
  const lengths = [];
  const file = await openFile({
    ...source,
    read: (offset, length) => {
      lengths.push(length);
      return source.read(offset, length);
    },
  });
  expect(lengths).toHaveLength(4);
  expect(Math.max(...lengths)).toBeLessThan(200);
  expect((await file.read({ start: 700, end: 701 })).toArray()).toEqual([{ id: 700 }]);
  expect(lengths).toHaveLength(7);
  lengths.length = 0;
  expect((await file.read({ where: [['id', '==', 5]] })).toArray()).toEqual([{ id: 5 }]);
  expect(lengths.reduce((sum, length) => sum + length)).toBeLessThan(source.byteLength / 2);
});

const countRowGroups = async (path) => (await Array.fromAsync(readBatches(path))).length;

test('the short row groups of a tail are read as one, within rowGroupSize', async () => {
  skipSyncs();
  const batches = Array.from({ length: 140 }, (_, id) => [{ id }]);
  for (const [options, rowGroupCount] of [
    [{ type: t.struct({ id: t.u8 }) }, 3],
    [{ rowGroupSize: 20 }, 130],
  ]) {
    const path = createPath();
    await appendBatches(path, batches, options);
    await expectRows(path, batches.flat());
    expect(await countRowGroups(path)).toBe(rowGroupCount);
  }
});

test('a tail of any type is merged', async () => {
  skipSyncs();
  for (let seed = 0; seed < 60; seed++) {
    const random = createRandom(seed);
    const type = randomType(random, 3);
    const generate = createValueGenerator(type, random);
    const batches = Array.from({ length: 10 }, (_, i) => Array.from({ length: 1 + (i % 3) }, () => generate()));
    const path = createPath();
    await appendBatches(path, batches, { type });
    for (const read of Object.values(READERS)) expectSameRows(await read(fs.readFileSync(path)), batches.flat());
  }
});

test('any range of rows is found in an index of three levels', async () => {
  skipSyncs();
  const random = createRandom(1);
  const path = createPath();
  let rowCount = 0;
  for (let session = 0; session < 200; session++) {
    const writer = createWriter(path, { append: true, rowGroupSize: 2 });
    for (const count of [1, 1 + (session % 3)]) {
      await Promise.all([writer.write(createIds(rowCount, count)), writer.flush()]);
      rowCount += count;
    }
    await (session % 4 ? writer.abort() : writer.close());
  }
  await expectRows(path, createIds(0, rowCount));
  await using file = await openFile(path);
  for (const id of [0, 4, rowCount - 1])
    expect((await file.read({ where: [['id', '==', id]], fields: ['id'] })).toArray()).toEqual([{ id }]);
  for (let i = 0; i < 60; i++) {
    const start = Math.floor(random() * rowCount);
    const end = Math.min(rowCount, start + Math.floor(random() ** 3 * 100));
    expect((await file.read({ start, end })).toArray()).toEqual(createIds(start, end - start));
  }
});

test('a page that failed to load is fetched again', async () => {
  const path = createPath();
  await appendBatches(path, [createIds(0, 3)]);
  const bytes = fs.readFileSync(path);
  let isFailing = false;
  const file = await openFile({
    byteLength: bytes.length,
    read: (offset, length) =>
      isFailing ? Promise.reject(new Error('offline')) : bytes.subarray(offset, offset + length),
  });
  isFailing = true;
  await expect(file.read()).rejects.toThrow('offline');
  isFailing = false;
  expect((await file.read()).toArray()).toEqual(decompress(bytes));
});
