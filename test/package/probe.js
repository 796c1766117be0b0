// Runs where the package is installed, on any runtime and CPU. Checks what it can by itself, and prints the instruction
// set with digests of every sample's bytes and of all that is read from them, which must be the same everywhere.
import { deepStrictEqual } from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { compress, compressAsync, decompress, decompressAsync, isa } from 'lanepack';
import { computeDigest } from '../support/digest.js';
import { expectSameBits } from '../support/numbers.js';
import { createAllReaders } from '../support/readers.js';
import { createSamples } from '../support/samples.js';

/** Only the bytes of a view are read or written, not the rest of its buffer. */
function checkViewBounds(BufferType, length) {
  const [from, to] = [0, 1].map(() => new Int32Array(new BufferType(4 * (length + 6))).fill(-1));
  const [input, into] = [from, to].map(({ buffer }) => new Int32Array(buffer, 12, length));
  for (let i = 0; i < length; i++) input[i] = i % 100;
  const bytes = compress(input);
  expectSameBits(bytes, compress(Int32Array.from(input)));
  const shared = new Uint8Array(new BufferType(bytes.length + 3), 3);
  shared.set(bytes);
  decompress(shared, { into });
  expectSameBits(to, from);
}

/** Calls run on this thread until the workers have started, and warn if they cannot start, so this repeats them. */
async function checkThreads() {
  const warnings = [];
  process.on('warning', ({ code, message }) => code === 'LANEPACK_WORKER' && warnings.push(message));
  const values = new Int32Array(4e6).map((_, i) => (i * i) % 1000);
  const bytes = compress(values);
  for (let round = 0; round < 5; round++) {
    expectSameBits(await compressAsync(values), bytes);
    expectSameBits(await decompressAsync(bytes), values);
    await sleep(100);
  }
  deepStrictEqual(warnings, []);
}

async function main() {
  if (!process.env.EMULATED) await checkThreads();
  for (const BufferType of [ArrayBuffer, SharedArrayBuffer])
    for (const length of [0, 1025]) checkViewBounds(BufferType, length);
  const [written, read] = [createHash('sha256'), createHash('sha256')];
  for (const { name, values, bytes } of createSamples()) {
    if (Array.isArray(values)) deepStrictEqual(decompress(bytes), values, name);
    else expectSameBits(decompress(bytes), values);
    written.update(bytes);
    for (const reader of Object.values(createAllReaders(bytes))) read.update(computeDigest(await reader()));
  }
  console.log(JSON.stringify({ isa: isa(), written: written.digest('hex'), read: read.digest('hex') }));
}

// No await at the top, so that this can be bundled as CommonJS.
main();
