import { Column, compress, decompress, open } from 'lanepack';
import { TuplesScheme } from 'lanepack/schemes';
import { expect, test, vi } from 'vitest';
import { Span } from '../../lib/addon/span.ts';
import { PrimitiveArray } from '../../lib/arrays/physical-array.ts';
import { TuplesArray } from '../../lib/encodings/tuples.ts';
import { forceScheme } from '../support/force-scheme.js';
import {
  createRandom,
  createTypedArray,
  expectRandomAccess,
  expectSameBits,
  generateArray,
  INTEGER_ARRAYS,
  randomInt,
} from '../support/numbers.js';
import { generateMotifs } from '../support/shapes.js';

const toArray = (values) => new PrimitiveArray(Span.of(values));

test.each(INTEGER_ARRAYS)('every range of rows of a %o decodes as the model does', (ArrayType) => {
  const random = createRandom(ArrayType.name.length);
  for (const shift of ArrayType.BYTES_PER_ELEMENT === 8 ? [1, 2] : [1, 2, 3]) {
    const size = 2 ** shift;
    const entries = createTypedArray(ArrayType, 3 * size, () => randomInt(random, 120));
    const codes = new Uint16Array(Math.ceil(27 / size)).map(() => randomInt(random, 3));
    const expected = new ArrayType(27).map((_, row) => entries[size * codes[row >> shift] + (row % size)]);
    const array = new TuplesArray(27, shift, toArray(entries), toArray(codes));
    for (let start = 0; start < 27; start++) {
      for (let end = start + 1; end <= 27; end++) {
        const actual = new ArrayType(27);
        array.read(start, end, actual, start * ArrayType.BYTES_PER_ELEMENT);
        expectSameBits(
          actual,
          new ArrayType(27).map((zero, row) => (row >= start && row < end ? expected[row] : zero)),
        );
      }
    }
  }
});

test.each(INTEGER_ARRAYS)('the scheme round-trips a %o whose last tuple is partial', (ArrayType) => {
  const random = createRandom(ArrayType.name.length);
  const values = generateMotifs(ArrayType, 20_001 + randomInt(random, 7), random);
  const column = forceScheme(TuplesScheme, values);
  expect(column.encodings()[0]).toBe('lanepack.tuples');
  expectSameBits(column.decode(), values);
  expectSameBits(column.slice(8189, 16_387).decode(), values.subarray(8189, 16_387));
  expectRandomAccess(column, values, 13);
  expect(column.compare('==', values[5]).count()).toBe(values.filter((value) => value === values[5]).length);
});

test.each([0, 4, 9])('a code outside the entries, for row %i, is corrupt', (row) => {
  const codes = new Uint16Array(3).fill(1, row >> 2, (row >> 2) + 1);
  const array = new TuplesArray(10, 2, toArray(new Int32Array(4)), toArray(codes));
  expect(() => array.read(1, 10, new Int32Array(9), 0)).toThrow('expected less than 1');
  expect(() => array.get(row)).toThrow('code is 1, expected less than 1');
});

test('get on deltas that are tuples decodes each block once', () => {
  const random = createRandom(9);
  let total = 0;
  const values = generateMotifs(Int32Array, 8192, random).map((difference) => (total += difference));
  const column = open(compress(values, { level: 'compact' }));
  expect(column.encodings()).toEqual(expect.arrayContaining(['lanepack.delta', 'lanepack.tuples']));
  const read = vi.spyOn(Column.getData(column).slices[0].view.array.physical, 'read');
  const rows = generateArray(500, () => randomInt(random, values.length));
  expect(rows.map((row) => column.get(row))).toEqual(rows.map((row) => values[row]));
  expect(read).toHaveBeenCalledTimes(8);
});

test('compact codes a skewed flag in less than a bit', () => {
  const random = createRandom(3);
  const flags = Uint8Array.from(generateArray(60_000, () => random() < 0.15));
  const bytes = compress(flags, { level: 'compact' });
  expect(open(bytes).encodings()).toContain('lanepack.tuples');
  // The entropy is 0.61 bits.
  expect((8 * bytes.length) / flags.length).toBeLessThan(0.68);
  expectSameBits(decompress(bytes), flags);
  expect(Column.from(flags).encodings()).not.toContain('lanepack.tuples');
});
