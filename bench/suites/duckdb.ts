/**
 * SQL over a registered Column or file on one DuckDB thread, compared with loading the rows through DuckDB's appender,
 * and with DuckDB reading a Parquet file that it wrote itself.
 */
import { deepStrictEqual } from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  DOUBLE,
  type DuckDBAppender,
  type DuckDBConnection,
  LIST,
  listValue,
  STRUCT,
  structValue,
  VARCHAR,
} from '@duckdb/node-api';
import { Column } from 'lanepack';
import { registerTable } from 'lanepack/duckdb';
import { openFile } from 'lanepack/io';
import { type Flight, loadFlightRows } from '../data/flights.ts';
import { readEarthquakeField } from '../data/vega.ts';
import type { Bench, Suite } from '../harness/bench.ts';
import { toNanosecondsPerItem } from '../harness/metrics.ts';
import { createTempDirectory } from '../harness/temp-directory.ts';
import { createTask, measureTimes } from '../harness/timing.ts';
import { connectDuckDb, quoteSqlString } from '../peers/duckdb.ts';

const ROW_COUNT = 300_000;

interface Workload<Row> {
  readonly rows: readonly Row[];
  /** Aggregates that use every field. */
  readonly aggregates: string;
  appendFields(appender: DuckDBAppender, row: Row): void;
}

const createNumbers = (flights: readonly Flight[]): Workload<Pick<Flight, 'date' | 'delay' | 'distance'>> => ({
  rows: flights.map(({ date, delay, distance }) => ({ date, delay, distance })),
  aggregates: 'max(date), sum(delay), sum(distance)',
  appendFields(appender, { date, delay, distance }) {
    appender.appendDouble(date);
    appender.appendDouble(delay);
    appender.appendDouble(distance);
  },
});

const createStrings = (texts: readonly string[]): Workload<{ text: string }> => ({
  rows: texts.map((text) => ({ text })),
  aggregates: 'max(text), sum(strlen(text))',
  appendFields: (appender, { text }) => appender.appendVarchar(text),
});

const [ROUTE_TYPE, DELAYS_TYPE] = [STRUCT({ origin: VARCHAR, distance: DOUBLE }), LIST(DOUBLE)];

/** `delays` are those of up to three later flights. */
const createNested = (
  flights: readonly Flight[],
): Workload<{ route: Pick<Flight, 'origin' | 'distance'>; delays: number[] }> => ({
  rows: flights.map(({ origin, distance }, i) => ({
    route: { origin, distance },
    delays: flights.slice(i, i + (distance % 4)).map(({ delay }) => delay),
  })),
  aggregates: 'max(route.origin), sum(route.distance), sum(delays[-1])',
  appendFields(appender, { route, delays }) {
    appender.appendStruct(structValue(route), ROUTE_TYPE);
    appender.appendList(listValue(delays), DELAYS_TYPE);
  },
});

/** The rows are JS objects already, so no decoding is timed. */
async function appendRows<Row>(connection: DuckDBConnection, { rows, appendFields }: Workload<Row>): Promise<void> {
  await connection.run('CREATE OR REPLACE TABLE appended AS FROM column_rows LIMIT 0');
  const appender = await connection.createAppender('appended');
  for (const row of rows) {
    appendFields(appender, row);
    appender.endRow();
  }
  appender.closeSync();
}

async function measureWorkload<Row>(bench: Bench, name: string, workload: Workload<Row>): Promise<void> {
  using directory = createTempDirectory();
  using database = await connectDuckDb();
  const { connection } = database;
  const [path, parquetPath] = [join(directory.path, 'rows.lpk'), quoteSqlString(join(directory.path, 'rows.parquet'))];
  const column = Column.from(workload.rows);
  writeFileSync(path, column.toBytes());
  await using file = await openFile(path);
  await registerTable(connection, 'column_rows', column);
  await registerTable(connection, 'file_rows', file);
  const query = async (table: string) =>
    (await connection.runAndReadAll(`SELECT ${workload.aggregates} FROM ${table}`)).getRows();
  const appendAndQuery = () => appendRows(connection, workload).then(() => query('appended'));
  const expected = await appendAndQuery();
  const checkRows = (rows: unknown): void => deepStrictEqual(rows, expected);
  await connection.run(`COPY appended TO ${parquetPath}`);
  const scanSeconds = await measureTimes(
    {
      Column: createTask(() => query('column_rows'), checkRows),
      file: createTask(() => query('file_rows'), checkRows),
      Parquet: bench.peers ? createTask(() => query(`read_parquet(${parquetPath})`), checkRows) : undefined,
    },
    0.5,
  );
  // The appender is timed apart, because the finalizers of its values would run during the next task.
  const appenderSeconds = await measureTimes({
    appender: bench.peers ? createTask(appendAndQuery, checkRows) : undefined,
  });
  const seconds = { ...scanSeconds, ...appenderSeconds };
  bench.addRow('An aggregate of every field, ns per row', name, toNanosecondsPerItem(workload.rows.length, seconds));
  if (name !== '3 numbers') return;
  for (const source of ['Column', 'file'] as const)
    bench.checkTarget(`${name}, ${source}: speedup vs the appender`, seconds.appender / seconds[source], '>=', 10);
}

export default (async (bench) => {
  const flights = await loadFlightRows(ROW_COUNT);
  await bench.runCase('3 numbers', (name) => measureWorkload(bench, name, createNumbers(flights)));
  await bench.runCase('a short string', (name) =>
    measureWorkload(bench, name, createStrings(flights.map(({ origin }) => origin))),
  );
  await bench.runCase('a long string', async (name) => {
    const titles = await readEarthquakeField<string>('title');
    const texts = flights.map(({ origin, delay }, i) => `${origin} ${delay}: ${titles[i % titles.length]}`);
    await measureWorkload(bench, name, createStrings(texts));
  });
  await bench.runCase('a struct and a list', (name) =>
    measureWorkload(bench, name, createNested(flights.slice(0, 100_000))),
  );
}) satisfies Suite;
