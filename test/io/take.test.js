import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { compress, compressAsync, decompress, open } from 'lanepack';
import { createWriter, openFile, openFiles } from 'lanepack/io';
import { describe, expect, test } from 'vitest';
import { computeDigest } from '../support/digest.js';
import { recomputeChecksums } from '../support/frames.js';
import { createRandom } from '../support/numbers.js';
import { createTempDirectory } from '../support/temp-directory.js';
import { createCountingSource, expectSameBytes, ROW_GROUP_ROWS, splitAt, writeToBytes } from './support.js';

const random = createRandom(384);
const createIndices = (length, rowCount) => Array.from({ length }, () => Math.floor(random() * rowCount));
const expectSameRows = (column, expected) => expect(computeDigest(column.toArray())).toBe(computeDigest(expected));

function createVector(length) {
  const vector = new Float32Array(length);
  for (let i = 0; i < length; i++) vector[i] = (random() + random() + random() - 1.5) / 10;
  return vector;
}

describe('rows with no pages', async () => {
  const rows = Array.from({ length: 2 * ROW_GROUP_ROWS + 10 }, (_, id) => ({
    id,
    name: id % 7 ? `name ${id % 100}` : null,
    ...(id > ROW_GROUP_ROWS && id % 2 && { tags: [id % 3] }),
  }));
  const bytes = await writeToBytes([rows]);

  test.each([0, 1, 3, 500, 20_000])('%i random indices give the rows of a JS model', async (count) => {
    const file = await openFile(createCountingSource(bytes));
    const indices = createIndices(count, rows.length);
    if (count > 1) indices.push(indices[0], rows.length - 1, ROW_GROUP_ROWS, ROW_GROUP_ROWS - 1, 0);
    expectSameRows(
      await file.take(indices),
      indices.map((row) => rows[row]),
    );
    expectSameRows(
      await file.take(Uint32Array.from(indices), { fields: ['name'] }),
      indices.map((row) => ({ name: rows[row].name })),
    );
  });

  test('a single frame is read', async () => {
    const file = await openFile(createCountingSource(compress(Int32Array.of(5, 6, 7))));
    expect((await file.take([2, 0, 2])).decode()).toEqual(Int32Array.of(7, 5, 7));
  });

  test('invalid arguments are named', async () => {
    const file = await openFile(createCountingSource(bytes));
    await expect(file.take([0, rows.length])).rejects.toThrow(`Index 1 is ${rows.length}`);
    await expect(file.take(3)).rejects.toThrow('take needs an Array');
    await expect(file.take([], { fields: ['other'] })).rejects.toThrow('no field');
    await expect(file.take([0], { where: [] })).rejects.toThrow('no option');
    await expect(file.take(new Uint32Array(10_000), { maxBytes: 1000 })).rejects.toThrow('maxBytes');
    await file.close();
    await expect(file.take([0])).rejects.toThrow('closed');
  });
});

describe('20,000 vectors of 384 floats', () => {
  const vectors = Array.from({ length: 20_000 }, () => createVector(384));

  test.each([
    ['Float32Arrays', (vector) => vector, compress],
    ['Float32Arrays, from a writer', (vector) => vector, (rows) => writeToBytes(splitAt(rows, [7, 9000]))],
    ['Arrays', (vector) => Array.from(vector), compress],
  ])('100 of them take under a twentieth of a file of %s', { timeout: 60_000 }, async (_, convert, write) => {
    const rows = vectors.map((vector, id) => ({ id, title: `document ${id}`, embedding: convert(vector) }));
    const source = createCountingSource(await write(rows));
    const indices = createIndices(100, rows.length);
    expectSameRows(
      await (await openFile(source)).take(indices),
      indices.map((row) => rows[row]),
    );
    expect(source.bytesRead / source.byteLength).toBeLessThan(0.05);
  });
});

const ROW_COUNT = 2500;
const createList = () => Array.from(createVector(100));
const generateRows = (createValue) => Array.from({ length: ROW_COUNT }, (_, id) => ({ id, value: createValue(id) }));

