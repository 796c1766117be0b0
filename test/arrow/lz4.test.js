import { readFileSync } from 'node:fs';
import { fromArrow } from 'lanepack/arrow';
import { expect, test } from 'vitest';
import { decompressLz4Frames } from '../../lib/interop/codecs/lz4-frame.ts';

const readFixture = (name) => readFileSync(new URL(name, import.meta.url));

/** The fixture is liblz4's frame of this text, with linked 64 KiB blocks, its content size and every checksum. */
const CONTENT = Buffer.from(Array.from({ length: 1500 }, (_, i) => `${i % 13}:${'ab'.repeat((i % 13) * 9)};`).join(''));
const FRAME = readFixture('linked-blocks.lz4');

test('a polars file with block checksums has its values', () => {
  expect(fromArrow(readFixture('lz4-block-checksum.arrow')).field('quantity').toArray().map(Number)).toEqual([
    10, 20, 30,
  ]);
});

test('linked blocks, skippable frames and concatenated frames are decoded', () => {
  const input = Buffer.concat([FRAME, Buffer.from('532a4d1802000000abcd', 'hex'), FRAME]);
  expect(Buffer.concat([CONTENT, CONTENT]).equals(decompressLz4Frames(input, 2 * CONTENT.length))).toBe(true);
});

test.each([
  ['header checksum', 7],
  ['block checksum', 30],
  ['content checksum', FRAME.length - 1],
])('the %s is verified', (name, offset) => {
  expect(() => decompressLz4Frames(FRAME.with(offset, FRAME[offset] ^ 1), CONTENT.length)).toThrow(`LZ4 ${name} is`);
});

test('a frame with any byte changed, or truncated anywhere, is rejected', () => {
  for (let offset = 1; offset < FRAME.length; offset++) {
    for (const input of [FRAME.with(offset, FRAME[offset] ^ 16), FRAME.subarray(0, offset)]) {
      expect(() => decompressLz4Frames(input, CONTENT.length)).toThrow('Corrupt data');
    }
  }
});

test.each([0, 100, CONTENT.length - 1])('output is bounded by %i bytes', (maxByteLength) => {
  expect(() => decompressLz4Frames(FRAME, maxByteLength)).toThrow(/LZ4 .* expected at most/);
});
