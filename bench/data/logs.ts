/** Logs as Arrays of lines: the .log and .log.zst files of a data directory, or seeded lines. */
import { readFileSync } from 'node:fs';
import { zstdDecompressSync } from 'node:zlib';
import { mapValues } from '../harness/metrics.ts';
import { listDataFiles } from './directory.ts';
import { generateLogLines } from './strings.ts';
import { createRandomUint32 } from './synthetic.ts';

const LINE_COUNT = 10_000;

type LoadLines = () => Promise<string[]> | string[];

function readLines(path: string): string[] {
  const bytes = readFileSync(path);
  const text = (path.endsWith('.zst') ? zstdDecompressSync(bytes) : bytes).toString();
  return text.replace(/\n$/, '').split('\n');
}

/** A few templates with counters, durations and zero-padded identifiers, and an occasional stack frame. */
function generateServiceLines(): string[] {
  const nextRandom = createRandomUint32(5);
  const nextBelow = (limit: number) => Math.floor((nextRandom() / 2 ** 32) * limit);
  let [time, offset] = [Date.UTC(2026, 0, 1), 0];
  const templates = [
    () => `INFO  [storage] Flushed segment ${String(offset).padStart(12, '0')}.log in ${nextBelow(40)} ms`,
    () => `INFO  [replica-${nextBelow(4)}] Partition orders-${nextBelow(16)} advanced to offset ${offset}`,
    () => `DEBUG [gc] Pause young ${900 + nextBelow(100)}M->${100 + nextBelow(30)}M(2048M) ${nextBelow(9000) / 1000}ms`,
    () => `WARN  [network] Connection to 10.0.${nextBelow(4)}.${nextBelow(32)}:9092 timed out, attempt ${nextBelow(5)}`,
  ];
  return Array.from({ length: LINE_COUNT }, () => {
    if (nextBelow(50) === 0) return `\tat example.network.Selector.poll(Selector.java:${400 + nextBelow(8)})`;
    time += nextBelow(200);
    offset += nextBelow(64);
    return `${new Date(time).toISOString()} ${templates[nextBelow(templates.length)]()}`;
  });
}

const SEEDED_LOGS: Record<string, LoadLines> = {
  'seeded requests': () => generateLogLines(LINE_COUNT),
  'seeded service': generateServiceLines,
};

/** Returns a loader for each log, by name. Lines pass through JSON, so that each is a separate flat allocation. */
export function listLogs(dataDirectory: string | undefined): Record<string, () => Promise<string[]>> {
  const loaders: Record<string, LoadLines> = dataDirectory
    ? mapValues(listDataFiles(dataDirectory, /\.log(\.zst)?$/), (path) => () => readLines(path))
    : SEEDED_LOGS;
  return mapValues(loaders, (loadLines) => async () => JSON.parse(JSON.stringify(await loadLines())));
}
