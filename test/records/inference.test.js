import { runInNewContext } from 'node:vm';
import * as fc from 'fast-check';
import { Column, compress, decompress, open, t } from 'lanepack';
import { expect, test } from 'vitest';
import { inferType } from '../../lib/builders/infer.ts';
import { generateArray } from '../support/numbers.js';
import { expectColumn, expectRows } from '../support/rows.js';

const getTypeName = (rows) => Column.from(rows).type.name;

const { value: anyValue } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(null, true, false, -0, Number.NaN, '\ud800', ''),
    fc.double(),
    fc.string({ maxLength: 3 }),
    fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n),
    fc.date({ noInvalidDate: true }),
    fc.uint8Array({ maxLength: 3 }),
    fc.array(tie('value'), { maxLength: 3 }),
    fc
      .array(fc.tuple(fc.constantFrom('a', 'b', '1', '__proto__', 'toString', 'constructor'), tie('value')), {
        maxLength: 3,
      })
      .map(Object.fromEntries),
  ),
}));

test('any JSON values, Dates, bigints and bytes round-trip, under the type inferred from all rows', async () => {
  const property = fc.property(
    fc.array(anyValue, { minLength: 1, maxLength: 8 }),
    fc.nat(60),
    (distinctRows, spacing) => {
      // Each new kind of row follows a run of known ones, so that the sampled schema is wrong.
      const rows = [
        ...distinctRows.flatMap((kind) => generateArray(1 + spacing, () => kind)),
        ...generateArray(700, (i) => distinctRows[i % distinctRows.length]),
      ];
      for (const wrapped of [rows.slice(0, 50), rows.map((value) => ({ value }))]) {
        const column = Column.from(wrapped);
        expect(column.type.name).toBe(inferType(wrapped).name);
        expectRows(column.toArray(), wrapped);
      }
    },
  );
  await fc.assert(property, { seed: 7, numRuns: 60 });
});

test.each([
  [[], 'never'],
  [[1, 2], 'f64'],
  [[null, null], 'nullable(never)'],
  [[1n, -1n], 'i64'],
  [[1n, 2n ** 64n - 1n], 'u64'],
  [[true, null], 'nullable(bool)'],
  [[new Date(5), null], 'nullable(date)'],
  [[1, undefined, null], 'optional(nullable(f64))'],
  [['a', 1, [], null], 'nullable(union(f64, string, list(never)))'],
  [[{}, {}], 'struct({})'],
  [
    [
      { a: 1, c: 1 },
      { a: 1, b: 'x', c: null },
    ],
    'struct({a: f64, b: optional(string), c: nullable(f64)})',
  ],
])('%o is %s', (rows, name) => {
  expect(getTypeName(rows)).toBe(name);
  expectColumn(Column.from(rows), rows);
  expectRows(decompress(compress(rows)), rows);
});

test('the last of 100,000 small integers can change the type', () => {
  const small = generateArray(100_000, (i) => i % 100);
  for (const last of [0.5, -0, 2 ** 31, null, 'x']) {
    const rows = small.with(-1, last);
    expectRows(decompress(compress(rows)), rows);
    expect(() => compress(rows, { type: t.i32 })).toThrow(/^Row 99999: /);
  }
});

test.each([1n, 'x', null, undefined, [1], Uint8Array.of(1), new Date(0), { n: 2n ** 63n }, { n: 3 }, { n: 1n, m: 1 }])(
  'the last of many objects can change the type with %o',
  (last) => {
    for (const commonValue of [1, [2], { n: 1n }]) {
      const rows = generateArray(1000, (i) => (i < 999 ? { v: commonValue } : last === undefined ? {} : { v: last }));
      expectRows(decompress(compress(rows)), rows);
    }
  },
);

test('a key set to undefined is absent, and a hole in an Array is undefined', () => {
  expect(decompress(compress([{ a: undefined, b: 1 }]))).toStrictEqual([{ b: 1 }]);
  expect(decompress(compress([{ a: undefined, b: 1 }], { type: t.struct({ b: t.u8 }) }))).toStrictEqual([{ b: 1 }]);
  expect(decompress(compress([{ a: undefined, b: 1 }], { type: t.map(t.u8) }))).toStrictEqual([{ b: 1 }]);
  expect(decompress(compress(new Array(2)))).toStrictEqual([undefined, undefined]);
});

