import { Column, compress, decompress, open, t } from 'lanepack';
import { FoR } from 'lanepack/encodings';
import { DeltaScheme, RunEndScheme } from 'lanepack/schemes';
import { expect, test } from 'vitest';
import { forceScheme } from '../support/force-scheme.js';
import { getRootArray } from '../support/internals.js';
import {
  createBitmap,
  createRandom,
  createTypedArray,
  expectSameBits,
  NUMBER_ARRAYS,
  randomBits,
} from '../support/numbers.js';
import { SHAPES } from '../support/shapes.js';

const NULL_PATTERNS = {
  scattered: (random) => () => random() < 0.1,
  most: (random) => () => random() < 0.9,
  leading: () => (i) => i < 1100,
  'a whole block': () => (i) => i >= 1024 && i < 2048,
  'across a boundary': () => (i) => i >= 1020 && i <= 1030,
  all: () => () => true,
};

test.each(Object.entries(NULL_PATTERNS))(
  '%s: the contents of null slots and of validity padding do not affect the bytes',
  (_, pattern) => {
    const random = createRandom(5);
    for (const ArrayType of NUMBER_ARRAYS) {
      const values = SHAPES.blocks(ArrayType, 3301, random);
      const isNull = pattern(random);
      const nulls = Array.from(values, (_, i) => isNull(i));
      const randomValues = randomBits(ArrayType, values.length, random);
      const validity = createBitmap(values.length, (i) => !nulls[i]);
      const bytes = compress(values, { validity });
      const withGarbage = values.map((value, i) => (nulls[i] ? randomValues[i] : value));
      expectSameBits(compress(withGarbage, { validity: createBitmap(4000, (i) => !nulls[i]) }), bytes);
      const expected = createTypedArray(ArrayType, values.length, (i) => (nulls[i] ? 9 : values[i]));
      expectSameBits(decompress(bytes, { fill: 9 }), expected);
      expectSameBits(open(bytes).slice(1021, 3003).decode({ fill: 9 }), expected.slice(1021, 3003));
    }
  },
);

test('nulls affect neither the references nor the bit width', () => {
  const values = createTypedArray(Int32Array, 4096, (i) => (i >> 10) * 1e8 + ((i * 7) % 16));
  const validity = createBitmap(4096, (i) => i % 1024 > 70);
  const { references, differences } = getRootArray(FoR.encodeChunked(values, { validity })).values.physical;
  expect([0, 1, 2, 3].map((i) => references.getCached().get(i))).toEqual([0, 1e8, 2e8, 3e8]);
  expect(differences).toMatchObject({ bitWidth: 4, patches: undefined });
});

test.each([DeltaScheme, RunEndScheme])('$name preserves the positions of nulls', (scheme) => {
  const values = createTypedArray(Int32Array, 3000, (i) => 1000 + (i >> 3) * 3);
  const validity = createBitmap(3000, (i) => i < 1020 || i > 1030);
  const column = forceScheme(scheme, values, { validity });
  expect(column.encodings()).toContain(scheme.producedEncodings()[0]);
  expect(column.toArray()).toEqual(Array.from(values, (value, i) => (i < 1020 || i > 1030 ? value : null)));
});

test('decoding a null without a valid fill throws', () => {
  const column = Column.from(Int32Array.of(1, 2147483647, 3), { validity: Uint8Array.of(0b101) });
  expect(column.type).toEqual(t.nullable(t.i32));
  expect(() => column.decode()).toThrow(/fill/);
  expect(() => decompress(column.toBytes())).toThrow(/fill/);
  expect(column.decode({ fill: -1 })).toEqual(Int32Array.of(1, -1, 3));
  expect(column.slice(2).decode()).toEqual(Int32Array.of(3));
  expect(() => column.decode({ fill: 2 ** 31 })).toThrow(RangeError);
  expect(() => column.decode({ fill: 0.5 })).toThrow(RangeError);
  expect(() => column.decode({ fill: '0' })).toThrow(TypeError);
});

test('sparse nulls and runs of nulls take far less than one bit per row', () => {
  const values = new Int32Array(65_536);
  expect(compress(values, { validity: createBitmap(65_536, (i) => i % 997 > 0) }).length).toBeLessThan(300);
  expect(compress(values, { validity: createBitmap(65_536, (i) => i % 9001 < 4000) }).length).toBeLessThan(300);
});
