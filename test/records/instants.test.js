import { Column, compress, decompress, open, t } from 'lanepack';
import { expect, test } from 'vitest';
import { createView, widenView } from '../../lib/column/view.ts';
import { readFileMetadata } from '../../lib/serde/read.ts';
import { joinTypes } from '../../lib/types/join.ts';
import { createRandom, generateArray, pickRandom, randomInt } from '../support/numbers.js';
import { expectRows } from '../support/rows.js';

const TICKS_PER_SECOND = { s: 1n, ms: 1000n, us: 1_000_000n, ns: 1_000_000_000n };
const INSTANT_TYPES = [
  t.date,
  ...Object.keys(TICKS_PER_SECOND).flatMap((unit) =>
    [undefined, 'UTC', 'Asia/Tokyo'].map((zone) => t.timestamp(unit, zone)),
  ),
];

const createInstant = (type, seconds) =>
  type.kind === 'date' ? new Date(1000 * seconds) : BigInt(seconds) * TICKS_PER_SECOND[type.unit];

test.each([
  [t.date, t.timestamp('ms', 'UTC'), 'timestamp(ms, "UTC")'],
  [t.date, t.timestamp('s'), 'timestamp(ms)'],
  [t.timestamp('s', 'Asia/Tokyo'), t.timestamp('ns', 'Asia/Tokyo'), 'timestamp(ns, "Asia/Tokyo")'],
  [t.timestamp('us', 'Asia/Tokyo'), t.timestamp('ms', 'Europe/Oslo'), 'timestamp(us, "UTC")'],
  [t.union(t.date, t.timestamp('us')), t.nullable(t.date), 'nullable(timestamp(us))'],
])('join %# returns the same timestamp in either order', (a, b, expected) => {
  expect([joinTypes(a, b).name, joinTypes(b, a).name]).toEqual([expected, expected]);
});

test('concatenated instants compare, aggregate and serialize as the model does', () => {
  const random = createRandom(1);
  for (let run = 0; run < 40; run++) {
    const inputs = generateArray(2 + randomInt(random, 3), () => ({
      type: pickRandom(random, INSTANT_TYPES),
      seconds: generateArray(1 + randomInt(random, 20), () => randomInt(random, 30) - 10),
    }));
    const columns = inputs.map(({ type, seconds }) =>
      Column.from(
        seconds.map((second) => ({ ts: createInstant(type, second) })),
        { type: t.struct({ ts: type }) },
      ),
    );
    const seconds = inputs.flatMap((input) => input.seconds);
    const countMatches = (predicate) => seconds.filter(predicate).length;
    const joined = Column.concat(columns);
    for (const column of [joined, open(joined.toBytes()), columns.reduce((a, b) => Column.concat([a, b]))]) {
      const ts = column.field('ts');
      expectRows(
        ts.toArray(),
        seconds.map((second) => createInstant(ts.type, second)),
      );
      expect(ts.compare('>=', new Date(0)).count()).toBe(countMatches((second) => second >= 0));
      expect(ts.between(new Date(1), new Date(5000)).count()).toBe(countMatches((second) => second > 0 && second <= 5));
      expect(ts.isIn([new Date(2000), new Date(3001)]).count()).toBe(countMatches((second) => second === 2));
      expect([ts.min(), ts.max()]).toEqual(
        [Math.min(...seconds), Math.max(...seconds)].map((second) => createInstant(ts.type, second)),
      );
    }
  }
});

test.each([
  ['a nested struct', (type) => t.struct({ a: t.nullable(t.struct({ b: type })) }), (value) => ({ a: { b: value } })],
  ['a list', t.list, (value) => [value]],
  ['a map', t.map, (value) => ({ key: value })],
  ['a tuple', (type) => t.tuple(t.i64, type), (value) => [7n, value]],
  ['an enum', (type) => t.result(type, t.string), (value) => ({ tag: 'ok', value })],
  ['a union', (type) => t.union(t.string, type), (value) => value],
])('instants in %s are converted', (_name, wrapType, wrapValue) => {
  const dates = Column.from([wrapValue(new Date(1000))], { type: wrapType(t.date) });
  const seconds = Column.from([wrapValue(2n)], { type: wrapType(t.timestamp('s')) });
  const column = Column.concat([dates, seconds]);
  expect(column.toArray()).toEqual([wrapValue(1000n), wrapValue(2000n)]);
  expect(decompress(column.toBytes())).toEqual([wrapValue(1000n), wrapValue(2000n)]);
});

