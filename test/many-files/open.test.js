import { once } from 'node:events';
import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { pathToFileURL } from 'node:url';
import { Column, compress, open, t } from 'lanepack';
import { mergeFiles, openFiles } from 'lanepack/io';
import { expect, onTestFinished, test } from 'vitest';
import { collectRows, createCountingSource } from '../io/support.js';
import { modelGroups } from '../query/model.js';
import { createRandom } from '../support/numbers.js';
import { countDescriptors, createRange, writeFiles, writeRandomFiles, writeRows } from './support.js';

const MAX_OPEN_FILES = 32;
const LAYOUTS = [
  ['a small frame', 'balanced'],
  ['a footer', 'fast'],
];
const createFiles = (fileCount, level) => writeFiles(createRange(fileCount, (id) => compress([{ id }], { level })));

test.each([1, 2, 3, 4, 5, 6])('reads as the concatenated rows, with seed %i', async (seed) => {
  const random = createRandom(seed);
  const { paths, rows } = await writeRandomFiles(random, 8, 600);
  const files = paths.map((path) => readFileSync(path));
  await using table = await openFiles(paths);
  expect(table.type.name).toBe(Column.concat(files.map((bytes) => open(bytes))).type.name);
  expect([table.length, table.byteLength]).toEqual([rows.length, Buffer.concat(files).length]);
  expect((await table.read()).toArray()).toEqual(rows);
  const [start, end] = [random(), random()].sort().map((fraction) => Math.floor(fraction * (rows.length + 1)));
  const query = { start, end, fields: ['time', 'id'], where: [['value', '<', 10]] };
  const matches = rows.slice(start, end).filter(({ value }) => value !== null && value < 10);
  const expected = matches.map(({ time, id }) => ({ time, id }));
  expect((await table.read(query)).toArray()).toEqual(expected);
  expect(await collectRows(table.batches({ ...query, reuseMemory: true }))).toEqual(expected);
  expect((await table.read({ ...query, limit: 20 })).toArray()).toEqual(expected.slice(0, 20));
  const indices = createRange(50, () => Math.floor(random() * rows.length));
  expect((await table.take(indices)).toArray()).toEqual(indices.map((index) => rows[index]));
  const aggregates = { rowCount: ['count'], total: ['sum', 'value'] };
  expect((await table.groupBy('host').aggregate(aggregates)).toArray()).toEqual(
    modelGroups(rows, table.type, ['host'], aggregates),
  );
});

test('skips files by their statistics, and by the fields that they lack', async () => {
  const createRows = (day) => createRange(2000, (i) => ({ day, ...(day === 2 && { note: `${i}` }) }));
  const sources = [0, 1, 2].map((day) => createCountingSource(compress(createRows(day))));
  await using table = await openFiles(sources);
  const findFetched = async (where) => {
    for (const source of sources) source.bytesRead = 0;
    return [(await table.read({ where })).length, sources.map(({ bytesRead }) => bytesRead > 0)];
  };
  expect(await findFetched([['day', '==', 1]])).toEqual([2000, [false, true, false]]);
  expect(await findFetched([['note', '==', '7']])).toEqual([1, [false, false, true]]);
});

test.each(LAYOUTS)('keeps few of many files open, with %s', async (_, level) => {
  const { paths } = createFiles(200, level);
  const descriptorCount = countDescriptors();
  const table = await openFiles(paths.map((path) => pathToFileURL(path)));
  const results = await Promise.all(createRange(10, (i) => table.read({ start: 20 * i })));
  expect(results.map((column) => column.field('id').toArray())).toEqual(
    createRange(10, (i) => createRange(200, (id) => id).slice(20 * i)),
  );
  expect(countDescriptors()).toBeLessThanOrEqual(descriptorCount + MAX_OPEN_FILES);
  const interrupted = expect(table.read()).rejects.toThrow('The file is closed');
  await table.close();
  await interrupted;
  expect(countDescriptors()).toBe(descriptorCount);
});

