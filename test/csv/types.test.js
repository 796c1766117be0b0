// Dates, times, durations, decimals and f16 as CSV cells, and every such type in CSV and JSON output.
import * as fc from 'fast-check';
import { Column, t } from 'lanepack';
import { toCsv } from 'lanepack/csv';
import { expect, test } from 'vitest';
import { createRandom, generateArray } from '../support/numbers.js';
import { readCsv } from './read-csv.js';

const formatCsv = (column) => new TextDecoder().decode(toCsv(column));
const readField = async (cells, options) =>
  (await readCsv(`${cells.join('\n')}\n`, { header: false, delimiter: '|', ...options })).field('column1');

test('plain dates are days', async () => {
  const field = (await readCsv('day\n2024-03-01\n2024-07-15\n')).field('day');
  expect([field.type, field.toArray()]).toEqual([t.date32, [new Date('2024-03-01'), new Date('2024-07-15')]]);
});

test.each([
  ['2024/02/29', 'soon'],
  ['08:30:00.25', '24:00:00.00'],
])('%s is restored in earlier and open row groups when %s follows', async (cell, lastCell) => {
  const field = await readField([...Array(100_000).fill(cell), lastCell]);
  expect([0, 99_999, 100_000].map((row) => field.get(row))).toEqual([cell, cell, lastCell]);
});

test.each([
  ['f16', ['0.1', '65504', '-2', '6e-8'], [0.1, 65504, -2, 6e-8].map(Math.f16round)],
  ['decimal(4,2)', ['19.9', '-.05', '+1e1', '99.990', '-0'], ['19.90', '-0.05', '10.00', '99.99', '0.00']],
  ['DECIMAL(3, -2)', ['1200', '0'], ['1200', '0']],
  ['decimal(18)', ['999999999999999999', '7'], ['999999999999999999', '7']],
  [
    'date32',
    ['2024/02/29', '0001-01-01 00:00', '+275760-09-13'],
    ['2024-02-29', '0001-01-01', 864e13].map((day) => new Date(day)),
  ],
  ['time(ms)', ['08:30', '8:30:01,5', '24:00:00'], [30_600_000n, 30_601_500n, 86_400_000n]],
  ['time', ['00:00:01'], [1_000_000n]],
  [
    'duration(ms)',
    ['1500', '-PT1.5S', 'P1DT2H3M', '-36:00:00', '2 days, 0:00:00.25'],
    [1500n, -1500n, 93_780_000n, -129_600_000n, 172_800_250n],
  ],
  ['timestamp(ms)', ['1970-01-02', '1969-12-31 23:59:59.9', '1970-01-01T00:00:00.001000'], [86_400_000n, -100n, 1n]],
  ['timestamp(s,UTC)', ['1970-01-01 00:01', '1970-01-01 00:00:00+01', '1970-01-01 00:00 UTC'], [60n, -3600n, 0n]],
  ['timestamp(s, "Asia/Kolkata")', ['1970-01-01T05:30+0530', '1970-01-01T00:00:01Z'], [0n, 1n]],
  [t.plainDate, ['2024-02-29'], [Temporal.PlainDate.from('2024-02-29')]],
  [t.instant('us'), ['2024-02-29T01:00:00.5Z'], [Temporal.Instant.from('2024-02-29T01:00:00.5Z')]],
])('a declared %s takes %j, whichever cell is first', async (type, cells, values) => {
  const toComparable = (value) => (value?.[Symbol.toStringTag] ? [value[Symbol.toStringTag], `${value}`] : value);
  for (const [index, first] of cells.entries()) {
    const actual = (await readField([first, '', ...cells], { type })).toArray();
    expect(actual.map(toComparable)).toEqual([values[index], null, ...values].map(toComparable));
  }
});

test.each([
  ['f16', '2049', /would be rounded to 2048 as f16/],
  ['f16', '70000', /would be rounded to Infinity/],
  ['decimal(4,2)', '1.005', /does not fit decimal\(4, 2\)/],
  ['decimal(4,2)', '100', /does not fit/],
  ['decimal(40,2)', '1e38', /does not fit/],
  ['decimal(4,2)', 'NaN', /is not of type/],
  ['date32', '2024-01-01 10:00', /does not fit date32/],
  ['date32', '2023-02-29', /is not of type/],
  ['time(s)', '10:00:00.5', /does not fit time\(s\)/],
  ['time(s)', '24:00:01', /does not fit/],
  ['time(ns)', '10:00:00.0000000001', /does not fit/],
  [t.plainTime, '24:00', /does not fit/],
  ['duration(s)', 'P1M', /is not of type/],
  ['duration(s)', '-1 day, 23:00:00', /is not of type/],
  ['duration(ns)', 'P200000D', /does not fit/],
  ['timestamp(ns)', '2500-01-01 00:00', /does not fit/],
  ['timestamp(s)', '2024-01-01 00:00Z', /has a zone, unlike timestamp\(s\)/],
  ['timestamp(s,Europe/Oslo)', '2024-01-01 00:00', /has no zone or offset/],
  ['decimal(99,2)', '1', /no type "decimal\(99,2\)"; the precision/],
  ['time(min)', '1', /no type "time\(min\)"; the unit/],
  ['money', '1', /no type "money"; use .*decimal\(precision,scale\)/],
])('a declared %s rejects %s', (type, cell, message) => expect(readField([cell], { type })).rejects.toThrow(message));

