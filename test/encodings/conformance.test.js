// Every physical encoding must pass the same checks, as a root and as a child.
import * as fc from 'fast-check';
import { Column, decompress, estimate, open } from 'lanepack';
import { BitPacked, FoR } from 'lanepack/encodings';
import { defaultSchemes } from 'lanepack/schemes';
import { expect, test } from 'vitest';
import { physicalEncodings } from '../../lib/encodings/registry.ts';
import { forcePages, forceScheme } from '../support/force-scheme.js';
import {
  createBitmap,
  createRandom,
  createTypedArray,
  expectRandomAccess,
  expectSameBits,
  INTEGER_ARRAYS,
  NUMBER_ARRAYS,
  viewBytes,
} from '../support/numbers.js';
import { SHAPES } from '../support/shapes.js';

const LENGTHS = [1, 2, 63, 64, 65, 1023, 1024, 1025, 2049, 4200];

const DIRECT_ENCODERS = {
  'FoR.encode': FoR.encode,
  'FoR.encodeChunked': FoR.encodeChunked,
  'FoR.encode, unpacked': (values, options) => FoR.encode(values, { ...options, packed: false }),
  'FoR.encodeChunked, unpacked': (values, options) => FoR.encodeChunked(values, { ...options, packed: false }),
  'BitPacked.encode': BitPacked.encode,
  'BitPacked.encodeBlocked': BitPacked.encodeBlocked,
};

const ENCODERS = [
  ['the default', Column.from, NUMBER_ARRAYS],
  ['the core edition', (values, options) => Column.from(values, { ...options, edition: 'core' }), NUMBER_ARRAYS],
  ['pages', forcePages, NUMBER_ARRAYS],
  ...Object.entries(DIRECT_ENCODERS).map(([name, encode]) => [name, encode, INTEGER_ARRAYS]),
  ...defaultSchemes.map((scheme) => [
    scheme.name,
    (values, options) => forceScheme(scheme.refine('latest'), values, options),
    NUMBER_ARRAYS,
  ]),
];

/** Decodes rows `[start, end)` into the middle of a buffer, and checks that the surrounding bytes are unchanged. */
function expectDecodesRange(column, values, start, end) {
  const byteWidth = values.BYTES_PER_ELEMENT;
  const buffer = new Uint8Array((end - start + 40) * byteWidth).fill(0xa5);
  const into = new values.constructor(buffer.buffer, 3 * byteWidth, end - start);
  column.slice(start, end).decode({ into });
  expectSameBits(into, values.subarray(start, end));
  viewBytes(into).fill(0xa5);
  expect(buffer.every((byte) => byte === 0xa5)).toBe(true);
}

function expectConforms(column, values, random) {
  const { length } = values;
  expectSameBits(column.decode(), values);
  expectRandomAccess(column, values, length > 1100 ? 7 : 1);
  const start = Math.floor(random() * length);
  const end = start + Math.ceil(random() * (length - start));
  expectDecodesRange(column, values, start, end);
  expectDecodesRange(column, values, 0, length);
  expectSameBits(decompress(column.slice(start, end).toBytes()), values.subarray(start, end));
}

const rootEncodingIds = new Set();

test.each(ENCODERS)('%s round-trips every distribution of every type', (name, encode, arrayTypes) => {
  const random = createRandom(name.length * 131 + name.charCodeAt(1));
  for (const ArrayType of arrayTypes) {
    for (const generate of Object.values(SHAPES)) {
      const values = generate(ArrayType, LENGTHS[Math.floor(random() * LENGTHS.length)], random);
      const column = encode(values);
      rootEncodingIds.add(column.encodings()[0]);
      expectConforms(column, values, random);
    }
  }
});

test('every physical encoding was the root of a column in the preceding tests', () => {
  expect([...rootEncodingIds].sort()).toEqual([...physicalEncodings.map(({ id }) => id), 'lanepack.small'].sort());
});

test.each(ENCODERS)(
  '%s round-trips boundary lengths and the minimum and maximum of every type',
  (_, encode, arrayTypes) => {
    for (const ArrayType of arrayTypes) {
      const signBit = 2n ** BigInt(8 * ArrayType.BYTES_PER_ELEMENT - 1);
      const limits = ArrayType.name.includes('Uint') ? [0n, 2n * signBit - 1n] : [-signBit, signBit - 1n];
      for (const length of [0, 1, 2, 65, 1025]) {
        for (const first of [0, 1]) {
          const values = createTypedArray(ArrayType, length, (i) => limits[(i + first) % 2]);
          const column = encode(values);
          expectSameBits(column.decode(), values);
          expectRandomAccess(column, values, 64 + 1);
        }
      }
    }
  },
);

test('any encoder, distribution, length and null pattern matches a plain Array', async () => {
  const pickFrom = (list) => fc.nat(list.length - 1).map((i) => list[i]);
  const cases = fc.tuple(
    pickFrom(ENCODERS),
    fc.nat(),
    pickFrom(Object.values(SHAPES)),
    fc.integer({ min: 1, max: 5000 }),
  );
  const property = fc.property(
    cases,
    pickFrom([0, 0.02, 0.5, 0.98, 1]),
    ([encoder, seed, generate, length], nullProbability) => {
      const [, encode, arrayTypes] = encoder;
      const random = createRandom(seed);
      const values = generate(arrayTypes[seed % arrayTypes.length], length, random);
      const model = Array.from(values, (value) => (random() < nullProbability ? null : value));
      const column = open(encode(values, { validity: createBitmap(length, (i) => model[i] !== null) }).toBytes());
      const start = Math.floor(random() * length);
      expect(column.nullCount).toBe(model.filter((value) => value === null).length);
      expectRandomAccess(column, model, 3);
      const rest = column.slice(start).toArray();
      expect(rest.length).toBe(length - start);
      expect(rest.findIndex((value, i) => !Object.is(value, model[start + i]))).toBe(-1);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test.each(Object.entries(SHAPES))('%s spans row groups, and is estimated exactly', (_, generate) => {
  const random = createRandom(7);
  for (const ArrayType of [Int32Array, Float64Array]) {
    const values = generate(ArrayType, 65_536 + 3000, random);
    const column = Column.from(values);
    expect(estimate(values)).toBe(column.toBytes().length);
    expectSameBits(column.decode(), values);
    expectRandomAccess(column, values, 211);
    expectDecodesRange(column, values, 60_001, 66_000);
  }
});
