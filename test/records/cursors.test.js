import { execFileSync } from 'node:child_process';
import { Column, decompress, t } from 'lanepack';
import { RankSelect } from 'lanepack/encodings';
import { afterEach, expect, test, vi } from 'vitest';
import { createRandom, generateArray } from '../support/numbers.js';
import { expectColumn, expectRows } from '../support/rows.js';

afterEach(() => vi.restoreAllMocks());

test.each([0, 1, 63, 64, 1024, 2048, 2049])('rank and select on %i bits agree with a plain count', (length) => {
  const random = createRandom(length);
  for (const probability of [0, 0.01, 0.5, 1]) {
    const bits = generateArray(length, () => random() < probability);
    const index = RankSelect.from(bits);
    const setIndices = bits.flatMap((bit, i) => (bit ? [i] : []));
    let count = 0;
    expectRows(
      generateArray(length + 1, (i) => index.rank(i)),
      [0, ...bits.map((bit) => (bit ? ++count : count))],
    );
    expectRows(
      generateArray(index.count, (rank) => index.select(rank)),
      setIndices,
    );
    expectRows(
      generateArray(length, (i) => index.get(i)),
      bits,
    );
    for (const invalid of [() => index.rank(length + 1), () => index.select(count), () => index.get(-1)]) {
      expect(invalid).toThrow(RangeError);
    }
  }
});

test('a string field is read correctly when only some row groups store it in a dictionary', () => {
  const rows = Array.from({ length: 70_000 }, (_, id) => ({
    id,
    name: `n${id < 65_536 ? id % 9 : id}`,
    isOdd: id % 2 > 0,
  }));
  const column = Column.from(rows, { level: 'fast' });
  expectRows([...column], rows);
  expectRows(column.toArray(), rows);
  expectRows([...column.cursor(65_530, 65_540)], rows.slice(65_530, 65_540));
});

test('RankSelect ignores the bits past its length', () => {
  expect(new RankSelect(Uint8Array.of(255, 255), 11).count).toBe(11);
});

test('a cursor, slice or copy that starts on a repeat returns the value, and null can repeat', () => {
  const column = Column.from(['a', 'a', 'a', 'b'], { type: t.repeats(t.string) });
  for (const rows of [column.cursor(1), column.slice(1), decompress(column.slice(1).toBytes())]) {
    expect([...rows]).toEqual(['a', 'a', 'b']);
  }
  expectColumn(Column.from([5, null, null, 5], { type: t.repeats(t.nullable(t.u8)) }), [5, null, null, 5]);
});

test.each(['repeats', 'lookbacks'])('%s distinguishes signed zeros and NaN payloads', (layout) => {
  expectColumn(Column.from([0, -0, -0, 0], { type: t[layout](t.f64) }), [0, -0, -0, 0]);
  const bits = BigUint64Array.of(0x7ff8000000000001n, 0x7ff8000000000002n, 0x7ff8000000000001n);
  const column = Column.from(new Float64Array(bits.buffer), { type: t[layout](t.f64) });
  expect(new BigUint64Array(column.decode().buffer)).toEqual(bits);
});

test.each([1, 17, 255, 256, 257])(
  'lookbacks store each of %i cycling values once if it is within the maximum distance',
  (distinctCount) => {
    for (const [type, convert] of [
      [t.u16, Number],
      [t.u64, BigInt],
      [t.string, String],
    ]) {
      const rows = generateArray(5000, (i) => convert(i % distinctCount));
      const column = Column.from(rows, { type: t.lookbacks(type) });
      expectColumn(column, rows);
      expectRows(decompress(column.slice(4100).toBytes()), rows.slice(4100));
      expect(column.explain()).toMatch(
        new RegExp(`^    values: .* for ${distinctCount > 256 ? '5,000' : distinctCount} value`, 'm'),
      );
    }
  },
);

