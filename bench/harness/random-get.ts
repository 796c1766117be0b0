import { deepStrictEqual } from 'node:assert/strict';
import { type Column, open } from 'lanepack';
import { generateIndices } from '../data/synthetic.ts';
import { type Metrics, mapValues, toNanosecondsPerItem } from './metrics.ts';
import { createTask, measureTimes, type TimedTask } from './timing.ts';

/** Stores the values in `results`, which is reused, so that the time includes no allocation of an Array. */
function getRows(column: Column, indices: Uint32Array, results: unknown[]): unknown[] {
  for (let i = 0; i < indices.length; i++) results[i] = column.get(indices[i]);
  return results;
}

function createGetTask(column: Column, values: ArrayLike<unknown>, indices: Uint32Array): TimedTask {
  const expected = Array.from(indices, (row) => values[row]);
  const results = new Array(indices.length).fill(null);
  return createTask(
    () => getRows(column, indices, results),
    (actual) => deepStrictEqual(actual, expected),
  );
}

/** Returns the nanoseconds per warm `get` at `readCount` random indices, in each of `files`, which hold `values`. */
export async function measureRandomGet<Name extends string>(
  files: Record<Name, Uint8Array>,
  values: ArrayLike<unknown>,
  readCount: number,
  minDurationSeconds: number,
): Promise<Metrics<Name>> {
  const indices = generateIndices(readCount, values.length);
  const tasks = mapValues(files, (bytes) => createGetTask(open(bytes), values, indices));
  // Warm-up: a new encoding deoptimizes the callers of `get`, and recompiling them outlasts a short measurement.
  await measureTimes(tasks, minDurationSeconds);
  return toNanosecondsPerItem(readCount, await measureTimes(tasks, minDurationSeconds));
}
