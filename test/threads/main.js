// The workload of `npm run test:threads`. ThreadSanitizer ends the process at the first data race.
import assert from 'node:assert/strict';
import { memoryKernels } from '../../lib/addon/memory-kernels.ts';
import { decodeSlices } from '../../lib/column/decode.ts';
import { Column, compress, decompressAsync, open } from '../../lib/index.ts';
import { createRng } from '../fuzz/rng.js';
import { recomputeChecksums } from '../support/frames.js';
import { createRandom } from '../support/numbers.js';
import { SHAPES } from '../support/shapes.js';
import { counters, THREAD_COUNT } from './use-addon.js';

/** Each row group is a task. */
const ROW_COUNT = 4 * 65_536;
const ARRAY_TYPES = [Float64Array, Int32Array, Float32Array, Uint16Array, BigInt64Array];

const rng = createRng(createRandom(1));

/** As a step of `decompressAsync` does, which would take fewer row groups on a slow machine. */
const decodeOnThreads = (bytes, out) =>
  decodeSlices(Column.getData(open(bytes)).slices, out, undefined, false, THREAD_COUNT);

const assertSameBytes = (actual, expected) => assert(Buffer.from(actual.buffer).equals(Buffer.from(expected.buffer)));

/** A task that fails stops the other threads. */
function decodeCorrupted(bytes, out) {
  const corrupted = bytes.slice();
  for (let count = 0; count < 3; count++) corrupted[10 + rng.randomInt(bytes.length - 100)] ^= 0x80;
  try {
    decodeOnThreads(recomputeChecksums(corrupted), out);
  } catch (error) {
    if (error.name !== 'LanepackError') throw error;
  }
}

for (const [index, generate] of Object.values(SHAPES).entries()) {
  for (const [levelIndex, level] of ['fast', 'compact'].entries()) {
    const ArrayType = ARRAY_TYPES[(index + levelIndex) % ARRAY_TYPES.length];
    const values = generate(ArrayType, ROW_COUNT, rng.random);
    const bytes = compress(values, { level });
    assertSameBytes(decodeOnThreads(bytes, new ArrayType(ROW_COUNT)), values);
    assertSameBytes(await decompressAsync(bytes), values);
    decodeCorrupted(bytes, values);
  }
}

// The calling thread writes and frees memory while the pool populates it.
for (let round = 0; round < 8; round++) {
  const array = Buffer.allocUnsafeSlow(64 << 20);
  const populated = memoryKernels.populatePagesAsync(4 << 20, array, 0);
  decodeOnThreads(compress(new Int32Array(ROW_COUNT).fill(round)), new Int32Array(array.buffer, 0, ROW_COUNT));
  array.buffer.transfer(0);
  await populated;
}

console.log(counters);
assert(counters.sharedListCount > 0 && counters.populateCount > 0, 'No work ran on the thread pool');
