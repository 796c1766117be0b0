/** A CSV file to a .lpk file, compared with DuckDB on one thread converting it to Parquet with zstd. Takes `--data`. */
import { strictEqual } from 'node:assert/strict';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Column, open } from 'lanepack';
import { fromArrow } from 'lanepack/arrow';
import { fromCsv, toCsv } from 'lanepack/csv';
import { loadFlightRows } from '../data/flights.ts';
import { listTables, loadTable } from '../data/tables.ts';
import { getVegaPath, readJson } from '../data/vega.ts';
import type { Bench, Suite } from '../harness/bench.ts';
import { computeGeometricMeans, type Metrics, mapValues } from '../harness/metrics.ts';
import { createTempDirectory } from '../harness/temp-directory.ts';
import { createTask, measureTimes, type TimedTask } from '../harness/timing.ts';

type LoadCsv = () => Promise<Uint8Array>;

const formatCsv = (column: Column): Uint8Array => toCsv(column, { escapeFormulas: false });
const loadVegaCsv =
  (file: string): LoadCsv =>
  async () =>
    readFileSync(getVegaPath(file));

/** earthquakes has 26 columns, most of them text; movies has 16, with quotes and many nulls. */
const PACKAGED_TABLES: Record<string, LoadCsv> = {
  birdstrikes: loadVegaCsv('birdstrikes.csv'),
  async earthquakes() {
    const { features } = await readJson<{ features: { properties: object }[] }>('earthquakes.json');
    return formatCsv(Column.from(features.map(({ properties }) => properties)));
  },
  async flights() {
    const rows = await loadFlightRows(600_000);
    return formatCsv(Column.from(rows.map((row) => ({ ...row, date: new Date(row.date) }))));
  },
  movies: async () => formatCsv(Column.from(await readJson<object[]>('movies.json'))),
  species: loadVegaCsv('species.csv'),
  zipcodes: loadVegaCsv('zipcodes.csv'),
};

function listInputs(dataDirectory: string | undefined): Record<string, LoadCsv> {
  if (!dataDirectory) return PACKAGED_TABLES;
  return mapValues(listTables(dataDirectory), (path) => async () => formatCsv(fromArrow(await loadTable(path, false))));
}

async function createDuckDbTask(csvPath: string, rowCount: number, stack: DisposableStack): Promise<TimedTask> {
  const { connectDuckDb, quoteSqlString } = await import('../peers/duckdb.ts');
  const { connection } = stack.use(await connectDuckDb());
  const [source, target] = [csvPath, `${csvPath}.parquet`].map(quoteSqlString);
  return createTask(
    () => connection.run(`COPY (FROM read_csv(${source})) TO ${target} (FORMAT parquet, COMPRESSION zstd)`),
    (result) => strictEqual(result.rowsChanged, rowCount),
  );
}

async function measureTable(bench: Bench, name: string, bytes: Uint8Array): Promise<Metrics> {
  using stack = new DisposableStack();
  const csvPath = join(stack.use(createTempDirectory()).path, 'table.csv');
  const outputPath = `${csvPath}.lpk`;
  writeFileSync(csvPath, bytes);
  const column = await fromCsv(bytes);
  const text = toCsv(column);
  const seconds = await measureTimes({
    fromCsv: createTask(
      async () => writeFileSync(outputPath, (await fromCsv(csvPath)).toBytes()),
      () => strictEqual(Buffer.compare(toCsv(open(readFileSync(outputPath))), text), 0),
    ),
    DuckDB: bench.peers ? await createDuckDbTask(csvPath, column.length, stack) : undefined,
  });
  const getFileSize = (path: string): number => statSync(path, { throwIfNoEntry: false })?.size ?? Number.NaN;
  const metrics = {
    'fromCsv, MB/s': bytes.length / seconds.fromCsv / 1e6,
    'DuckDB, MB/s': bytes.length / seconds.DuckDB / 1e6,
    speedup: seconds.DuckDB / seconds.fromCsv,
    'size relative to Parquet': getFileSize(outputPath) / getFileSize(`${csvPath}.parquet`),
  };
  bench.addRow('A CSV file to a compressed file', name, { 'CSV, MB': bytes.length / 1e6, ...metrics });
  return metrics;
}

export default (async (bench) => {
  const results: Metrics[] = [];
  for (const [name, loadCsv] of Object.entries(listInputs(bench.dataDirectory))) {
    await bench.runCase(name, async () => void results.push(await measureTable(bench, name, await loadCsv())));
  }
  if (results.length === 0) return;
  const targetName = `${results.length} tables: speedup vs DuckDB`;
  bench.checkTarget(`${targetName}, geometric mean`, computeGeometricMeans(results).speedup, '>=', 1.5);
  bench.checkTarget(`${targetName}, worst case`, Math.min(...results.map(({ speedup }) => speedup)), '>=', 1.5);
}) satisfies Suite;