test.each([
  [t.u8, Number],
  [t.i16, Number],
  [t.f32, Number],
  [t.i64, BigInt],
])('repeats expand runs of any length %#', (type, convert) => {
  const random = createRandom(3);
  const rows = generateArray(150, (run) =>
    generateArray(1 + Math.floor(random() ** 3 * 200), () => convert(run)),
  ).flat();
  const column = Column.from(rows, { type: t.repeats(type) });
  expectColumn(column.slice(37), rows.slice(37));
  expectRows([...column.decode()], rows);
});

test('rows that repeat one stored value share no mutable state', () => {
  const row = { tags: ['a'], raw: Uint8Array.of(1), at: new Date(0) };
  const type = t.repeats(t.struct({ tags: t.list(t.string), raw: t.binary, at: t.date }));
  const column = Column.from([row, row], { type });
  for (const [first, second] of [[...column], column.toArray()]) {
    first.tags.pop();
    first.raw.fill(9);
    first.at.setTime(9);
    expect(second).toEqual(row);
  }
});

test.each([7, 31, 64, 100])('lists that recur every %i rows use lookbacks', (period) => {
  const random = createRandom(period);
  const pool = generateArray(period, () => generateArray(12, () => random()));
  expect(Column.from(generateArray(2000, (i) => pool[i % period])).encodings()[0]).toBe('lanepack.lookbacks');
});

test('recurring lists are deduplicated without a declared layout', () => {
  const random = createRandom(5);
  const pool = generateArray(40, () => generateArray(8, () => random()));
  const cases = { lookbacks: () => pool[Math.floor(random() * 40)], repeats: (i) => pool[Math.floor(i / 50)] };
  for (const [layout, generate] of Object.entries(cases)) {
    const rows = generateArray(2000, generate);
    const column = Column.from(rows);
    expect(column.encodings()[0]).toBe(`lanepack.${layout}`);
    expect(column.toBytes().length).toBeLessThan(5000);
    expectRows([...column], rows);
  }
});

const MixedRecord = t.struct({
  key: t.repeats(t.u32),
  name: t.lookbacks(t.nullable(t.string)),
  outcome: t.result(t.repeats(t.u32), t.nullable(t.list(t.repeats(t.u8)))),
  pair: t.tuple(t.optional(t.u16), t.nullable(t.u8)),
});
/**
 * The arrays that compute a rank when a cursor starts: key, name and its nulls, two variants and three arrays in them,
 * and the optional.
 */
const RANKED_NODES = 9;
const mixedRows = generateArray(70_000, (i) => ({
  key: i >> 7,
  name: i % 11 ? `n${i % 300}` : null,
  outcome: i % 5 ? { tag: 'ok', value: i >> 3 } : { tag: 'err', value: i % 3 ? [i % 7, 1, 1] : null },
  pair: [i % 3 ? i % 1000 : undefined, i < 65_536 && i % 4 ? null : 1],
}));
const column = Column.from(mixedRows, { type: MixedRecord });

test('cursors start at any row, seek, and are independent of each other', () => {
  const other = column.cursor(5);
  let otherRow = 5;
  for (const start of [0, 63, 64, 1023, 1024, 65_535, 69_999, 70_000]) {
    for (const skip of [0, 1, 1025]) {
      const cursor = column.cursor(start);
      const [actual, expected] = [[], []];
      for (let row = start; row < 70_000 && actual.length < 12; row += 1 + skip) {
        actual.push(cursor.seek(row).next().value, other.next().value, column.get(row));
        expected.push(mixedRows[row], mixedRows[otherRow++], mixedRows[row]);
      }
      expectRows(actual, expected);
      expect(cursor.seek(70_000).next()).toEqual({ value: undefined, done: true });
      expect(cursor.seek(start).next().value).toEqual(mixedRows[start]);
    }
  }
  expectRows([...column.cursor(56_000, 67_000)], mixedRows.slice(56_000, 67_000));
});

