import { Column, compress, decompress, open } from 'lanepack';
import { BitPacked } from 'lanepack/encodings';
import { expect, test } from 'vitest';
import { getOutcome, recomputeChecksums } from '../support/frames.js';
import { getRootArray, getSlices } from '../support/internals.js';
import { createBitmap, createRandom, createTypedArray, expectSameBits } from '../support/numbers.js';
import { SHAPES } from '../support/shapes.js';

const singleFrame = compress(SHAPES.outliers(Int32Array, 150, createRandom(1)));
const withRowGroups = compress(
  createTypedArray(Int32Array, 140_000, (i) => i >> 14),
  { validity: createBitmap(140_000, (i) => i !== 9) },
);

const FILES = [
  ['a single frame', singleFrame],
  ['row groups', withRowGroups],
];

test.each(FILES)('%s: truncation at any length, or trailing bytes, is rejected', (_, bytes) => {
  const outcomes = Array.from(bytes, (_, length) => getOutcome(() => open(bytes.subarray(0, length))));
  expect([...new Set(outcomes)]).toEqual(['ERR_CORRUPT']);
  expect(() => open(Buffer.concat([bytes, Uint8Array.of(0)]))).toThrow(/followed by (1 )?trailing bytes/);
  expect(getOutcome(() => open(Buffer.concat([bytes, bytes])))).toBe('ERR_CORRUPT');
});

test('open verifies the footer, and each column chunk is verified on first access', () => {
  const corrupted = withRowGroups.slice();
  corrupted[getSlices(open(withRowGroups))[1].view.chunks[0].frame.byteOffset + 7] ^= 1;
  const column = open(corrupted);
  expect(column.get(20_000)).toBe(1);
  expect(getOutcome(() => column.get(70_000))).toBe('ERR_CORRUPT');
});

test('a valid frame that replaces another frame is detected', () => {
  const bytes = compress(createTypedArray(Int32Array, 2 * 65_536, (i) => i >> 16));
  const [first, second] = getSlices(open(bytes)).map(({ view }) => view.chunks[0].frame);
  bytes.copyWithin(first.byteOffset, second.byteOffset, second.byteOffset + second.byteLength);
  expect(getOutcome(() => decompress(bytes))).toBe('ERR_CORRUPT');
});

test('errors name a wrong signature, a newer version and an unknown encoding tag', () => {
  expect(() => open(Buffer.alloc(30, 1))).toThrow(/this is not lanepack data/);
  const newer = singleFrame.slice();
  newer.set([9, ~9], 3);
  expect(() => open(newer)).toThrow(
    expect.objectContaining({ code: 'ERR_UNSUPPORTED', message: expect.stringMatching(/version 9/) }),
  );
  const unknown = compress(Int32Array.of(4, 4), { level: 'fast' });
  unknown[unknown.length - 9] = 250;
  expect(() => decompress(recomputeChecksums(unknown))).toThrow(
    expect.objectContaining({ code: 'ERR_UNSUPPORTED', message: expect.stringMatching(/250/) }),
  );
});

test('a file with an unknown edition opens', () => {
  const bytes = compress(Int32Array.of(4, 5, 7));
  bytes[10] += 4 * 9;
  expect(decompress(open(recomputeChecksums(bytes)).slice(1).toBytes())).toEqual(Int32Array.of(5, 7));
});

test('a bit width of 65 is rejected, not clamped', () => {
  const bytes = BitPacked.encode(BigUint64Array.of(1n, 1n, 0n)).toBytes();
  const { packed } = getRootArray(open(bytes)).physical;
  bytes[packed.byteOffset - 1] = 65;
  expect(() => decompress(recomputeChecksums(bytes))).toThrow(/bit width is 65, expected 0 to 64/);
});

test('corrupt contents with a valid checksum return values or throw a LanepackError', () => {
  const random = createRandom(2);
  const outcomes = new Set();
  for (const ArrayType of [Uint8Array, Int32Array, Float64Array]) {
    for (const generate of Object.values(SHAPES)) {
      const bytes = compress(generate(ArrayType, 2100, random));
      for (let round = 0; round < 40; round++) {
        const corrupted = bytes.slice();
        const distance = Math.floor(random() ** 3 * (bytes.length - 14));
        corrupted[random() < 0.5 ? 10 + distance : bytes.length - 5 - distance] = random() * 256;
        const read = () => {
          const column = open(recomputeChecksums(corrupted));
          for (let row = 0; row < column.length; row += 97) column.get(row);
          column.toArray();
        };
        outcomes.add(getOutcome(read));
      }
    }
  }
  outcomes.delete('ERR_UNSUPPORTED');
  expect([...outcomes].sort()).toEqual(['ERR_CORRUPT', 'no error']);
});

test('bytes that change after open cause no out-of-bounds read, and fail verify', () => {
  const random = createRandom(3);
  for (const generate of Object.values(SHAPES)) {
    const bytes = compress(generate(Int32Array, 5000, random));
    const column = open(bytes);
    column.get(0);
    bytes.fill(0xff, 12);
    expect(['no error', 'ERR_CORRUPT']).toContain(getOutcome(() => column.decode()));
    expect(getOutcome(() => column.verify())).toBe('ERR_CORRUPT');
  }
});

test.each([1, 2, 3, 4, 5, 6, 7])('bytes open at offset %i of a pooled Buffer', (offset) => {
  const values = SHAPES.outliers(BigInt64Array, 1100, createRandom(offset));
  const view = Buffer.concat([Buffer.alloc(offset), compress(values)]).subarray(offset);
  expectSameBits(decompress(view), values);
  expect(open(view).get(1099)).toBe(values[1099]);
});

test('a slice serializes to the same bytes as its rows compressed directly', () => {
  const values = SHAPES.outliers(Int32Array, 200_000, createRandom(4));
  expectSameBits(Column.from(values).slice(70_000, 70_010).toBytes(), compress(values.slice(70_000, 70_010)));
});

test('presence bits that change after they were counted cause no read past the values', () => {
  const rows = Array.from({ length: 100 }, (_, i) => (i % 3 === 0 || i % 7 === 0 ? null : `row ${i}`));
  const bytes = compress(rows, { level: 'fast' });
  const column = open(bytes);
  column.get(0);
  const byteOffset = Buffer.from(bytes).indexOf(createBitmap(100, (i) => rows[i] !== null));
  expect(byteOffset).toBeGreaterThan(0);
  bytes.fill(0xff, byteOffset, byteOffset + 12);
  expect(decompress(column.slice(1).toBytes())).toEqual(rows.slice(1));
});
