import { getEventListeners } from 'node:events';

import { setTimeout as sleep } from 'node:timers/promises';
import { compress, compressAsync, decompressAsync } from 'lanepack';
import { describe, expect, test } from 'vitest';
import { getArenaPool } from '../../lib/async/arena-pool.ts';
import { PoolWorker } from '../../lib/async/pool-worker.ts';
import { expectSameBytes, ROW_GROUP_ROWS } from '../io/support.js';
import { createTypedArray, expectSameBits, MiB } from '../support/numbers.js';
import { copyToSharedMemory, watchPool } from './support.js';

const { submit: realSubmit } = PoolWorker.prototype;
const arenas = getArenaPool();
const spies = watchPool();
const values = createTypedArray(Float64Array, 4 * MiB, (i) => (i % 7001) / 8);
const bytes = compress(values);
const rows = Array.from({ length: 3 * ROW_GROUP_ROWS }, (_, id) => ({
  id,
  half: id === 2 * ROW_GROUP_ROWS ? null : id / 2,
}));
const rowBytes = compress(rows);
/** Each row group is too slow for the calling thread. */
const lines = Array.from({ length: 6 * ROW_GROUP_ROWS }, (_, i) => `line ${i % 999}`);

describe.each([
  ['compressing numbers', values, (options) => compressAsync(values, options)],
  ['compressing rows', rows, (options) => compressAsync(rows, options)],

  ['decompressing numbers', values, (options) => decompressAsync(bytes, options)],
  [
    'decompressing into shared memory',
    values,
    (options) => decompressAsync(bytes, { ...options, into: copyToSharedMemory(values) }),
  ],
  ['decompressing rows', rows, (options) => decompressAsync(rowBytes, options)],
])('%s', (_, { length }, call) => {
  test('reports increasing progress, yields to the event loop, and removes its listener', async () => {
    const { signal } = new AbortController();
    const reports = [];
    let hasYielded = false;
    setImmediate(() => (hasYielded = true));
    await call({ signal, onProgress: (progress) => reports.push(progress) });
    expect(hasYielded).toBe(true);
    expect(reports.length).toBeGreaterThan(2);
    expect(reports.at(-1)).toEqual({ done: length, total: length });
    expect(reports.every(({ done }, i) => i === 0 || done > reports[i - 1].done)).toBe(true);
    expect(getEventListeners(signal, 'abort')).toEqual([]);
  });

  test('stops for a signal or a callback that throws, and releases its arenas', async () => {
    const reason = new Error('enough');
    await expect(call({ signal: AbortSignal.abort() })).rejects.toMatchObject({ name: 'AbortError' });
    const controller = new AbortController();
    const reports = [];
    const onProgress = (progress) => controller.abort(reason, reports.push(progress));
    await expect(call({ signal: controller.signal, onProgress })).rejects.toBe(reason);
    expect(reports.length).toBe(1);
    const fail = () => {
      throw reason;
    };
    await expect(call({ onProgress: fail })).rejects.toBe(reason);
    await expect.poll(() => arenas.isIdle).toBe(true);
  });
});

test('calls that are waiting for an arena can be aborted', async () => {
  const controller = new AbortController();
  const onProgress = () => controller.abort();
  const calls = Array.from({ length: 4 * arenas.capacity }, (_, i) =>
    compressAsync(i % 2 ? values : rows, { signal: controller.signal, onProgress }),
  );
  expect(new Set((await Promise.allSettled(calls)).map(({ reason }) => reason?.name))).toEqual(new Set(['AbortError']));
  await expect.poll(() => arenas.isIdle).toBe(true);
});

test('no thread writes to `into` after an abort has rejected', async () => {
  const into = new Float64Array(new SharedArrayBuffer(values.byteLength));
  const controller = new AbortController();
  await decompressAsync(bytes, { into, signal: controller.signal, onProgress: () => controller.abort() }).catch(
    () => {},
  );
  into.fill(0);
  await sleep(30);
  expectSameBits(into, new Float64Array(into.length));
});

test('threads: 1 keeps one worker busy at a time, and no task carries private memory', async () => {
  const busyCounts = [];
  spies.submit.mockImplementation(function (task) {
    const submitted = realSubmit.call(this, task);
    busyCounts.push(new Set(spies.submit.mock.contexts.filter(({ queue }) => queue.length > 0)).size);
    return submitted;
  });
  await compressAsync(lines, { threads: 1, level: 'compact' });
  expect(busyCounts).toEqual(Array(6).fill(1));
  for (const [{ rowGroups }] of spies.submit.mock.calls)
    for (const { buffer } of rowGroups[0].args) expect(buffer).toBeInstanceOf(SharedArrayBuffer);
});

describe('an array that is detached or resized during a call', () => {
  const copyToResizable = (array) => {
    const buffer = new ArrayBuffer(array.byteLength, { maxByteLength: array.byteLength });
    const copy = new array.constructor(buffer);
    copy.set(array);
    return copy;
  };
  const transferBuffer = ({ buffer }) => structuredClone(buffer, { transfer: [buffer] });
  const shrinkBuffer = ({ buffer }) => buffer.resize(8);

  describe.each([transferBuffer, shrinkBuffer])('by %o', (invalidate) => {
    test.each(['at once', 'midway'])('%s rejects the promise', async (when) => {
      const calls = [
        [values, (input, options) => compressAsync(input, options)],
        [new Uint8Array(MiB), (validity, options) => compressAsync(values, { ...options, validity })],
        [bytes, (input, options) => decompressAsync(input, options)],
        [rowBytes, (input, options) => decompressAsync(input, options)],
        [values, (into, options) => decompressAsync(bytes, { ...options, into })],
      ];
      for (const [array, call] of calls) {
        const copy = copyToResizable(array);
        const invalidateOnce = () => copy.byteLength > 8 && invalidate(copy);
        const result = call(copy, { onProgress: invalidateOnce });
        if (when === 'at once') invalidateOnce();
        await expect(result).rejects.toThrow('transferred or resized');
      }
    });
  });
});

test('compressAsync survives the exit of a worker, warns, and starts another', async () => {
  const expected = compress(lines);
  spies.submit.mockImplementationOnce(function (task) {
    // The task is never posted, so it cannot finish before the exit.
    this.post = () => {};
    this.terminate();
    return realSubmit.call(this, task);
  });
  expectSameBytes(await compressAsync(lines, { threads: 1 }), expected);
  expect(spies.warn.mock.calls[0]).toEqual([expect.stringContaining('A worker failed'), { code: 'LANEPACK_WORKER' }]);
  spies.warn.mockClear();
  spies.takeTaskCount();
  expectSameBytes(await compressAsync(lines), expected);
  expect(spies.takeTaskCount()).toBe(6);
});
