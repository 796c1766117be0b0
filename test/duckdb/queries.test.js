import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Column, compress, open } from 'lanepack';
import { registerTable } from 'lanepack/duckdb';
import { createWriter, openFile, openFiles } from 'lanepack/io';
import { describe, expect, onTestFinished, vi } from 'vitest';
import { StallDetector } from '../../lib/interop/duckdb/stall-detector.ts';
import { getSlices } from '../support/internals.js';
import { createRandom, generateArray } from '../support/numbers.js';
import { runProgram } from '../support/programs.js';
import { createTempDirectory } from '../support/temp-directory.js';
import { connect, connectAgain, createAsyncSource, queryRows, queryValue, test } from './database.js';

const ROW_COUNT = 140_000;
const ID_SUM = (ROW_COUNT * (ROW_COUNT - 1)) / 2;
const random = createRandom(1);
const ROWS = generateArray(ROW_COUNT, (id) => ({ id, host: `host ${id % 7}`, noise: random() }));
const BYTES = compress(ROWS, { level: 'fast' });

async function openTempFile(bytes) {
  const path = join(createTempDirectory(), 'rows.lpk');
  writeFileSync(path, bytes);
  const file = await openFile(path);
  onTestFinished(() => file.close());
  return file;
}

test('slices of one row group in any order, and more numeric fields than one window holds, keep their rows', async () => {
  const connection = await connect();
  const names = generateArray(100, (i) => `n${i}`);
  const rows = generateArray(12_000, (row) => Object.fromEntries(names.map((name, i) => [name, row + i])));
  const column = Column.from(rows, { level: 'fast' });
  await registerTable(connection, 'wide', Column.concat([column.slice(9000), column.slice(1, 5), column]));
  const firstValues = await queryRows(connection, `SELECT greatest(${names}) - 99 AS value FROM wide`);
  const expected = [...rows.slice(9000), ...rows.slice(1, 5), ...rows].map(({ n0 }) => n0);
  expect(firstValues.flatMap(Object.values).join()).toBe(expected.join());
});

/** Flips a bit in the last row group of `noise`. */
function corruptNoise() {
  const { byteOffset, byteLength } = getSlices(open(BYTES)).at(-1).view.chunks[2].frame;
  const bytes = BYTES.slice();
  bytes[byteOffset + (byteLength >> 1)] ^= 1;
  return bytes;
}

test.each([
  ['an appended file', ([path]) => openFile(path), 4950],
  ['a table of files', openFiles, 4950 + 7],
])('%s serves more concurrent queries than the thread pool has threads', async (_, openPaths, expectedSum) => {
  const directory = createTempDirectory();
  const paths = [join(directory, 'appended.lpk'), join(directory, 'single-frame.lpk')];
  const writer = createWriter(paths[0], { append: true, rowGroupSize: 1 });
  await writer.write(generateArray(100, (id) => ({ id })));
  await writer.close();
  writeFileSync(paths[1], compress([{ id: 7 }]));
  await using file = await openPaths(paths);
  const connection = await connect();
  const connections = await Promise.all(generateArray(8, () => connectAgain(connection)));
  for (const other of connections) await registerTable(other, 'rows', file);
  const sums = connections.map((other) => queryValue(other, 'SELECT sum(id) FROM rows'));
  expect(await Promise.all(sums)).toEqual(Array(8).fill(expectedSum));
});

