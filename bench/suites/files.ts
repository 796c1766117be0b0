/** Long streams through lanepack/io (5 GiB with peers, otherwise 480 MiB), partial reads, and appends. */
import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { compress, decompress } from 'lanepack';
import { createWriter, openFile, type ReadOptions } from 'lanepack/io';
import { ROOT } from '../cache.ts';
import type { NumericArray } from '../data/columns.ts';
import { loadFlightRows } from '../data/flights.ts';
import { loadStreamBatches, STREAM_BATCH_BYTES } from '../data/mixed.ts';
import { expectBytes } from '../harness/assertions.ts';
import type { Bench, Suite } from '../harness/bench.ts';
import { measureBulkAppend, measureFlushSizes, measureManyFlushes } from '../harness/measure-appends.ts';
import { measurePointReads, VECTOR_CLASSES } from '../harness/measure-point-reads.ts';
import { type Metrics, MiB, mapValues, toNanosecondsPerItem } from '../harness/metrics.ts';
import { createTempDirectory } from '../harness/temp-directory.ts';
import { createTask, measureTimes } from '../harness/timing.ts';

const OPERATIONS = { write: 0, read: 0, 'read-into': 0 };
type Operation = keyof typeof OPERATIONS;
type ProbeResults = Record<Operation, { seconds: number; rss: number }>;

/** The null sink measures writing without disk I/O, and produces no file to read. */
const NOT_RUN = { seconds: Number.NaN, rss: Number.NaN };

function runProbes(destination: string, numericType: string, bytes: number, file: string): ProbeResults {
  const program = [...process.execArgv, join(ROOT, 'bench/probes/stream.ts')];
  const run = (operation: Operation) =>
    execFileSync(process.execPath, [...program, operation, destination, numericType, `${bytes}`, file]);
  const results = mapValues(OPERATIONS, (_, operation) =>
    destination === 'null sink' && operation !== 'write' ? NOT_RUN : JSON.parse(run(operation).toString()),
  );
  rmSync(file, { force: true });
  return results;
}

/** Returns the seconds per byte of in-memory calls on the same batches. As a median, it leaves out garbage collection. */
async function measureInMemory(numericType: string): Promise<Metrics<Operation>> {
  const batches = await loadStreamBatches(numericType);
  const compressed = batches.map((values) => compress(values));
  const outputArrays = batches.map((values) => values.slice().fill(0 as never));
  const checkBatches = (results: NumericArray[]) => results.map((values, i) => expectBytes(batches[i])(values));
  const decompressAll = (buffers: Uint8Array[]) => buffers.map((bytes) => decompress(bytes) as NumericArray);
  const seconds = await measureTimes(
    {
      write: createTask(
        () => batches.map((values) => compress(values)),
        (buffers) => checkBatches(decompressAll(buffers)),
      ),
      read: createTask(() => decompressAll(compressed), checkBatches),
      'read-into': createTask(
        () => compressed.map((bytes, i) => decompress(bytes, { into: outputArrays[i] })),
        checkBatches,
      ),
    },
    0.3,
  );
  return mapValues(seconds, (time) => time / (batches.length * STREAM_BATCH_BYTES));
}

async function reportStream(
  bench: Bench,
  name: string,
  numericType: string,
  bytes: number,
  fullRun: ProbeResults,
  tenthRun: ProbeResults,
  memoryRun: ProbeResults,
) {
  const inMemorySeconds = await measureInMemory(numericType);
  for (const operation of Object.keys(OPERATIONS) as Operation[]) {
    const { seconds, rss } = fullRun[operation];
    if (fullRun[operation] === NOT_RUN) continue;
    const cells = {
      'GB/s': bytes / seconds / 1e9,
      'GB/s in memory': 1e-9 / inMemorySeconds[operation],
      'GB/s in memory, with GC': bytes / memoryRun[operation].seconds / 1e9,
      'peak RSS, MiB': rss / MiB,
    };
    bench.addRow(`${bytes / MiB} MiB of real values`, `${name}, ${operation}`, cells);
    bench.checkTarget(`${name}, ${operation}: peak RSS in MiB`, rss / MiB, '<=', 256);
    bench.checkTarget(
      `${name}, ${operation}: fraction of in-memory throughput`,
      (inMemorySeconds[operation] * bytes) / seconds,
      '>=',
      0.7,
    );
    bench.checkTarget(
      `${name}, ${operation}: time relative to a tenth of the data`,
      seconds / tenthRun[operation].seconds,
      '<=',
      11,
    );
  }
}

