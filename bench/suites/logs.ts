/** Logs as Arrays of lines at each level, compared with zstd between `join` and `split`. Takes `--data`. */
import { compress } from 'lanepack';
import { listLogs } from '../data/logs.ts';
import type { Bench, Suite } from '../harness/bench.ts';
import {
  type Comparison,
  compareCodecs,
  createLevelRowTasks,
  createRowTasks,
  reportMeanComparison,
} from '../harness/compare-codecs.ts';
import { EVERY_LEVEL, mapLevels, reportLevelMetrics } from '../harness/levels.ts';
import { measureRandomGet } from '../harness/random-get.ts';

const READ_COUNT = 256;

async function measureLog(bench: Bench, name: string, lines: string[]): Promise<Comparison> {
  const peers = bench.peers ? await import('../peers/lines.ts') : undefined;
  const comparison = await compareCodecs(bench, name, {
    ...createLevelRowTasks(lines),
    'zstd-3': peers && createRowTasks(peers.createLinesZstdCodec(3), lines),
    'zstd-19': peers && createRowTasks(peers.createLinesZstdCodec(19), lines),
  });
  const files = mapLevels((level) => compress(lines, { level }));
  bench.addRow('Warm random get, ns', name, await measureRandomGet(files, lines, READ_COUNT, 0.03));
  return comparison;
}

function reportTargets(bench: Bench, comparisons: Comparison[]): void {
  const means = reportMeanComparison(bench, comparisons);
  const zstdDecompressSeconds = Math.min(means.decompress['zstd-3'], means.decompress['zstd-19']);
  reportLevelMetrics(bench, `${comparisons.length} logs`, [
    {
      name: 'size relative to zstd-3',
      compute: (level) => means.byteLength[level] / means.byteLength['zstd-3'],
      relation: '<=',
      thresholds: { balanced: 1, compact: 0.53 },
    },
    {
      name: 'decompress speedup vs zstd and split',
      compute: (level) => zstdDecompressSeconds / means.decompress[level],
      relation: '>=',
      thresholds: { balanced: 1.5, compact: 1 },
    },
    {
      name: 'compress speedup vs join and zstd-3',
      compute: (level) => means.compress['zstd-3'] / means.compress[level],
      relation: '>=',
      thresholds: { balanced: 0.7 },
    },
    {
      name: 'compress speedup vs join and zstd-19',
      compute: (level) => means.compress['zstd-19'] / means.compress[level],
      relation: '>=',
      thresholds: { compact: 5 },
    },
  ]);
}

export default (async (bench) => {
  bench.levels = EVERY_LEVEL;
  const comparisons: Comparison[] = [];
  for (const [name, loadLines] of Object.entries(listLogs(bench.dataDirectory))) {
    await bench.runCase(name, async () => {
      comparisons.push(await measureLog(bench, name, await loadLines()));
    });
  }
  if (comparisons.length > 0) reportTargets(bench, comparisons);
}) satisfies Suite;
