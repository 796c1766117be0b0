// How WebAssembly works on arrays outside its memory. The other suites run on it as on any instruction set.
import { compress, decompress, isa, open, t } from 'lanepack';
import { describe, expect, test } from 'vitest';
import { crossColumnKernels } from '../../lib/addon/cross-column-kernels.ts';
import { memoryKernels } from '../../lib/addon/memory-kernels.ts';
import { scratch, withScratch } from '../../lib/addon/scratch.ts';
import { textKernels } from '../../lib/addon/text-kernels.ts';
import { LinearMemory } from '../../lib/platform/wasm/linear-memory.ts';
import { Staging } from '../../lib/platform/wasm/staging.ts';
import { computeDigest } from '../support/digest.js';
import { createRandom, pickRandom, randomBits, randomInt } from '../support/numbers.js';
import { createSamples } from '../support/samples.js';

const [READ, OVERWRITE, READ_WRITE, READ_ONCE] = [1, 2, 3, 5];

test('overlapping copies behave as the arrays themselves would', () => {
  const random = createRandom(1);
  const memory = new LinearMemory(1 << 16, true);
  const staging = new Staging(memory, 64);
  const arrays = [randomBits(Uint8Array, 300, random), randomBits(Uint8Array, 300, random)];
  const models = arrays.map((array) => array.slice());
  for (let step = 0; step < 20_000; step++) {
    const index = randomInt(random, 2);
    const start = 20 * randomInt(random, 14);
    const end = Math.min(300, start + 1 + randomInt(random, 100));
    const access = pickRandom(random, [READ, OVERWRITE, READ_WRITE, READ_ONCE]);
    const address = staging.map(arrays[index].buffer, start, end, 300, access);
    const copy = memory.bytes.subarray(address, address + end - start);
    if (access !== OVERWRITE && Buffer.compare(copy, models[index].subarray(start, end)) !== 0)
      expect.fail(`step ${step} read stale bytes`);
    if (access & OVERWRITE) for (const target of [copy, models[index].subarray(start, end)]) target.fill(step);
    if (randomInt(random, 8) > 0) continue;
    staging.flush();
    expect(Buffer.concat(arrays).equals(Buffer.concat(models))).toBe(true);
    if (randomInt(random, 4) === 0) staging.beginTask();
  }
});

test('a mapping with an invalid key leaves no bytes of an earlier call in its output', () => {
  const decodeKeys = (keys) => {
    const out = new Uint8Array(keys.length);
    // biome-ignore format: one line of sizes, one of buffers
    const rowCount = crossColumnKernels.decodeMapping(1, keys.length, 1, 1,
      keys, 0, new Uint16Array(keys.length), 0, Uint32Array.of(0), 0, Uint8Array.of(7), 0, out, 0);
    return [rowCount, ...out];
  };
  expect(decodeKeys(Uint16Array.of(0, 0))).toEqual([2, 7, 7]);
  expect(decodeKeys(Uint16Array.of(1, 0))).toEqual([0, 0, 0]);
});

test('a take of too few bytes, or of a row that is out of range, leaves no bytes of an earlier call', () => {
  const takeRow = (row) => {
    const [offsets, out] = [new Uint32Array(2), new Uint8Array(2)];
    // biome-ignore format: one line of inputs, one of outputs
    textKernels.takeStrings(2, Uint32Array.of(0, 2, 3), 0, 3, Uint8Array.of(7, 8, 9), 0, 1, Uint32Array.of(row), 0,
      offsets, 0, out.length, out, 0);
    return [...offsets, ...out];
  };
  expect([0, 1, 2].map(takeRow)).toEqual([
    [0, 2, 7, 8],
    [0, 1, 9, 0],
    [0, 0, 0, 0],
  ]);
});

describe.runIf(isa() === 'wasm')('in WebAssembly', () => {
  test('every operation declares what it writes, so that scratch memory may lie outside', () => {
    const readSamples = () => computeDigest(createSamples().map(({ bytes }) => [bytes, decompress(bytes)]));
    const expected = readSamples();
    withScratch(() => {
      scratch.allocate(1, 8 << 20);
      expect(readSamples()).toBe(expected);
    });
  });

  test('row groups larger than the memory round-trip, and earlier results stay valid', () => {
    const earlier = decompress(compress(Int32Array.of(1, 2, 3)));
    const batch = open(compress(Int32Array.of(4, 5, 6)));
    const random = createRandom(2);
    // Outliers add patches, which a command applies to what the previous one wrote.
    const items = Int32Array.from({ length: 8e6 }, (_, i) => (i % 999 ? randomInt(random, 1 << 20) : 2 ** 31 - 1));
    const [decoded] = decompress(compress([items], { level: 'fast' }));
    expect(Buffer.from(decoded.buffer).equals(Buffer.from(items.buffer))).toBe(true);
    const text = `${'é'.repeat(12e6)}\ud800`;
    expect(decompress(compress([text], { type: t.string }))[0] === text).toBe(true);
    expect([...earlier, ...batch]).toEqual([1, 2, 3, 4, 5, 6]);
  });

  test('an operation that needs more than 4 GiB throws, and the next one works', () => {
    const bytes = new Uint8Array(2 ** 32 + 8);
    expect(() => memoryKernels.computeCrc32c(bytes.length, bytes, 0)).toThrow(/too large for WebAssembly/);
    expect(memoryKernels.computeCrc32c(9, Buffer.from('123456789'), 0) >>> 0).toBe(0xe3069283);
  });
});
