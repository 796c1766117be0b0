import { setTimeout as sleep } from 'node:timers/promises';

export interface Stall {
  /** The longest interval between the ticks of a 1 ms timer, in ms. */
  readonly total: number;
  /** The same, with the pauses of the garbage collector subtracted from each interval. */
  readonly withoutGc: number;
}

/** An observer adds the garbage collections to `collections`. */
export async function measureLongestStall<T>(
  operation: () => Promise<T>,
  collections: readonly PerformanceEntry[],
): Promise<Stall & { result: T }> {
  const ticks = [performance.now()];
  const timer = setInterval(() => ticks.push(performance.now()), 1);
  const result = await operation();
  clearInterval(timer);
  ticks.push(performance.now());
  // The observer is called in a later turn.
  await sleep(5);
  let [total, withoutGc] = [0, 0];
  for (let i = 1; i < ticks.length; i++) {
    const pauses = collections.filter(({ startTime }) => startTime >= ticks[i - 1] && startTime < ticks[i]);
    const interval = ticks[i] - ticks[i - 1];
    total = Math.max(total, interval);
    withoutGc = Math.max(withoutGc, interval - pauses.reduce((sum, { duration }) => sum + duration, 0));
  }
  return { total, withoutGc, result };
}