describe('pages', () => {
  test.each([
    ['nulls and empty lists', (id) => (id % 5 === 0 ? null : id % 11 === 0 ? [] : createList())],
    ['two vectors in a struct', (id) => ({ first: createVector(100), second: createVector(70), isOdd: id % 2 === 1 })],
    ['decimals', () => createList().map((item) => Math.round(item * 1e6) / 1e6)],
    ['lists of lists', () => [createList(), createList()]],
    ['pages unlike the others', (id) => createList().map((item) => (id < 60 ? 0 : id > 2460 ? item * 1e30 : item))],
  ])('hold %s', async (_, createValue) => {
    const rows = generateRows(createValue);
    const bytes = compress(rows);
    expect(computeDigest(decompress(bytes))).toBe(computeDigest(rows));
    open(bytes).verify();
    const source = createCountingSource(bytes);
    const file = await openFile(source);
    for (const indices of [[ROW_COUNT - 1, 0, 1, 2, ...createIndices(5, ROW_COUNT)], createIndices(500, ROW_COUNT)]) {
      const taken = await file.take(indices);
      expectSameRows(
        open(taken.toBytes()),
        indices.map((row) => rows[row]),
      );
      if (indices.length < 10) expect(source.bytesRead / bytes.length).toBeLessThan(0.1);
    }
  });

  const rows = generateRows(() => createVector(100));
  const bytes = compress(rows);

  test('do not depend on the writer', async () => {
    expectSameBytes(await writeToBytes(splitAt(rows, [1, 700])), bytes);
    expectSameBytes(await compressAsync(rows), bytes);
  });

  test('are not used where they would be larger, or outside the edition', () => {
    const palette = createVector(1000);
    const quantized = generateRows(() => Float32Array.from(createIndices(100, 1000), (index) => palette[index]));
    expect(open(bytes).encodings()).toContain('lanepack.pages');
    expect(open(compress(quantized)).encodings()).not.toContain('lanepack.pages');
    expect(open(compress(generateRows(createList), { edition: 'core' })).encodings()).not.toContain('lanepack.pages');
  });

  test('are read from several files, appendable ones too', async () => {
    const path = join(createTempDirectory(), 'vectors.lpk');
    const writer = createWriter(path, { append: true });
    await writer.write(rows);
    await writer.close();
    const source = createCountingSource(readFileSync(path));
    await using table = await openFiles([path, createCountingSource(bytes), source]);
    source.bytesRead = 0;
    const indices = [3 * ROW_COUNT - 1, 5, ROW_COUNT, 2 * ROW_COUNT, 5];
    expectSameRows(
      await table.take(indices),
      indices.map((row) => rows[row % ROW_COUNT]),
    );
    expect(source.bytesRead / bytes.length).toBeLessThan(0.05);
  });

  test('a crafted page index with valid frame checksums never gives other rows', async () => {
    for (let distance = 9; distance < 25; distance++) {
      for (const mask of [1, 0x80]) {
        const crafted = recomputeChecksums(bytes.with(-distance, bytes.at(-distance) ^ mask));
        const takeRow = async () => (await (await openFile(createCountingSource(crafted))).take([7])).get(0);
        const outcome = await takeRow().catch((error) => error.code);
        if (outcome !== 'ERR_CORRUPT') expect(outcome).toEqual(rows[7]);
      }
    }
  });

  test('a flipped bit in any range that is fetched is ERR_CORRUPT', async () => {
    const ranges = [];
    let read = (offset, length) => bytes.subarray(offset, offset + length);
    const file = await openFile({ byteLength: bytes.length, read: (offset, length) => read(offset, length) });
    read = (offset, length) => bytes.subarray(offset, offset + ranges[ranges.push({ offset, length }) - 1].length);
    await file.take([7, 2000]);
    expect(ranges.length).toBeGreaterThanOrEqual(4);
    for (const { offset, length } of ranges) {
      for (const index of [0, length - 1, ...createIndices(10, length)]) {
        const damaged = bytes.slice();
        damaged[offset + index] ^= 1 << (index % 8);
        read = (start, byteLength) => damaged.subarray(start, start + byteLength);
        await expect(file.take([7, 2000])).rejects.toMatchObject({ code: 'ERR_CORRUPT' });
      }
    }
  });
});
