import { expect, test } from 'vitest';
import { memoryKernels } from '../../lib/addon/memory-kernels.ts';
import { createRandom, randomBits } from '../support/numbers.js';

function computeCrc32cBitwise(bytes) {
  let crc = -1;
  for (const byte of bytes) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0x82f63b78 : 0);
  }
  return ~crc;
}

test('CRC-32C matches the standard check value', () => {
  expect(memoryKernels.computeCrc32c(9, Buffer.from('123456789'), 0) >>> 0).toBe(0xe3069283);
});

test('CRC-32C matches a bitwise implementation at each length and alignment', () => {
  const bytes = randomBits(Uint8Array, 40_000, createRandom(1));
  const lengths = [
    ...Array(20).keys(),
    383,
    384,
    385,
    1000,
    1791,
    1792,
    1793,
    1856,
    12_287,
    12_288,
    12_289,
    13_248,
    13_312,
    39_000,
  ];
  for (const [i, length] of lengths.entries()) {
    expect(memoryKernels.computeCrc32c(length, bytes, i % 9)).toBe(
      computeCrc32cBitwise(bytes.subarray(i % 9, (i % 9) + length)),
    );
  }
});
