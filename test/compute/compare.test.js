import { Column, compress, Mask, open, t } from 'lanepack';
import { BitPacked, FoR } from 'lanepack/encodings';
import { describe, expect, test } from 'vitest';
import { createRandom, createTypedArray, INTEGER_ARRAYS, NUMBER_ARRAYS } from '../support/numbers.js';
import { COLUMN_FACTORIES } from './column-factories.js';
import { expectAggregates, expectMask, modelCompare, modelIsIn, OPERATORS } from './model.js';

const getRowIndices = (mask) => [...mask.indices()];

/** Repeats the rows, so that every scheme accepts their length. */
const repeatRows = (rows) => Array.from({ length: 400 }, () => rows).flat();

describe.each(COLUMN_FACTORIES)('%s', (_, createColumn) => {
  /** The matcher returns the matching indices within `rows`, and checks the match count of all repetitions. */
  const createMatcher = (rows, type) => {
    const column = createColumn(repeatRows(rows), type);
    return (method, ...args) => {
      const found = getRowIndices(column[method](...args));
      const first = found.filter((row) => row < rows.length);
      expect(found.length).toBe(400 * first.length);
      return first;
    };
  };

  test('a constant is never wrapped or truncated to fit', () => {
    const rows = createMatcher([10, 20, null], t.nullable(t.u8));
    expect([rows('compare', '<', 300), rows('compare', '>', -1)]).toEqual([
      [0, 1],
      [0, 1],
    ]);
    expect([rows('compare', '==', 266), rows('compare', '==', 10.5), rows('isIn', [266, 10.5])]).toEqual([[], [], []]);
    expect([rows('compare', '<', 10.5), rows('compare', '!=', 10n), rows('isNull')]).toEqual([[0], [1], [2]]);
    const matchWide = createMatcher([2n ** 53n, 2n ** 53n + 1n], t.i64);
    expect([matchWide('compare', '==', 2 ** 53), matchWide('compare', '>', 2 ** 53)]).toEqual([[0], [1]]);
  });

  test('decimals compare as JS numbers do', () => {
    const rows = createMatcher([0.1, 0.3, Number.NaN, Infinity], t.f64);
    expect([rows('compare', '==', 0.1 + 0.2), rows('compare', '>', 0.25)]).toEqual([[], [1, 3]]);
    expect([rows('between', -Infinity, Infinity), rows('isIn', [Number.NaN])]).toEqual([[0, 1, 3], [2]]);
    expect(createMatcher([Math.fround(0.1)], t.f32)('compare', '==', 0.1)).toEqual([]);
  });

  test('min/max pruning is correct for NaN and -0', () => {
    const negativeNaN = new Float64Array(BigUint64Array.of(0xfff8n << 48n).buffer)[0];
    for (const nan of [Number.NaN, negativeNaN]) {
      expect(createMatcher([nan, 1, 2], t.f64)('compare', '<', 3)).toEqual([1, 2]);
      expect(createMatcher([5, nan, 5], t.f64)('compare', '!=', 5)).toEqual([1]);
    }
    expect(createMatcher([-0], t.f64)('compare', '==', 0)).toEqual([0]);
    expect(createMatcher([0, -0, 1], t.f64)('isIn', [0, 2, 3, 4, 5, 6, 7, 8, 9, 10])).toEqual([0, 1]);
  });

  test('the padding of the last block is ignored', () => {
    const sevens = createColumn(new Array(1025).fill(7), t.u32);
    expect([sevens.compare('==', 0).count(), sevens.compare('!=', 0).not().count()]).toEqual([0, 0]);
    expect([sevens.min(), sevens.sum()]).toEqual([7, 7175]);
  });
});

test.each(INTEGER_ARRAYS)('the mask bits of a block of %o are in row order', (ArrayType) => {
  const values = createTypedArray(ArrayType, 1024, (i) => (ArrayType.BYTES_PER_ELEMENT === 1 ? Math.min(i, 127) : i));
  for (const encode of [BitPacked.encode, FoR.encodeChunked]) {
    expect(getRowIndices(encode(values).compare('<', 100))).toEqual([...new Array(100).keys()]);
  }
});

test.each([Uint8Array, Uint16Array, Uint32Array, BigUint64Array])(
  'compare and aggregates are correct at every bit width of %o',
  (ArrayType) => {
    const random = createRandom(3);
    for (let width = 0; width <= 8 * ArrayType.BYTES_PER_ELEMENT; width++) {
      const max = 2n ** BigInt(width) - 1n;
      const values = createTypedArray(ArrayType, 1100, (i) =>
        i % 9 === 0 ? max : (max * BigInt(Math.floor(random() * 999))) / 999n,
      );
      const [column, rows] = [BitPacked.encodeBlocked(values), [...values]];
      expectMask(column.compare('>', max / 2n), modelCompare(rows, '>', max / 2n));
      expectMask(column.compare('==', max), modelCompare(rows, '==', max));
      expectAggregates(column, rows);
    }
  },
);

test('isIn finds members in a narrow range, around zero and in a wide range', () => {
  const random = createRandom(8);
  for (const spread of [100, 16_382, 16_383, 16_384, 1e9]) {
    const rows = Array.from({ length: 1000 }, (_, i) =>
      i < 4 ? [-50, spread - 50, spread - 49, -51][i] : Math.floor(random() * spread) - 50,
    );
    const members = [rows[0], rows[1], ...rows.slice(10, 40)];
    expectMask(Column.from(rows, { type: t.i32, schemes: [] }).isIn(new Set(members)), modelIsIn(rows, members));
  }
});

