import { ok } from 'node:assert/strict';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { viewBytes } from '../../support/numbers.js';

export function createPrices(bytes) {
  const values = new Float64Array(bytes / 8);
  for (let i = 0; i < values.length; i++) values[i] = ((i * 7919) % 1000) / 4;
  return values;
}

export const assertSameBytes = (actual, expected) =>
  ok(viewBytes(actual).equals(viewBytes(expected)), 'the bytes differ');

/** Starts the same program as a worker, and waits for its first message. */
export async function startWorker(url, workerData) {
  const worker = new Worker(new URL(url), { workerData });
  const [message] = await once(worker, 'message');
  return { worker, message };
}

/** Repeats `call` until a pool worker has started, and returns the result of one more call. */
export async function callAfterPoolStart(call) {
  let isUp = false;
  process.once('worker', (worker) => worker.once('message', () => (isUp = true)));
  while (!isUp) await call().then(() => sleep(10));
  await sleep(50);
  return call();
}
