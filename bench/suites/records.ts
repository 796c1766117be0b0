/** Arrays of JS values (flights, nested text, numbers), compared with msgpackr, JSON, Arrow and Parquet. */
import { deepEqual, equal } from 'node:assert/strict';
import { tableFromIPC } from '@uwdata/flechette';
import { compress, decompress, open } from 'lanepack';
import { type Flight, loadFlightRows, loadSevenFieldRows, type SevenFieldRow } from '../data/flights.ts';
import { encodeFlightsAsArrow } from '../data/flights-arrow.ts';
import { loadEarthquakes, loadSynsets } from '../data/nested.ts';
import { generateIndices } from '../data/synthetic.ts';
import type { Bench, Suite } from '../harness/bench.ts';
import { cloneFunction } from '../harness/clone-function.ts';
import { mapValues, toNanosecondsPerItem } from '../harness/metrics.ts';
import { createTask, measureTimes } from '../harness/timing.ts';
import { createPythonTask } from '../peers/process.ts';
import type { RowCodec } from '../peers/rows.ts';

type Peers = typeof import('../peers/rows.ts') | undefined;

const lanepack: RowCodec = { compress, decompress };

/** Measures compressed size, compression time and decompression time. */
async function measureCodecs<Name extends string>(
  bench: Bench,
  name: string,
  rows: readonly unknown[],
  codecs: Record<Name, RowCodec | undefined>,
  minDurationSeconds = 0.3,
) {
  const json = JSON.stringify(rows);
  const checkResult = (actual: unknown) => equal(JSON.stringify(actual) === json, true);
  const files = mapValues(codecs, (codec) => codec && Uint8Array.from(codec.compress(rows)));
  const expectFile = (key: Name) => (bytes: Uint8Array) => equal(Buffer.compare(bytes, files[key] as Uint8Array), 0);
  const compressSeconds = await measureTimes(
    mapValues(codecs, (codec, key) => codec && createTask(() => codec.compress(rows), expectFile(key))),
    minDurationSeconds,
  );
  const decompressSeconds = await measureTimes(
    mapValues(
      codecs,
      (codec, key) => codec && createTask(() => codec.decompress(files[key] as Uint8Array), checkResult),
    ),
    minDurationSeconds,
  );
  bench.addRow('compress, ns per row', name, toNanosecondsPerItem(rows.length, compressSeconds));
  bench.addRow('decompress, ns per row', name, toNanosecondsPerItem(rows.length, decompressSeconds));
  return {
    byteLengths: mapValues(files, (file) => file?.length ?? Number.NaN),
    writing: compressSeconds,
    reading: decompressSeconds,
  };
}

const readAllFields = (rows: Iterable<Flight>) => {
  let sum = 0;
  for (const row of rows)
    sum += (row.date > 0 ? 1 : 0) + row.delay + row.distance + row.origin.length + row.destination.length;
  return sum;
};

const readSevenFields = (rows: Iterable<SevenFieldRow>) => {
  let sum = 0;
  for (const { id, date, delay, distance, origin, destination, isLate } of rows)
    sum += (id & 1) + (date > 0 ? 1 : 0) + delay + distance + origin.length + destination.length + (isLate ? 1 : 0);
  return sum;
};

const takeRows = (table: { get(row: number): unknown }, indices: Uint32Array) => {
  const retained = new Array(64);
  for (let i = 0; i < indices.length; i++) retained[i & 63] = table.get(indices[i]);
  return retained;
};

async function measureRowAccess<Row extends Flight>(
  bench: Bench,
  name: string,
  rows: Row[],
  sumFields: (rows: Iterable<Row>) => number,
): Promise<void> {
  const [bytes, arrow] = [compress(rows), encodeFlightsAsArrow(rows)];
  const readers = { lanepack: () => open(bytes), flechette: () => tableFromIPC(arrow) };
  const iterationSeconds = await measureTimes(
    mapValues(readers, (read) => {
      const readFields = cloneFunction(sumFields);
      return createTask(
        () => readFields(read() as Iterable<Row>),
        (sum) => equal(sum, sumFields(rows)),
      );
    }),
    0.3,
  );
  bench.addRow(
    'Every field of every row, from bytes, ns per row',
    name,
    toNanosecondsPerItem(rows.length, iterationSeconds),
  );
  bench.checkTarget(
    `${name}: iteration speedup vs flechette`,
    iterationSeconds.flechette / iterationSeconds.lanepack,
    '>=',
    4,
  );

  const indices = generateIndices(8192, rows.length);
  const getSeconds = await measureTimes(
    mapValues(readers, (read) => {
      const [table, take] = [read(), cloneFunction(takeRows)];
      return createTask(
        () => take(table, indices),
        (retained) => deepEqual(retained[63], rows[indices[8191]]),
      );
    }),
    0.3,
  );
  bench.addRow('A random row, ns', name, toNanosecondsPerItem(indices.length, getSeconds));
  bench.checkTarget(
    `${name}: random access time relative to flechette`,
    getSeconds.lanepack / getSeconds.flechette,
    '<=',
    1,
  );
}

