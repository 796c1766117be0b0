/** Size and speed on a set of real columns at each level, per column and as geometric means. */
import { compress, decompress, estimate, open } from 'lanepack';
import type { Level } from 'lanepack/schemes';
import { loadColumn, type NumericArray, type RealColumn } from '../data/columns.ts';
import { expectBytes } from './assertions.ts';
import type { Bench } from './bench.ts';
import { createCodecTasks } from './codec.ts';
import { createLanepackCodec } from './lanepack.ts';
import { DEFAULT_LEVEL, EVERY_LEVEL, LEVELS, type LevelMetric, mapLevels, reportLevelMetrics } from './levels.ts';
import {
  computeGeometricMeans,
  computePercentError,
  type Metrics,
  mapValues,
  toGigabytesPerSecond,
} from './metrics.ts';
import { measureRandomGet } from './random-get.ts';
import { createTask, measureTimes, type TimedTask } from './timing.ts';

const TABLES = {
  ratio: 'Compression ratio',
  compress: 'compress, GB/s',
  decompress: 'decompress, GB/s',
  get: 'Warm random get, ns',
} as const;
const METRIC_NAMES = Object.keys(TABLES) as MetricName[];
const LARGE_BYTES = 1e6;
const READ_COUNT = 4096;

type MetricName = keyof typeof TABLES;
export type Means = Record<MetricName, Metrics>;

export interface ColumnResult extends Means {
  column: RealColumn;
  byteLengths: Metrics<Level>;
  rowCount: number;
  estimateErrors: Metrics<Level>;
}

/** Measures the columns that the filter matches, and checks the targets that apply to any real data. */
export async function measureColumns(bench: Bench, columns: readonly RealColumn[]): Promise<ColumnResult[]> {
  bench.levels = EVERY_LEVEL;
  const results: ColumnResult[] = [];
  for (const column of columns) {
    await bench.runCase(column.name, async () => {
      results.push(await measureColumn(bench, column));
    });
  }
  const largeResults = results.filter(({ column }) => column.rawByteLength > LARGE_BYTES);
  if (results.length > 0) reportAll(bench, results);
  if (largeResults.length > 0) reportLarge(bench, largeResults);
  return results;
}

async function measureColumn(bench: Bench, column: RealColumn): Promise<ColumnResult> {
  const values = await loadColumn(column);
  const files = mapLevels((level) => compress(values, { level }));
  const levels = mapLevels((level) => createCodecTasks(createLanepackCodec({ level }), values));
  const into = Object.fromEntries(LEVELS.map((level) => [`${level} into`, createIntoTask(files[level], values)]));
  const peers = bench.peers ? await (await import('../peers/numeric-codecs.ts')).createNumericPeerTasks(values) : {};
  const minDurationSeconds = bench.peers ? 0.03 : 0.01;
  const measureThroughput = async (tasks: Record<string, TimedTask>, seconds = minDurationSeconds) =>
    toGigabytesPerSecond(values.byteLength, await measureTimes(tasks, seconds));
  const selectTasks = (codecs: typeof peers, direction: 'compress' | 'decompress') =>
    mapValues(codecs, (codec) => codec[direction]);

  // Warm-up: the measurements are too short for V8 to optimize this column's code paths during them.
  for (const tasks of [selectTasks(levels, 'compress'), selectTasks(levels, 'decompress'), into])
    await measureThroughput(tasks, 2 * minDurationSeconds);
  const result: ColumnResult = {
    column,
    byteLengths: mapValues(files, ({ length }) => length),
    rowCount: values.length,
    estimateErrors: mapLevels((level) => computePercentError(estimate(values, { level }), files[level].length)),
    ratio: mapValues({ ...levels, ...peers }, ({ byteLength }) => values.byteLength / byteLength),
    compress: await measureThroughput(selectTasks({ ...levels, ...peers }, 'compress')),
    decompress: await measureThroughput({
      ...selectTasks(levels, 'decompress'),
      ...into,
      ...selectTasks(peers, 'decompress'),
    }),
    get: await measureRandomGet(files, values, READ_COUNT, minDurationSeconds),
  };
  reportColumn(bench, result, files);
  return result;
}

function createIntoTask(compressed: Uint8Array, values: NumericArray): TimedTask {
  const into = values.slice();
  new Uint8Array(into.buffer).fill(0);
  return createTask(
    () => decompress(compressed, { into }),
    () => expectBytes(values)(into),
  );
}

function formatEncodings(file: Uint8Array): string {
  const ids = open(file).encodings();
  return ids.map((id) => id.slice(id.indexOf('.') + 1)).join(' ');
}

