import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parquetMetadata } from 'hyparquet';
import { Column, compress } from 'lanepack';
import { fromParquet, toParquet } from 'lanepack/parquet';
import { expect, test } from 'vitest';
import { createCliFixture } from '../cli/command.js';
import { generateArray } from '../support/numbers.js';
import { expectRows } from '../support/rows.js';

const rows = generateArray(5000, (i) => ({ id: i, point: { x: i % 7, tags: [`t${i % 3}`] }, note: `note ${i}` }));
const bytes = await toParquet(Column.from(rows));

test('the input may be bytes, a buffer, a path, a URL or a source', async () => {
  const path = join(createCliFixture().cwd, 'rows.parquet');
  writeFileSync(path, bytes);
  const source = { byteLength: bytes.length, read: async (offset, length) => bytes.slice(offset, offset + length) };
  const unaligned = Buffer.concat([Buffer.of(0), await toParquet(Column.from(rows), { compression: 'none' })]).subarray(
    1,
  );
  for (const input of [unaligned, bytes.buffer, path, pathToFileURL(path), source])
    expectRows((await fromParquet(input)).toArray(), rows);
});

test('level and edition give the bytes that compress gives', async () => {
  for (const options of [{ level: 'fast' }, { edition: 'core' }])
    expect(Buffer.from((await fromParquet(bytes, options)).toBytes()).equals(compress(rows, options))).toBe(true);
});

test('fields selects and orders the fields, and only their column chunks are fetched', async () => {
  const readLengths = [];
  const read = (offset, length) => readLengths.push(length) && bytes.subarray(offset, offset + length);
  const column = await fromParquet({ byteLength: bytes.length, read }, { fields: ['point', 'id'] });
  expect(column.type.names).toEqual(['point', 'id']);
  expectRows(
    column.toArray(),
    rows.map(({ point, id }) => ({ point, id })),
  );
  const { row_groups, metadata_length } = parquetMetadata(bytes);
  const [id, x, tags] = row_groups[0].columns.map(({ meta_data }) => Number(meta_data.total_compressed_size));
  expect(readLengths).toEqual([8, metadata_length + 8, x + tags, id]);
});

test('with no fields, only the row count is read', async () => {
  expectRows(
    (await fromParquet(bytes, { fields: [] })).toArray(),
    rows.map(() => ({})),
  );
});

test('a field that is not selected need not be valid', async () => {
  const file = readFileSync(new URL('files/date-infinity.parquet', import.meta.url));
  const fields = parquetMetadata(file)
    .schema.slice(1)
    .map(({ name }) => name)
    .filter((name) => name !== 'valid_to');
  expect((await fromParquet(file, { fields })).type.names).toEqual(fields);
});

test('maxBytes limits the decoded values of all row groups together', async () => {
  const zeros = await toParquet(Column.from(new Float64Array(1_100_000)));
  await expect(fromParquet(zeros, { maxBytes: 8e6 })).rejects.toThrow('maxBytes is 8000000');
  expect((await fromParquet(zeros, { maxBytes: 9e6 })).length).toBe(1_100_000);
});

test('a dictionary that expands beyond one row group is split into several', async () => {
  const text = 'x'.repeat(1 << 20);
  const column = await fromParquet(await toParquet(Column.from(generateArray(40, () => ({ text })))), {
    level: 'fast',
  });
  expect(Column.getData(column).slices.length).toBeGreaterThan(2);
  expect(column.get(39).text === text).toBe(true);
});

// biome-ignore format: one case per line
test.each([
  [[1, 2], undefined, 'fromParquet takes bytes, a path or'],
  [bytes, { fields: 'id' }, 'fields must be an Array of names'],
  [bytes, { fields: ['ID'] }, "There is no field 'ID'; the fields are 'id', 'point', 'note'"],
  [bytes, { columns: [] }, "the nearest valid name is 'fields'"],
  [bytes.subarray(0, 1000), undefined, 'truncated'],
  [new Uint8Array(0), undefined, 'truncated'],
  [{ byteLength: bytes.length, read: () => new Uint8Array(1) }, undefined, 'gave 1 bytes, expected 8'],
].map(([input, options, message]) => [message, input, options]))('a wrong argument is rejected with "%s"', async (message, input, options) => {
  await expect(fromParquet(input, options)).rejects.toThrow(message);
});

test('the command writes the bytes that toParquet does, and reads them back', async () => {
  const { runSuccessfully, read, column } = createCliFixture({ 'a.lpk': compress(rows) });
  runSuccessfully('decompress a.lpk b.parquet --compression zstd');
  expect(read('b.parquet').equals(await toParquet(Column.from(rows), { compression: 'zstd' }))).toBe(true);
  runSuccessfully('compress b.parquet');
  expectRows(column('b.lpk').toArray(), rows);
});
