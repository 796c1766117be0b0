import { Column, t } from 'lanepack';
import { EntropyScheme } from 'lanepack/schemes';
import { expect, test } from 'vitest';
import { withScratch } from '../../lib/addon/scratch.ts';
import { Span } from '../../lib/addon/span.ts';
import { PartitionTreeArray } from '../../lib/encodings/partition-tree.ts';
import { decodeFile } from '../format/reference-decoder/file.js';
import {
  createRandom,
  createTypedArray,
  expectRandomAccess,
  expectSameBits,
  INTEGER_ARRAYS,
  pickRandom,
} from '../support/numbers.js';

const ID = 'lanepack.partitiontree';

const randomBits = (random, width) =>
  BigInt.asUintN(width, (BigInt(Math.floor(random() * 2 ** 32)) << 32n) | BigInt(Math.floor(random() * 2 ** 32)));

/** Each takes a random number generator and the bits of an element, and returns a bigint. */
const DISTRIBUTIONS = {
  'log-uniform': (random, bits) => randomBits(random, Math.floor(random() * (bits + 1))),
  'two-sided geometric': (random) => BigInt(Math.floor(Math.log2(1 - random())) * (random() < 0.5 ? 1 : -1)),
  'distant clusters': (random, bits) =>
    (BigInt(Math.floor(random() ** 2 * 4)) << BigInt(bits - 2)) + randomBits(random, 2),
  'spikes with rare values between them': (random, bits) =>
    random() < 0.001 ? randomBits(random, bits - 1) : BigInt(Math.floor(random() * 3)) << BigInt(bits - 3),
};

const COMPARISONS = { '==': (a, b) => a === b, '!=': (a, b) => a !== b, '<': (a, b) => a < b, '>=': (a, b) => a >= b };

/** A sum, and a comparison with one of the values. */
function expectSameResults(column, values, random) {
  expect(column.sum({ bigint: true })).toBe(values.reduce((sum, value) => sum + BigInt(value), 0n));
  const operand = pickRandom(random, values);
  const [operator, matches] = pickRandom(random, Object.entries(COMPARISONS));
  const expectedRows = Uint32Array.from(values.keys()).filter((row) => matches(values[row], operand));
  expectSameBits(column.compare(operator, operand).indices(), expectedRows);
}

const cases = Object.keys(DISTRIBUTIONS).flatMap((name) => ['balanced', 'compact'].map((level) => [name, level]));

test.each(cases)('%s values round-trip at level %s, whole, in ranges and one by one', (name, level) => {
  const random = createRandom(name.length);
  for (const ArrayType of INTEGER_ARRAYS) {
    const bits = 8 * ArrayType.BYTES_PER_ELEMENT;
    const toElement = (value) => (bits === 64 ? value : Number(BigInt.asIntN(bits, value)));
    const values = ArrayType.from({ length: 2000 + Math.floor(random() * 9000) }, () =>
      toElement(DISTRIBUTIONS[name](random, bits)),
    );
    const column = Column.from(values, { level, schemes: [EntropyScheme] });
    expect(column.encodings()).toEqual([ID]);
    expectSameBits(column.decode(), values);
    expectSameBits(decodeFile(column.toBytes()).values, values);
    expectRandomAccess(column, values, 1);
    for (let i = 0; i < 20; i++) {
      const start = Math.floor(random() * values.length);
      const end = start + Math.ceil(random() ** 3 * (values.length - start));
      expectSameBits(column.slice(start, end).decode(), values.subarray(start, end));
      expectSameResults(column.slice(start, end), values.subarray(start, end), random);
    }
    expectSameResults(column, values, random);
  }
});

test('compact is within 4% of the entropy of a geometric distribution', () => {
  const random = createRandom(1);
  const values = createTypedArray(Int32Array, 65_536, () => Math.floor(Math.log(1 - random()) / Math.log(0.9)));
  const entropyBits = -(0.9 * Math.log2(0.9) + 0.1 * Math.log2(0.1)) / 0.1;
  expect(8 * Column.from(values, { level: 'compact' }).toBytes().length).toBeLessThan(
    1.04 * entropyBits * values.length,
  );
});

test('a child of several pages is read across their boundaries', () => {
  const random = createRandom(2);
  const rows = Array.from({ length: 7 }, () => Array.from({ length: 20_001 }, () => Math.floor(2 ** (20 * random()))));
  const column = Column.from(rows, { type: t.list(t.u32) });
  expect(column.encodings()).toContain(ID);
  expect([column.toArray(), column.get(3), decodeFile(column.toBytes()).values]).toEqual([rows, rows[3], rows]);
});

test.each([
  [[9, 0, 0], 'bit width of a partition tree is 9, expected at most 8'],
  [[8, 0, 0], 'page size of a partition tree is 3, expected at least 6'],
  [[0, 0, 0], 'page size of a partition tree is 3, expected 2'],
  [[255, 4, 0, 15, 0, 1, 0, 2], 'right count of a partition tree is 4, expected 1 to 3'],
  [[255, 1, 0, 3, 0, 1, 0, 2], 'right count of a partition tree is 1, expected 2'],
])('the page %j is rejected by both readers', (bytes, message) => {
  const array = new PartitionTreeArray(1, 4, [Span.of(Uint8Array.from(bytes))]);
  expect(() => withScratch(() => array.decode(0, 4))).toThrow(message);
  expect(() => array.get(0)).toThrow(message);
});
