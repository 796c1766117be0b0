import { Column, decompress, t } from 'lanepack';
import { FoR } from 'lanepack/encodings';
import { describe, expect, test } from 'vitest';
import { expectColumn } from '../support/rows.js';
import { COLUMN_FACTORIES } from './column-factories.js';

const createRange = (from, to) => Array.from({ length: to - from + 1 }, (_, i) => from + i);

describe.each([...COLUMN_FACTORIES, ['FoR.encode', (rows, type) => FoR.encode(rows, { type })]])(
  '%s',
  (_, createColumn) => {
    test.each([
      [[-128, 127], t.i8, t.i16],
      [[-100, 100], t.i8, t.i32],
      [[250, 3, 9], t.u8, t.u16],
      [[-120, 120], t.i32, t.i8],
      [createRange(-100, 99), t.i32, t.i8],
    ])('values that fit are unchanged (%#)', (rows, from, to) => {
      expect(createColumn(rows, from).cast(to).decode()).toEqual(to.array.from(rows));
    });

    test('a value that does not fit throws at the call', () => {
      expect(() => createColumn([100, 200], t.i16).cast(t.i8)).toThrow(new RangeError('Row 1: 200 does not fit i8'));
      expect(() => createColumn([90, 190], t.i16).cast(t.i8)).toThrow(RangeError);
      expect(() => createColumn([1, -1], t.i8).cast(t.u8)).toThrow(RangeError);
      expect(() => createColumn([2n ** 53n + 1n], t.i64).cast(t.f64)).toThrow(RangeError);
    });

    test('a reference, patch or entry that no visible row uses cannot fail a cast', () => {
      expect(createColumn([-9, 4, 6], t.i32).slice(1).cast(t.u32).toArray()).toEqual([4, 6]);
      const column = createColumn(createRange(-5, 9), t.i32);
      expect(column.filter(column.compare('>=', 5)).cast(t.u32).toArray()).toEqual(createRange(5, 9));
      const patched = createColumn(
        createRange(0, 1023).map((i) => (i === 700 ? 1e9 : i % 2)),
        t.i32,
      );
      expect([patched.slice(0, 700).cast(t.u8).sum(), patched.cast(t.u64).get(700)]).toEqual([350, 10n ** 9n]);
    });
  },
);

test('a float is never rounded', () => {
  for (const [value, type] of [
    [0.5, t.i32],
    [-0, t.i32],
    [Number.NaN, t.i64],
    [2 ** 63, t.i64],
    [0.1, t.f32],
  ]) {
    expect(() => Column.from([value]).cast(type)).toThrow(/^Row 0: /);
  }
  const exact = [0.5, -0, Number.NaN, Infinity];
  expect(Column.from(exact).cast(t.f32).toArray()).toEqual(exact);
});

test('a change of nullability keeps the encodings, and fails only on a visible null', () => {
  const column = FoR.encodeChunked(Int32Array.from(createRange(0, 3000)));
  expect(column.cast(t.nullable(t.i32)).cast(t.i32).encodings()).toEqual(column.encodings());
  for (const [rows, type] of [
    [[null, 1, 2], t.f64],
    [[null, 'a', 'b'], t.string],
    [[undefined, true, false], t.bool],
  ]) {
    expect(() => Column.from(rows).cast(type)).toThrow(/^Row 0: expected/);
    expectColumn(Column.from(rows).slice(1).cast(type), rows.slice(1));
  }
});

test('a cast between time types preserves the instant', () => {
  const dates = Column.from([new Date(1500), null]);
  const micros = dates.cast(t.nullable(t.timestamp('us', 'UTC')));
  expect([micros.toArray(), dates.cast(t.nullable(t.i64)).toArray()]).toEqual([
    [1_500_000n, null],
    [1500n, null],
  ]);
  expect(micros.cast(t.nullable(t.date)).toArray()).toEqual(dates.toArray());
  expect(() => micros.cast(t.nullable(t.timestamp('s')))).toThrow('Row 0: 1500000n does not fit timestamp(s)');
  expect(Column.from([1500]).cast(t.date).toArray()).toEqual([new Date(1500)]);
  for (const time of [0.5, 9e15]) expect(() => Column.from([time]).cast(t.date)).toThrow(RangeError);
  expect(() => Column.from([2n ** 62n], { type: t.timestamp('s') }).cast(t.timestamp('ns'))).toThrow(RangeError);
});

test('records and nested values are cast field by field', () => {
  const rows = [300, 1, 2].map((n) => ({ n, at: [new Date(1000 * n)], name: `${n}` }));
  const type = t.struct({ name: t.nullable(t.string), n: t.u8, at: t.list(t.timestamp('s')) });
  expect(() => Column.from(rows).cast(type)).toThrow('Row 0, field n: 300 does not fit u8');
  const cast = Column.from(rows).slice(1).cast(type);
  const expected = [1, 2].map((n) => ({ name: `${n}`, n, at: [BigInt(n)] }));
  expectColumn(cast, expected);
  expect([decompress(cast.toBytes()), cast.field('n').decode()]).toEqual([expected, Uint8Array.of(1, 2)]);
  expect(() => Column.from(rows).cast(t.struct({ n: t.f64 }))).toThrow(TypeError);
});

test('a cast preserves instants inside maps, tuples, enums and unions', () => {
  const createType = (time) => t.tuple(t.map(time), t.result(time, t.string), t.union(time, t.string));
  const createRow = (time) => [{ key: time }, { tag: 'ok', value: time }, time];
  const column = Column.from([createRow(2n)], { type: createType(t.timestamp('s')) });
  expect(column.cast(createType(t.timestamp('ms'))).toArray()).toEqual([createRow(2000n)]);
});

test('a cast keeps the typed array container, and does not parse strings', () => {
  expect(decompress(Column.from(Int32Array.of(1, 2)).cast(t.u8).toBytes())).toEqual(Uint8Array.of(1, 2));
  expect(() => Column.from(['1']).cast(t.i32)).toThrow(TypeError);
  expect(() => Column.from([1]).cast('i32')).toThrow(TypeError);
});

test('a cast between container types preserves instants', () => {
  const [ms, s] = [t.timestamp('ms'), t.timestamp('s')];
  const pairs = [
    [t.struct({ a: ms }), t.map(s), (a) => ({ a })],
    [t.map(ms), t.struct({ a: s }), (a) => ({ a })],
    [t.list(ms), t.tuple(s, s), (a) => [a, a]],
    [t.tuple(ms, ms), t.list(s), (a) => [a, a]],
    [t.enum({ at: ms }), t.struct({ tag: t.string, value: s }), (value) => ({ tag: 'at', value })],
    [t.struct({ tag: t.string, value: ms }), t.enum({ at: s }), (value) => ({ tag: 'at', value })],
  ];
  for (const [type, targetType, wrapValue] of pairs) {
    expect(
      Column.from([wrapValue(3000n)], { type })
        .cast(targetType)
        .toArray(),
    ).toEqual([wrapValue(3n)]);
    expect(() => Column.from([wrapValue(1n)], { type }).cast(targetType)).toThrow(/1n does not fit timestamp\(s\)/);
  }
});