describe.each([
  ['a Column', open],
  ['a file on disk', openTempFile],
  ['a file with an asynchronous source', (bytes) => openFile(createAsyncSource(bytes))],
])('%s', (_, openSource) => {
  async function connectWithRows(bytes = BYTES) {
    const connection = await connect();
    await registerTable(connection, 'rows', await openSource(bytes));
    return connection;
  }

  test('gives its rows in order, to repeated queries of any shape', async () => {
    const connection = await connectWithRows();
    const cases = {
      'SELECT count(*) FROM rows': [[BigInt(ROW_COUNT)]],
      'SELECT host, id, id FROM rows LIMIT 2': [
        ['host 0', 0, 0],
        ['host 1', 1, 1],
      ],
      'SELECT noise FROM rows LIMIT 1 OFFSET 131072': [[ROWS[131_072].noise]],
      'SELECT count(*) FROM rows WHERE id IS NULL': [[0n]],
      "SELECT count(*) FROM rows WHERE coalesce(host, error('a placeholder row')) = 'host 3'": [[20_000n]],
      'SELECT count(*) FROM (SELECT id, row_number() OVER () - 1 AS position FROM rows) WHERE id = position': [
        [BigInt(ROW_COUNT)],
      ],
      'SELECT count(*) FROM rows a JOIN rows b ON a.id = b.id + 7 AND a.host = b.host': [[BigInt(ROW_COUNT - 7)]],
      'SELECT sum(id) FROM (SELECT id FROM rows UNION ALL SELECT id FROM rows)': [[2 * ID_SUM]],
    };
    for (const [sql, rows] of Object.entries(cases)) expect(await queryRows(connection, sql), sql).toEqual(rows);
    const statement = await connection.prepare('SELECT host FROM rows WHERE id = $1');
    for (const id of [139_999, 3]) {
      statement.bindInteger(1, id);
      expect((await statement.runAndReadAll()).getRows()).toEqual([[ROWS[id].host]]);
    }
    expect((await connection.streamAndReadAll('SELECT id FROM rows')).currentRowCount).toBe(ROW_COUNT);
  });

  test('serves more concurrent queries than the thread pool has threads', async () => {
    const [connection, source] = [await connect(), await openSource(BYTES)];
    const connections = await Promise.all(generateArray(8, () => connectAgain(connection)));
    for (const other of connections) await registerTable(other, 'rows', source);
    const sums = connections.map((other) => queryValue(other, 'SELECT sum(id) FROM rows'));
    expect(await Promise.all(sums)).toEqual(Array(8).fill(ID_SUM));
  });

  test('fails only the queries that use a corrupt field', async () => {
    const connection = await connectWithRows(corruptNoise());
    await expect(connection.run('SELECT sum(noise) FROM rows')).rejects.toThrow(/Corrupt data/);
    expect(await queryValue(connection, 'SELECT sum(id) FROM rows')).toBe(ID_SUM);
  });

  test('may be empty, hold bare values, or have rest fields', async () => {
    expect(await queryRows(await connectWithRows(open(BYTES).slice(0, 0).toBytes()), 'SELECT host FROM rows')).toEqual(
      [],
    );
    expect(await queryRows(await connectWithRows(compress(Int8Array.of(1, 2))), 'SELECT "values" FROM rows')).toEqual([
      [1],
      [2],
    ]);
    const sparse = compress(generateArray(5000, (id) => ({ id, [`k${id % 100}`]: id })));
    expect(
      await queryRows(await connectWithRows(sparse), `SELECT "..."['k7'], id FROM rows WHERE id IN (107, 108)`),
    ).toEqual([
      [107, 107],
      [null, 108],
    ]);
  });
});

test('a query of a file fetches only the fields that it uses', async () => {
  const [connection, source] = [await connect(), createAsyncSource(BYTES)];
  await registerTable(connection, 'rows', await openFile(source));
  const countFetchedBytes = async (sql) => {
    source.reads.length = 0;
    await connection.run(sql);
    return source.reads.reduce((sum, { length }) => sum + length, 0);
  };
  const idBytes = getSlices(open(BYTES)).reduce((sum, { view }) => sum + view.chunks[0].frame.byteLength, 0);
  expect(await countFetchedBytes('SELECT count(*) FROM rows')).toBe(0);
  expect(await countFetchedBytes('SELECT sum(id) FROM rows')).toBe(idBytes);
});

test('a closed file and a failing source fail the query, and not the connection', async () => {
  const [connection, source] = [await connect(), createAsyncSource(BYTES)];
  const file = await openFile(source);
  await registerTable(connection, 'rows', file);
  source.read = () => Promise.reject(new Error('the store is offline'));
  await expect(connection.run('FROM rows')).rejects.toThrow(/the store is offline/);
  await file.close();
  for (const sql of ['FROM rows', 'SELECT count(*) FROM rows'])
    await expect(connection.run(sql)).rejects.toThrow(/The file is closed/);
  expect(await queryValue(connection, 'SELECT 1')).toBe(1);
});