/** Measures the memory per open column, averaged over 200 live columns. */
function measureOpen(bench: Bench, name: string, rows: Flight[]): void {
  const bytes = compress(rows);
  const getMemoryUsage = (): number => {
    globalThis.gc?.();
    const { heapUsed, arrayBuffers } = process.memoryUsage();
    return heapUsed + arrayBuffers;
  };
  getMemoryUsage();
  const before = getMemoryUsage();
  const columns = Array.from({ length: 200 }, () => open(bytes));
  const bytesAfterOpen = (getMemoryUsage() - before) / columns.length;
  for (const column of columns) for (let row = 0; row < rows.length; row += 1000) column.get(row);
  const bytesAfterGets = (getMemoryUsage() - before) / columns.length;
  bench.addRow('Memory in addition to the compressed bytes', name, {
    open: bytesAfterOpen,
    'after scattered gets': bytesAfterGets,
  });
  bench.checkTarget(`${name}: bytes allocated by open`, bytesAfterOpen, '<=', 1e6);
}

async function measureFlights(bench: Bench, name: string, rows: Flight[], peers: Peers): Promise<void> {
  const { byteLengths: bytes, writing: compressSeconds } = await measureCodecs(bench, name, rows, {
    lanepack,
    'msgpackr + zstd': peers?.msgpackZstd,
  });
  const parquet = peers?.measureFlightParquetSize(rows) ?? Number.NaN;
  bench.addRow('Bytes', name, { ...bytes, 'hyparquet + zstd': parquet });
  bench.checkTarget(`${name}: size relative to hyparquet`, bytes.lanepack / parquet, '<=', 1.05);
  bench.checkTarget(
    `${name}: compress speedup vs msgpackr`,
    compressSeconds['msgpackr + zstd'] / compressSeconds.lanepack,
    '>=',
    2,
  );
}

async function measureSevenFields(bench: Bench, name: string, rows: SevenFieldRow[], peers: Peers): Promise<void> {
  const { byteLengths, writing } = await measureCodecs(bench, name, rows, {
    lanepack,
    'msgpackr + zstd': peers?.msgpackZstd,
  });
  bench.addRow('Bytes', name, byteLengths);
  bench.checkTarget(`${name}: compress speedup vs msgpackr`, writing['msgpackr + zstd'] / writing.lanepack, '>=', 3);
}

async function measureText(bench: Bench, name: string, rows: unknown[], peers: Peers): Promise<void> {
  const codecs = {
    lanepack,
    'JSON + zstd 1': peers?.createJsonZstdCodec(1),
    'JSON + zstd 3': peers?.createJsonZstdCodec(3),
  };
  // These calls are long or polymorphic, so V8 takes longer to reach a steady state.
  const {
    byteLengths: bytes,
    writing: compressSeconds,
    reading: decompressSeconds,
  } = await measureCodecs(bench, name, rows, codecs, 1);
  const parquet = peers
    ? (await createPythonTask('parquet_rows', Buffer.from(JSON.stringify(rows)))).byteLength
    : Number.NaN;
  bench.addRow('Bytes', name, { ...bytes, 'Parquet + snappy': parquet });
  bench.checkTarget(`${name}: size relative to Parquet`, bytes.lanepack / parquet, '<=', 1);
  bench.checkTarget(
    `${name}: compress speedup vs JSON + zstd 1`,
    compressSeconds['JSON + zstd 1'] / compressSeconds.lanepack,
    '>=',
    2,
  );
  bench.checkTarget(
    `${name}: decompress speedup vs JSON + zstd 1`,
    decompressSeconds['JSON + zstd 1'] / decompressSeconds.lanepack,
    '>=',
    2,
  );
}

const VALUE_GETTERS: Record<string, (row: Flight) => unknown> = {
  integers: ({ delay }) => delay,
  decimals: ({ distance }) => distance / 10,
  'with nulls': ({ delay }) => (delay % 10 === 0 ? null : delay),
  booleans: ({ delay }) => delay > 0,
};

export default (async (bench) => {
  const peers = bench.peers ? await import('../peers/rows.ts') : undefined;
  const flights = await loadFlightRows();
  await bench.runCase('flights', (name) => measureFlights(bench, name, flights, peers));
  await bench.runCase('flights row access', (name) => measureRowAccess(bench, name, flights, readAllFields));
  await bench.runCase('7 fields', async (name) => measureSevenFields(bench, name, await loadSevenFieldRows(), peers));
  await bench.runCase('7 fields row access', async (name) =>
    measureRowAccess(bench, name, await loadSevenFieldRows(), readSevenFields),
  );
  await bench.runCase('flights opened', (name) => measureOpen(bench, name, flights));
  await bench.runCase('wordnet', async (name) => measureText(bench, name, await loadSynsets(), peers));
  await bench.runCase('earthquakes', async (name) => measureText(bench, name, await loadEarthquakes(), peers));
  const codecs = { lanepack, 'msgpackr + zstd': peers?.msgpackZstd };
  const runArrayCase = (name: string, rows: () => unknown[]) =>
    bench.runCase(name, async () =>
      bench.addRow('Bytes', name, (await measureCodecs(bench, name, rows(), codecs)).byteLengths),
    );
  for (const count of [100, 2000]) await runArrayCase(`small: ${count} rows`, () => flights.slice(0, count));
  for (const [kind, getValue] of Object.entries(VALUE_GETTERS)) {
    for (const count of [1000, flights.length])
      await runArrayCase(`Array of ${count} ${kind}`, () => flights.slice(0, count).map(getValue));
  }
}) satisfies Suite;
