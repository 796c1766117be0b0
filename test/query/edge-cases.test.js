import { Column, compress, open, t } from 'lanepack';
import { expect, test } from 'vitest';
import { createRandom, pickRandom, randomInt } from '../support/numbers.js';
import { expectRows } from '../support/rows.js';
import { modelQuantile } from './model.js';

const createColumn = (values, type) =>
  Column.from(
    values.map((value) => ({ value })),
    { type: type && t.struct({ value: type }) },
  );
const countByInterval = (column, interval) =>
  column
    .groupBy({ field: 'value', interval })
    .aggregate({ n: ['count'] })
    .toArray()
    .map(Object.values);
const aggregateAll = (column, name) =>
  column
    .groupBy([])
    .aggregate({ result: [name, 'value'] })
    .get(0).result;

test('an interval rounds down, in the unit of the field', () => {
  const dates = [-1, 0, 59_999, 60_000, Number.NaN].map((time) => new Date(time));
  expectRows(countByInterval(createColumn([...dates, null]), 60_000), [
    [new Date(-60_000), 1],
    [dates[1], 2],
    [dates[3], 1],
    [dates[4], 1],
    [null, 1],
  ]);
  expect(countByInterval(createColumn([-7n, -6n, 2n ** 62n + 1n, 5n], t.timestamp('ns')), 3n)).toEqual([
    [-9n, 1],
    [-6n, 1],
    [3n, 1],
    [2n ** 62n - 1n, 1],
  ]);
  expect(countByInterval(createColumn([255, 3], t.u8), 1000)).toEqual([[0, 2]]);
  expect(countByInterval(createColumn([-0.25, 0.75, 0.5], t.f32), 0.5)).toEqual([
    [-0.5, 1],
    [0.5, 2],
  ]);
  const days = createColumn([new Date('1970-01-07'), new Date('1970-01-08')], t.date32);
  expect(countByInterval(days, 7 * 86_400_000)).toEqual([
    [new Date(0), 1],
    [new Date('1970-01-08'), 1],
  ]);
  expect(() => countByInterval(days, 7)).toThrow(
    'The interval is 7, expected a positive multiple of 86400000 milliseconds',
  );
  expect(() => countByInterval(createColumn([-128], t.i8), 100)).toThrow(
    'The field value has an interval that starts below',
  );
  expect(() => countByInterval(createColumn(['a']), 1)).toThrow(
    'The field value has the type string, which takes no interval',
  );
  for (const interval of [0, -1, 1.5, '1'])
    expect(() => countByInterval(createColumn([1n]), interval)).toThrow('expected a positive integer');
});

test('an interval of doubles keeps a multiple, and a value whose quotient overflows', () => {
  const values = [-Infinity, -1e308, 43 * 0.1, 1e308, Infinity, Number.NaN];
  expect(countByInterval(createColumn(values), 0.1)).toEqual(values.map((value) => [value, 1]));
});

test('an interval that starts before the first Date throws', () => {
  const first = new Date(-8.64e15);
  for (const type of [t.date, t.date32, t.plainDate, t.instant('ms')]) {
    const column = createColumn([first], type);
    expect(() => countByInterval(column, 7 * 86_400_000)).toThrow('has an interval that starts below');
    expect(countByInterval(column, 86_400_000)).toHaveLength(1);
  }
});

test('the interval of a row outside a slice need not fit', () => {
  const values = Array.from({ length: 5000 }, (_, i) => (i < 100 ? -(2n ** 63n) : BigInt(i % 2) * 50_000_000_007n));
  const column = open(createColumn(values).toBytes());
  expect(countByInterval(column.slice(100), 10)).toEqual([
    [0n, 2450],
    [50_000_000_000n, 2450],
  ]);
  expect(() => countByInterval(column, 10)).toThrow('has an interval that starts below');
});

test('a quantile between equal values is that value', () => {
  for (const value of [0.1, 19.9, 1.7e308])
    for (let percent = 0; percent <= 100; percent++)
      expect(Column.from([value, value]).quantile(percent / 100)).toBe(value);
});

test('the first rows of many short row groups are those of a full sort', () => {
  const rows = Array.from({ length: 2000 }, (_, i) => ({ tie: 1, value: -i }));
  const column = Column.concat(Array.from({ length: 500 }, (_, i) => Column.from(rows.slice(4 * i, 4 * i + 4))));
  expect(column.sortBy(['tie', 'value'], { limit: 3 }).toArray()).toEqual(rows.slice(-3).reverse());
});

