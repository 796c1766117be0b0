/** Whole tables from and to Arrow at each level, compared with pyarrow's Parquet with zstd-3. Takes `--data`. */
import { deepStrictEqual } from 'node:assert/strict';
import { tableFromIPC } from '@uwdata/flechette';
import { open } from 'lanepack';
import { fromArrow, toArrow } from 'lanepack/arrow';
import type { Level } from 'lanepack/schemes';
import { listTables, loadTable } from '../data/tables.ts';
import { expectBytes } from '../harness/assertions.ts';
import type { Bench, Suite } from '../harness/bench.ts';
import type { CodecTasks } from '../harness/codec.ts';
import { type Comparison, compareCodecs, reportMeanComparison } from '../harness/compare-codecs.ts';
import { EVERY_LEVEL, mapLevels, reportLevelMetrics } from '../harness/levels.ts';
import { createTask } from '../harness/timing.ts';
import { createPythonTask } from '../peers/process.ts';

const PARQUET = 'Parquet + zstd-3';

/** Returns the name and values of each field, as read by a library other than lanepack. */
function readFields(ipc: Uint8Array): [string, unknown[]][] {
  const table = tableFromIPC(ipc, { useBigInt: true });
  return table.names.map((name, index) => [String(name), [...table.getChildAt(index)]]);
}

function createLevelTasks(ipc: Uint8Array, level: Level, expectedFields: unknown): CodecTasks {
  const encode = () => fromArrow(ipc, { level }).toBytes();
  const bytes = encode();
  return {
    byteLength: bytes.length,
    compress: createTask(encode, expectBytes(bytes)),
    decompress: createTask(
      () => toArrow(open(bytes)),
      (decoded) => deepStrictEqual(readFields(decoded), expectedFields),
    ),
  };
}

async function createParquetTasks(ipc: Uint8Array): Promise<CodecTasks> {
  const compress = await createPythonTask('parquet_tables', 'compress', ipc);
  const decompress = await createPythonTask('parquet_tables', 'decompress', ipc);
  return { byteLength: compress.byteLength, compress, decompress };
}

const getRelativeSize = ({ byteLength }: Comparison, level: Level): number => byteLength[level] / byteLength[PARQUET];

async function measureTable(bench: Bench, name: string, path: string): Promise<Comparison> {
  const ipc = await loadTable(path, bench.peers);
  const expectedFields = readFields(ipc);
  const comparison = await compareCodecs(bench, name, {
    ...mapLevels((level) => createLevelTasks(ipc, level, expectedFields)),
    [PARQUET]: bench.peers ? await createParquetTasks(ipc) : undefined,
  });
  if (bench.peers)
    bench.addRow(
      'Size relative to Parquet',
      name,
      mapLevels((level) => getRelativeSize(comparison, level)),
    );
  return comparison;
}

function reportTargets(bench: Bench, comparisons: Comparison[]): void {
  const means = reportMeanComparison(bench, comparisons);
  reportLevelMetrics(bench, `${comparisons.length} tables`, [
    {
      name: 'size relative to Parquet',
      compute: (level) => getRelativeSize(means, level),
      relation: '<=',
      thresholds: { balanced: 0.72, compact: 0.58 },
    },
    {
      name: 'size relative to Parquet, worst case',
      compute: (level) => Math.max(...comparisons.map((comparison) => getRelativeSize(comparison, level))),
      relation: '<=',
      thresholds: { balanced: 1 },
    },
    {
      name: 'decode to Arrow, speedup vs pyarrow',
      compute: (level) => means.decompress[PARQUET] / means.decompress[level],
      relation: '>=',
      thresholds: { balanced: 3, compact: 2 },
    },
    {
      name: 'encode from Arrow, speedup vs pyarrow',
      compute: (level) => means.compress[PARQUET] / means.compress[level],
      relation: '>=',
      thresholds: { balanced: 2, compact: 1 },
    },
  ]);
}

export default (async (bench) => {
  bench.levels = EVERY_LEVEL;
  const comparisons: Comparison[] = [];
  for (const [name, path] of Object.entries(listTables(bench.dataDirectory))) {
    await bench.runCase(name, async () => {
      // JIT warm-up takes longer than one measurement.
      if (bench.peers && comparisons.length === 0) await measureTable(bench, name, path);
      comparisons.push(await measureTable(bench, name, path));
    });
  }
  if (comparisons.length > 0) reportTargets(bench, comparisons);
}) satisfies Suite;