test('Dates round-trip over their whole range, and an invalid Date stays invalid', () => {
  const timestamps = [8.64e15, -8.64e15, 0, Number.NaN];
  expect(decompress(compress(timestamps.map((time) => new Date(time)))).map(Number)).toEqual(timestamps);
});

test('objects with varying keys are maps, whose size is linear in their entries', () => {
  for (const count of [200, 30_000]) {
    const rows = generateArray(count, (i) => ({
      id: i,
      scores: { [`user${i}`]: { [`game${i}`]: i }, shared: { won: 1 } },
    }));
    const bytes = compress(rows);
    expect(open(bytes).type.name).toBe(
      'struct({id: f64, scores: struct({shared: struct({won: f64}), ...: map(f64)})})',
    );
    expect(bytes.length).toBeLessThan(500 + 30 * count);
    expectRows(decompress(bytes), rows);
  }
  const wideRow = Object.fromEntries(generateArray(300, (i) => [`field${i}`, i]));
  expect(Column.from([wideRow, wideRow]).type.kind).toBe('struct');
});

test('values from another realm, and objects with no prototype, are treated as plain values', () => {
  const rows = runInNewContext(
    'Array.from({ length: 50 }, () => ({ at: new Date(1), tags: ["a"], raw: Uint8Array.of(1) }))',
  );
  expect(decompress(compress(rows))[49]).toStrictEqual({ at: new Date(1), tags: ['a'], raw: Uint8Array.of(1) });
  expect(decompress(compress([Object.assign(Object.create(null), { a: 1 })]))).toStrictEqual([{ a: 1 }]);
});

class Point {
  x = 1;
}

const cycle = { name: 'loop' };
cycle.self = [cycle];

test.each([
  [() => 1, /^Row 600, field a\.b\[1\]: a function cannot be stored/],
  [Symbol('s'), /^Row 600, field a\.b\[1\]: a symbol cannot be stored/],
  [2n ** 64n, /^Row 600, field a\.b\[1\]: 18446744073709551616n does not fit 64 bits/],
  [new WeakMap(), /^Row 600, field a\.b\[1\]: WeakMap.* cannot be stored losslessly/],
  [new Point(), /^Row 600, field a\.b\[1\]: Point.* declare a type/],
  [cycle, /^Row 600, field a\.b\[1\]\.self\[0\].*holds itself/],
])('%o has no type, and the error names its row and path', (value, message) => {
  const rows = generateArray(600, () => ({ a: { b: [{ x: 1 }, [1]] } }));
  expect(() => compress([...rows, { a: { b: [0, value] } }])).toThrow(message);
});

test('values may be nested 200 deep, with a union and nulls at every level, and no deeper', () => {
  const nestValue = (depth, leaf) => (depth === 0 ? leaf : { a: nestValue(depth - 1, leaf) });
  const rows = generateArray(200, (depth) => [
    nestValue(depth + 1, 1),
    nestValue(depth + 1, null),
    nestValue(depth, {}),
  ]).flat();
  const column = Column.from(rows);
  expectRows(column.toArray(), rows);
  expectRows(decompress(column.slice(590).toBytes(), { maxBytes: 1e6 }), rows.slice(590));
  expect(column.get(597)).toEqual(rows[597]);
  expect(column.encodings()).toContain('lanepack.variants');
  expect(() => compress([nestValue(201, 1)])).toThrow(RangeError);
});

test('a declared type accepts class instances, typed arrays as lists, and integers as bigints', () => {
  const type = t.struct({ at: t.struct({ x: t.i64 }), vector: t.list(t.f32), small: t.u8 });
  const bytes = compress([{ at: new Point(), vector: Float32Array.of(0.5), small: 7n }], { type });
  expect(decompress(bytes)).toStrictEqual([{ at: { x: 1n }, vector: [0.5], small: 7 }]);
});

