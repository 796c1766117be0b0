import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { mapValues } from './metrics.ts';
import type { TimedTask } from './task.ts';

export { createTask, type TimedTask } from './task.ts';

/** Far above the timer's resolution, and long enough to refill the CPU caches after the previous task. */
const BATCH_SECONDS = 0.002;
const MIN_BATCHES = 5;

/** Set by `--check`, with which each task only verifies its result. */
export const CHECKS_ONLY = process.env.LANEPACK_BENCH_CHECK === '1';

class BatchSampler {
  private callCount = 1;
  private elapsedSeconds = 0;
  private readonly samples: number[] = [];
  private readonly contender: TimedTask;
  private readonly batchSeconds: number;

  constructor(task: TimedTask, batchSeconds: number) {
    this.contender = task;
    this.batchSeconds = batchSeconds;
  }

  async runBatch(): Promise<void> {
    const seconds = await this.contender.time(this.callCount);
    this.elapsedSeconds += seconds;
    // A batch far shorter than batchSeconds only calibrates callCount.
    if (seconds > this.batchSeconds / 4) this.samples.push(seconds / this.callCount);
    this.callCount = Math.ceil(this.callCount * Math.min(10, this.batchSeconds / seconds));
  }

  isDone(minDurationSeconds: number): boolean {
    return this.elapsedSeconds >= minDurationSeconds && this.samples.length >= MIN_BATCHES;
  }

  /** Returns the median seconds per call, discarding the first third of the samples as JIT warm-up. */
  getMedianSeconds(): number {
    const sortedSamples = this.samples.slice(Math.floor((this.samples.length - 1) / 3)).sort((a, b) => a - b);
    return sortedSamples[(sortedSamples.length - 1) >> 1];
  }
}

/**
 * Returns the seconds per call of each task, or NaN for an undefined task. Batches are interleaved, so that noise
 * affects all tasks equally, until each task has run for `minDurationSeconds`.
 */
export async function measureTimes<Name extends string>(
  tasks: Record<Name, TimedTask | undefined>,
  minDurationSeconds = 0.1,
  batchSeconds = BATCH_SECONDS,
): Promise<Record<Name, number>> {
  const samplers = new Map<string, BatchSampler>();
  for (const [name, task] of Object.entries<TimedTask | undefined>(tasks)) {
    await task?.verify().catch((cause) => Promise.reject(new Error(`${name} returned an incorrect result`, { cause })));
    if (task && !CHECKS_ONLY) samplers.set(name, new BatchSampler(task, batchSeconds));
  }
  for (
    let pending = [...samplers.values()];
    pending.length > 0;
    pending = pending.filter((sampler) => !sampler.isDone(minDurationSeconds))
  ) {
    for (const sampler of pending) {
      await sampler.runBatch();
      // Addons free their external buffers only between event loop iterations.
      await yieldToEventLoop();
    }
  }
  return mapValues(tasks, (_, name) => samplers.get(name)?.getMedianSeconds() ?? Number.NaN);
}
