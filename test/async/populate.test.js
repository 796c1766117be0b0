import { compress, compressAsync, decompressAsync } from 'lanepack';
import { afterEach, expect, test, vi } from 'vitest';
import { memoryKernels } from '../../lib/addon/memory-kernels.ts';
import { expectSameBytes } from '../io/support.js';
import { createRandom, createTypedArray, expectSameBits, MiB } from '../support/numbers.js';

const random = createRandom(3);
const values = createTypedArray(Uint32Array, 3 * MiB, () => random() * 2 ** 32);
const bytes = compress(values);

afterEach(() => vi.restoreAllMocks());

test('populating changes no byte, and the memory may be freed meanwhile', async () => {
  const kept = new Uint8Array(64 * MiB).fill(7, 0, MiB);
  const freed = new Uint8Array(64 * MiB);
  const populated = [kept, freed].map((array) => memoryKernels.populatePagesAsync(8 * MiB, array, 0));
  freed.buffer.transfer(0);
  await Promise.all(populated);
  expect([kept.indexOf(0), kept.lastIndexOf(7)]).toEqual([MiB, MiB - 1]);
  expect(memoryKernels.populatePagesAsync(MiB, kept, 0)).toBeUndefined();
});

test('calls stop waiting for a thread pool that is busy, and use it again once it has replied', async () => {
  const reply = Promise.withResolvers();
  const populate = vi.spyOn(memoryKernels, 'populatePagesAsync').mockReturnValue(reply.promise);
  expectSameBits(await decompressAsync(bytes), values);
  expectSameBytes(await compressAsync(values), bytes);
  expect(populate).toHaveBeenCalledTimes(1);
  reply.resolve();
  await reply.promise;
  expectSameBits(await decompressAsync(bytes), values);
  expect(populate).toHaveBeenCalledTimes(1 + 3);
});
