import { createHash } from 'node:crypto';
import { Column, compress, decompress, estimate, open } from 'lanepack';
import { BitPackingScheme, defaultSchemes, editions, FoRScheme } from 'lanepack/schemes';
import { expect, test } from 'vitest';
import { getSlices } from '../support/internals.js';
import {
  createBitmap,
  createRandom,
  createTypedArray,
  expectSameBits,
  NUMBER_ARRAYS,
  randomBits,
} from '../support/numbers.js';
import { SHAPES } from '../support/shapes.js';

const MAIN_CHILDREN = ['values', 'differences', 'integers', 'quotients', 'codes'];

/** Returns the encodings on the path from the root to the leaf that holds the values, without auxiliary children. */
function getEncodingChain(column) {
  const ids = [];
  let node = getSlices(column)[0].view.chunks[0].describeEncodings('values');
  for (; node; node = node.children.find(({ name }) => MAIN_CHILDREN.includes(name)))
    ids.push(node.id.replace(/^\w+\./, ''));
  return ids.join(' > ');
}

test.each([Uint8Array, Int32Array, BigInt64Array, Float32Array, Float64Array])(
  'the selected encodings for %o',
  (ArrayType) => {
    const chains = Object.entries(SHAPES).map(([name, generate]) => [
      name,
      getEncodingChain(Column.from(generate(ArrayType, 20_000, createRandom(1)), { level: 'fast' })),
    ]);
    expect(Object.fromEntries(chains)).toMatchSnapshot();
  },
);

test('the bytes are the same on every instruction set and in every process', () => {
  const hash = createHash('sha256');
  const random = createRandom(2);
  for (const ArrayType of NUMBER_ARRAYS) {
    for (const generate of Object.values(SHAPES)) {
      const values = generate(ArrayType, 1 + Math.floor(random() ** 2 * 9000), random);
      hash.update(compress(values, { level: 'fast' }));
      hash.update(compress(values, { validity: createBitmap(values.length, () => random() < 0.8), edition: 'core' }));
    }
  }
  expect(hash.digest('hex')).toMatchSnapshot();
});

const createSteppedBlocks = (length, random = createRandom(3)) =>
  createTypedArray(Int32Array, length, (i) => (((i >> 10) * 7919) % 1000) * 1e6 + Math.floor(random() * 16));

test('per-block references are selected where they narrow the blocks, although the column minimum is zero', () => {
  const values = createSteppedBlocks(1_000_000);
  const column = Column.from(values);
  expect(getEncodingChain(column)).toBe('for.v2 > bitpacked');
  expect((8 * column.toBytes().length) / values.length).toBeLessThan(4.1);
  expect(FoRScheme.v2().estimate(values)).toBeLessThan(FoRScheme.v1().estimate(values) / 5);
});

test('60,000 floats with 3,000 distinct values are dictionary-encoded', () => {
  const random = createRandom(4);
  const pool = Array.from({ length: 3000 }, () => random() * Math.E);
  expect(
    getEncodingChain(Column.from(createTypedArray(Float64Array, 60_000, () => pool[Math.floor(random() * 3000)]))),
  ).toMatch(/^dict/);
});

test('a zero that first appears late does not prevent a dictionary', () => {
  const random = createRandom(4);
  for (let input = 0; input < 40; input++) {
    const pool = Array.from({ length: 8000 }, () => random() * Math.E);
    const values = createTypedArray(Float64Array, 60_000, () => pool[Math.floor(random() * pool.length)]);
    values[59_000] = 0;
    expect(getEncodingChain(Column.from(values))).toMatch(/^dict/);
  }
});

test('epoch milliseconds in whole minutes use the divisor and delta schemes', () => {
  const random = createRandom(5);
  let time = 1_700_000_040_000;
  const values = createTypedArray(Float64Array, 30_000, () => (time += 60_000 * (1 + Math.floor(random() * 4))));
  expect(getEncodingChain(Column.from(values))).toMatch(/^alp > multiples > delta/);
  expect(compress(values).length).toBeLessThan(30_000 * 0.28);
});

