// Another thread keeps rewriting a shared input. Calls may reject or return wrong values, but must not crash.
import { isMainThread, parentPort, workerData } from 'node:worker_threads';
import { compressAsync, decompressAsync } from 'lanepack';
import { MiB } from '../../support/numbers.js';
import { callAfterPoolStart, startWorker } from './common.js';

const ROUNDS = Number(process.argv[2] ?? 1);

/** Each pattern selects a different encoding, so that the counts of one pass are stale in the next. */
const PATTERNS = [
  () => 7,
  (i) => i,
  (i) => i >> 9,
  (i) => (i * 7919) % 50,
  (i) => (i % 300 ? i & 15 : 1e9),
  (i) => (i % 900 ? 0 : i),
  (i) => (i % 1000) / 100,
  (i) => (i % 777) * 1000,
  (i) => Math.sin(i) * 1e9,
];

if (isMainThread) {
  // A worker that detects the change fails and emits a warning.
  process.removeAllListeners('warning');
  for (const ArrayType of [Uint8Array, Int32Array, Float32Array, Float64Array]) {
    const values = new ArrayType(new SharedArrayBuffer(2 * MiB));
    const { worker } = await startWorker(import.meta.url, values);
    const validity = new Uint8Array(values.buffer);
    const call = (options) =>
      compressAsync(values, options)
        .then(decompressAsync)
        .catch(() => {});
    if (ArrayType === Uint8Array) await callAfterPoolStart(call);
    for (let i = 0; i < 25 * ROUNDS; i++) await call(i % 4 ? {} : { validity });
    await worker.terminate();
  }
} else {
  const patterns = PATTERNS.map((getValue) => workerData.slice(0, 1 << 16).map((_, i) => getValue(i)));
  parentPort.postMessage('changing');
  for (let turn = 0; ; turn++) {
    const pattern = patterns[Math.floor(Math.random() * patterns.length)];
    workerData.set(pattern, (turn << 16) & (workerData.length - 1));
  }
}
