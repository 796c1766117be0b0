import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { compress, decompress } from 'lanepack';
import { openFile, readBatches } from 'lanepack/io';
import { expect, test } from 'vitest';
import { createRandom, expectSameBits, randomBits } from '../support/numbers.js';
import { createTempDirectory } from '../support/temp-directory.js';
import { collectRows, createCountingSource, expectSameJson, ROW_GROUP_ROWS } from './support.js';

const random = createRandom(5);
/** Enough fetches that each buffer is reused. */
const values = randomBits(Float64Array, 40 * ROW_GROUP_ROWS + 7, random);
const bytes = compress(values);
const getRowGroup = (index) => values.subarray(index * ROW_GROUP_ROWS, (index + 1) * ROW_GROUP_ROWS);

function saveToFile(contents) {
  const path = join(createTempDirectory(), 'data.lpk');
  writeFileSync(path, contents);
  return path;
}

test('copies outlive their batch, which throws once its memory is reused', async () => {
  const kept = [];
  for await (const batch of readBatches(saveToFile(bytes), { reuseMemory: true }))
    kept.push({ batch, decoded: batch.decode(), copy: batch.toBytes() });
  expect(kept.length).toBe(41);
  for (const [index, { batch, decoded, copy }] of kept.entries()) {
    expectSameBits(decoded, getRowGroup(index));
    expectSameBits(decompress(copy), getRowGroup(index));
    expect(() => batch.decode()).toThrow();
    expect(() => batch.get(0)).toThrow();
  }
});

test('fields and where give the same rows', async () => {
  const rows = Array.from({ length: 3 * ROW_GROUP_ROWS }, (_, id) => ({
    id,
    skipped: id % 3,
    noise: id < ROW_GROUP_ROWS ? [] : [random(), random(), random(), random(), random()],
  }));
  await using file = await openFile(saveToFile(compress(rows, { level: 'fast' })));
  const options = { fields: ['noise', 'id'], where: [['id', '>=', 10]], reuseMemory: true };
  expectSameJson(
    await collectRows(file.batches(options)),
    rows.slice(10).map(({ noise, id }) => ({ noise, id })),
  );
});

test("a source's bytes are not reused, and the option is validated", async () => {
  const file = await openFile(createCountingSource(bytes));
  const [first] = await Array.fromAsync(file.batches({ reuseMemory: true }));
  expectSameBits(first.decode(), getRowGroup(0));
  expect(() => file.batches({ reuseMemory: 1 })).toThrow('reuseMemory must be true or false, not 1');
  expect(() => readBatches('data.lpk', { reuseMemory: 'yes' })).toThrow(TypeError);
  await expect(file.read({ reuseMemory: true })).rejects.toThrow("read has no option 'reuseMemory'");
});
