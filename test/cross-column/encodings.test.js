import { zstdCompressSync } from 'node:zlib';
import { Column, compress, decompress, estimate, open, t } from 'lanepack';
import { toArrow } from 'lanepack/arrow';
import { fromVortex, toVortex } from 'lanepack/vortex';
import { describe, expect, test } from 'vitest';
import { generateEvents, nestProperties } from '../../bench/data/events.ts';
import { copyArray } from '../../lib/encodings/copy.ts';
import { expectSameBytes } from '../io/support.js';
import { getSlices } from '../support/internals.js';
import { createRandom, generateArray, pickRandom, randomInt } from '../support/numbers.js';
import { createValueGenerator, expectColumn, expectRows, randomType } from '../support/rows.js';
import { generateOrders, listReferences, ORDER_TYPE } from './support.js';

const orders = generateOrders(10_000);
const plainBytes = compress(orders, { type: ORDER_TYPE, level: 'fast' });

describe.each(['balanced', 'compact'])('at the %s level', (level) => {
  const bytes = compress(orders, { type: ORDER_TYPE, level });

  test('each relation between fields gets its encoding', () => {
    const column = open(bytes);
    const getIds = (...names) => column.select(names).encodings();
    expect(getIds('price', 'note', 'product')).toContain('lanepack.mapping');
    expect(getIds('total')).toContain('lanepack.keyeddelta');
    expect(getIds('placed', 'shipped')).toContain('lanepack.difference');

    expect(listReferences(column.select(['total']))).toEqual(['sensor']);
    expect(listReferences(column.select(['noise']))).toEqual([]);
    expect(bytes.length).toBeLessThan(0.7 * plainBytes.length);
    expect(estimate(orders, { type: ORDER_TYPE, level })).toBe(bytes.length);
  });

  test('every reader returns the rows', () => {
    const column = open(bytes);
    expectColumn(column, orders);
    expectColumn(open(bytes).slice(4001, 9001), orders.slice(4001, 9001));
    expectRows(open(bytes).take([9999, 3, 5000]).toArray(), [orders[9999], orders[3], orders[5000]]);
    expect(() => column.verify()).not.toThrow();
    expect(() => decompress(bytes, { maxBytes: 100_000 })).toThrow(/maxBytes/);
    const { array } = getSlices(column)[0].view;
    const copy = copyArray(array, ORDER_TYPE);
    expect([0, 9999].map((row) => copy.get(row))).toEqual([orders[0], orders[9999]]);
  });

  test('filters, aggregates and exports match those of the fast level', () => {
    const query = (column) => {
      const filtered = column.filter(column.field('price').compare('>', 500));
      const total = filtered.field('total');
      return [
        total.sum(),
        total.min(),
        column.field('note').nullCount,
        column.field('shipped').max(),
        filtered.toArray(),
      ];
    };
    expect(query(open(bytes))).toEqual(query(open(plainBytes)));
    expectSameBytes(toArrow(open(bytes)), toArrow(open(plainBytes)));
    const [actual, expected] = [bytes, plainBytes].map((source) => fromVortex(toVortex(open(source))).toArray());
    expectRows(actual, expected);
  });

  test('a row group of a narrower type is widened', () => {
    const extra = { ...orders[0], total: 'none', isLate: true };
    const column = Column.concat([open(bytes), Column.from([extra])]);
    expectRows(column.toArray(), [...orders, extra]);
  });

  test.each([
    ['periodic', 'top-level', (rows) => rows],
    ['periodic', 'nested', nestProperties],
    ['random', 'top-level', (rows) => rows],
    ['random', 'nested', nestProperties],
  ])('%s events with %s properties are smaller than zstd makes them', (order, _, transform) => {
    const events = transform(generateEvents(order));
    const zstdLength = zstdCompressSync(events.map((event) => JSON.stringify(event)).join('\n')).length;
    const eventBytes = compress(events, { level });
    expect(open(eventBytes).encodings()).toContain('lanepack.flags');
    expect(eventBytes.length).toBeLessThan(0.7 * zstdLength);
    expectRows(decompress(eventBytes), events);
  });
});

