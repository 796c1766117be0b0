import * as fc from 'fast-check';
import { t } from 'lanepack';
import { expect, test } from 'vitest';
import { withScratch } from '../../lib/addon/scratch.ts';
import { Span } from '../../lib/addon/span.ts';
import { PrimitiveArray } from '../../lib/arrays/physical-array.ts';
import { BitmapArray } from '../../lib/encodings/bitmap.ts';
import { CachedChild } from '../../lib/encodings/cached-child.ts';
import { computeKeys } from '../../lib/encodings/cross-column/keys.ts';
import { DictionaryArray } from '../../lib/encodings/dictionary.ts';
import { MaskedArray } from '../../lib/encodings/masked.ts';
import { createNumericArray } from '../../lib/encodings/numeric.ts';
import { RunEndArray } from '../../lib/encodings/run-end.ts';
import { createRandom, generateArray, randomInt } from '../support/numbers.js';

const createPrimitive = (values) => new PrimitiveArray(Span.of(Uint32Array.from(values)));
const createNumbers = (physical) => createNumericArray(t.u32, physical);

function expectKeys(array, rows) {
  const keysByValue = new Map();
  const expected = rows.map((value) => keysByValue.getOrInsert(value, keysByValue.size));
  withScratch(() => {
    const { keys, keyCount } = computeKeys(array);
    expect(keyCount).toBe(keysByValue.size);
    expect(rows.findIndex((_, row) => keys.get(row) !== expected[row])).toBe(-1);
  });
}

test('keys are in order of first appearance, for values of any spread and count', () => {
  const counts = fc.constantFrom(1, 2, 300, 1500, 9000, 65_536);
  const property = fc.property(
    counts,
    counts,
    fc.constantFrom(1, 3, 65_521),
    fc.nat(),
    (length, distinctCount, step, seed) => {
      const random = createRandom(seed);
      const rows = generateArray(length, (row) => step * randomInt(random, Math.min(row + 1, distinctCount)));
      expectKeys(createNumbers(createPrimitive(rows)), rows);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test('keys of runs do not depend on where the runs end', () => {
  const runs = new RunEndArray(7, createPrimitive([2, 3, 4, 7]), createPrimitive([9, 9, 5, 9]));
  expectKeys(createNumbers(runs), [9, 9, 9, 5, 9, 9, 9]);
});

test.each([[[7, 8, 9]], [[7, 8, 7]]])('keys of a dictionary of %j follow its values', (entries) => {
  const codes = [2, 0, 2, 1, 0];
  const array = new DictionaryArray(new CachedChild(createPrimitive(entries)), createPrimitive(codes));
  expectKeys(
    createNumbers(array),
    codes.map((code) => entries[code]),
  );
});

test.each([5, 65_536])('null has a key of its own among slots with %i distinct values', (distinctCount) => {
  const slots = generateArray(65_536, (row) => row % distinctCount);
  const validity = BitmapArray.wrap(slots.length, Span.of(new Uint8Array(slots.length / 8).fill(0b11110111)));
  const array = new MaskedArray(t.nullable(t.u32), validity, createNumbers(createPrimitive(slots)));
  expectKeys(
    array,
    slots.map((value, row) => (row % 8 === 3 ? null : value)),
  );
});