test('an unrepresentative sample does not make the output larger than raw', () => {
  const values = randomBits(Float64Array, 65_536, createRandom(6));
  for (let i = 10 * 1024; i < 11 * 1024; i++) values[i] = values[i + 22 * 1024] = values[i + 43 * 1024] = i / 10;
  const bytes = compress(values);
  expect(bytes.length).toBeLessThanOrEqual(values.byteLength + 32);
  expectSameBits(decompress(bytes), values);
});

test.each(NUMBER_ARRAYS)('random %o grows by at most the framing overhead', (ArrayType) => {
  for (const length of [0, 1, 5, 1000, 65_536, 200_000]) {
    const values = randomBits(ArrayType, length, createRandom(length));
    const overhead = length <= 65_536 ? 32 : 32 + 64 * Math.ceil(length / 65_536);
    expect(compress(values).length).toBeLessThanOrEqual(values.byteLength + overhead);
    expect(estimate(values)).toBe(compress(values).length);
  }
});

test('schemes start as version 1, and refine to what the ids allow', () => {
  for (const [scheme, id] of [
    [FoRScheme, 'fastlanes.for'],
    [BitPackingScheme, 'fastlanes.bitpacked'],
  ]) {
    expect(scheme.producedEncodings()).toEqual([id]);
    expect(scheme.v2().producedEncodings()).toEqual([id, `${id}.v2`]);
    expect(scheme.v1().refine(editions.latest).producedEncodings()).toEqual([id, `${id}.v2`]);
    expect(scheme.v2().refine('core').producedEncodings()).toEqual([id]);
    expect(scheme.refine([id, `${id}.v2`]).producedEncodings()).toEqual([id, `${id}.v2`]);
  }
});

test('a list of schemes replaces the default, and is refined', () => {
  const values = SHAPES.blocks(Int32Array, 9000, createRandom(7));
  expect(getEncodingChain(Column.from(values, { schemes: [FoRScheme.v1()] }))).toBe('for.v2 > bitpacked.v2');
  expect(getEncodingChain(Column.from(values, { schemes: [FoRScheme.v2()], edition: 'core' }))).toBe('for > bitpacked');
  expect(Column.from(values, { schemes: [] }).encodings()).toEqual(['lanepack.raw']);
  expect(Column.from(new Int32Array(99), { schemes: [] }).encodings()).toEqual(['lanepack.constant']);
  expectSameBits(compress(values, { schemes: defaultSchemes.toReversed() }), compress(values));
  expect(() => compress(values, { schemes: ['for'] })).toThrow(TypeError);
  expect(() => compress(values, { edition: 'newest' })).toThrow(/no edition 'newest'/);
});

test('the core edition writes only its own ids, in slices too', () => {
  const random = createRandom(8);
  for (const ArrayType of [Int16Array, BigUint64Array, Float64Array]) {
    for (const generate of Object.values(SHAPES)) {
      const validity = createBitmap(5000, (i) => i % 700 > 0);
      const column = Column.from(generate(ArrayType, 5000, random), { edition: 'core', validity });
      const ids = [...column.encodings(), ...open(column.slice(100).toBytes()).encodings()];
      expect(ids.filter((id) => !editions.core.has(id))).toEqual([]);
    }
  }
});

test('a sample of narrow blocks does not select delta where frame-of-reference is smaller', () => {
  const random = createRandom(9);
  const sampled = [10, 32, 53];
  const values = Int32Array.from({ length: 65_536 }, (_, row) => {
    const block = row >> 10;
    return block * 1e7 + (sampled.includes(block) ? (row % 1024) + random() * 512 : random() * 2 ** 16);
  });
  expect(compress(values).length).toBeLessThanOrEqual(compress(values, { schemes: [FoRScheme] }).length);
});