test.each([{ level: 'fast' }, { edition: 'core' }])('%o uses no references', (options) => {
  const rows = orders.map(({ product, price }) => ({ product, price }));
  expect(listReferences(Column.from(rows, options))).toEqual([]);
});

test('in a wide record, a field finds a leading reference and one near it', () => {
  const random = createRandom(3);
  const rows = generateArray(4096, () => {
    const values = generateArray(200, () => randomInt(random, 16));
    values[150] = values[0] * 1001 + randomInt(random, 2);
    values[190] = values[189] * 1001 + randomInt(random, 2);
    return Object.fromEntries(values.map((value, index) => [`f${index}`, value]));
  });
  const column = Column.from(rows);
  expect(listReferences(column.select(['f0', 'f150', 'f189', 'f190']))).toHaveLength(2);
  expectRows(column.toArray(), rows);
});

const KEY_TYPES = [
  t.u8,
  t.i64,
  t.f32,
  t.f64,
  t.string,
  t.bool,
  t.date,
  t.nullable(t.i16),
  t.optional(t.nullable(t.string)),
];

test('fields of any type that a key of any type nearly determines round-trip', () => {
  let dependentCount = 0;
  for (let seed = 1; seed <= 120; seed++) {
    const random = createRandom(seed);
    const types = [pickRandom(random, KEY_TYPES), ...generateArray(3, () => randomType(random, randomInt(random, 3)))];
    const generators = types.map((type) => createValueGenerator(type, random));
    const templates = generateArray(2 + randomInt(random, 40), () => generators.map((generate) => generate()));
    const rows = generateArray(1025 + randomInt(random, 130), () => {
      const values = pickRandom(random, templates).map((value, i) => (random() < 0.02 ? generators[i]() : value));
      return Object.fromEntries(values.map((value, i) => [`f${i}`, value]).filter(([, value]) => value !== undefined));
    });
    const type = t.struct(Object.fromEntries(types.map((fieldType, i) => [`f${i}`, fieldType])));
    const column = open(compress(rows, { type, level: 'compact' }));
    expectRows(column.toArray(), rows);
    expectRows(
      rows.map((_, row) => column.get(row)),
      rows,
    );
    column.verify();
    if (listReferences(column).length > 0) dependentCount++;
  }
  expect(dependentCount).toBeGreaterThan(80);
});

test.each([
  ['i64 that wrap around', t.i64, (value) => BigInt.asIntN(64, 2n ** 63n - 500_000n + BigInt(value))],
  ['u32 with the top bit', t.u32, (value) => 2 ** 31 - 500_000 + value],
  ['nullable i32', t.nullable(t.i32), (value, row) => (row % 11 === 0 ? null : -value)],
  ['f32', t.f32, (value) => value],
  ['f64 with special values', t.f64, (value, row) => [NaN, -0, Infinity, 1e300, Math.PI][row % 500] ?? value / 100],
])('differences and keyed deltas of %s are exact', (_, type, convert) => {
  const random = createRandom(5);
  const totals = generateArray(20, () => randomInt(random, 1e6));
  const rows = generateArray(5000, (row) => {
    const [key, start] = [randomInt(random, 20), randomInt(random, 1e6)];
    totals[key] += randomInt(random, 3);
    const [total, end] = [totals[key], start + randomInt(random, 3)];
    return { key, total: convert(total, row), start: convert(start, row), end: convert(end, row) };
  });
  const column = open(compress(rows, { type: t.struct({ key: t.u8, total: type, start: type, end: type }) }));
  expect(column.encodings()).toEqual(expect.arrayContaining(['lanepack.difference', 'lanepack.keyeddelta']));
  expectRows(column.toArray(), rows);
});
