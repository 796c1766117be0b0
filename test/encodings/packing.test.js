import { createHash } from 'node:crypto';
import { decompress } from 'lanepack';
import { BitPacked, FoR } from 'lanepack/encodings';
import { describe, expect, test } from 'vitest';
import { getRootArray } from '../support/internals.js';
import { createRandom, createTypedArray, expectRandomAccess, expectSameBits, viewBytes } from '../support/numbers.js';
import blocks from './fastlanes-blocks.json' with { type: 'json' };

const getPhysicalRoot = (column) => getRootArray(column).physical;
const spanToArray = (span) => Array.from({ length: span.length }, (_, i) => span.get(i));

function expectRoundTrip(column, values) {
  expectSameBits(decompress(column.toBytes()), values);
  expectRandomAccess(column, values);
}

describe.each([
  ['u8', Uint8Array],
  ['u16', Uint16Array],
  ['u32', Uint32Array],
  ['u64', BigUint64Array],
])('%s', (name, ArrayType) => {
  test('every width sums exactly, also with every bit set', () => {
    const random = createRandom(2);
    for (let width = 1n; width <= 8 * ArrayType.BYTES_PER_ELEMENT; width++) {
      const getValue = (row) =>
        (2n ** width - 1n) & (row < 1024 ? -1n : BigInt(Math.floor(random() * 2 ** 52)) * 4099n);
      const values = createTypedArray(ArrayType, 2048, getValue);
      const expected = values.reduce((sum, value) => sum + BigInt(value), 0n);
      expect(BitPacked.encode(values).sum({ bigint: true })).toBe(expected);
    }
  });

  test('every width packs to the bytes of the fastlanes crate, and reads back', () => {
    const hashes = blocks[name].map((_, i) => {
      const values = createTypedArray(
        ArrayType,
        1024,
        (row) => BigInt.asUintN(64, BigInt(row + 1) * 0x9e3779b97f4a7c15n) >> BigInt(63 - i),
      );
      const column = BitPacked.encode(values);
      expectRoundTrip(column, values);
      const { packed, bitWidth } = getPhysicalRoot(column);
      expect(bitWidth).toBe(i + 1);
      const bytes = viewBytes(packed.array).subarray(packed.byteOffset, packed.byteOffset + packed.byteLength);
      return createHash('sha256').update(bytes).digest('hex').slice(0, 16);
    });
    expect(hashes).toEqual(blocks[name]);
    expect(hashes).toHaveLength(8 * ArrayType.BYTES_PER_ELEMENT);
  });
});

const createBlocks = (ranges, random = createRandom(1)) =>
  createTypedArray(Uint32Array, 1024 * ranges.length, (i) => {
    const [base, size] = ranges[i >> 10];
    return base + (i % 1024 === 5 ? 0 : Math.floor(random() * size));
  });

test('blocks of 3, 20 and 4 bits start at 0, 384 and 2944', () => {
  const values = createBlocks([8, 1_000_001, 16].map((size) => [0, size]));
  const column = BitPacked.encodeBlocked(values);
  expect(column.encodings()[0]).toBe('fastlanes.bitpacked.v2');
  expect(getPhysicalRoot(column).bitWidth).toBeUndefined();
  expect(spanToArray(getPhysicalRoot(column).blockOffsets.getCached())).toEqual([0, 384, 2944, 3456]);
  expectRoundTrip(column, values);
});

test('equal widths and equal references are written as version 1', () => {
  const values = createBlocks([1, 2, 3].map(() => [700, 16]));
  expect(FoR.encodeChunked(values).encodings()).toEqual(['fastlanes.for', 'fastlanes.bitpacked']);
  expect(FoR.encodeChunked(values, { packed: false }).encodings()).toEqual(['fastlanes.for', 'lanepack.raw']);
  expect(getPhysicalRoot(BitPacked.encodeBlocked(values))).toMatchObject({ bitWidth: 10, blockOffsets: undefined });
});

test('each block uses its own reference and width, also when two start at the same byte', () => {
  const bases = [100, 7, 4_000_000_000, 55];
  const values = createBlocks([4, 2 ** 31, 1, 512].map((size, i) => [bases[i], size]));
  const column = FoR.encodeChunked(values);
  const { references, differences } = getPhysicalRoot(column);
  expect(spanToArray(references.getCached()).map((element) => element >>> 0)).toEqual(bases);
  expect(spanToArray(differences.blockOffsets.getCached())).toEqual([0, 2, 33, 33, 42].map((bits) => 128 * bits));
  expectRoundTrip(column, values);
});

test('references and offsets are compressed as children', () => {
  const values = createBlocks(Array.from({ length: 64 }, (_, i) => [1000 * i, 2 << (i % 5)]));
  const { references, differences } = getPhysicalRoot(FoR.encodeChunked(values));
  expect(references.array.encoding.id).toBe('lanepack.sequence');
  expect(differences.blockOffsets.array.encoding.id).not.toBe('lanepack.raw');
});

test('one large value among zeros is a patch at width 0', () => {
  const values = createTypedArray(Int32Array, 1024, (i) => (i === 700 ? 1e9 : 0));
  const column = BitPacked.encodeBlocked(values);
  expect(getPhysicalRoot(column)).toMatchObject({ bitWidth: 0, patches: { count: 1 } });
  expectRoundTrip(column, values);
});

test('outliers below and above the reference range are patches, unless a wider bit width is smaller', () => {
  const random = createRandom(2);
  const createWithOutliers = (n) =>
    createTypedArray(Int32Array, 1024, (i) => (i % n ? Math.floor(random() * 8) : i % (2 * n) ? 120 : -120));
  expect(getPhysicalRoot(FoR.encodeChunked(createWithOutliers(64))).differences).toMatchObject({
    bitWidth: 3,
    patches: { count: 16 },
  });
  expect(getPhysicalRoot(FoR.encodeChunked(createWithOutliers(3))).differences).toMatchObject({
    bitWidth: 8,
    patches: undefined,
  });
});

test('a block of only patches may precede a block with none', () => {
  const values = createTypedArray(Uint32Array, 40 * 1024, (i) => (i < 1024 ? 4e9 + i : i % 4));
  const column = BitPacked.encode(values);
  expect(getPhysicalRoot(column)).toMatchObject({ bitWidth: 2, patches: { count: 1024 } });
  expectRoundTrip(column, values);
});

test('a slice of a slice applies the patches at block boundaries', () => {
  const values = createTypedArray(Int32Array, 4000, (i) => ([0, 1023, 1024, 3000].includes(i) ? 1e9 + i : i % 7));
  expectRoundTrip(FoR.encodeChunked(values).slice(1000, 3500).slice(20, 1500), values.slice(1020, 2500));
});

test('negative numbers round-trip through plain bit-packing', () => {
  expect(BitPacked.encode(Int32Array.of(5, -1, 3)).toArray()).toEqual([5, -1, 3]);
});

test('floats are rejected by the direct encoders', () => {
  expect(() => FoR.encode(Float64Array.of(1))).toThrow(/holds integers, not f64/);
});

test.each([0, 16, 4])('an output larger than the cache is correct at byte offset %i', (offset) => {
  const values = new Uint32Array(8_400_000);
  for (let i = 0; i < values.length; i++)
    values[i] = i % 70_001 === 0 ? 4e9 : (i >> 10) * 977 + (Math.imul(i, 40503) & 63);
  const into = new Uint32Array(new ArrayBuffer(values.byteLength + offset), offset);
  expectSameBits(FoR.encodeChunked(values).decode({ into }), values);
});
