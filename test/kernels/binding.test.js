import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { Worker } from 'node:worker_threads';
import { expect, test } from 'vitest';
import { memoryKernels } from '../../lib/addon/memory-kernels.ts';
import { numericKernels, WIDTH_PER_BLOCK } from '../../lib/addon/numeric-kernels.ts';

const bytes = new Uint8Array(8192);

test('an argument of the wrong type throws a TypeError that names its index', () => {
  for (const value of ['text', null, undefined, 5, [], new DataView(bytes.buffer), bytes.buffer]) {
    expect(() => memoryKernels.computeCrc32c(0, value, 0)).toThrow(new TypeError('argument 1 must be a typed array'));
  }
  expect(() => memoryKernels.computeCrc32c('1', bytes, 0)).toThrow(new TypeError('argument 0 must be a number'));
  expect(() => memoryKernels.computeCrc32c(0, bytes)).toThrow(new TypeError('argument 2 must be a number'));
});

test('a length, offset or byte width out of range throws a RangeError that names the value', () => {
  expect(() => memoryKernels.computeCrc32c(8193, bytes, 0)).toThrow(
    new RangeError('argument 1 needs 8193 bytes after its byteOffset, but has 8192'),
  );
  expect(() => memoryKernels.computeCrc32c(1, bytes, 8192)).toThrow(RangeError);
  expect(() => memoryKernels.computeCrc32c(0, bytes, -1)).toThrow(
    new RangeError('argument 2 is -1, expected 0 to 8192'),
  );
  expect(() => memoryKernels.computeCrc32c(2 ** 32 + 1, bytes, 0)).toThrow(RangeError);
  expect(() => numericKernels.decodeDelta(8, 0, 1025, bytes, 0, bytes, 0, bytes, 0)).toThrow(RangeError);
  expect(() => numericKernels.decodeDelta(3, 0, 1, bytes, 0, bytes, 0, bytes, 0)).toThrow(
    new RangeError('this operation does not support byteWidth 3'),
  );
});

test.each([
  ['decreasing', [128, 0]],
  ['wider than the element type', [0, 33 * 128]],
  ['not whole rows', [0, 100]],
  ['past the packed bytes', [8192, 8320]],
])('offsets that are %s are rejected', (_, offsets) => {
  const unpack = (pair) =>
    numericKernels.unpackBlocks(
      4,
      0,
      1024,
      0,
      8192,
      WIDTH_PER_BLOCK,
      Uint32Array.from(pair),
      0,
      0,
      bytes,
      0,
      bytes,
      0,
      new Uint32Array(1024),
      0,
    );
  expect(unpack([0, 128])).toBe(true);
  expect(unpack(offsets)).toBe(false);
});

test('codes, patches and run ends are bounds-checked by the kernel', () => {
  const out = new Uint32Array(100);
  const createCodes = (last) => Uint16Array.from({ length: 100 }, (_, i) => (i === 40 ? last : 0));
  expect(numericKernels.takeValues(4, 2, 3, 100, bytes, 0, createCodes(2), 0, out, 0)).toBe(true);
  expect(numericKernels.takeValues(4, 2, 3, 100, bytes, 0, createCodes(3), 0, out, 0)).toBe(false);
  const patchRow = (row) =>
    numericKernels.applyPatches(4, 0, 100, 100, 1, 0, bytes, 0, Uint32Array.of(row), 0, bytes, 0, out, 0);
  expect([0, 99, 100, -1].map(patchRow)).toEqual([true, true, false, false]);
  const expand = (ends) => numericKernels.expandRuns(4, 0, 100, 2, Uint32Array.from(ends), 0, bytes, 0, out, 0);
  expect(
    [
      [50, 100],
      [50, 99],
      [50, 50],
      [0, 100],
    ].map(expand),
  ).toEqual([true, false, false, false]);
});

test('the length of a Float16Array is counted in bytes', () => {
  expect(memoryKernels.computeCrc32c(8, new Float16Array(4), 0)).toBe(memoryKernels.computeCrc32c(8, bytes, 0));
  expect(() => memoryKernels.computeCrc32c(9, new Float16Array(4), 0)).toThrow(RangeError);
});

// By default, node-addon-api aborts the process when it cannot throw into a terminating thread.
test('terminating a worker while the addon throws does not abort the process', async () => {
  const source = `
    const { memoryKernels } = require(${JSON.stringify(fileURLToPath(new URL('../../lib/addon/memory-kernels.ts', import.meta.url)))});
    const throwInAddon = () => {
      try { memoryKernels.computeCrc32c(-1); } catch (error) { return error.message; }
    };
    require('node:worker_threads').parentPort.postMessage(throwInAddon());
    for (;;) throwInAddon();`;
  for (let i = 0; i < 3; i++) {
    const worker = new Worker(source, { eval: true });
    expect(await once(worker, 'message')).toEqual([expect.stringMatching(/^argument \d/)]);
    expect(await worker.terminate()).toBe(1);
  }
});