test('a long, repetitive needle is found in repetitive text', () => {
  const needle = `${'a'.repeat(5000)}b${'a'.repeat(15_000)}`;
  const padding = 'a'.repeat(200_000);
  const lines = [padding, padding + needle, padding + needle.slice(0, -1), `${needle.slice(1)}b${needle}`];
  expect([...Column.from(lines).contains(needle).indices()]).toEqual([1, 3]);
});

test('integer sums are exact, or throw', () => {
  const nines = '9'.repeat(76);
  expect(() => aggregateAll(createColumn([nines, nines], t.decimal(76, 0)), 'sum')).toThrow(
    `The field value has the sum ${2n * BigInt(nines)} in a group, which does not fit decimal(76, 0)`,
  );
  const large = [2n ** 63n - 1n, 2n ** 63n - 1n, -(2n ** 63n), -(2n ** 63n), 5n];
  expect(aggregateAll(createColumn(large), 'sum')).toBe(3n);
  expect(aggregateAll(createColumn([2n ** 63n, 2n ** 63n - 1n], t.u64), 'sum')).toBe(2n ** 64n - 1n);
  expect(aggregateAll(createColumn([2n ** 64n - 2n, 2n ** 64n - 2n], t.u64), 'mean')).toBe(2 ** 64);
  expect(() => aggregateAll(createColumn(large.slice(0, 2)), 'sum')).toThrow('has the sum 18446744073709551614');
  expect(aggregateAll(createColumn([true, false, true]), 'sum')).toBe(2);
});

test('means and quantiles of times are times', () => {
  const instants = createColumn([1n, 2n, 6n].map((n) => new Temporal.Instant(10n ** 18n + n)));
  expect(aggregateAll(instants, 'mean').epochNanoseconds).toBe(10n ** 18n + 3n);
  expect(instants.field('value').quantile(0.75).epochNanoseconds).toBe(10n ** 18n + 4n);
  const days = createColumn([new Date(0), new Date(86_400_000)], t.date32);
  expect([aggregateAll(days, 'mean'), days.field('value').quantile(0.5)]).toEqual(
    new Array(2).fill(new Date(43_200_000)),
  );
});

test('many keys, which outgrow their dense range and their tables, span row groups', () => {
  const random = createRandom(2);
  const rows = Array.from({ length: 140_000 }, (_, i) => {
    const key = i < 70_000 ? randomInt(random, 50_000) : i * 1000;
    return { key, name: `${pickRandom(random, ['', 'a long shared prefix '])}${key}`, value: random() - 0.5 };
  });
  const column = open(compress(rows));
  for (const name of ['key', 'name']) {
    const sorted = rows.toSorted((a, b) => (a[name] > b[name]) - (a[name] < b[name]));
    const expected = [...Map.groupBy(sorted, (row) => row[name])].map(([key, group]) => ({
      [name]: key,
      n: group.length,
    }));
    expectRows(
      column
        .groupBy(name)
        .aggregate({ n: ['count'] })
        .toArray(),
      expected,
    );
    expectRows(
      column.sortBy(name).field('value').toArray(),
      sorted.map(({ value }) => value),
    );
    expectRows(column.sortBy(name, { limit: 700 }).toArray(), sorted.slice(0, 700));
  }
  const values = rows.map(({ value }) => value);
  expectRows(column.field('value').sort().toArray(), Float64Array.from(values).sort());
  expect(column.field('value').quantile(0.3)).toBe(modelQuantile(values, t.f64, 0.3));
});

test('strings sort by their UTF-16 units', () => {
  const wellFormed = [
    '',
    '\0',
    '\0\0',
    'abcdefg',
    'abcdefg\0',
    'abcdefgh',
    'abcdef😀',
    'abcdef\uffff',
    '\ud7ff',
    '😀',
    '\ue000',
    '\uffff',
  ];
  for (const strings of [wellFormed, [...wellFormed, '\ud83d', '\ud83dz', '\ud83e', '\udc00']])
    expect(Column.from(strings.toReversed()).sort().toArray()).toEqual(strings.toSorted());
});

test('nested and rest fields are keys and inputs', () => {
  const column = Column.from([{ user: { id: 2, age: 30 } }, { user: null }, { user: { id: 2, age: 40 } }]);
  const result = column.groupBy({ field: ['user', 'id'] }).aggregate({ age: ['mean', ['user', 'age']] });
  expect(result.toArray()).toEqual([
    { 'user.id': 2, age: 35 },
    { 'user.id': null, age: null },
  ]);
  expect(column.sortBy({ field: ['user', 'age'], descending: true }).get(0).user.age).toBe(40);
  const sparse = Column.from(Array.from({ length: 5000 }, (_, id) => ({ id, [`k${id % 100}`]: 1 })));
  expect(
    sparse
      .groupBy('k7')
      .aggregate({ n: ['count'] })
      .toArray(),
  ).toEqual([
    { k7: 1, n: 50 },
    { k7: null, n: 4950 },
  ]);
});