async function measurePercentRead(bytes: Uint8Array, options: ReadOptions, expected: unknown[]): Promise<number> {
  let bytesRead = 0;
  const read = (offset: number, length: number): Uint8Array => {
    bytesRead += length;
    return bytes.subarray(offset, offset + length);
  };
  const rows = await (await openFile({ byteLength: bytes.length, read })).read(options);
  if (JSON.stringify(rows.toArray()) !== JSON.stringify(expected))
    throw new Error('The decoded rows differ from the expected rows');
  return (100 * bytesRead) / bytes.length;
}

/** Each row holds the five fields of four flights. */
async function measureFields(bench: Bench, name: string): Promise<void> {
  const flights = await loadFlightRows();
  const getSuffixedEntries = (row: number, copy: number) =>
    Object.entries(flights[(row + copy * 50_000) % flights.length]).map(([key, value]) => [key + copy, value]);
  const rows = flights.map((_, row) =>
    Object.fromEntries([0, 1, 2, 3].flatMap((copy) => getSuffixedEntries(row, copy))),
  );
  const bytes = compress(rows);
  const percentages: number[] = [];
  for (const field of Object.keys(rows[0]))
    percentages.push(
      await measurePercentRead(
        bytes,
        { fields: [field] },
        rows.map((row) => ({ [field]: row[field] })),
      ),
    );
  const { date0: lastDate } = rows[rows.length - 1];
  const where = await measurePercentRead(
    bytes,
    { where: [['date0', '>=', lastDate]] },
    rows.filter((row) => row.date0 >= lastDate),
  );
  const [mean, largest] = [percentages.reduce((a, b) => a + b) / percentages.length, Math.max(...percentages)];
  bench.addRow('Bytes read, % of the file', name, {
    'mean field': mean,
    'largest field': largest,
    'the last minute': where,
  });
  bench.checkTarget(`${name}: % read for the largest field`, largest, '<=', 10);
}

async function measureRows(bench: Bench, name: string, file: string): Promise<void> {
  const rows = await loadFlightRows();
  const bytes = compress(rows);
  const batches = Array.from({ length: rows.length / 1000 }, (_, i) => rows.slice(1000 * i, 1000 * (i + 1)));
  const write = async (): Promise<void> => {
    const writer = createWriter(file);
    for (const batch of batches) await writer.write(batch);
    await writer.close();
  };
  const seconds = await measureTimes({
    compress: createTask(() => compress(rows), expectBytes(bytes)),
    createWriter: createTask(write, () => expectBytes(bytes)(readFileSync(file))),
  });
  bench.addRow('200,000 objects in calls of 1,000, ns per row', name, toNanosecondsPerItem(rows.length, seconds));
}

export default (async (bench) => {
  using directory = createTempDirectory();
  const file = join(directory.path, 'values.lpk');
  const bytes = (bench.peers ? 5120 : 480) * MiB;
  const reports: (() => Promise<void>)[] = [];
  const memoryRuns = new Map<string, ProbeResults>();
  // The probes run first, because a child process inherits its parent's peak RSS.
  for (const [destination, numericType] of [
    ['path', 'i32'],
    ['path', 'f64'],
    ['path+reuseMemory', 'i32'],
    ['path+reuseMemory', 'f64'],
    ['stream', 'i32'],
    ['null sink', 'i32'],
  ]) {
    await bench.runCase(`${numericType} by ${destination}`, (name) => {
      const [fullRun, tenthRun] = [bytes, bytes / 10].map((size) => runProbes(destination, numericType, size, file));
      const memoryRun = memoryRuns.getOrInsertComputed(numericType, () =>
        runProbes('memory', numericType, bytes, file),
      );
      reports.push(() => reportStream(bench, name, numericType, bytes, fullRun, tenthRun, memoryRun));
    });
  }
  for (const report of reports) await report();
  await bench.runCase('20 fields', (name) => measureFields(bench, name));
  for (const vectorClass of Object.keys(VECTOR_CLASSES))
    await bench.runCase(`vectors as ${vectorClass}`, (name) => measurePointReads(bench, name, vectorClass));
  await bench.runCase('flights', (name) => measureRows(bench, name, file));
  const flushCount = bench.peers ? 100_000 : 10_000;
  await bench.runCase(`${flushCount.toLocaleString('en')} flushes`, (name) =>
    measureManyFlushes(bench, name, file, flushCount),
  );
  await bench.runCase('rows per flush', () => measureFlushSizes(bench, file));
  await bench.runCase('metrics', (name) => measureBulkAppend(bench, name, file));
}) satisfies Suite;
