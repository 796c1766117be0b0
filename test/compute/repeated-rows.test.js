// A take that repeats large rows stores each of them once.
import { Column, compress, decompress, Mask, open } from 'lanepack';
import { fromArrow, toArrow } from 'lanepack/arrow';
import { expect, test } from 'vitest';
import { createRandom, generateArray } from '../support/numbers.js';

const createText = (id, length) => `${id}`.padEnd(length, 'x');

const ROW_FACTORIES = Object.entries({
  strings: createText,
  binaries: (id, length) => new Uint8Array(length).fill(id),
  'nullable strings': (id, length) => (id % 3 === 0 ? null : createText(id, length)),
  vectors: (id, length) => new Float32Array(length / 4).fill(id),
  lists: (id, length) => [createText(id, length), 'last'],
  Maps: (id, length) => new Map([[id, createText(id, length)]]),
  'nullable structs': (id, length) =>
    id % 3 === 0 ? null : { id, inner: id % 2 ? { text: createText(id, length) } : {}, absent: null },
});

test.each(ROW_FACTORIES)('repeated %s have the right values', (_, createRow) => {
  const random = createRandom(1);
  const rows = generateArray(8, (id) => createRow(id, 1000));
  const indices = generateArray(100, () => Math.floor(random() * rows.length));
  const expected = indices.map((index) => rows[index]);
  const taken = Column.concat([open(compress(rows.slice(0, 5))), open(compress(rows.slice(5)))]).take(indices);
  expect(taken.toArray()).toEqual(expected);
  expect([...taken.slice(7, 90)]).toEqual(expected.slice(7, 90));
  expect(taken.get(99)).toEqual(expected[99]);
  expect(taken.take([50, 3]).toArray()).toEqual([expected[50], expected[3]]);
  const isOdd = (_, index) => index % 2 === 1;
  expect(taken.filter(Mask.from(expected.map(isOdd))).toArray()).toEqual(expected.filter(isOdd));
  expect(decompress(taken.toBytes())).toEqual(expected);
  expect(fromArrow(toArrow(taken)).toArray()).toEqual(fromArrow(toArrow(Column.from(expected))).toArray());
});

test.each(ROW_FACTORIES)('repeated %s take no memory for their copies', (_, createRow) => {
  const column = open(compress([createRow(0, 4), createRow(1, 100_000)]));
  const initialBytes = process.memoryUsage().arrayBuffers;
  const taken = column.take(new Uint32Array(60_000).fill(1));
  expect(() => taken.toArray()).toThrow(/maxBytes is 1073741824/);
  for (let row = 0; row < taken.length; row += 1000) taken.get(row);
  const filtered = taken.filter(Mask.from(generateArray(taken.length, (row) => row % 2 === 0)));
  for (let row = 0; row < filtered.length; row += 500) filtered.get(row);
  expect(filtered.get(29_999)).toEqual(column.get(1));
  expect(process.memoryUsage().arrayBuffers - initialBytes).toBeLessThan(100e6);
});