test('values of every declarable type round-trip through their cells', async () => {
  const units = ['s', 'ms', 'us', 'ns'];
  const int64 = fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n);
  const createDecimals = (precision, scale) => {
    const digits = fc.stringMatching(new RegExp(`^-?[0-9]{1,${precision}}$`));
    return [t.decimal(precision, scale), digits.map((text) => `${text}e${-scale}`)];
  };
  const cases = [
    ...[
      [4, 2],
      [15, 15],
      [18, 3],
      [3, 20],
      [19, 0],
      [38, 10],
      [39, -5],
      [76, 38],
    ].map((pair) => createDecimals(...pair)),
    ...units.map((unit) => [t.duration(unit), int64]),
    ...units.map((unit, i) => [t.time(unit), fc.bigInt(0n, 86_400n * 1000n ** BigInt(i))]),
    [t.timestamp('ns'), int64],
    [t.timestamp('ms', 'Europe/Oslo'), fc.bigInt(-(864n * 10n ** 13n), 864n * 10n ** 13n)],
    [t.date32, fc.integer({ min: -1e8, max: 1e8 }).map((days) => new Date(864e5 * days))],
    [t.f16, fc.float().map(Math.f16round)],
  ];
  for (const [valueType, values] of cases) {
    const type = t.struct({ id: t.i32, value: t.nullable(valueType) });
    const rows = (await fc.sample(fc.option(values), { seed: 1, numRuns: 300 })).map((value, id) => ({ id, value }));
    const column = Column.from(rows, { type });
    expect((await readCsv(toCsv(column), { type })).toArray(), valueType.name).toEqual(column.toArray());
  }
});

test('wide decimals with nulls span batches and row groups', async () => {
  const random = createRandom(2);
  const cells = generateArray(70_000, (i) => (random() < 0.2 ? '' : `-${i + 1}${'0'.repeat(20)}.5`));
  const values = (await readField(cells, { type: t.decimal(30, 1) })).toArray();
  expect(values.findIndex((value, row) => (value ?? '') !== cells[row])).toBe(-1);
});

const INSTANT = Temporal.Instant.from('2024-02-29T01:02:03.004Z');
const OSLO = INSTANT.toZonedDateTimeISO('Europe/Oslo');

test.each(
  [
    [t.f16, Number.NaN, 'NaN', '"NaN"'],
    [t.decimal(15, 2), '-19.90', '-19.90', '-19.90'],
    [t.decimal(20, 2), '12345678901234567.89', '12345678901234567.89'],
    [t.date32, new Date('2024-02-29'), '2024-02-29'],
    [t.time('us'), 86_399_250_000n, '23:59:59.250000'],
    [t.duration('ms'), -1500n, '-PT1.500S'],
    [t.fixedSizeBinary(1), Uint8Array.of(255), '/w=='],
    [t.instant('us'), INSTANT, '2024-02-29T01:02:03.004000Z'],
    [t.plainDate, OSLO.toPlainDate(), '2024-02-29'],
    [t.plainTime, OSLO.toPlainTime(), '02:02:03.004000000'],
    [t.plainDateTime('ms'), OSLO.toPlainDateTime(), '2024-02-29T02:02:03.004'],
    [t.zonedDateTime('ms'), OSLO, '2024-02-29T02:02:03.004+01:00[Europe/Oslo]'],
    [t.fixedSizeList(t.f32, 2), Float32Array.of(-0, Infinity), undefined, '[-0,"Infinity"]'],
    [t.typedArray(t.u64), BigUint64Array.of(2n ** 64n - 1n), undefined, '[18446744073709551615]'],
    [t.set(t.string), new Set(['b', 'a']), undefined, '["b","a"]'],
    [
      t.entries(t.string, t.u8),
      new Map([
        ['__proto__', 1],
        ['0', 2],
      ]),
      undefined,
      '{"__proto__":1,"0":2}',
    ],
    [t.entries(t.date32, t.u8), new Map([[new Date(0), 1]]), undefined, '[{"key":"1970-01-01","value":1}]'],
    [t.union(t.set(t.u8), t.plainDate), OSLO.toPlainDate(), undefined, '"2024-02-29"'],
  ].map(([type, value, cell, json = `"${cell}"`]) => [type.name, type, value, cell ?? json, json]),
)('%s is written without loss, alone and nested', async (_, type, value, cell, json) => {
  const column = Column.from([{ alone: value, nested: [value, null] }], {
    type: t.struct({ alone: type, nested: t.list(t.nullable(type)) }),
  });
  expect((await readCsv(formatCsv(column), { type: t.string })).get(0)).toEqual({
    alone: cell,
    nested: `[${json},null]`,
  });
});