test.each([
  [t.i64, 2n ** 63n, RangeError, '9223372036854775808n does not fit i64'],
  [t.u64, -1, RangeError, '-1 does not fit u64'],
  [t.i64, 0.5, RangeError, '0.5 does not fit i64'],
  [t.u8, 256, RangeError, '256 does not fit u8'],
  [t.i32, -0, RangeError, '-0 does not fit i32'],
  [t.u32, Number.NaN, RangeError, 'NaN does not fit u32'],
  [t.f32, 0.1, RangeError, '0.1 does not fit f32'],
  [t.f64, 2n ** 53n + 1n, RangeError, 'does not fit f64'],
  [t.f64, '1', TypeError, "expected a number (f64), got '1'"],
  [t.string, null, TypeError, 'expected a string, got null'],
  [t.nullable(t.date), undefined, TypeError, 'expected a Date, got undefined'],
  [t.struct({ a: t.u8 }), { a: 1, b: 2 }, TypeError, 'field b: the type has no such field'],
  [t.struct({ a: t.u8, 'b c': t.bool }), { a: 1 }, TypeError, 'field ["b c"]: expected a boolean, got undefined'],
  [t.struct({}), new Date(0), TypeError, 'expected an object'],
  [t.map(t.u8), new Map([['a', 1]]), TypeError, 'expected a plain object'],
  [t.tuple(t.u8, t.u8), [1, 2, 3], TypeError, 'expected an Array of 2'],
  [t.result(t.u8, t.string), { tag: 'okay', value: 1 }, TypeError, "field tag: expected one of [ 'ok', 'err' ]"],
  [t.result(t.u8, t.string), { tag: 'ok', value: 1, note: 2 }, TypeError, 'field note: the type has no such field'],
  [t.union(t.u8, t.string), true, TypeError, 'expected union(u8, string), got true'],
  [t.list(t.u8), new Array(2 ** 31), RangeError, 'a list holds at most'],
])('conversion error %#', (type, value, kind, message) => {
  for (const attempt of [() => compress([value], { type }), () => Column.builder(type).push(value)]) {
    expect(attempt).toThrow(kind);
    expect(attempt).toThrow(message);
  }
});

test('a typed array takes another declared type if every visible value fits', () => {
  const values = Int32Array.of(1, -5, 200);
  expect(decompress(compress(values, { type: t.i64 }))).toEqual(BigInt64Array.of(1n, -5n, 200n));
  expect(decompress(compress(values, { type: t.repeats(t.i32) }))).toEqual(values);
  expect(() => compress(values, { type: t.u8 })).toThrow('Row 1: -5 does not fit u8');
  const bytes = compress(values, { type: t.u8, validity: Uint8Array.of(0b101) });
  expect(decompress(bytes, { fill: 9 })).toEqual(Uint8Array.of(1, 9, 200));
  expect(() => compress(values, { type: t.string })).toThrow(TypeError);
});

test('invalid types are rejected on construction', () => {
  expect(() => t.union(t.u8, t.f64)).toThrow(/cannot tell f64/);
  expect(() => t.list('string')).toThrow(/must be a type made with t/);
  expect(() => t.map(t.string, t.u8)).toThrow(/keys are strings/);
  expect(() => t.timestamp('days')).toThrow(RangeError);
  expect(() => t.enum(Object.fromEntries(generateArray(257, (i) => [i, t.u8])))).toThrow(RangeError);
  expect(() => compress([1], { type: 'f64' })).toThrow(/must be a type made with t/);
  expect(() => compress([], { type: t.list(t.optional(t.u8)), edition: 'core' })).toThrow(
    /cannot express optional\(u8\)/,
  );
});

test('a wide record with a sampled schema gets the type inferred from all rows', () => {
  const createWideRow = (keys) => Object.fromEntries(Array.from({ length: keys }, (_, i) => [`k${i}`, i]));
  const same = Array(100).fill(createWideRow(100));
  expect(Column.from(same).type.names).toHaveLength(100);
  expect(Column.from([...same, createWideRow(99)]).type.fields.k99.kind).toBe('optional');
  expect(Column.from([...same.slice(0, 20), ...Array(1000).fill(createWideRow(1))]).type.name).toBe(
    'struct({k0: f64, ...: f64})',
  );
});
