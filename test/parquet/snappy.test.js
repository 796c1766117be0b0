import { expect, test } from 'vitest';
import { decodeSnappyBlock } from '../../lib/interop/codecs/snappy-block.ts';
import { compressSnappy } from '../../lib/interop/parquet/snappy.ts';
import { expectSameBytes } from '../io/support.js';
import { createRandom } from '../support/numbers.js';
import { SHAPES } from '../support/shapes.js';

test('the decoder in JavaScript reverses the compressor', () => {
  for (const generate of Object.values(SHAPES)) {
    for (const length of [0, 20, 20_000]) {
      const content = new Uint8Array(generate(Int32Array, length, createRandom(length)).buffer);
      expectSameBytes(decodeSnappyBlock(compressSnappy(content), content.length), content);
    }
  }
});

test('a length and an offset may have four bytes', () => {
  const block = Uint8Array.of(4, 0xfc, 1, 0, 0, 0, 7, 8, 0x07, 2, 0, 0, 0);
  expect([...decodeSnappyBlock(block, 4)]).toEqual([7, 8, 7, 8]);
});

test.each([
  ['has 7 bytes, expected at least 4294967297', [4, 0xfc, 0xfa, 255, 255, 255, 0]],
  ['has offset 2, expected 1 to 1', [4, 0, 7, 0x01, 2]],
  ['has 5 bytes of output, expected 4', [4, 0, 7, 0x01, 1]],
  ['has 1 bytes, expected at least 2', [0x80]],
])('a block that %s is rejected', (message, block) =>
  expect(() => decodeSnappyBlock(Uint8Array.from(block), 4)).toThrow(message),
);
