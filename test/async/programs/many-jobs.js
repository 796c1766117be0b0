// A thousand async jobs in eight workers, and then large results that are dropped across awaits.
import { ok } from 'node:assert/strict';
import { isMainThread, parentPort } from 'node:worker_threads';
import { compress, compressAsync, decompressAsync } from 'lanepack';
import { MiB } from '../../support/numbers.js';
import { assertSameBytes, callAfterPoolStart, startWorker } from './common.js';

const getRssMiB = () => process.memoryUsage.rss() / MiB;

if (isMainThread) {
  const all = await Promise.all(Array.from({ length: 8 }, () => startWorker(import.meta.url)));
  const [early, late] = ['early', 'late'].map((when) => Math.max(...all.map(({ message }) => message[when])));
  ok(late - early < 300, `RSS went from ${early} to ${late} MiB`);
  for (const { message } of all) ok(message.threads <= 2, `${message.threads} threads started`);

  const bytes = compress(new Uint32Array(12 * MiB).fill(1));
  const before = getRssMiB();
  for (let i = 0; i < 13; i++) await decompressAsync(bytes);
  ok(getRssMiB() - before < 500, `RSS grew by ${getRssMiB() - before} MiB`);
} else {
  let threads = 0;
  process.on('worker', () => threads++);
  const values = new Float64Array(MiB / 4).fill(1.5);
  const bytes = await callAfterPoolStart(() => compressAsync(values));
  const runJobs = async (count) => {
    for (let i = 0; i < count; i++) assertSameBytes(await compressAsync(values), bytes);
  };
  await runJobs(40);
  const early = getRssMiB();
  await runJobs(85);
  parentPort.postMessage({ early, late: getRssMiB(), threads });
}
