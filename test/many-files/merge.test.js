import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { open as openHandle } from 'node:fs/promises';
import { Writable } from 'node:stream';
import { tableFromArrays, tableFromIPC, tableToIPC } from 'apache-arrow';
import { Column, compress, open, t } from 'lanepack';
import { fromArrow, toArrow } from 'lanepack/arrow';
import { createWriter, mergeFiles, readBatches } from 'lanepack/io';
import { expect, onTestFinished, test, vi } from 'vitest';
import { expectSameBytes } from '../io/support.js';
import { modelSort } from '../query/model.js';
import { createRandom } from '../support/numbers.js';
import { countDescriptors, createRange, writeFiles, writeRandomFiles, writeRows } from './support.js';

const sortBufferBytes = 65_536;
const openPath = (path) => open(readFileSync(path));
const getRowGroupLengths = (path) => Array.fromAsync(readBatches(path), ({ length }) => length);
const createEvents = (length, first = 0) => createRange(length, (i) => ({ id: first + i, key: (i * 7919) % 101 }));

test.each([1, 2, 3, 4, 5, 6, 7, 8])('equals a stable sort of the rows, with seed %i', async (seed) => {
  const random = createRandom(seed);
  const { paths, rows, output, directory } = await writeRandomFiles(random, 6, 900);
  const fields = ['host', 'value', 'time', 'id'].filter(() => random() < 0.5);
  const sortBy = fields.map((field) => ({ field, descending: random() < 0.5 }));
  await mergeFiles(paths, output, { sortBy, sortBufferBytes });
  const merged = openPath(output);
  expect(merged.type.name).toBe(Column.concat(paths.map(openPath)).type.name);
  expect(merged.toArray()).toEqual(modelSort(rows, merged.type, sortBy));
  expect(readdirSync(directory).length).toBe(paths.length + 1);
  const spilledBytes = readFileSync(output);
  await mergeFiles(paths, output, { sortBy });
  expectSameBytes(readFileSync(output), spilledBytes);
});

test('sorts more runs than one merge reads, with NaN, both zeros and nulls', async () => {
  const keys = [Number.NaN, 0, -0, null, Infinity, -1.5, 2];
  const rows = createRange(40_000, (id) => ({ id, key: keys[(id * id + (id >> 5)) % keys.length] }));
  const { paths, output } = writeFiles([compress(rows)]);
  const sortBy = [{ field: 'key', descending: true }];
  await mergeFiles(paths, output, { sortBy, sortBufferBytes });
  const expected = modelSort(rows, openPath(output).type, sortBy);
  expectSameBytes(readFileSync(output), compress(expected));
});

test('sorts rows that are larger than the buffer, by a nested field', async () => {
  const rows = createRange(20, (i) => ({ user: { id: (i * 7) % 20 }, text: `${i} `.repeat(40_000) }));
  const { paths, output } = writeFiles([compress(rows)]);
  await mergeFiles(paths, output, { sortBy: { field: ['user', 'id'] }, sortBufferBytes });
  expect(openPath(output).toArray()).toEqual(rows.toSorted((a, b) => a.user.id - b.user.id));
});

test('turns short row groups into full ones', async () => {
  const { paths, output } = writeFiles(
    createRange(300, (i) => compress(createEvents(250, 250 * i), { level: 'fast' })),
  );
  await mergeFiles(paths, output, { level: 'balanced' });
  expect(await getRowGroupLengths(output)).toEqual([65_536, 75_000 - 65_536]);
  expectSameBytes(readFileSync(output), compress(paths.flatMap((path) => openPath(path).toArray())));
  await mergeFiles([output], output, { rowGroupSize: 30_000 });
  expect(await getRowGroupLengths(output)).toEqual([30_000, 30_000, 15_000]);
});

test('ends a row group at its size limit', async () => {
  const bytes = compress(
    createRange(10, (i) => `${i}`.repeat(1_000_000)),
    { level: 'fast' },
  );
  const { paths, output } = writeFiles([bytes, bytes]);
  await mergeFiles(paths, output);
  expect(await getRowGroupLengths(output)).toEqual([16, 4]);
});

test('keeps typed arrays, the bits of floats, and inputs with no rows', async () => {
  const floats = new Float64Array(BigUint64Array.of(0x7ff8000000000123n, 1n << 63n).buffer);
  const { paths, output } = writeFiles([compress(floats), compress(new Float64Array(0)), compress(floats)]);
  await mergeFiles(paths, output);
  expectSameBytes(readFileSync(output), Column.concat([Column.from(floats), Column.from(floats)]).toBytes());
  writeFileSync(paths[0], compress([], { type: t.struct({ id: t.i32 }) }));
  await mergeFiles([paths[0]], output, { sortBy: 'id' });
  expect([openPath(output).length, openPath(output).type.names]).toEqual([0, ['id']]);
});

test('keeps the column metadata on which the inputs agree', async () => {
  const createFile = (unit) => {
    const table = tableFromArrays({ id: Int32Array.of(2, 1), size: Int32Array.of(5, 6) });
    table.schema.fields[0].metadata.set('role', 'key');
    table.schema.fields[1].metadata.set('unit', unit);
    return fromArrow(tableToIPC(table)).toBytes();
  };
  const { paths, output } = writeFiles([createFile('m'), createFile('km')]);
  await mergeFiles(paths, output, { sortBy: 'id' });
  const { fields } = tableFromIPC(toArrow(openPath(output))).schema;
  expect([fields[0].metadata.get('role'), fields[1].metadata.get('unit')]).toEqual(['key', undefined]);
});

