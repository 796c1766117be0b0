/** DuckDB on one thread, over a Parquet file that it wrote itself with its default options. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type DuckDBConnection, DuckDBInstance } from '@duckdb/node-api';
import { type BasicType, parquetWriteBuffer } from 'hyparquet-writer';
import type { NumericArray } from '../data/columns.ts';
import { createTempDirectory } from '../harness/temp-directory.ts';

const TYPES: Record<string, BasicType> = {
  Int32Array: 'INT32',
  BigInt64Array: 'INT64',
  Float64Array: 'DOUBLE',
  Array: 'STRING',
};

/**
 * Prepares `SELECT projection FROM file WHERE where`, with the column named `v`, and returns a function that runs it.
 */
export type PrepareQuery = (projection: string, where?: string) => Promise<() => Promise<unknown>>;

export const quoteSqlString = (text: string): string => `'${text.replaceAll("'", "''")}'`;

/** A connection to a new in-memory database that uses one thread. Disposing of it closes both. */
export async function connectDuckDb(): Promise<{ connection: DuckDBConnection } & Disposable> {
  const instance = await DuckDBInstance.create(':memory:', { threads: '1', autoinstall_known_extensions: 'false' });
  const connection = await instance.connect();
  return {
    connection,
    [Symbol.dispose]() {
      connection.closeSync();
      instance.closeSync();
    },
  };
}

export async function withDuckDb(
  data: NumericArray | string[],
  callback: (prepare: PrepareQuery) => Promise<void>,
): Promise<void> {
  using directory = createTempDirectory();
  const [inputPath, duckDbPath] = ['given', 'own'].map((name) => join(directory.path, `${name}.parquet`));
  using database = await connectDuckDb();
  const { connection } = database;
  const columnData = [{ name: 'v', data, type: TYPES[data.constructor.name], nullable: false }];
  writeFileSync(inputPath, new Uint8Array(parquetWriteBuffer({ columnData, codec: 'UNCOMPRESSED' })));
  await connection.run(`COPY (FROM read_parquet(${quoteSqlString(inputPath)})) TO ${quoteSqlString(duckDbPath)}`);
  await callback(async (projection, where = 'true') => {
    const statement = await connection.prepare(
      `SELECT ${projection} FROM read_parquet(${quoteSqlString(duckDbPath)}) WHERE ${where}`,
    );
    return async () => (await statement.runAndReadAll()).getRows()[0][0];
  });
}