test('names the file that fails to open, and closes the others', async () => {
  const { paths, directory } = createFiles(50);
  const descriptorCount = countDescriptors();
  writeFileSync(paths[40], 'x'.repeat(100));
  await expect(openFiles(paths)).rejects.toMatchObject({ code: 'ERR_CORRUPT', path: paths[40] });
  await expect(openFiles(paths)).rejects.toThrow(paths[40]);
  rmSync(paths[35]);
  await expect(openFiles(paths)).rejects.toMatchObject({ code: 'ENOENT', path: paths[35] });
  await expect(openFiles([paths[0], directory])).rejects.toThrow(directory);
  await expect(openFiles([paths[0], 7])).rejects.toThrow('the source at index 1');
  await expect(openFiles(paths[0])).rejects.toThrow('openFiles takes an Array');
  expect(countDescriptors()).toBe(descriptorCount);
});

test.each(LAYOUTS)('gives no value from a file that has changed, with %s', async (_, level) => {
  const { paths, output } = createFiles(3 * MAX_OPEN_FILES, level);
  await using table = await openFiles(paths);
  const readRow = async (start) => (await table.read({ start, end: start + 1 })).get(0);
  writeFileSync(output, compress([{ id: 100 }], { level }));
  renameSync(output, paths[1]);
  await expect(readRow(1)).rejects.toMatchObject({ code: 'ESTALE', path: paths[1] });
  writeFileSync(paths[2], compress([{ id: 3 }], { level }));
  await expect(readRow(2)).rejects.toThrow(paths[2]);
  writeFileSync(paths[3], '');
  await expect(readRow(3)).rejects.toThrow(paths[3]);
  rmSync(paths[4]);
  await expect(readRow(4)).rejects.toMatchObject({ code: 'ENOENT', path: paths[4] });
  await writeRows(paths[5], [{ id: 'appended' }], { append: true });
  expect((await table.read({ start: 5, end: 7 })).toArray()).toEqual([{ id: 5 }, { id: 6 }]);
});

test('takes vectors from the pages of several files, and of their merge', async () => {
  const random = createRandom(1);
  const rows = createRange(1200, (id) => ({ id, vector: Float32Array.from({ length: 128 }, random) }));
  const { paths, output } = writeFiles([0, 600].map((start) => compress(rows.slice(start, start + 600))));
  await mergeFiles(paths, output, { sortBy: { field: 'id', descending: true }, sortBufferBytes: 200_000 });
  await using table = await openFiles([...paths, output]);
  expect((await table.take([700, 3, 1200])).toArray()).toEqual([rows[700], rows[3], rows[1199]]);
});

test('takes Blobs, and checks a declared type', async () => {
  const blobs = [new Blob([compress([{ id: 1 }])]), new Blob([compress([{ id: 2, note: 'b' }])])];
  const type = (await openFiles(blobs)).type;
  await using table = await openFiles(blobs, { type });
  expect((await table.read()).toArray()).toEqual([{ id: 1 }, { id: 2, note: 'b' }]);
  await expect(openFiles(blobs, { type: t.struct({ id: t.string }) })).rejects.toThrow(TypeError);
  await expect(openFiles([new File(['x'], 'day.lpk')])).rejects.toThrow('day.lpk: ');
});

test('reads URLs, and names one without its query', async () => {
  const bytes = compress([{ id: 1 }]);
  const server = createServer((request, response) => {
    const isFound = request.url === '/a.lpk' && request.headers.authorization === 'test';
    const [start, last] = request.headers.range.match(/\d+/g).map(Number);
    response.writeHead(isFound ? 206 : 404, { 'content-range': `bytes ${start}-${last}/${bytes.length}` });
    response.end(bytes.subarray(start, last + 1));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const origin = `http://127.0.0.1:${server.address().port}`;
  const options = { headers: { authorization: 'test' } };
  await using table = await openFiles([`${origin}/a.lpk`, ...createFiles(1).paths], options);
  expect((await table.read()).toArray()).toEqual([{ id: 1 }, { id: 0 }]);
  const { message } = await openFiles([`${origin}/b.lpk?key=secret`]).catch((error) => error);
  expect([message.includes('/b.lpk'), message.includes('secret')]).toEqual([true, false]);
});

test('is empty without files', async () => {
  await using table = await openFiles([]);
  expect([table.length, table.byteLength, (await table.read()).toArray()]).toEqual([0, 0, []]);
});
