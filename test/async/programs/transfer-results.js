// Results are transferred or shared to another thread, and outlive the thread that created them.
import { deepStrictEqual } from 'node:assert/strict';
import { once } from 'node:events';
import { isMainThread, parentPort, Worker } from 'node:worker_threads';
import { compress, compressAsync, decompress, decompressAsync, open } from 'lanepack';
import { MiB } from '../../support/numbers.js';
import { assertSameBytes, callAfterPoolStart, createPrices } from './common.js';

const inputs = [createPrices(80), Buffer.from('a small Buffer'), createPrices(16 * MiB)];

if (isMainThread) {
  const worker = new Worker(new URL(import.meta.url));
  const [[message]] = await Promise.all([once(worker, 'message'), once(worker, 'exit')]);
  message.forEach(({ compressed, decoded, shared }, i) => {
    for (const values of [...[...compressed, shared].map((bytes) => decompress(bytes)), ...decoded])
      assertSameBytes(values, inputs[i]);
  });
} else {
  await callAfterPoolStart(() => compressAsync(inputs[2]));
  const results = [];
  for (const values of inputs) {
    const bytes = compress(values);
    const shared = new Uint8Array(new SharedArrayBuffer(bytes.length));
    shared.set(bytes);
    const compressed = [bytes, await compressAsync(values), open(bytes).toBytes()];
    results.push({
      compressed,
      decoded: [decompress(bytes), await decompressAsync(bytes)],
      shared,
    });
  }
  const buffers = results.flatMap(({ compressed, decoded }) => [...compressed, ...decoded].map(({ buffer }) => buffer));
  parentPort.postMessage(results, buffers);
  // Node copies a pooled or external buffer instead of detaching it.
  deepStrictEqual(new Set(buffers.map(({ byteLength }) => byteLength)), new Set([0]));
  assertSameBytes(decompress(compress(inputs[2])), inputs[2]);
}
