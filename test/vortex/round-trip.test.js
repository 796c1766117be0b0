import { Column, decompress, t } from 'lanepack';
import { fromVortex, toVortex } from 'lanepack/vortex';
import { describe, expect, test } from 'vitest';
import { createRandom, expectSameBits, FLOAT_ARRAYS, viewBytes } from '../support/numbers.js';
import { expectColumn, expectRows } from '../support/rows.js';
import { SHAPES } from '../support/shapes.js';
import { createNumberSamples, createOtherSamples, createRandomSamples } from './samples.js';

const roundTrip = (column, options) => fromVortex(toVortex(column, options));
const containsBytes = (file, bytes) => viewBytes(file).includes(bytes);

describe.each([
  ['core', { edition: 'core' }, {}],
  ['latest', {}, {}],
  ['v2', {}, { v2: true }],
])('from %s', (name, compressOptions, exportOptions) => {
  test('every shape round-trips with its type', () => {
    for (const { type, rows } of [
      ...createNumberSamples(2100, 2, name.length),
      ...createOtherSamples(1100, name.length),
    ]) {
      const column = roundTrip(Column.from(rows, { type, ...compressOptions }), exportOptions);
      expect(column.type.name).toBe(type.name);
      expectRows(column.toArray(), rows);
    }
  });

  test('floats keep their bits', () => {
    for (const ArrayType of FLOAT_ARRAYS) {
      for (const generate of Object.values(SHAPES)) {
        const values = generate(ArrayType, 2100, createRandom(3));
        expectSameBits(roundTrip(Column.from(values, compressOptions), exportOptions).decode(), values);
      }
    }
  });
});

test('random types round-trip, whole and sliced', () => {
  for (const [i, { type, rows }] of createRandomSamples(120).entries()) {
    const column = Column.from(rows, { type, edition: i % 2 ? 'core' : 'latest' });
    expect(roundTrip(column).type.name).toBe(type.name);
    expectColumn(roundTrip(column), rows);
    const start = rows.length >> 2;
    expectRows(roundTrip(column.slice(start)).toArray(), rows.slice(start));
  }
});

test('a core column keeps its packed bytes, and only v2 keeps a bit width for each block', () => {
  const values = SHAPES.blocks(Int32Array, 70_000, createRandom(1));
  const [core, latest] = ['core', 'latest'].map((edition) => Column.from(values, { edition }));
  const getPackedBytes = (column) => viewBytes(column.toBytes()).subarray(2000, 30_000);
  expect(containsBytes(toVortex(core), getPackedBytes(core))).toBe(true);
  expect(containsBytes(toVortex(latest, { v2: true }), getPackedBytes(latest))).toBe(true);
  expect(containsBytes(toVortex(latest, { v2: true }), 'fastlanes.bitpacked.v2')).toBe(true);
  expect(containsBytes(toVortex(latest), '.v2')).toBe(false);
});

test('no patch of a file lies below its reference, which Vortex assumes to be the minimum', () => {
  const values = SHAPES.blocks(Uint32Array, 3000, createRandom(2)).map((value, row) => (row % 500 === 7 ? 3 : value));
  const { references, perBlock } = Column.getData(roundTrip(Column.from(values), { v2: true })).slices[0].view.array
    .physical;
  expect(Column.from(values).encodings()).toContain('fastlanes.for.v2');
  for (let row = 7; row < 3000; row += 500) {
    expect((references?.getCached().get(perBlock ? row >> 10 : 0) ?? 0) >>> 0).toBeLessThanOrEqual(3);
  }
});

test('slices, filters and slices of a file contain no data from other rows', () => {
  const rows = Array.from({ length: 5000 }, (_, i) => (i < 100 ? 'secret' : `kind ${i % 3}`));
  const column = Column.from(rows);
  expect(containsBytes(toVortex(column), 'secret')).toBe(true);
  for (const rest of [column.slice(100), column.filter(column.compare('!=', 'secret')), roundTrip(column).slice(100)]) {
    expect(containsBytes(toVortex(rest), 'secret')).toBe(false);
    expectRows(roundTrip(rest).toArray(), rows.slice(100));
  }
});

