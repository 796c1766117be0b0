import { expect, test } from 'vitest';
import { scratch, withScratch } from '../../lib/addon/scratch.ts';
import { MiB } from '../support/numbers.js';

test('spans beyond the first buffer do not overlap, and the next call reuses the buffers', () => {
  const allocateAll = () => [5, 5, 2, 9, 7, 20, 13, 1].map((size) => scratch.allocate(1, size * MiB + 1));
  const [spans, reusedSpans] = [withScratch(allocateAll), withScratch(allocateAll)];
  for (const [i, { array, byteOffset, length }] of spans.entries()) {
    expect(byteOffset + length).toBeLessThanOrEqual(array.length);
    for (const later of spans.slice(i + 1))
      expect(later.array !== array || later.byteOffset >= byteOffset + length).toBe(true);
  }
  expect(reusedSpans.map(({ array }, i) => array === spans[i].array)).toEqual([
    true,
    true,
    true,
    true,
    true,
    true,
    false,
    true,
  ]);
});
