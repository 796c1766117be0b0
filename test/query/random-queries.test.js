// Queries on random types, encodings and row groups, against the model.
import { Column, Mask, open, t } from 'lanepack';
import { expect, test, vi } from 'vitest';
import { Reference } from '../../lib/encodings/cross-column/reference.ts';
import { createRandom, pickRandom, randomInt } from '../support/numbers.js';
import { createValueGenerator, expectRows, forEachSeed } from '../support/rows.js';
import { getValueType, modelGroups, modelQuantile, modelSort, modelUnique } from './model.js';

// biome-ignore format: a row for each family
const SUMMABLE_TYPES = [
  t.u8, t.i8, t.i16, t.u32, t.i32, t.f16, t.f32, t.f64, t.f64,
  t.decimal(5, 2), t.decimal(38, 10), t.time('ms'),
];
// biome-ignore format: a row for each family
const ORDERED_TYPES = [
  ...SUMMABLE_TYPES, t.i64, t.u64, t.decimal(76, 20),
  t.bool, t.string, t.string, t.string, t.binary, t.date, t.date32, t.instant('ms'), t.zonedDateTime(),
];

function wrapRandomly(random, types) {
  let type = pickRandom(random, types);
  while (random() < 0.4) type = pickRandom(random, [t.nullable, t.nullable, t.optional, t.repeats])(type);
  return type;
}

/** Few distinct values in runs, so that dictionaries and run-end encoding are chosen too. */
function createFieldGenerator(type, random) {
  const generate = createValueGenerator(type, random);
  const pool = Array.from({ length: pickRandom(random, [1, 4, 30, 300]) }, () => generate());
  const repeatProbability = pickRandom(random, [0, 0, 0.98]);
  let value = pool[0];
  return () => (value = random() < repeatProbability ? value : pickRandom(random, pool));
}

function forRandomTables(runCount, check) {
  forEachSeed(runCount, 18, (random) => {
    const [a, b, ordered] = [0, 1, 2].map(() => wrapRandomly(random, ORDERED_TYPES));
    const type = t.struct({ id: t.u32, a, b, ordered, summable: wrapRandomly(random, SUMMABLE_TYPES) });
    let nextId = 0;
    const parts = Array.from({ length: 1 + randomInt(random, 3) }, () => {
      const generators = type.types.map((field) => createFieldGenerator(field, random));
      generators[0] = () => nextId++;
      const createRow = () =>
        type.names.map((name, i) => [name, generators[i]()]).filter(([, value]) => value !== undefined);
      const rows = Array.from({ length: pickRandom(random, [0, 1, 40, 200, 700]) }, () =>
        Object.fromEntries(createRow()),
      );
      const column = Column.from(rows, { type, level: 'fast' });
      const flags = rows.map((_, i) => i >= 3 && random() < 0.8);
      if (random() < 0.2) return [column.filter(Mask.from(flags)), rows.filter((_, i) => flags[i])];
      const start = random() < 0.3 ? randomInt(random, rows.length) : 0;
      return [column.slice(start), rows.slice(start)];
    });
    try {
      check(
        Column.concat(parts.map(([column]) => column)),
        parts.flatMap(([, rows]) => rows),
        random,
      );
    } catch (cause) {
      throw new Error(`${type.name}: ${cause.message}`, { cause });
    }
  });
}

test('groups and their aggregates', () => {
  forRandomTables(120, (column, rows, random) => {
    const keys = pickRandom(random, [[], ['a'], ['a'], ['b', 'a'], ['a', 'b', 'summable']]);
    const aggregates = {
      rowCount: ['count'],
      valueCount: ['count', 'ordered'],
      distinctCount: ['countDistinct', 'ordered'],
      least: ['min', 'ordered'],
      greatest: ['max', 'ordered'],
      total: ['sum', 'summable'],
      average: ['mean', 'summable'],
      median: ['quantile', 'summable', 0.5],
      other: ['quantile', 'summable', pickRandom(random, [0, 0.95, 1, random()])],
    };
    const chosen = Object.fromEntries(Object.entries(aggregates).filter((_, i) => i === 0 || random() < 0.6));
    const result = column.groupBy(keys).aggregate(chosen);
    const expected = modelGroups(rows, column.type, keys, chosen);
    expectRows(result.toArray(), expected);
    expectRows(open(result.toBytes()).toArray(), expected);
  });
});

test('sorts, with and without a limit', () => {
  forRandomTables(120, (column, rows, random) => {
    const keys = pickRandom(random, [['a'], ['summable'], ['b', 'a']]).map((field) => ({
      field,
      descending: random() < 0.5,
    }));
    const expected = modelSort(rows, column.type, keys).map(({ id }) => id);
    for (const limit of [undefined, 1, pickRandom(random, [0, 3, 20, 5000])])
      expectRows(column.sortBy(keys, { limit }).field('id').toArray(), expected.slice(0, limit));
  });
});