function reportColumn(bench: Bench, result: ColumnResult, files: Record<Level, Uint8Array>): void {
  const { column, byteLengths } = result;
  bench.addRow('Size, bytes', column.name, {
    raw: column.rawByteLength,
    ...byteLengths,
    'fast relative to reference': byteLengths.fast / (column.referenceByteLength ?? Number.NaN),
  });
  bench.addRow('Encodings', column.name, mapValues(files, formatEncodings));
  bench.addRow('estimate error, %', column.name, result.estimateErrors);
  for (const metricName of METRIC_NAMES) bench.addRow(TABLES[metricName], column.name, result[metricName]);
}

export const computeMeans = (results: ColumnResult[]): Means =>
  mapValues(TABLES, (_, metricName) => computeGeometricMeans(results.map((result) => result[metricName])));

function reportMeans(bench: Bench, label: string, results: ColumnResult[]): Means {
  const means = computeMeans(results);
  for (const metricName of METRIC_NAMES)
    bench.addRow(TABLES[metricName], `geometric mean of ${label}`, means[metricName]);
  return means;
}

function createLevelMetrics({ ratio, compress, decompress, get }: Means, results: ColumnResult[]): LevelMetric[] {
  const compareWithPeer = (name: string, metrics: Metrics, peer: string, thresholds: LevelMetric['thresholds']) =>
    ({ name, compute: (level) => metrics[level] / metrics[peer], relation: '>=', thresholds }) satisfies LevelMetric;
  const getWorstCase = (select: (result: ColumnResult) => number) => Math.max(...results.map(select));
  return [
    compareWithPeer('ratio relative to pcodec', ratio, 'pcodec', { balanced: 0.95, compact: 1 }),
    compareWithPeer('decompress speedup vs lz4', decompress, 'lz4', { balanced: 3 }),
    compareWithPeer('decompress speedup vs pcodec', decompress, 'pcodec', { compact: 2 }),
    compareWithPeer('compress speedup vs zstd-1', compress, 'zstd-1', { balanced: 3 }),
    compareWithPeer('compress speedup vs pcodec', compress, 'pcodec', { compact: 3 }),
    {
      name: 'get time relative to fast',
      compute: (level) => get[level] / get.fast,
      relation: '<=',
      thresholds: { balanced: 4, compact: 4 },
    },
    {
      name: 'get time relative to fast, worst case',
      compute: (level) => getWorstCase((result) => result.get[level] / result.get.fast),
      relation: '<=',
      thresholds: { balanced: 4, compact: 4 },
    },
    {
      name: 'worst estimate error, %',
      compute: (level) => getWorstCase((result) => result.estimateErrors[level]),
      relation: '<=',
      thresholds: mapLevels(() => 10),
    },
  ];
}

/** Checks `metrics[DEFAULT_LEVEL]` divided by `metrics[peer]`. */
function checkSpeedup(bench: Bench, name: string, metrics: Metrics, peer: string): void {
  bench.checkTarget(name, metrics[DEFAULT_LEVEL] / metrics[peer], '>=', 2);
}

function reportAll(bench: Bench, results: ColumnResult[]): void {
  const means = reportMeans(bench, `${results.length} columns`, results);
  reportLevelMetrics(bench, `${results.length} columns`, createLevelMetrics(means, results));
  const { ratio, decompress } = means;
  const label = `${results.length} columns, ${DEFAULT_LEVEL}`;
  const bestNodeRatio = Math.max(ratio.lz4, ratio['zstd-1'], ratio['zstd-3'], ratio['parquet+zstd']);
  bench.checkTarget(`${label}: ratio relative to the best Node codec`, ratio[DEFAULT_LEVEL] / bestNodeRatio, '>', 1);
  bench.checkTarget(`${label}: ratio relative to Vortex`, ratio[DEFAULT_LEVEL] / ratio.vortex, '>', 1);
  const fastLabel = `${results.length} columns, fast`;
  bench.checkTarget(`${fastLabel}: compress speedup vs lz4`, means.compress.fast / means.compress.lz4, '>=', 3);
  bench.checkTarget(`${fastLabel}: decompress into speedup vs lz4`, decompress['fast into'] / decompress.lz4, '>=', 8);
  const intoSpeedup = decompress[`${DEFAULT_LEVEL} into`] / decompress.lz4;
  bench.checkTarget(`${label}: decompress into speedup vs lz4`, intoSpeedup, '>=', 4);
}

function reportLarge(bench: Bench, results: ColumnResult[]): void {
  const { compress, decompress } = reportMeans(bench, `${results.length} over 1 MB`, results);
  const label = `${results.length} over 1 MB, ${DEFAULT_LEVEL}`;
  checkSpeedup(bench, `${label}: compress speedup vs lz4`, compress, 'lz4');
  checkSpeedup(bench, `${label}: compress speedup vs Vortex`, compress, 'vortex');
  checkSpeedup(bench, `${label}: decompress speedup vs Vortex`, decompress, 'vortex');
  const fastLabel = `${results.length} over 1 MB, fast`;
  bench.checkTarget(
    `${fastLabel}: decompress into speedup vs Vortex`,
    decompress['fast into'] / decompress.vortex,
    '>=',
    2,
  );
}