test('no rows give no groups, and one row without keys', () => {
  const empty = Column.from([]);
  const aggregates = { n: ['count'], total: ['sum', 'value'], last: ['max', 'value'], p50: ['quantile', 'value', 0.5] };
  expect(
    empty
      .groupBy(['host', { field: 'time', interval: 5 }])
      .aggregate(aggregates)
      .toArray(),
  ).toEqual([]);
  expect(empty.groupBy([]).aggregate(aggregates).toArray()).toEqual([{ n: 0, total: null, last: null, p50: null }]);
  expect([empty.sortBy('host').length, empty.unique().length, empty.quantile(0)]).toEqual([0, 0, null]);
  expect(Column.from([null, null]).unique().toArray()).toEqual([null]);
});

test('the groups of a filter hold nothing of the other rows', () => {
  const column = Column.from(Array.from({ length: 3000 }, (_, i) => ({ name: i % 2 ? 'public' : 'secret-name' })));
  const visible = column.filter(column.field('name').compare('==', 'public'));
  const bytes = visible
    .groupBy('name')
    .aggregate({ n: ['count'] })
    .toBytes();
  expect(bytes).toEqual(compress([{ name: 'public', n: 1500 }]));
});

test('maxBytes limits the groups and the values that are kept', () => {
  const ids = Column.from(Float64Array.from({ length: 10_000 }, (_, i) => i));
  for (const run of [
    (options) => ids.unique(options),
    (options) => ids.quantile(0.5, options),
    (options) => ids.sort(options),
  ])
    expect(() => run({ maxBytes: 1000 })).toThrow('maxBytes is 1000');
  expect(ids.sort({ maxBytes: 1000, limit: 2, descending: true }).toArray()).toEqual([9999, 9998]);
});

const flights = Column.from([{ origin: 'OSL', delay: 1, tags: ['a'], at: new Date(0) }]);

test.each([
  [() => flights.groupBy('orign').aggregate({}), "There is no field 'orign'"],
  [() => flights.groupBy('tags').aggregate({}), 'The field tags has the type list(string), expected one with an order'],
  [() => flights.groupBy({ field: 'at', intervall: 1 }), "the nearest valid name is 'interval'"],
  [() => flights.groupBy(), 'must be an object'],
  [() => flights.groupBy([]).aggregate({}), 'at least one key or aggregate'],
  [() => flights.groupBy('origin').aggregate({ origin: ['count'] }), "two fields named 'origin'"],
  [
    () => flights.groupBy('origin').aggregate({ x: ['avg', 'delay'] }),
    "The aggregate 'x' is [ 'avg', 'delay' ], expected",
  ],
  [() => flights.groupBy('origin').aggregate({ x: ['sum'] }), "The aggregate 'x' is"],
  [() => flights.groupBy('origin').aggregate({ x: ['sum', 'at'] }), 'The field at has the type date, which has no sum'],
  [() => flights.groupBy('origin').aggregate({ x: ['mean', 'origin'] }), 'which has no mean'],
  [() => flights.groupBy('origin').aggregate({ x: ['quantile', 'delay', 95] }), 'is 95, expected a number from 0 to 1'],
  [() => flights.groupBy('origin').aggregate(['count']), 'aggregate takes an object'],
  [() => flights.sortBy('delay', { descending: 'yes' }), "descending is 'yes'"],
  [() => flights.sortBy('delay', { limit: -1 }), 'limit'],
  [() => flights.sortBy(), 'must be an object'],
  [() => flights.sort(), 'expected one with an order'],
  [() => flights.unique(), 'The column has the type struct'],
])('%s throws', (run, message) => expect(run).toThrow(message));

test('a computed NaN has the same bits on every CPU', () => {
  const payloads = new Float64Array(BigUint64Array.of(0xfff8000000000123n, 0x7ffc000000000000n).buffer);
  for (const values of [[Infinity, -Infinity], payloads]) {
    const groups = createColumn([...values], t.f64).groupBy([]);
    for (const aggregate of [
      ['sum', 'value'],
      ['mean', 'value'],
      ['quantile', 'value', 0.5],
    ]) {
      const results = groups.aggregate({ result: aggregate }).field('result').decode();
      expect(new BigUint64Array(results.buffer)[0].toString(16), aggregate[0]).toBe('7ff8000000000000');
    }
  }
});
