import type { Connection } from '@duckdb/node-bindings';
import { formatValue } from '#platform';
import { Column } from '../../column/column.ts';
import { LanepackFile } from '../../io/file.ts';
import { getChunkFields } from '../../types/type.ts';
import { duckdb, loadBindings } from './bindings.ts';
import { checkIdentifier, foldCase, quoteIdentifier, toIdentifiers } from './names.ts';
import {
  createTableFunction,
  createTableId,
  getColumnName,
  RowState,
  STATE_COLUMN,
  type Table,
} from './table-function.ts';
import { createVectorWriter } from './types.ts';

/** The members of a `DuckDBConnection` that are used. Its own type would make the optional package a requirement. */
export interface DuckDbConnection {
  readonly connection: unknown;
  readonly instance: { connect(): Promise<DuckDbConnection> };
  run(sql: string): Promise<unknown>;
  closeSync(): void;
}

const functionNames = new WeakMap<object, Promise<string>>();

/** Keeps each registered table alive for as long as its connection, by its name in lower case. */
const connectionTables = new WeakMap<DuckDbConnection, Map<string, Table>>();

/**
 * A function belongs to the whole database, and cannot be removed. It is registered on a connection of its own, because
 * that call blocks the JS thread while a query runs on the connection, and is undone if its transaction rolls back.
 */
async function registerFunction(instance: DuckDbConnection['instance']): Promise<string> {
  const name = `lanepack_scan_${crypto.randomUUID().slice(0, 8)}`;
  const connection = await instance.connect();
  try {
    duckdb.register_table_function(connection.connection as Connection, createTableFunction(name));
    return name;
  } finally {
    connection.closeSync();
  }
}

/**
 * For a file, the view drops each placeholder row, and sleeps if the row says so. The LIMIT keeps the
 * conditions of a query from being evaluated on that row, or in place of the sleep. A file that is read on the JS
 * thread never needs one, and the CASE would add a fifth to a scan of numbers.
 */
function createViewQuery(functionName: string, table: Table): string {
  const columns = toIdentifiers(getChunkFields(table.source.type).names).map(
    (name, i) => `${getColumnName(i)} AS ${quoteIdentifier(name)}`,
  );
  const query = `SELECT ${columns.join(', ')} FROM ${functionName}('${createTableId(table)}')`;
  if (table.source instanceof Column) return query;
  const isReady = `${STATE_COLUMN} = ${RowState.ready}`;
  const isReadyAfterSleep = `CASE WHEN ${STATE_COLUMN} = ${RowState.sleep} THEN sleep_ms(1) IS NOT NULL ELSE ${isReady} END`;
  return `${query} WHERE ${table.source.hasBlockingReads ? isReady : isReadyAfterSleep} LIMIT ${table.source.length}`;
}

function checkArguments(connection: DuckDbConnection, name: string, source: Column | LanepackFile): void {
  if (typeof connection?.run !== 'function' || typeof connection.instance?.connect !== 'function') {
    throw new TypeError(`registerTable takes a DuckDBConnection of @duckdb/node-api, not ${formatValue(connection)}`);
  }
  if (typeof name !== 'string' || name === '') {
    throw new TypeError(`The name of a table must be a string that is not empty, not ${formatValue(name)}`);
  }
  checkIdentifier(name, 'The table name');
  if (!(source instanceof Column) && !(source instanceof LanepackFile)) {
    throw new TypeError(`registerTable takes a Column or a file from openFile, not ${formatValue(source)}`);
  }
}

/**
 * Makes the rows queryable as the temporary view `name` of the connection, and replaces any such view. Nothing is copied:
 * each query decodes the fields that it uses. Rows that are not records are the one field `values`.
 */
export async function registerTable(
  connection: DuckDbConnection,
  name: string,
  source: Column | LanepackFile,
): Promise<void> {
  checkArguments(connection, name, source);
  await loadBindings();
  const { names, types } = getChunkFields(source.type);
  const table = { source, writers: types.map((type, i) => createVectorWriter(type, names[i])) };
  const functionName = await functionNames.getOrInsertComputed(connection.instance, () =>
    registerFunction(connection.instance),
  );
  await connection.run(
    `CREATE OR REPLACE TEMP VIEW ${quoteIdentifier(name)} AS ${createViewQuery(functionName, table)}`,
  );
  connectionTables.getOrInsertComputed(connection, () => new Map()).set(foldCase(name), table);
}
