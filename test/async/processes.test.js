import { compress, compressAsync, decompressAsync, open } from 'lanepack';
import { expect, test, vi } from 'vitest';
import { getArenaPool } from '../../lib/async/arena-pool.ts';
import { expectSameBytes } from '../io/support.js';
import { computeDigest } from '../support/digest.js';
import { MiB } from '../support/numbers.js';
import { runProgram } from '../support/programs.js';
import { createSamples } from '../support/samples.js';
import { waitForPool } from './support.js';

const runTestProgram = (name, ...rest) => runProgram(new URL(`programs/${name}.js`, import.meta.url), ...rest);

test('the pool starts on first use, and does not keep the process alive', () => runTestProgram('first-use'));

test.each(['unavailable', 'broken'])('where threads are %s, the calls work and warn once', (failureMode) => {
  const stderr = expect.stringMatching(/^.*LANEPACK_WORKER.*no threads here\n(?!.*LANEPACK_WORKER)/s);
  runTestProgram('no-workers', [failureMode], { stderr });
});

test('workers that load the addon can be terminated at any time', () => runTestProgram('terminated-workers'));

test('results can be transferred or shared, and outlive their thread', () => runTestProgram('transfer-results'));

test('memory and threads stay bounded through many jobs', () => runTestProgram('many-jobs'));

test('an input that changes during a call does not crash the process', () => runTestProgram('mutated-input'));

test('a column whose buffer is transferred returns correct values or throws', () => {
  const reads = [(rows) => rows.toArray(), (rows) => [...rows], (rows) => [rows.get(0), rows.get(rows.length - 1)]];
  for (const { name, bytes } of createSamples()) {
    for (const [isWarm, read] of [false, true].flatMap((isWarm) => reads.map((read) => [isWarm, read]))) {
      const [original, transferred] = [bytes, bytes.slice()];
      const [expected, detachedSlice] = [original, transferred].map((from) => open(from).slice(open(from).length >> 1));
      if (detachedSlice.length === 0) continue;
      if (isWarm) read(detachedSlice);
      structuredClone(transferred, { transfer: [transferred.buffer] });
      let values;
      try {
        values = read(detachedSlice);
      } catch {
        continue;
      }
      expect(computeDigest(values), name).toEqual(computeDigest(read(expected)));
    }
  }
});

test('a failed allocation rejects the promise, and later calls succeed', async () => {
  await waitForPool();
  const values = new Uint8Array(4 * MiB);
  const bytes = compress(values);
  const allocationError = new RangeError('Array buffer allocation failed');
  function fail() {
    throw allocationError;
  }
  vi.stubGlobal('SharedArrayBuffer', fail);
  // Larger than any pooled arena.
  await expect(compressAsync([new Uint8Array(65 * MiB)]).finally(vi.unstubAllGlobals)).rejects.toBe(allocationError);
  const allocate = vi.spyOn(Buffer, 'allocUnsafeSlow').mockImplementation(fail);
  await expect(decompressAsync(bytes).finally(() => allocate.mockRestore())).rejects.toBe(allocationError);
  await expect.poll(() => getArenaPool().isIdle).toBe(true);
  expectSameBytes(await compressAsync(values), bytes);
});
