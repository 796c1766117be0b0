/** The sizes and times of several codecs on one input, in the suites that measure whole tables, logs and records. */
import { deepStrictEqual } from 'node:assert/strict';
import { compress, decompress } from 'lanepack';
import type { RowCodec } from '../peers/rows.ts';
import { expectBytes } from './assertions.ts';
import type { Bench } from './bench.ts';
import type { CodecTasks } from './codec.ts';
import { mapLevels } from './levels.ts';
import { computeGeometricMeans, type Metrics, mapValues } from './metrics.ts';
import { createTask, measureTimes } from './timing.ts';

/** Bytes and seconds by codec. Those of a codec that did not run are NaN. */
export type Comparison = Record<'byteLength' | 'compress' | 'decompress', Metrics>;

export function createRowTasks(codec: RowCodec, rows: readonly unknown[]): CodecTasks {
  const bytes = codec.compress(rows);
  return {
    byteLength: bytes.length,
    compress: createTask(() => codec.compress(rows), expectBytes(bytes)),
    decompress: createTask(
      () => codec.decompress(bytes),
      (decoded) => deepStrictEqual(decoded, rows),
    ),
  };
}

export const createLevelRowTasks = (rows: readonly unknown[]) =>
  mapLevels((level) => createRowTasks({ compress: (input) => compress(input, { level }), decompress }, rows));

/** Measures `codecs`, and adds the row `name` to the tables of sizes and times. */
export async function compareCodecs(
  bench: Bench,
  name: string,
  codecs: Record<string, CodecTasks | undefined>,
): Promise<Comparison> {
  const measureDirection = (direction: 'compress' | 'decompress') =>
    measureTimes(
      mapValues(codecs, (codec) => codec?.[direction]),
      bench.peers ? 0.25 : 0.03,
    );
  const comparison = {
    byteLength: mapValues(codecs, (codec) => codec?.byteLength ?? Number.NaN),
    compress: await measureDirection('compress'),
    decompress: await measureDirection('decompress'),
  };
  addRows(bench, name, comparison);
  return comparison;
}

/** Returns the geometric means of `comparisons`, and adds them to the tables. */
export function reportMeanComparison(bench: Bench, comparisons: Comparison[]): Comparison {
  const means = mapValues(comparisons[0], (_, key) => computeGeometricMeans(comparisons.map((row) => row[key])));
  addRows(bench, 'geometric mean', means);
  return means;
}

function addRows(bench: Bench, name: string, comparison: Comparison): void {
  const toMilliseconds = (seconds: Metrics) => mapValues(seconds, (time) => time * 1e3);
  bench.addRow('Size, bytes', name, comparison.byteLength);
  bench.addRow('compress, ms', name, toMilliseconds(comparison.compress));
  bench.addRow('decompress, ms', name, toMilliseconds(comparison.decompress));
}
