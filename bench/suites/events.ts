/** Sparse event records at each level, compared with zstd-3 on their NDJSON. */
import { generateEvents, nestProperties } from '../data/events.ts';
import type { Bench, Suite } from '../harness/bench.ts';
import { compareCodecs, createLevelRowTasks, createRowTasks } from '../harness/compare-codecs.ts';
import { EVERY_LEVEL, reportLevelMetrics } from '../harness/levels.ts';

const NDJSON = 'NDJSON + zstd-3';

async function measureEvents(bench: Bench, name: string, events: object[]): Promise<void> {
  const peers = bench.peers ? await import('../peers/lines.ts') : undefined;
  const { byteLength, compress } = await compareCodecs(bench, name, {
    ...createLevelRowTasks(events),
    [NDJSON]: peers && createRowTasks(peers.createNdjsonZstdCodec(3), events),
  });
  reportLevelMetrics(bench, name, [
    {
      name: 'size relative to zstd-3',
      compute: (level) => byteLength[level] / byteLength[NDJSON],
      relation: '<=',
      thresholds: { balanced: 1, compact: 0.7 },
    },
    {
      name: 'compress speedup vs zstd-3',
      compute: (level) => compress[NDJSON] / compress[level],
      relation: '>=',
      thresholds: { balanced: 1 },
    },
  ]);
}

export default (async (bench) => {
  bench.levels = EVERY_LEVEL;
  for (const order of ['periodic', 'random'] as const) {
    await bench.runCase(`${order}, top-level`, (name) => measureEvents(bench, name, generateEvents(order)));
    await bench.runCase(`${order}, nested`, (name) =>
      measureEvents(bench, name, nestProperties(generateEvents(order))),
    );
  }
}) satisfies Suite;
