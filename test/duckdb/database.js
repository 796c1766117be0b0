import { onTestFinished, test as vitestTest } from 'vitest';

/** DuckDB has binaries only for these. */
const isSupported = ['linux', 'darwin', 'win32'].includes(process.platform) && ['x64', 'arm64'].includes(process.arch);
const { DuckDBInstance } = isSupported ? await import('@duckdb/node-api') : {};

export const test = vitestTest.runIf(isSupported);

/** A connection to a new database with several threads, which is closed when the test ends. */
export async function connect() {
  const instance = await DuckDBInstance.create(':memory:', { threads: '4', autoinstall_known_extensions: 'false' });
  onTestFinished(() => instance.closeSync());
  return connectAgain({ instance });
}

export async function connectAgain({ instance }) {
  const connection = await instance.connect();
  onTestFinished(() => connection.closeSync());
  return connection;
}

export const queryRows = async (connection, sql) => (await connection.runAndReadAll(sql)).getRowsJS();

export const queryValue = async (connection, sql) => (await queryRows(connection, sql))[0][0];

/** A source for `openFile` whose reads complete in a later turn of the event loop. It lists them in `reads`. */
export function createAsyncSource(bytes) {
  const reads = [];
  async function read(offset, length) {
    reads.push({ offset, length });
    await new Promise((resolve) => setTimeout(resolve, 2));
    return bytes.subarray(offset, offset + length);
  }
  return { byteLength: bytes.length, read, reads };
}