test('the first rows of many row groups, whose statistics give the first threshold', () => {
  forEachSeed(40, 7, (random) => {
    const type = t.struct({ id: t.u32, a: wrapRandomly(random, [...SUMMABLE_TYPES, t.i64, t.date, t.instant('ms')]) });
    const rowLists = Array.from({ length: 6 }, (_, part) => {
      const generate = createFieldGenerator(type.fields.a, random);
      return Array.from({ length: 30 }, (_, i) => ({ id: 30 * part + i, a: generate() }));
    });
    // At other levels a short column is a small frame, which has no statistics.
    const parts = rowLists.map((rows) => Column.from(rows, { type, level: 'fast' }));
    const [start, keys] = [randomInt(random, 2) * 20, [{ field: 'a', descending: random() < 0.5 }]];
    const expected = modelSort(rowLists.flat().slice(start), type, keys).map(({ id }) => id);
    for (const limit of [1, 3, 6])
      expectRows(
        Column.concat(parts).slice(start).sortBy(keys, { limit }).field('id').toArray(),
        expected.slice(0, limit),
      );
  });
});

test.each([
  ['early', (random) => randomInt(random, 300), true],
  ['late', (random, row) => (row === 19_000 ? 300 : randomInt(random, 300)), false],
])('keys that are a mapping of a text dictionary whose last entry occurs %s', (_, generateKey, isPrefixEnough) => {
  const random = createRandom(3);
  const rows = Array.from({ length: 20_000 }, (_, row) => generateKey(random, row)).map((n) => ({
    host: `h${n}`,
    key: (n % 100) ** 2 * 977,
  }));
  const column = Column.from(rows);
  using findCodeKeys = vi.spyOn(Reference.prototype, 'findCodeKeys');
  for (const keys of [['host'], ['key']]) {
    const expected = modelGroups(rows.slice(5), column.type, keys, { n: ['count'] });
    expectRows(
      column
        .slice(5)
        .groupBy(keys)
        .aggregate({ n: ['count'] })
        .toArray(),
      expected,
    );
  }
  expect(findCodeKeys.mock.results.map(({ value }) => value !== undefined)).toEqual([isPrefixEnough]);
});

test('keys that are a template around a number, whose format differs between row groups', () => {
  const random = createRandom(4);
  const formats = [
    (n) => `user-${n}`,
    (n) => `user-${n}`,
    (n) => `item-${n}`,
    (n) => `user-${n}`,
    (n) => `user-${n * 1e4}`,
    (n) => `user-${n}.${n % 10}`,
  ];
  const parts = formats.map((format) => Array.from({ length: 3000 }, () => ({ key: format(randomInt(random, 9000)) })));
  const columns = parts.map((rows) => Column.from(rows));
  for (const column of columns.slice(0, 4)) expect(column.encodings()).toContain('lanepack.template');
  const column = Column.concat([...columns, columns[5], columns[0], columns[0]]).slice(9);
  const rows = [...parts, parts[5], parts[0], parts[0]].flat().slice(9);
  expectRows(
    column
      .groupBy('key')
      .aggregate({ n: ['count'] })
      .toArray(),
    modelGroups(rows, column.type, ['key'], { n: ['count'] }),
  );
});

test('string keys of every length around that of a slot, which differ in one byte', () => {
  const keys = Array.from({ length: 40 }, (_, length) => [
    '\0'.repeat(length),
    ...Array.from({ length }, (_, index) => `${'\0'.repeat(index)}a`.padEnd(length, '\0')),
  ]).flat();
  const many = Array.from({ length: 12_000 }, (_, i) => String(i).padStart(i % 20, 'k'));
  const column = Column.from([...many, ...keys, ...keys.toReversed(), ...many], { schemes: [] });
  expectRows(column.unique().toArray(), [...keys, ...many].sort());
});

test('unique, sort and quantile of one field', () => {
  forRandomTables(50, (column, rows, random) => {
    const field = column.field('a');
    expectRows(
      field.unique().toArray(),
      modelUnique(
        rows.map(({ a }) => a ?? null),
        field.type,
      ),
    );
    const sorted = modelSort(rows, column.type, [{ field: 'a', descending: true }]).map(({ a }) => a);
    expectRows(field.sort({ descending: true }).toArray(), sorted);
    const values = rows.map(({ summable }) => summable).filter((value) => value != null);
    const fraction = random();
    const expected =
      values.length > 0 ? modelQuantile(values, getValueType(column.type.fields.summable), fraction) : null;
    expect(column.field('summable').quantile(fraction)).toBe(expected);
  });
});
