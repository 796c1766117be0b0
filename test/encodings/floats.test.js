import { Column, compress, decompress } from 'lanepack';
import { ALPRDScheme, ALPScheme, defaultSchemes } from 'lanepack/schemes';
import { describe, expect, test } from 'vitest';
import { Span } from '../../lib/addon/span.ts';
import { PrimitiveArray } from '../../lib/arrays/physical-array.ts';
import { AlpArray } from '../../lib/encodings/alp.ts';
import { NumericArray } from '../../lib/encodings/numeric.ts';
import { numberTypes } from '../../lib/types/numbers.ts';
import { forceScheme } from '../support/force-scheme.js';
import {
  createRandom,
  createTypedArray,
  expectRandomAccess,
  expectSameBits,
  FLOAT_ARRAYS,
  randomBits,
} from '../support/numbers.js';

function createWithSpecialValues(ArrayType, getValue) {
  const values = createTypedArray(ArrayType, 3000, getValue);
  values.set([-0, Infinity, -Infinity, 5e-324, 1e-45, Number.MAX_VALUE, 2 ** 63, -(2 ** 63), 2 ** 31, 2 ** 51], 0);
  if (ArrayType === Float64Array)
    new BigUint64Array(values.buffer).set([0x7ff8000000000123n, 0xfff0000000000001n], 1500);
  else new Uint32Array(values.buffer).set([0x7fc00123, 0xff800001], 1500);
  return values;
}

describe.each(FLOAT_ARRAYS)('%o', (ArrayType) => {
  test.each(defaultSchemes)('$name preserves signed zeros, NaN payloads and extreme values', (scheme) => {
    for (const values of [
      createTypedArray(ArrayType, 2000, (i) => [0, -0, -0, 0][(i >> 3) % 4]),
      createTypedArray(ArrayType, 2000, () => -0),
      createWithSpecialValues(ArrayType, (i) => (i >> 3) / 4),
      createWithSpecialValues(ArrayType, (i) => (i % 5) / 10),
    ]) {
      const column = forceScheme(scheme, values);
      expectSameBits(column.decode(), values);
      expectRandomAccess(column, values);
    }
  });

  test.each([
    ['i / 10', (i) => i / 10],
    ['i / 100', (i) => i / 100],
    ['i * 0.1', (i) => i * 0.1],
  ])('%s is encoded with ALP, and decode and get return the same bits', (_, getValue) => {
    const values = createTypedArray(ArrayType, 5001, getValue);
    const column = forceScheme(ALPScheme, values);
    expect(column.encodings()[0]).toMatch(/^lanepack\.alp(\.narrow)?$/);
    expectSameBits(column.decode(), values);
    expectRandomAccess(column, values);
  });

  test('any integer decodes as (integer * 10^f) * 10^-e, rounded at each step, for every pair of exponents', () => {
    const isDouble = ArrayType === Float64Array;
    const round = isDouble ? (x) => x : Math.fround;
    const integers = randomBits(isDouble ? BigInt64Array : Int32Array, 37, createRandom(3));
    for (let e = 0; e <= (isDouble ? 23 : 10); e++) {
      for (let f = 0; f <= e; f++) {
        const [multiplier, inverse] = [round(Number(`1e${f}`)), round(Number(`1e-${e}`))];
        const expected = createTypedArray(
          ArrayType,
          37,
          (i) => round(round(Number(integers[i])) * multiplier) * inverse,
        );
        const alp = new AlpArray(ArrayType.BYTES_PER_ELEMENT, e, f, new PrimitiveArray(Span.of(integers)), undefined);
        const actual = new ArrayType(37);
        alp.read(0, 37, actual, 0);
        expectSameBits(actual, expected);
        expectRandomAccess(new NumericArray(isDouble ? numberTypes.f64 : numberTypes.f32, alp), expected);
      }
    }
  });

  test('full-precision floats of both signs use ALP-RD, with patches for rare exponents', () => {
    const random = createRandom(4);
    const values = createWithSpecialValues(ArrayType, () => (random() < 0.5 ? -1 : 1) * (1 + random()) * Math.SQRT1_2);
    const column = Column.from(values, { schemes: [ALPRDScheme] });
    expect(column.encodings()[0]).toBe('lanepack.alprd');
    expect(column.explain()).toContain('patch values');
    expectSameBits(column.decode(), values);
    expectRandomAccess(column, values);
  });
});

test('a narrow sample does not narrow a column with one large value', () => {
  const values = createTypedArray(Float64Array, 20_000, (i) => (i === 19_999 ? 2 ** 31 : (i * 7919) % 10_007));
  expectSameBits(decompress(compress(values)), values);
});
