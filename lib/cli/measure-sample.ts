// The child process of `bench`. The instruction set is chosen when the addon loads, so each needs a process.
import { buffer } from 'node:stream/consumers';
import { withScratch } from '../addon/scratch.ts';
import { Column } from '../column/column.ts';
import { type ColumnData, readColumnData, readTrustedData } from '../column/column-data.ts';
import { getCompressor } from '../schemes/registry.ts';
import { writeFile } from '../serde/write.ts';
import { decodeColumnChunks } from './verify.ts';

const BUDGET_MS = 250;
const MIN_RUNS = 3;

export interface Timings {
  readonly flatBytes: number;
  readonly compressSeconds: number;
  readonly decodeSeconds: number;
  readonly valuesSeconds: number;
}

/** Returns the median duration. */
function measureSeconds(action: () => unknown, budgetMs = BUDGET_MS): number {
  const durations: number[] = [];
  for (
    let elapsedMs = 0;
    elapsedMs < budgetMs || durations.length < MIN_RUNS;
    elapsedMs += durations[durations.length - 1]
  ) {
    const start = performance.now();
    action();
    durations.push(performance.now() - start);
  }
  return durations.sort((a, b) => a - b)[durations.length >> 1] / 1000;
}

/** One row group at a time, so that only its canonical arrays are held, and decoding them is not timed. */
function timeCompression({ slices, descriptor }: ColumnData): Pick<Timings, 'flatBytes' | 'compressSeconds'> {
  const compressor = getCompressor(descriptor);
  let [flatBytes, compressSeconds] = [0, 0];
  for (const { view, start, end } of slices) {
    withScratch(() => {
      const array = view.array.decode(start, end);
      const source = { ...descriptor, length: array.length, readRowGroup: () => array };
      flatBytes += array.getCanonicalSize();
      compressSeconds += measureSeconds(() => writeFile({ source, descriptor, compressor }), BUDGET_MS / slices.length);
    });
  }
  return { flatBytes, compressSeconds };
}

/** Reads a lanepack file from standard input, and prints its Timings. */
export async function measureSample(): Promise<void> {
  const bytes = await buffer(process.stdin);
  // The parent process has applied --max-bytes.
  const openSample = (): Column => new Column(readTrustedData(bytes));
  const timings: Timings = {
    ...timeCompression(readColumnData(bytes)),
    decodeSeconds: measureSeconds(() => decodeColumnChunks(openSample())),
    valuesSeconds: measureSeconds(() => {
      for (const _ of openSample());
    }),
  };
  console.log(JSON.stringify(timings));
}
