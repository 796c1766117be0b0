/** Round trips of a few records, as in messages and cache entries, compared with JSON and zstd. */
import { deepStrictEqual } from 'node:assert/strict';
import { compress, decompress } from 'lanepack';
import { loadFlightRows, loadSevenFieldRows } from '../data/flights.ts';
import { loadEarthquakes, loadSynsets } from '../data/nested.ts';
import { readJson } from '../data/vega.ts';
import type { Bench, Suite } from '../harness/bench.ts';
import { mapValues, toMicroseconds } from '../harness/metrics.ts';
import { createTask, measureTimes } from '../harness/timing.ts';
import type { RowCodec } from '../peers/rows.ts';

const TARGETS = [
  { rowCount: 1, minSpeedup: 1, maxSizeRatio: 1.25 },
  { rowCount: 10, minSpeedup: 1, maxSizeRatio: 1.25 },
  { rowCount: 100, minSpeedup: 2, maxSizeRatio: 1 },
  { rowCount: 1000, minSpeedup: 3 },
];

const INPUTS: Record<string, () => Promise<unknown[]>> = {
  flights: () => loadFlightRows(16_000),
  '7 fields': () => loadSevenFieldRows(16_000),
  movies: () => readJson('movies.json'),
  earthquakes: loadEarthquakes,
  wordnet: loadSynsets,
};

/** Each call takes the next of this many messages, so neither the branch predictor nor a cache sees only one. */
const MAX_MESSAGE_COUNT = 16;

const splitMessages = (rows: unknown[], rowCount: number): unknown[][] =>
  Array.from({ length: Math.min(MAX_MESSAGE_COUNT, Math.floor(rows.length / rowCount)) }, (_, i) =>
    rows.slice(i * rowCount, (i + 1) * rowCount),
  );

async function measureMessages(
  bench: Bench,
  name: string,
  messages: unknown[][],
  { minSpeedup, maxSizeRatio }: (typeof TARGETS)[number],
): Promise<void> {
  const peers = bench.peers ? await import('../peers/rows.ts') : undefined;
  const codecs: Record<'lanepack' | 'JSON + zstd 1' | 'JSON + zstd 3', RowCodec | undefined> = {
    lanepack: { compress, decompress },
    'JSON + zstd 1': peers?.createJsonZstdCodec(1),
    'JSON + zstd 3': peers?.createJsonZstdCodec(3),
  };
  const createRoundTripTask = (codec: RowCodec) =>
    createTask(
      () => messages.map((rows) => codec.decompress(codec.compress(rows))),
      (results) => deepStrictEqual(JSON.stringify(results), JSON.stringify(messages)),
    );
  const totalSeconds = await measureTimes(
    mapValues(codecs, (codec) => codec && createRoundTripTask(codec)),
    0.2,
  );
  const seconds = mapValues(totalSeconds, (total) => total / messages.length);
  const bytes = mapValues(codecs, (codec) =>
    messages.reduce((sum, rows) => sum + (codec?.compress(rows).length ?? Number.NaN) / messages.length, 0),
  );
  const getBestPeer = (metrics: typeof bytes) => Math.min(metrics['JSON + zstd 1'], metrics['JSON + zstd 3']);
  bench.addRow('Round trip, µs', name, toMicroseconds(seconds));
  bench.addRow('Mean bytes', name, bytes);
  bench.checkTarget(`${name}: speedup vs JSON + zstd`, getBestPeer(seconds) / seconds.lanepack, '>=', minSpeedup);
  if (maxSizeRatio)
    bench.checkTarget(`${name}: size relative to JSON + zstd`, bytes.lanepack / getBestPeer(bytes), '<=', maxSizeRatio);
}

export default (async (bench) => {
  for (const [input, load] of Object.entries(INPUTS)) {
    let rows: unknown[] | undefined;
    for (const target of TARGETS) {
      await bench.runCase(`${input} x ${target.rowCount}`, async (name) => {
        rows ??= await load();
        await measureMessages(bench, name, splitMessages(rows, target.rowCount), target);
      });
    }
  }
}) satisfies Suite;