test('a dictionary compares by value, and a slice inherits no statistic', () => {
  const column = Column.from(repeatRows(['z', 'a', null, 'm']));
  expect(column.encodings()).toContain('lanepack.textdict');
  const first = column.slice(0, 4);
  expect([getRowIndices(first.compare('<', 'n')), getRowIndices(first.compare('!=', 'absent'))]).toEqual([
    [1, 3],
    [0, 1, 3],
  ]);
  expect([first.slice(1).max(), first.slice(3).nullCount, column.max()]).toEqual(['m', 0, 'z']);
});

test('strings compare in UTF-16 order, also where byte order differs or bounds are truncated', () => {
  const long = 'a prefix of more than sixteen bytes';
  for (const rows of [
    ['\uff5e', '😀', '\ud83d', '\ude00', 'z'],
    [`${long} 1`, `${long} 2`],
    ['a', 'a\0', ''],
  ]) {
    const column = Column.from(rows.map((text) => ({ text }))).field('text');
    for (const operator of Object.keys(OPERATORS)) {
      for (const text of [...rows, long])
        expectMask(column.compare(operator, text), modelCompare(rows, operator, text));
    }
    expectAggregates(column, rows);
  }
});

test('timestamps compare with Dates by time, in any unit', () => {
  const date = new Date(1500);
  expect(getRowIndices(Column.from([1n, 2n], { type: t.timestamp('s') }).compare('>', date))).toEqual([1]);
  expect(getRowIndices(Column.from([1_500_000n, 1_500_001n], { type: t.timestamp('us') }).compare('==', date))).toEqual(
    [0],
  );
  expect(getRowIndices(Column.from([date, new Date(Number.NaN)]).compare('<=', 1500))).toEqual([0]);
});

test('in a union, an operand matches only values of its JS type', () => {
  const column = Column.from([1, '1', null, 7, [1]]);
  expect([getRowIndices(column.compare('==', 1)), getRowIndices(column.compare('!=', '1'))]).toEqual([[0], [0, 3, 4]]);
  expect(getRowIndices(column.isIn([7, '1', null]))).toEqual([1, 3]);
});

test('a union of numbers, strings and booleans matches as its rows do, in any slice', () => {
  const random = createRandom(5);
  const operands = [0, 2.5, Number.NaN, '', 'ab', 'b', true, false];
  const rows = Array.from({ length: 70_000 }, () => [...operands, null][Math.floor(random() * 9)]);
  const [start, end] = [60_003, 69_001];
  const column = open(compress(rows)).slice(start, end);
  const findRows = (isMatch) => rows.slice(start, end).flatMap((row, i) => (row !== null && isMatch(row) ? [i] : []));
  for (const operand of operands) {
    for (const [operator, evaluate] of Object.entries(OPERATORS)) {
      const isMatch = (row) => (typeof row === typeof operand ? evaluate(row, operand) : operator === '!=');
      expect(getRowIndices(column.compare(operator, operand)), `${operator} ${operand}`).toEqual(findRows(isMatch));
    }
  }
  expect(getRowIndices(column.isIn([2.5, 'b']))).toEqual(findRows((row) => row === 2.5 || row === 'b'));
  expect(getRowIndices(column.contains('b'))).toEqual(findRows((row) => row === 'ab' || row === 'b'));
});

test('a row group that is pruned by its statistics is not read', () => {
  const bytes = compress(Int32Array.from({ length: 3 * 65_536 }, (_, i) => 10 * i + ((i * i) % 7)));
  bytes[100] ^= 1;
  const column = open(bytes);
  expect([column.between(1_000_000, 1_000_999).count(), column.compare('>=', 0).count()]).toEqual([100, 3 * 65_536]);
  expect(() => column.compare('<', 1000)).toThrow(expect.objectContaining({ code: 'ERR_CORRUPT' }));
});

test('masks with different row group boundaries combine row by row', () => {
  const column = Column.from(Int32Array.from({ length: 70_000 }, (_, i) => i));
  const [a, b] = [column.slice(3, 69_003).compare('>', 65_000), column.slice(1000).compare('<', 67_000)];
  expectMask(
    a.and(b),
    Array.from({ length: 69_000 }, (_, i) => i + 3 > 65_000 && i + 1000 < 67_000),
  );
});

test.each([...NUMBER_ARRAYS, Array])('Mask.from accepts the truthy values of %o', (ArrayType) => {
  const flags = createTypedArray(ArrayType, 66_000, (i) => (i % 3) - 1);
  expectMask(Mask.from(flags), Array.from(flags, Boolean));
});

test('invalid arguments throw errors that name the cause', () => {
  const [numbers, records] = [Column.from([1, 2]), Column.from([{ a: 1 }])];
  expect(() => numbers.compare('=', 1)).toThrow(/operator must be one of/);
  expect(() => numbers.compare('>', '1')).toThrow(/f64 cannot be compared with '1'/);
  expect(() => numbers.compare('==', null)).toThrow(/isNull/);
  expect(() => numbers.isIn(1)).toThrow(TypeError);
  expect(() => records.compare('==', 1)).toThrow(/one of its fields/);
  expect(() => numbers.isNull().and(Mask.from([true]))).toThrow(RangeError);
  expect(() => Mask.from('01')).toThrow(TypeError);
});
