import { setTimeout as sleep } from 'node:timers/promises';

import { afterEach, beforeEach, expect, vi } from 'vitest';
import { PoolWorker } from '../../lib/async/pool-worker.ts';
import { getWorkerPool } from '../../lib/async/worker-pool.ts';

export function copyToSharedMemory(values) {
  const copy = new values.constructor(new SharedArrayBuffer(values.byteLength));
  copy.set(values);
  return copy;
}

export async function waitForPool() {
  while (!getWorkerPool().selectWorker(1).isReady) await sleep(5);
}

/**
 * Starts the pool before each test and records its tasks. A warning fails the test, since it is the only sign of a
 * worker failure.
 */
export function watchPool() {
  const spies = {};
  beforeEach(async () => {
    spies.warn = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
    await waitForPool();
    spies.submit = vi.spyOn(PoolWorker.prototype, 'submit');
  });
  afterEach(() => {
    const warnings = spies.warn.mock.calls.map(([message]) => message);
    vi.restoreAllMocks();
    expect(warnings).toEqual([]);
  });
  /** Returns the number of tasks that workers were given since the previous call. */
  spies.takeTaskCount = () => {
    const taskCount = spies.submit.mock.calls.length;
    spies.submit.mockClear();
    return taskCount;
  };
  return spies;
}