test('an instant that the joined type cannot hold throws at the call, unless it is outside the slice', () => {
  const nanoseconds = Column.from([{ ts: 1n }], { type: t.struct({ ts: t.timestamp('ns') }) });
  for (const date of [new Date('2300-01-01'), new Date(Number.NaN)]) {
    const dates = Column.from([{ ts: new Date(1) }, { ts: date }]);
    expect(() => Column.concat([nanoseconds, dates])).toThrow(RangeError);
    expect(() => Column.concat([nanoseconds, dates])).toThrow(/^Row 2, field ts: .* does not fit timestamp\(ns\)/);
    expect(Column.concat([nanoseconds, dates.slice(0, 1)]).toArray()).toEqual([{ ts: 1n }, { ts: 1_000_000n }]);
    const fold = [...generateArray(50, () => nanoseconds), dates];
    expect(() => fold.reduce((a, b) => Column.concat([a, b]))).toThrow(/^Row 51, field ts/);
  }
});

test('a plain bigint has no unit, and a plain number is not an instant', () => {
  const timestamps = Column.from([2n], { type: t.timestamp('s') });
  const [bigints, dates] = [Column.from([2n]), Column.from([new Date(1)])];
  for (const columns of [
    [timestamps, bigints],
    [bigints, timestamps],
    [dates, bigints, timestamps],
  ]) {
    expect(() => Column.concat(columns)).toThrow(/^No type holds both .* no time unit/);
  }
  expect(Column.concat([timestamps, Column.from([2]), dates]).toArray()).toEqual([2000n, 2, 1n]);
});

test('a declared timestamp takes a Date only if it holds that instant', () => {
  const type = t.timestamp('s');
  expect(decompress(compress([new Date(2000), 3n], { type }))).toEqual([2n, 3n]);
  expect(decompress(compress([new Date(2000), 'x'], { type: t.union(type, t.string) }))).toEqual([2n, 'x']);
  expect(() => compress([new Date(2001)], { type })).toThrow(/^Row 0: .* does not fit timestamp\(s\)/);
});

test('row groups keep their values in a column whose stored type has both Dates and timestamps', () => {
  const columnType = t.union(t.date, t.timestamp('us'));
  for (const [value, type] of [
    [new Date(5), t.date],
    [7n, t.timestamp('us')],
  ]) {
    const [rowGroup] = readFileMetadata(compress([value], { type })).rowGroups;
    expect(widenView(createView(rowGroup), columnType).array.get(0)).toEqual(value);
  }
});

test('a union compares its Dates and its timestamps as instants, and its plain numbers as numbers', () => {
  const type = t.union(t.date, t.timestamp('s'), t.f64, t.string);
  const column = Column.from([new Date(1000), 2n, new Date(2500), 2, 'x'], { type });
  const filterRows = (mask) => column.filter(mask).toArray();
  expect(filterRows(column.compare('>=', new Date(0)))).toEqual([new Date(1000), 2n, new Date(2500)]);
  expect(filterRows(column.between(new Date(1001), new Date(2500)))).toEqual([2n, new Date(2500)]);
  expect(filterRows(column.isIn([new Date(2000), 1n]))).toEqual([new Date(1000), 2n]);
  expect(filterRows(column.compare('!=', new Date(2000)))).toEqual([new Date(1000), new Date(2500), 2, 'x']);
  expect(filterRows(column.compare('>', 1n))).toEqual([2n, new Date(2500), 2]);
});
