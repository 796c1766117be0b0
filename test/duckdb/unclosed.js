// Leaves a database open, with a scan that a LIMIT has ended early.
import { deepStrictEqual, strictEqual } from 'node:assert/strict';
import { setImmediate } from 'node:timers/promises';
import { queryObjects } from 'node:v8';
import { DuckDBInstance } from '@duckdb/node-api';
import { Column, compress } from 'lanepack';
import { registerTable } from 'lanepack/duckdb';
import { openFile } from 'lanepack/io';

process.removeAllListeners('warning');
const connection = await (await DuckDBInstance.create(':memory:')).connect();
const queryRows = async (sql) => (await connection.runAndReadAll(sql)).getRows();

async function registerColumn() {
  const column = Column.from([1]);
  await registerTable(connection, 'rows', column);
  return new WeakRef(column);
}

const replaced = await registerColumn();
const bytes = compress(new Int32Array(1e6));
const read = async (offset, length) => bytes.subarray(offset, offset + length);
await registerTable(connection, 'rows', await openFile({ byteLength: bytes.length, read }));
for (let round = 0; round < 20 && replaced.deref(); round++) {
  await setImmediate();
  // This runs a full garbage collection.
  queryObjects(Column);
  await setImmediate();
}
strictEqual(replaced.deref(), undefined);
deepStrictEqual(await queryRows('FROM rows LIMIT 1'), [[0]]);