test('many short columns are merged, around a long one that is copied', () => {
  const arrays = Array.from({ length: 201 }, (_, i) =>
    new Int32Array(i === 100 ? 9000 : 10).map((_, k) => (i * k) % 7),
  );
  const file = toVortex(Column.concat(arrays.map((values) => Column.from(values, { edition: 'core' }))));
  expect(file.length).toBeLessThan(7000);
  expectSameBits(fromVortex(file).decode(), Int32Array.from(arrays.flatMap((values) => [...values])));
});

test('an absent value becomes null, and forced layouts are dropped', () => {
  const type = t.struct({ a: t.optional(t.nullable(t.f64)), b: t.repeats(t.optional(t.lookbacks(t.string))) });
  const column = roundTrip(Column.from([{ a: 1 }, { a: null, b: 'x' }, { b: 'x' }], { type }));
  expect(column.type.name).toBe('struct({a: nullable(f64), b: nullable(string)})');
  expect(column.toArray()).toEqual([
    { a: 1, b: null },
    { a: null, b: 'x' },
    { a: null, b: 'x' },
  ]);
});

test('row groups of different types are written under their common type', () => {
  const halves = [[{ a: 1 }], [{ a: null, b: ['x'] }]].map(([row]) => Column.from(new Array(5000).fill(row)));
  const column = roundTrip(Column.concat(halves));
  expect([column.get(0), column.get(9999)]).toEqual([
    { a: 1, b: null },
    { a: null, b: ['x'] },
  ]);
});

test('`field` wraps the column in a table', () => {
  expect(roundTrip(Column.from(Int8Array.of(1, -2)), { field: 'n' }).toArray()).toEqual([{ n: 1 }, { n: -2 }]);
});

test('numbers that came from a file decompress to their typed array', () => {
  expect(decompress(roundTrip(Column.from(Uint16Array.of(1, 2))).toBytes())).toEqual(Uint16Array.of(1, 2));
});

test.each([
  [[{ x: 1 }, { x: 'a' }], TypeError, 'Vortex cannot hold union(f64, string), in field x'],
  [[{ x: ['\ud800'] }], RangeError, 'Vortex cannot hold a string with a lone surrogate, in field x'],
  [[{ x: new Date(Number.NaN) }], RangeError, 'Vortex cannot hold an invalid Date, in field x'],
  [[{ '\ud800': 1 }], TypeError, 'which has a lone surrogate'],
])('the error names a value that Vortex cannot hold: %#', (rows, ErrorType, message) => {
  const write = () => toVortex(Column.from(rows));
  expect(write).toThrow(ErrorType);
  expect(write).toThrow(message);
});

test('invalid arguments throw TypeError or RangeError', () => {
  const column = Column.from([1, 2]);
  expect(() => toVortex([1, 2])).toThrow('takes a Column');
  expect(() => toVortex(column, { field: 1 })).toThrow(TypeError);
  expect(() => toVortex(column, { v2: 'yes' })).toThrow(TypeError);
  expect(() => toVortex(column, { feild: 'a' })).toThrow(/toVortex has no option 'feild'.*'field'/);
  expect(() => fromVortex(toVortex(column), { maxbytes: 1 })).toThrow(/fromVortex has no option.*'maxBytes'/);
  const { length } = toVortex(column);
  expect(toVortex(column, { maxBytes: length }).length).toBe(length);
  expect(() => toVortex(column, { maxBytes: length - 1 })).toThrow(`maxBytes is ${length - 1}`);
  expect(() => fromVortex('file.vortex')).toThrow(TypeError);
  expect(() => fromVortex(toVortex(column), { type: t.string })).toThrow('hold f64, not string');
  expect(() => fromVortex(toVortex(column), { maxBytes: 15 })).toThrow(RangeError);
});

test('fixed sizes under a null are written from the core edition, whose slot for it is empty', () => {
  const type = t.nullable(t.struct({ vector: t.fixedSizeList(t.f32, 2), hash: t.fixedSizeBinary(1) }));
  const rows = [{ vector: Float32Array.of(1, 2), hash: Uint8Array.of(7) }, null];
  expectRows(fromVortex(toVortex(Column.from(rows, { type, edition: 'core' }))).toArray(), rows);
  const vectors = rows.map((row) => row?.vector ?? null);
  const column = Column.from(vectors, { type: t.nullable(t.fixedSizeList(t.f32, 2)), edition: 'core' });
  expectRows(fromVortex(toVortex(column)).toArray(), vectors);
});
