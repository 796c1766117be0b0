/** The WebAssembly build in Chromium, compared with the addon in Node, zstd, gzipped JSON and two Parquet readers. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync, zstdCompressSync } from 'node:zlib';
import { type Column, compress, isa, open } from 'lanepack';
import { fromArrow, toArrow } from 'lanepack/arrow';
import { fromParquet, toParquet } from 'lanepack/parquet';
import { bundleCore, MAX_CORE_BUNDLE_BYTES, measureGzippedSize } from '../browser/bundle.ts';
import { decodeColumns, serializeColumns } from '../browser/columns.ts';
import { createDecompressTasks } from '../browser/decompress-tasks.ts';
import { measureFastestVariants, openPages, type Pages } from '../browser/pages.ts';
import { measureFirstResult } from '../browser/startup.ts';
import { asBuffer, ROOT } from '../cache.ts';
import { loadColumn, type NumericArray, type RealColumn } from '../data/columns.ts';
import { CORPUS } from '../data/corpus.ts';
import { loadFlightRows } from '../data/flights.ts';
import { HOLDOUT } from '../data/holdout.ts';
import { loadSynsets } from '../data/nested.ts';
import { listTables, loadTable } from '../data/tables.ts';
import { expectBytes } from '../harness/assertions.ts';
import type { Bench, Suite } from '../harness/bench.ts';
import { type BrowserContext, findChromium, launchChromium, MISSING_CHROMIUM_MESSAGE } from '../harness/chromium.ts';
import { loadDelays } from '../harness/first-calls.ts';
import { computeGeometricMeans, type Metrics, mapValues, toGigabytesPerSecond } from '../harness/metrics.ts';
import { rewriteWithPyarrow } from '../peers/pyarrow-parquet.ts';

const NUMBERS_TABLE = 'Numeric columns: decompress, GB/s';
const ROWS_TABLE = 'Rows to objects, ms';
const COLUMNS_TABLE = 'Table to columns, ms';
const ROW_COUNT = 100_000;

const ROW_SETS = {
  '100,000 flights': () => loadFlightRows(ROW_COUNT),
  '100,000 nested synsets': async () => (await loadSynsets()).slice(0, ROW_COUNT),
};

const toMilliseconds = (seconds: Metrics): Metrics => mapValues(seconds, (time) => 1000 * time);

async function measureNumbers(pages: Pages, values: NumericArray): Promise<Metrics> {
  const [file, expected] = [compress(values), asBuffer(values)];
  await using lanepack = await pages.lanepack.createTasks('createNumberTasks', file, expected);
  await using peers = await pages.peers?.createTasks('createNumberTasks', zstdCompressSync(expected), expected);
  const tasks = { ...lanepack.tasks, ...createDecompressTasks('Node', file, expectBytes(values)), ...peers?.tasks };
  return toGigabytesPerSecond(values.byteLength, await measureFastestVariants(tasks, 0.1));
}

async function measureNumericColumns(bench: Bench, pages: Pages, setName: string, columns: readonly RealColumn[]) {
  const results: Metrics[] = [];
  for (const column of columns) {
    await bench.runCase(`${setName} ${column.name}`, async () => {
      const speeds = await measureNumbers(pages, await loadColumn(column));
      bench.addRow(NUMBERS_TABLE, column.name, speeds);
      results.push(speeds);
    });
  }
  if (results.length === 0) return;
  const label = `${results.length} ${setName} columns`;
  const means = computeGeometricMeans(results);
  bench.addRow(NUMBERS_TABLE, `geometric mean of ${label}`, means);
  bench.checkTarget(`${label}: speedup vs zstd`, means.lanepack / means.zstd, '>=', 3);
  if (isa() !== 'avx2') return;
  bench.checkTarget(`${label}: speed relative to AVX2`, means.lanepack / means.Node, '>=', 0.5);
  bench.checkTarget(`${label}, into: speed relative to AVX2`, means['lanepack into'] / means['Node into'], '>=', 0.5);
}

async function measureRows(bench: Bench, pages: Pages, name: string, rows: unknown[]): Promise<void> {
  const [file, json] = [compress(rows), JSON.stringify(rows)];
  await using lanepack = await pages.lanepack.createTasks('createRowTasks', file, json);
  await using csp = await pages.csp.createTasks('createCspRowTasks', file, json);
  await using peers = await pages.peers?.createTasks('createRowTasks', gzipSync(json), json);
  const seconds = await measureFastestVariants({ ...lanepack.tasks, ...csp.tasks, ...peers?.tasks }, 1);
  bench.addRow(ROWS_TABLE, name, toMilliseconds(seconds));
  const peerSeconds = seconds['gzip and JSON'];
  bench.checkTarget(`${name}: speedup vs gzip and JSON`, peerSeconds / seconds.lanepack, '>=', 2);
  bench.checkTarget(`${name}, CSP: speedup vs gzip and JSON`, peerSeconds / seconds['lanepack, CSP'], '>=', 2);
}

async function createParquetFiles(table: Column): Promise<Uint8Array[]> {
  const exported = await toParquet(table);
  return Array.fromAsync(['snappy', 'zstd'], (codec) => rewriteWithPyarrow(exported, codec));
}

async function measureTable(pages: Pages, table: Column): Promise<Metrics> {
  const file = table.toBytes();
  const expected = [serializeColumns(decodeColumns(file)), toArrow(open(file))];
  await using lanepack = await pages.lanepack.createTasks('createTableTasks', file, ...expected);
  await using peers = await pages.peers?.createTasks('createTableTasks', ...(await createParquetFiles(table)));
  return toMilliseconds(await measureFastestVariants({ ...lanepack.tasks, ...peers?.tasks }, 0.4));
}

/** Each peer is compared with the call that gives the same result: arrays of JS values, or an Arrow table. */
async function measureTables(bench: Bench, pages: Pages): Promise<void> {
  const results: Metrics[] = [];
  for (const [name, path] of Object.entries(listTables(bench.dataDirectory))) {
    await bench.runCase(`table ${name}`, async () => {
      const table = bench.dataDirectory ? await fromParquet(path) : fromArrow(await loadTable(path, false));
      const times = await measureTable(pages, table);
      bench.addRow(COLUMNS_TABLE, name, times);
      results.push(times);
    });
  }
  if (results.length === 0) return;
  const label = `${results.length} tables`;
  const means = computeGeometricMeans(results);
  bench.addRow(COLUMNS_TABLE, `geometric mean of ${label}`, means);
  bench.checkTarget(`${label}: speedup vs hyparquet`, means.hyparquet / means.lanepack, '>=', 3);
  bench.checkTarget(`${label}: speedup vs parquet-wasm`, means['parquet-wasm'] / means['lanepack to Arrow'], '>=', 3);
}

