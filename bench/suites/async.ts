/** compressAsync and decompressAsync compared with the synchronous calls: throughput and event loop delay. */

import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { compress, compressAsync, decompress, decompressAsync } from 'lanepack';
import { asBuffer, ROOT } from '../cache.ts';
import { ASYNC_SHAPES } from '../data/async-shapes.ts';
import type { NumericArray } from '../data/columns.ts';
import { loadCorpusColumn } from '../data/corpus.ts';
import { loadFlightRows } from '../data/flights.ts';
import { concatAsFloat64, loadMixedColumns, repeatToByteLength } from '../data/mixed.ts';
import { expectBytes } from '../harness/assertions.ts';
import type { Bench, Suite } from '../harness/bench.ts';
import {
  formatByteLength,
  KiB,
  MiB,
  toGigabytesPerSecond,
  toMicroseconds,
  toNanosecondsPerItem,
} from '../harness/metrics.ts';
import { measureLongestStall, type Stall } from '../harness/stalls.ts';
import { createTempDirectory } from '../harness/temp-directory.ts';
import { createTask, measureTimes } from '../harness/timing.ts';

const TOTAL_BYTES = 256 * MiB;
const STALL_RUN_COUNT = 5;
const MAX_STALL_MS = 5;
const STALL_OPERATIONS = ['compressAsync', 'decompressAsync', 'createWriter', 'read', 'readBatches'];

type Call<From, To> = (input: From) => To | Promise<To>;

/** Each worker JIT-compiles the library separately, which continues for its first few gigabytes. */
const getMinDurationSeconds = (bench: Bench): number => (bench.peers ? 4 : 0.2);

function copyToSharedMemory(values: NumericArray): NumericArray {
  const buffer = new SharedArrayBuffer(values.byteLength);
  new Uint8Array(buffer).set(asBuffer(values));
  return new (values.constructor as new (buffer: SharedArrayBuffer) => NumericArray)(buffer);
}

/** Awaits each call before the next, so that the workers process one column at a time. */
async function mapSequentially<From, To>(inputs: readonly From[], call: Call<From, To>): Promise<To[]> {
  const results: To[] = [];
  for (const input of inputs) results.push(await call(input));
  return results;
}

const createSequenceTask = <From>(
  inputs: readonly From[],
  call: Call<From, unknown>,
  expected: readonly ArrayBufferView[],
) =>
  createTask(
    () => mapSequentially(inputs, call),
    (results) => results.map((result, i) => expectBytes(expected[i])(result as ArrayBufferView)),
  );

async function reportStalls(bench: Bench, name: string, operation: () => Promise<unknown>): Promise<void> {
  const measure = async (): Promise<number> => (await measureLongestStall(operation, [])).total;
  const stalls = (await mapSequentially(Array(STALL_RUN_COUNT).fill(0), measure)).sort((a, b) => a - b);
  const worst = stalls[STALL_RUN_COUNT - 1];
  bench.addRow('Longest event loop stall of a run, ms', name, { median: stalls[STALL_RUN_COUNT >> 1], worst });
  bench.checkTarget(`${name}: longest event loop stall, ms`, worst, '<=', MAX_STALL_MS);
}

/** Each operation has a process of its own, whose first call starts the workers and compiles the code. */
function measureShape(bench: Bench, name: string, shape: string): void {
  using directory = createTempDirectory();
  const file = join(directory.path, 'shape.lpk');
  writeFileSync(file, compress(ASYNC_SHAPES[shape]()));
  for (const operation of STALL_OPERATIONS) {
    const args = [...process.execArgv, join(ROOT, 'bench/probes/stalls.ts'), operation, shape, file];
    const [first, ...later]: Stall[] = JSON.parse(execFileSync(process.execPath, args).toString());
    const cells = {
      'first call': first.total,
      'later calls': Math.max(...later.map(({ total }) => total)),
      'later calls, without GC': Math.max(...later.map(({ withoutGc }) => withoutGc)),
    };
    bench.addRow('Longest event loop stall, ms', `${shape}, ${operation}`, cells);
    const worst = Math.max(cells['first call'], cells['later calls']);
    bench.checkTarget(`${name}, ${operation}: longest event loop stall, ms`, worst, '<=', MAX_STALL_MS);
  }
}

