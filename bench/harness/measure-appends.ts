/** The cost of a flush, and of opening and reading a file that has had very many. */
import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { compress } from 'lanepack';
import { createWriter, openFile, type WriterOptions } from 'lanepack/io';
import { ROOT } from '../cache.ts';
import { createMetricRow } from '../data/metric-rows.ts';
import type { Bench } from './bench.ts';

interface FlushCost {
  readonly microseconds: number;
  readonly bytes: number;
}

const createRows = (count: number) => Array.from({ length: count }, (_, i) => createMetricRow(i));

/** The lowest time of `runCount` runs. */
async function measureMs(runCount: number, run: () => Promise<unknown>): Promise<number> {
  let minMs = Infinity;
  for (let i = 0; i < runCount; i++) {
    const startMs = performance.now();
    await run();
    minMs = Math.min(minMs, performance.now() - startMs);
  }
  return minMs;
}

function reportFlushes(bench: Bench, name: string, path: string, flushCount: number): void {
  const program = [...process.execArgv, join(ROOT, 'bench/probes/append.ts'), path, `${flushCount}`];
  const [first, last]: FlushCost[] = JSON.parse(execFileSync(process.execPath, program).toString());
  bench.addRow('A flush of one row, without its syncs', name, {
    'median µs, first flushes': first.microseconds,
    'median µs, last flushes': last.microseconds,
    'bytes written, first flushes': first.bytes,
    'bytes written, last flushes': last.bytes,
  });
  bench.checkTarget(
    `${name}: time of a late flush relative to an early one`,
    last.microseconds / first.microseconds,
    '<=',
    1.25,
  );
  bench.checkTarget(`${name}: bytes of a late flush relative to an early one`, last.bytes / first.bytes, '<=', 1.05);
}

async function reportOpening(bench: Bench, name: string, path: string): Promise<void> {
  const bytes = readFileSync(path);
  const lengths: number[] = [];
  const read = (offset: number, length: number): Uint8Array => {
    lengths.push(length);
    return bytes.subarray(offset, offset + length);
  };
  await openFile({ byteLength: bytes.length, read });
  const openMs = await measureMs(5, async () => (await openFile(path)).close());
  bench.addRow('Opening an appended file', name, {
    'openFile, ms': openMs,
    reads: lengths.length,
    'bytes read': lengths.reduce((sum, length) => sum + length),
    'for append, ms': await measureMs(5, () => createWriter(path, { append: true }).close()),
  });
  bench.checkTarget(`${name}: ms to open`, openMs, '<=', 10);
  bench.checkTarget(`${name}: reads to open`, lengths.length, '<=', 5);
}

async function reportReading(bench: Bench, name: string, path: string, rowCount: number): Promise<void> {
  await using file = await openFile(path);
  const rows = createRows(rowCount);
  const middle = rowCount >> 1;
  let actual: unknown[] = [];
  bench.addRow('Reading a file of one-row flushes, ms', name, {
    'one row': await measureMs(1, () => file.read({ start: middle, end: middle + 1 })),
    'where, one match': await measureMs(1, () => file.read({ where: [['time', '==', rows[middle].time]] })),
    'all rows as objects': await measureMs(1, async () => {
      actual = (await file.read()).toArray();
    }),
  });
  if (JSON.stringify(actual) !== JSON.stringify(rows))
    throw new Error('The decoded rows differ from the expected rows');
}

export async function measureManyFlushes(bench: Bench, name: string, path: string, flushCount: number): Promise<void> {
  rmSync(path, { force: true });
  reportFlushes(bench, name, path, flushCount);
  await reportOpening(bench, name, path);
  await reportReading(bench, name, path, flushCount);
}

async function writeBatches(
  path: string,
  batches: readonly unknown[][],
  options: WriterOptions,
  flushes: boolean,
): Promise<void> {
  rmSync(path, { force: true });
  const writer = createWriter(path, options);
  for (const batch of batches) {
    await writer.write(batch);
    if (flushes) await writer.flush();
  }
  await writer.close();
}

export async function measureFlushSizes(bench: Bench, path: string): Promise<void> {
  const flushCount = 128;
  for (const rowCount of [1, 10, 100, 1000]) {
    const rows = createRows(flushCount * rowCount);
    const batches = Array.from({ length: flushCount }, (_, i) => rows.slice(i * rowCount, (i + 1) * rowCount));
    const flushedMs = await measureMs(1, () => writeBatches(path, batches, { append: true }, true));
    bench.addRow('128 flushes, with their syncs', `${rowCount} rows each`, {
      'ms per flush': flushedMs / flushCount,
      'bytes per row': statSync(path).size / rows.length,
      'bytes per row of compress': compress(rows).length / rows.length,
    });
  }
}

export async function measureBulkAppend(bench: Bench, name: string, path: string): Promise<void> {
  const rows = createRows(400_000);
  const batches = Array.from({ length: rows.length / 1000 }, (_, i) => rows.slice(1000 * i, 1000 * (i + 1)));
  const measureNanoseconds = async (options: WriterOptions): Promise<number> =>
    (1e6 * (await measureMs(3, () => writeBatches(path, batches, options, false)))) / rows.length;
  bench.addRow('400,000 objects in calls of 1,000 with no flush, ns per row', name, {
    createWriter: await measureNanoseconds({}),
    append: await measureNanoseconds({ append: true }),
  });
}