test('writes to a stream', async () => {
  const { paths } = writeFiles([compress(createEvents(5000))]);
  const chunks = [];
  const stream = new Writable({ write: (chunk, _, done) => done(null, chunks.push(chunk)) });
  await mergeFiles(paths, stream, { sortBy: { field: 'id', descending: true }, sortBufferBytes });
  expect(open(Buffer.concat(chunks)).toArray()).toEqual(createEvents(5000).reverse());
});

test('leaves the output, no temporary file and no descriptor after any failure', async () => {
  const good = compress(createEvents(8000));
  const damaged = good.with(good.length >> 1, ~good[good.length >> 1]);
  const { paths, directory } = writeFiles([good, damaged]);
  const controller = new AbortController();
  const abortingSource = {
    byteLength: good.length,
    read(offset, length) {
      if (length > good.length / 2) controller.abort();
      return good.subarray(offset, offset + length);
    },
  };
  const descriptorCount = countDescriptors();
  for (const [inputs, options, message] of [
    [paths, {}, paths[1]],
    [[paths[0], `${paths[0]}.absent`], {}, 'ENOENT'],
    [[paths[0], abortingSource], { signal: controller.signal }, 'aborted'],
    [[paths[0]], { temporaryDirectory: `${directory}/absent` }, 'ENOENT'],
    [[paths[0]], { overwrite: false }, 'EEXIST'],
    [[paths[0]], { sortBy: 'absent' }, 'There is no field'],
    [[paths[0]], { sortBufferBytes: 1 }, 'sortBufferBytes must be an integer from 65536'],
    [[paths[0]], { level: 'best' }, 'There is no level'],
    [[paths[0]], { sort: 'id' }, 'mergeFiles has no option'],
    [[], {}, 'expected at least 1'],
    [paths[0], {}, 'takes an Array'],
  ]) {
    await expect(mergeFiles(inputs, paths[0], { sortBy: 'key', sortBufferBytes, ...options })).rejects.toThrow(message);
    expect([readdirSync(directory).length, countDescriptors()]).toEqual([2, descriptorCount]);
    expectSameBytes(readFileSync(paths[0]), good);
  }
});

test('replaces one of its inputs, and applies mode', async () => {
  const { paths } = writeFiles([compress([{ id: 3 }]), compress([{ id: 1 }])]);
  await mergeFiles(paths, paths[0], { sortBy: 'id', mode: 0o600 });
  expect(openPath(paths[0]).toArray()).toEqual([{ id: 1 }, { id: 3 }]);
  if (process.platform !== 'win32') expect(statSync(paths[0]).mode & 0o777).toBe(0o600);
});

test('never drops rows that are appended to an input that is the output', async () => {
  const { output } = writeFiles([]);
  const appender = createWriter(output, { append: true });
  await appender.write([{ id: 1 }]);
  await appender.flush();
  await expect(mergeFiles([output], output)).rejects.toMatchObject({ code: 'EBUSY' });
  await appender.close();
  const bytes = compress([{ id: 3 }]);
  let appended;
  const appendingSource = {
    byteLength: bytes.length,
    async read(offset, length) {
      appended ??= writeRows(output, [{ id: 2 }], { append: true });
      await appended;
      return bytes.subarray(offset, offset + length);
    },
  };
  await expect(mergeFiles([output, appendingSource], output)).rejects.toMatchObject({ code: 'ESTALE' });
  expect(openPath(output).toArray()).toEqual([{ id: 1 }, { id: 2 }]);
});

test('keeps rows that are appended while the merged output is being synced', async () => {
  const { paths, directory } = writeFiles([compress([{ id: 1 }])]);
  await using handle = await openHandle(paths[0]);
  const sync = vi.spyOn(Object.getPrototypeOf(handle), 'sync');
  onTestFinished(() => sync.mockRestore());
  sync.mockImplementationOnce(() => writeRows(paths[0], [{ id: 2 }], { append: true }));
  await expect(mergeFiles(paths, paths[0])).rejects.toMatchObject({ code: 'ESTALE' });
  expect(openPath(paths[0]).toArray()).toEqual([{ id: 1 }, { id: 2 }]);
  expect(readdirSync(directory)).toHaveLength(1);
});

test('files of mostly disjoint fields are merged, also across row groups', async () => {
  const createRow = (file, id) => ({ id, [`number${file}`]: id, [`text${file % 40}`]: id % 3 ? `${id}` : null });
  const rowLists = createRange(45, (file) => createRange(1 + (file % 9), (i) => createRow(file, 10 * file + i)));
  const { paths, output } = writeFiles(rowLists.map((rows) => compress(rows)));
  await mergeFiles(paths, output, { rowGroupSize: 100 });
  expect(openPath(output).toArray()).toStrictEqual(rowLists.flat());
});

test('an instant that the finer unit of another file cannot hold is explained', async () => {
  const contents = ['2020-01-01T00:00:00.000000001Z', '9999-01-01T00:00:00.000001Z'].map((text) =>
    compress([{ time: Temporal.Instant.from(text) }], { level: 'fast' }),
  );
  const cause = 'does not fit instant(ns); it is stored as instant(us), and was joined with rows whose finer unit';
  expect(() => Column.concat(contents.map((bytes) => open(bytes)))).toThrow(cause);
  const { paths, output } = writeFiles(contents);
  const { message } = await mergeFiles(paths, output).catch((error) => error);
  expect(message).toContain(cause);
  expect(message).toContain(`In the field time of a row group of ${paths[1]}: Row 0`);
});