async function measureCoreBundle(bench: Bench, context: BrowserContext, name: string): Promise<void> {
  const bundle = await bundleCore();
  const gzipped = measureGzippedSize(bundle);
  bench.addRow('Size, bytes', name, { minified: bundle.length, gzipped });
  bench.checkTarget(`${name}: bytes after gzip`, gzipped, '<=', MAX_CORE_BUNDLE_BYTES);
  const milliseconds = await measureFirstResult(context, bundle, await loadDelays(400_000));
  bench.addRow('From script start to the first result, ms', '100,000 delays', milliseconds);
}

function findSkipReason(): string | undefined {
  if (!existsSync(join(ROOT, 'prebuilds/lanepack.wasm')))
    return 'prebuilds/lanepack.wasm is missing; run `npm run build:wasm`';
  return findChromium() ? undefined : MISSING_CHROMIUM_MESSAGE;
}

export default (async (bench) => {
  bench.skipReason = findSkipReason();
  if (bench.skipReason) return;
  await using browser = await launchChromium();
  // Each context has a window, whose toolbar starts several more renderer processes.
  const context = await browser.newContext();
  await using pages = await openPages(context, bench.peers);
  await measureNumericColumns(bench, pages, 'corpus', CORPUS);
  await measureNumericColumns(bench, pages, 'holdout', HOLDOUT);
  for (const [name, loadRows] of Object.entries(ROW_SETS))
    await bench.runCase(name, async () => measureRows(bench, pages, name, await loadRows()));
  await measureTables(bench, pages);
  await bench.runCase('core bundle', (name) => measureCoreBundle(bench, context, name));
}) satisfies Suite;
