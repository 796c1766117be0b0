// Compute on decimals and Temporal values, against a model that maps each value to an integer.
import { Column, open, t } from 'lanepack';
import { expect, test } from 'vitest';
import { expectMask, OPERATORS } from '../compute/model.js';
import { pickRandom, randomInt } from '../support/numbers.js';
import { createValueGenerator, expectRows, forEachSeed } from '../support/rows.js';
import { formatUnscaled } from '../support/scalar-generators.js';

const MODEL_SCALE = 30;

function scaleText(text) {
  const [whole, fraction = ''] = text.split('.');
  return BigInt(whole + fraction.padEnd(MODEL_SCALE, '0'));
}

function getKey(value) {
  if (typeof value === 'string') return scaleText(value);
  if (value instanceof Temporal.PlainTime) return BigInt(value.since('00:00').total('nanosecond'));
  return value.epochNanoseconds ?? value.toZonedDateTime('UTC').epochNanoseconds;
}

/** The value, or one that lies just beside it, between two values of its type. */
function perturb(value, random) {
  const step = pickRandom(random, [0, 0, 1, -1]);
  if (typeof value === 'string') return formatUnscaled(scaleText(value) + BigInt(step), MODEL_SCALE);
  return value instanceof Temporal.PlainDate && step
    ? value.toPlainDateTime().add({ nanoseconds: step })
    : value.add({ nanoseconds: step });
}

// biome-ignore format: a row for each family
const TYPES = [
  t.decimal(4, 1), t.decimal(18, 0), t.decimal(6, -2), t.decimal(19, 19), t.decimal(38, 10), t.decimal(76, 20),
  t.instant(), t.instant('ms'), t.plainDate, t.plainTime, t.plainDateTime('us'), t.zonedDateTime('us'),
];

function forRandomColumns(runCount, types, check) {
  forEachSeed(runCount, 17, (random) => {
    let type = pickRandom(random, types);
    while (random() < 0.4) type = pickRandom(random, [t.nullable, t.optional, t.repeats, t.lookbacks])(type);
    const generate = createValueGenerator(type, random);
    const rows = Array.from({ length: pickRandom(random, [1, 3, 70, 300]) }, () => generate());
    const options = { type: t.struct({ value: type }), level: pickRandom(random, ['fast', 'balanced']) };
    const records = Column.from(
      rows.map((value) => ({ value })),
      options,
    );
    records.verify();
    const start = random() < 0.5 ? 0 : randomInt(random, rows.length);
    const column = records.field('value').slice(start);
    check(
      random() < 0.3 ? column.filter(column.isNull().or(column.isNull().not())) : column,
      rows.slice(start),
      random,
    );
  });
}

const dropNulls = (rows) => rows.filter((row) => row != null);

test('predicates give the rows that the model does, also for constants between two values', () => {
  forRandomColumns(200, TYPES, (column, rows, random) => {
    const values = dropNulls(rows);
    if (values.length === 0) return;
    const keys = rows.map((row) => (row == null ? undefined : getKey(row)));
    const expectRowsWhere = (mask, isMatch) =>
      expectMask(
        mask,
        keys.map((key) => key !== undefined && isMatch(key)),
        column.type.name,
      );
    const operands = Array.from({ length: 12 }, () => perturb(pickRandom(random, values), random));
    const operandKeys = operands.map(getKey);
    for (const [index, [operator, compare]] of Object.entries(OPERATORS).entries())
      expectRowsWhere(column.compare(operator, operands[index]), (key) => compare(key, operandKeys[index]));
    expectRowsWhere(column.between(operands[6], operands[7]), (key) => key >= operandKeys[6] && key <= operandKeys[7]);
    expectRowsWhere(column.isIn(operands), (key) => operandKeys.includes(key));
  });
});

test('min and max give the extreme values', () => {
  forRandomColumns(100, TYPES, (column, rows) => {
    const keys = dropNulls(rows)
      .map(getKey)
      .sort((a, b) => (a < b ? -1 : 1));
    const extremes = [column.min(), column.max()].map((value) => (value === null ? undefined : getKey(value)));
    expect(extremes).toEqual([keys[0], keys.at(-1)]);
  });
});

test('the sum of decimals is exact, and their mean is a number', () => {
  forRandomColumns(
    80,
    TYPES.filter(({ kind }) => kind === 'decimal'),
    (column, rows) => {
      const values = dropNulls(rows);
      const sum = values.reduce((total, value) => total + scaleText(value), 0n);
      expect(scaleText(column.sum())).toBe(sum);
      expect(column.mean()).toBe(values.length > 0 ? Number(formatUnscaled(sum, MODEL_SCALE)) / values.length : null);
    },
  );
});

test('a decimal compares with numbers and bigints by value', () => {
  for (const type of [t.decimal(5, 2), t.decimal(40, 2)]) {
    const prices = Column.from(['19.90', '-0.05', '100.00', '9.00'], { type });
    expect([...prices.compare('==', 19.9).indices()]).toEqual([0]);
    expect([...prices.between(9n, '1e2').indices()]).toEqual([0, 2, 3]);
    const counts = [Infinity, -Infinity, Number.NaN, 1e300, '1e999999999'].map((n) => prices.compare('<', n).count());
    expect(counts).toEqual([4, 0, 0, 4, 4]);
    expect(prices.compare('!=', Number.NaN).count()).toBe(4);
    expect(() => prices.compare('<', 'cheap')).toThrow(`A column of ${type.name} cannot be compared with 'cheap'`);
    expect(() => prices.sum({ bigint: true })).toThrow('is a decimal');
    expect(() => prices.decode()).toThrow('cast it to t.f64');
  }
});

test('members of a union compare by their own order', () => {
  const [early, late] = ['2020-01-01', '2024-01-01'].map((text) => Temporal.PlainDate.from(text));
  const rows = ['9.50', '10.25', late, early, 3, new Date(86_400_000)];
  const column = Column.from(rows, { type: t.union(t.decimal(4, 2), t.plainDate, t.f64, t.date32) });
  const findRows = (operand) => [...column.compare('>', operand).indices()];
  expect(['9.501', early, 2, new Date(1)].map(findRows)).toEqual([[1], [2], [4], [5]]);
});

test('a date32 is a Date to every operation', () => {
  const dates = [new Date('2024-03-01'), null, new Date('2024-03-04')];
  const column = open(Column.from(dates, { type: t.nullable(t.date32) }).toBytes());
  expect(column.decode({ fill: 7 })).toEqual(Float64Array.of(dates[0], 7, dates[2]));
  expect(column.mean()).toEqual(new Date('2024-03-02T12:00Z'));
  const operands = [+dates[0], +dates[0] + 0.5, new Date(+dates[0] - 1), Temporal.PlainDate.from('2024-03-04')];
  expect(operands.map((operand) => column.compare('>=', operand).count())).toEqual([2, 1, 2, 1]);
  expect(() => column.sum()).toThrow('has no sum');
});

test('the mean of Temporal values is one of them', () => {
  const times = Column.from(['08:00', '09:00:01'].map((text) => Temporal.PlainTime.from(text)));
  expectRows([times.mean()], [Temporal.PlainTime.from('08:30:00.5')]);
  expect(() => times.sum()).toThrow('A column of plainTime has no sum');
  expect(() => times.compare('<', new Date())).toThrow('cannot be compared');
});
