import { t } from 'lanepack';
import { expect, test } from 'vitest';
import { withScratch } from '../../lib/addon/scratch.ts';
import { Span } from '../../lib/addon/span.ts';
import { PrimitiveArray } from '../../lib/arrays/physical-array.ts';
import { encodeStrings } from '../../lib/arrays/text-encode.ts';
import { toOwnedArray } from '../../lib/compute/filter.ts';
import { createTableTake } from '../../lib/compute/take-table.ts';
import { BitPackedArray } from '../../lib/encodings/bit-packed.ts';
import { RunEndArray } from '../../lib/encodings/run-end.ts';
import { TextDictionaryArray } from '../../lib/encodings/text/dictionary.ts';

const createU32Array = (...values) => new PrimitiveArray(Span.of(Uint32Array.from(values)));

test('get finds a last run that ends beyond a sliced array, before and after its index is built', () => {
  const sliced = new RunEndArray(5000, createU32Array(10, 5000), createU32Array(1, 2)).slice(0, 3000);
  const rows = Array.from({ length: 3000 }, (_, row) => row);
  expect(rows.map((row) => sliced.get(row))).toEqual(rows.map((row) => (row < 10 ? 1 : 2)));
});

test('a dense take rejects a code that would select an entry of the next dictionary', () => {
  const createSlice = (entry, code) => {
    const entries = withScratch(() => toOwnedArray(encodeStrings([entry]), t.string));
    return { array: new TextDictionaryArray(entries, createU32Array(code)), start: 0, end: 1 };
  };
  const slices = [createSlice('a', 1), createSlice('b', 0)];
  expect(() => withScratch(() => createTableTake(slices, t.string))).toThrow('code is 1, expected less than 1');
});

test('get rejects block offsets that the kernel rejects', () => {
  const array = new BitPackedArray(1024, Span.of(new Uint32Array(64)), createU32Array(0, 130), undefined);
  expect(() => array.read(0, 1024, new Uint32Array(1024), 0)).toThrow('block offsets[1] is 130');
  expect(() => array.get(0)).toThrow('block offsets[1] is 130');
});