test('a query that waits for its source can be interrupted', async () => {
  const [connection, source] = [await connect(), createAsyncSource(BYTES)];
  await registerTable(connection, 'rows', await openFile(source));
  source.read = () => new Promise(() => connection.interrupt());
  await expect(connection.run('FROM rows')).rejects.toThrow(/interrupt/i);
});

test('a wait is an error only while the thread pool runs no task', async () => {
  const uptime = vi.spyOn(process, 'uptime');
  onTestFinished(() => vi.restoreAllMocks());
  const waitSeconds = async (detector, duration) => {
    for (let seconds = 0; seconds <= duration; seconds++) {
      uptime.mockReturnValue(seconds);
      await detector.checkWait();
    }
  };
  const digest = vi.spyOn(crypto.subtle, 'digest').mockResolvedValue(undefined);
  await waitSeconds(new StallDetector(), 60);
  digest.mockReturnValue(new Promise(() => {}));
  await expect(waitSeconds(new StallDetector(), 60)).rejects.toThrow(/UV_THREADPOOL_SIZE/);
});

test('derived Columns and shared memory give their rows', async () => {
  const connection = await connect();
  const shared = new Uint8Array(new SharedArrayBuffer(BYTES.length + 1), 1);
  shared.set(BYTES);
  const rows = open(shared);
  const parts = [rows.slice(65_000, 66_000), rows.take([9, 9, 139_999]), rows.filter(rows.field('id').compare('<', 5))];
  const column = Column.concat([...parts, Column.from([{ id: 0.5, host: null, noise: 1 }])]).select(['noise', 'host']);
  await registerTable(connection, 'rows', column);
  expect(await queryRows(connection, 'FROM rows')).toEqual(column.toArray().map(Object.values));
});

test('a name can be registered again, also during a query, and belongs to one connection', async () => {
  const connection = await connect();
  await registerTable(connection, 'rows', open(BYTES));
  const statement = await connection.prepare('SELECT count(*) FROM rows');
  const running = connection.run('SELECT sum(id) FROM rows');
  await registerTable(connection, 'other', Column.from([1]));
  await running;
  await registerTable(connection, 'ROWS', Column.from([{ name: 'a' }]));
  expect([await queryRows(connection, 'FROM rows'), (await statement.runAndReadAll()).getRows()]).toEqual([
    [['a']],
    [[1n]],
  ]);
  await expect((await connectAgain(connection)).run('FROM rows')).rejects.toThrow(/does not exist/);
});

test('a registration that is rolled back leaves the connection usable', async () => {
  const connection = await connect();
  await connection.run('BEGIN; CREATE TABLE other (id INT)');
  await registerTable(connection, 'rows', Column.from([1]));
  await connection.run('ROLLBACK');
  await registerTable(connection, 'rows', Column.from([2]));
  expect(await queryValue(connection, 'FROM rows')).toBe(2);
});

test('names are text, and get a suffix only where DuckDB cannot tell them apart', async () => {
  const connection = await connect();
  const names = ['', 'a"; DROP TABLE x; --', "it's.é", 'state', 'field0', 'a', 'A', 'A_1'];
  await registerTable(connection, 'my "table".x', Column.from([Object.fromEntries(names.map((name, i) => [name, i]))]));
  const reader = await connection.runAndReadAll('FROM "my ""table"".x"');
  expect(reader.columnNames()).toEqual(names.with(0, 'column0').with(6, 'A_2'));
  expect(reader.getRows()).toEqual([[...names.keys()]]);
});

test('invalid arguments are rejected', async () => {
  const [connection, column] = [await connect(), Column.from([1])];
  await expect(registerTable(connection.instance, 'a', column)).rejects.toThrow(/takes a DuckDBConnection/);
  await expect(registerTable(connection, '', column)).rejects.toThrow(/must be a string that is not empty/);
  await expect(registerTable(connection, 'a\0', column)).rejects.toThrow(/The table name "a\\u0000" has a NUL/);
  await expect(registerTable(connection, 'a', Column.from([{ '\0': 1 }]))).rejects.toThrow(/The field name/);
  await expect(registerTable(connection, 'a', [1])).rejects.toThrow(/takes a Column or a file/);
});

test('a replaced table is collected, and the process exits with nothing closed', () => {
  runProgram(new URL('unclosed.js', import.meta.url));
});