async function measureCompress(bench: Bench, name: string, columns: NumericArray[]): Promise<void> {
  const compressed = columns.map((values) => compress(values));
  const seconds = await measureTimes(
    {
      compress: createSequenceTask(columns, compress, compressed),
      async: createSequenceTask(columns, compressAsync, compressed),
      'async, shared': createSequenceTask(columns.map(copyToSharedMemory), compressAsync, compressed),
    },
    getMinDurationSeconds(bench),
  );
  bench.addRow(
    `256 MiB of real columns on ${availableParallelism()} cores, GB/s`,
    name,
    toGigabytesPerSecond(TOTAL_BYTES, seconds),
  );
  bench.checkTarget(
    `${name}: speedup vs compress, from shared memory`,
    seconds.compress / seconds['async, shared'],
    '>=',
    1.7,
  );
  bench.checkTarget(`${name}: speedup vs compress`, seconds.compress / seconds.async, '>=', 1.7);
  await reportStalls(bench, name, () => mapSequentially(columns, compressAsync));
}

async function measureDecompress(bench: Bench, name: string, columns: NumericArray[]): Promise<void> {
  const compressed = columns.map((values) => compress(values));
  const outputBuffers = new Map(compressed.map((bytes, i) => [bytes, columns[i].slice()]));
  const getOptions = (bytes: Uint8Array<ArrayBuffer>) => ({ into: outputBuffers.get(bytes) });
  for (const outputBuffer of outputBuffers.values()) asBuffer(outputBuffer).fill(0);
  const seconds = await measureTimes(
    {
      decompress: createSequenceTask(compressed, (bytes) => decompress(bytes), columns),
      async: createSequenceTask(compressed, (bytes) => decompressAsync(bytes), columns),
      'async, into': createSequenceTask(compressed, (bytes) => decompressAsync(bytes, getOptions(bytes)), columns),
      into: createSequenceTask(compressed, (bytes) => decompress(bytes, getOptions(bytes)), columns),
    },
    getMinDurationSeconds(bench),
  );
  bench.addRow(`Decompression of the same columns, GB/s`, name, toGigabytesPerSecond(TOTAL_BYTES, seconds));
  bench.checkTarget(`${name}: speedup vs decompress`, seconds.decompress / seconds.async, '>=', 1.3);
  bench.checkTarget(`${name}: speedup vs decompress, both into`, seconds.into / seconds['async, into'], '>=', 1.3);
  await reportStalls(bench, name, () => mapSequentially(compressed, (bytes) => decompressAsync(bytes)));
}

async function measureSize(bench: Bench, name: string, byteLength: number): Promise<void> {
  const values = repeatToByteLength(await loadCorpusColumn('flights3m_delay.i32'), byteLength);
  const bytes = compress(values);
  const checkValues = (result: unknown) => expectBytes(values)(result as NumericArray);
  const seconds = await measureTimes({
    compress: createTask(() => compress(values), expectBytes(bytes)),
    compressAsync: createTask(() => compressAsync(values), expectBytes(bytes)),
    decompress: createTask(() => decompress(bytes), checkValues),
    decompressAsync: createTask(() => decompressAsync(bytes), checkValues),
  });
  bench.addRow('Flight delays, µs per call', name, toMicroseconds(seconds));
}

async function measureRows(bench: Bench, name: string): Promise<void> {
  const rows = await loadFlightRows();
  const bytes = compress(rows);
  const checkRows = (result: unknown) => {
    if (JSON.stringify(result) !== JSON.stringify(rows))
      throw new Error('The decoded rows differ from the expected rows');
  };
  const seconds = await measureTimes({
    compress: createTask(() => compress(rows), expectBytes(bytes)),
    compressAsync: createTask(() => compressAsync(rows), expectBytes(bytes)),
    decompress: createTask(() => decompress(bytes), checkRows),
    decompressAsync: createTask(() => decompressAsync(bytes), checkRows),
  });
  bench.addRow('200,000 objects, ns per row', name, toNanosecondsPerItem(rows.length, seconds));
}

export default (async (bench) => {
  for (const shape of Object.keys(ASYNC_SHAPES))
    await bench.runCase(`stalls, ${shape}`, (name) => measureShape(bench, name, shape));
  const columns = await loadMixedColumns(TOTAL_BYTES);
  await bench.runCase('compressAsync', (name) => measureCompress(bench, name, columns));
  await bench.runCase('decompressAsync', (name) => measureDecompress(bench, name, columns));
  await bench.runCase('compressAsync, as one column', (name) =>
    measureCompress(bench, name, [concatAsFloat64(columns)]),
  );
  await bench.runCase('decompressAsync, as one column', (name) =>
    measureDecompress(bench, name, [concatAsFloat64(columns)]),
  );
  for (const bytes of [4 * KiB, 512 * KiB, 2 * MiB, 8 * MiB])
    await bench.runCase(formatByteLength(bytes), (name) => measureSize(bench, name, bytes));
  await bench.runCase('flights', (name) => measureRows(bench, name));
}) satisfies Suite;