test('a cursor stays in its range, and resumes after a break', () => {
  const cursor = column.cursor(10, 13);
  for (const _ of cursor) break;
  expectRows([...cursor], mixedRows.slice(11, 13));
  for (const row of [9, 14, 10.5, Number.NaN]) expect(() => cursor.seek(row)).toThrow(RangeError);
  expect(() => column.cursor(5, 4)).toThrow(RangeError);
});

test('each array computes at most one rank when a cursor starts or seeks, and none for later rows', () => {
  const rank = vi.spyOn(RankSelect.prototype, 'rank');
  const countRankCalls = (action) => {
    rank.mockClear();
    action();
    return rank.mock.calls.length;
  };
  const cursor = column.cursor(20_000, 40_000);
  expect(countRankCalls(() => cursor.next())).toBe(RANKED_NODES);
  expect(countRankCalls(() => [...cursor])).toBe(0);
  expect(countRankCalls(() => cursor.seek(25_000).next())).toBe(RANKED_NODES);
  expect(countRankCalls(() => [...column.slice(50_000)])).toBe(RANKED_NODES);
  expect(countRankCalls(() => column.slice(50_000).forEachBatch(() => {}))).toBe(RANKED_NODES);
  expect(countRankCalls(() => column.get(100))).toBeGreaterThan(0);
});

test('batches of enums and tuples expose their child batches', () => {
  const [outcomes, pairs] = [[], []];
  column.slice(60_000).forEachBatch(({ values: { outcome, pair }, length }) => {
    const variants = [outcome.variants.ok, outcome.variants.err].map(({ values }) => [...values].values());
    for (let i = 0; i < length; i++) {
      outcomes.push({ tag: outcome.tags[i] ? 'err' : 'ok', value: variants[outcome.tags[i]].next().value });
      pairs.push(pair.items.map(({ values }) => values[i]));
    }
    expect(outcome.variants.ok.values).toBeInstanceOf(Uint32Array);
  });
  expectRows(
    outcomes,
    mixedRows.slice(60_000).map(({ outcome }) => outcome),
  );
  expectRows(
    pairs,
    mixedRows.slice(60_000).map(({ pair }) => pair.map((value) => value ?? 0)),
  );
});

test('a callback may call lanepack, mutate its batch and throw, without corrupting the column', () => {
  const keys = column.field('key');
  const visit = ({ values, start }) => {
    Column.from(mixedRows.slice(0, 100)).toArray();
    expect(values[0]).toBe(start >> 7);
    values.fill(0);
    if (start > 5000) throw new Error('enough');
  };
  for (let round = 0; round < 2; round++) expect(() => keys.forEachBatch(visit)).toThrow('enough');
});

test.each([[[]], [['--disallow-code-generation-from-strings']]])(
  'field names are not injected into generated code, with flags %j',
  (flags) => {
    const script = `
    import { deepEqual } from 'node:assert/strict';
    import { Column, t } from 'lanepack';
    const names = ['"]);process.exit(3);//', '\\\\', '\\u2028', '*/', '\${1}', '__proto__'];
    for (const used of [names, names.slice(0, -1)]) {
      const row = (i) => Object.fromEntries(used.map((name, n) => [name, n % 2 ? [i, null] : { tag: names[i % 2], value: i }]));
      const variants = t.enum({ [names[0]]: t.repeats(t.u16), [names[1]]: t.u16 });
      const type = t.struct(Object.fromEntries(used.map((name, n) => [name, n % 2 ? t.list(t.nullable(t.u16)) : variants])));
      const rows = Array.from({ length: 600 }, (_, i) => row(i));
      for (const column of [Column.from(rows), Column.from(rows, { type })]) {
        deepEqual([...column, column.get(7), ...column.toArray()], [...rows, rows[7], ...rows]);
      }
    }
    console.log('same');`;
    expect(execFileSync(process.execPath, [...flags, '--input-type=module', '-e', script], { encoding: 'utf8' })).toBe(
      'same\n',
    );
  },
);
