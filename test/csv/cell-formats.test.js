import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { createFormatter } from '../../lib/interop/text/cell-formats.ts';
import { preservesDigits } from '../../lib/interop/text/exact-float.ts';
import { createNumberFormatter } from '../../lib/interop/text/number-formats.ts';
import { createRandom } from '../support/numbers.js';
import { getCellFormats, readCsv } from './read-csv.js';

/** Reads the cells as one column, and checks that its cell format reproduces them. A Date is returned as a number. */
async function readColumn(cells, options = {}) {
  // Padding after the quote lets the kernels use their loads of a fixed size on all cells.
  const csv = `${cells.map((cell) => `"${cell}"`).join('\n')}${' '.repeat(48)}\n`;
  const rows = await readCsv(csv, { header: false, null: 'none', ...options });
  const { type } = rows.field('column1');
  const values = rows.field('column1').toArray();
  if (!options.type) expect(values.map(createFormatter(type, getCellFormats(rows).get('column1')))).toEqual(cells);
  return { type: type.name, values: values.map((value) => (value instanceof Date ? value.getTime() : value)) };
}

test.each([
  ['0 -2147483648 2147483647', 'i32', [0, -(2 ** 31), 2 ** 31 - 1]],
  ['1 2147483648', 'f64', [1, 2 ** 31]],
  ['1 -0 0.5 1e-7 NaN 9007199254740991', 'f64', [1, -0, 0.5, 1e-7, Number.NaN, 2 ** 53 - 1]],
  ['5.0 0.30000000000000004 1e-05 -inf nan', 'f64', [5, 0.1 + 0.2, 1e-5, -Infinity, Number.NaN]],
  ['NaN 1.25 1.50 -0.00', 'f64', [Number.NaN, 1.25, 1.5, -0]],
  ['TRUE FALSE', 'bool', [true, false]],
  ['2024-02-29 0001-01-01', 'date32', [Date.UTC(2024, 1, 29), -62135596800000]],
  ['00:00 23:59', 'time(s)', [0n, 86_340n]],
  ['08:30:00.0001', 'time(us)', [30_600_000_100n]],
  ['1969-12-31T23:59:59.5Z', 'date', [-500]],
  ['1970/01/01T00:01', 'timestamp(s)', [60n]],
  ['1969-12-31T23:59:59.999999999+00:00', 'timestamp(ns, "UTC")', [-1n]],
])('%s is %s', async (cells, type, values) => expect(await readColumn(cells.split(' '))).toEqual({ type, values }));

test.each([
  ...['00501', '+1', '1.', '.5', '-', '1e3', '0x10', '1,000', '1.5 2.50', '1.0 2', '0.1000000000000000055'],
  ...['9007199254740993', '100000000000000000000', 'true TRUE', '01/02/2024', '2023-02-29', '2024-01-01 2024/01/02'],
  ...['8:30', '24:00', '10:60', '10:00 10:00:00', '10:00Z', '1:2', '1.2.3', '1.234567.890', '12345678x', '1-2', '١٢'],
  ...['2024-01-01T24:00', '2016-12-31T23:59:60', '2024-01-01T00:00+01:00', '2500-01-01T00:00:00.000000001'],
])('%s stays text', async (cells) => expect((await readColumn(cells.split(' '))).type).toBe('string'));

test('a decimal comma is read on request', async () => {
  expect(await readColumn(['1,50', '-2,00'], { decimalComma: true })).toEqual({ type: 'f64', values: [1.5, -2] });
  expect((await readColumn(['1.500'], { decimalComma: true })).type).toBe('string');
});

test('every cell round-trips, and a number equals the one that JS parses', async () => {
  const double = fc.oneof(
    fc.double(),
    fc.integer().map((n) => n / 1000),
    fc.integer().map((n) => n / 1e12),
  );
  const cell = fc.oneof(
    fc.stringMatching(/^-?[0-9]{0,9}(\.[0-9]{0,9})?$/),
    fc.stringMatching(/^-?0\.0{0,8}[0-9]{0,3}$/),
    fc.stringMatching(/^[0-2][0-9]:[0-6][0-9](:[0-6][0-9](\.[0-9]{1,9})?)?$/),
    fc.stringMatching(/^[-./:0-9é]{1,17}$/),
    double.map(String),
    fc.tuple(double, fc.nat(20)).map(([value, decimals]) => value.toFixed(decimals)),
    fc.stringMatching(/^[0-2][0-9]{3}-[01][0-9]-[0-3][0-9]( [0-2][0-9]:[0-6][0-9](:[0-6][0-9](\.[0-9]{1,9})?)?Z?)?$/),
  );
  const property = fc.asyncProperty(fc.array(cell, { minLength: 1, maxLength: 3 }), async (cells) => {
    const { type, values } = await readColumn(cells);
    if (type === 'i32' || type === 'f64') expect(values).toEqual(cells.map(Number));
  });
  await fc.assert(property, { seed: 1, numRuns: 1000 });
});

test('every date of a 400-year cycle matches Date.UTC', async () => {
  const timestamps = Array.from({ length: 146_097 }, (_, day) => Date.UTC(1800, 0, 1 + day));
  const { type, values } = await readColumn(
    timestamps.map((time) => new Date(time).toISOString().slice(0, 10)),
    { type: ['date'] },
  );
  expect([type, values.findIndex((value, i) => value !== timestamps[i])]).toEqual(['date', -1]);
});

test.each(['shortest', 'pointed', 12, 16])('doubles of 16 and more digits in the format %s are exact', async (name) => {
  const random = createRandom(5);
  const createDouble = () => (random() + random() * 2 ** -32 - 0.5) * 10 ** Math.floor(random() * 22 - 5);
  const cells = Array.from({ length: 5000 }, createDouble)
    .filter((value) => Math.abs(value) < 2 ** 53)
    .map(createNumberFormatter(name));
  expect(await readColumn(cells)).toEqual({ type: 'f64', values: cells.map(Number) });
});

test.each([
  ['f64', '0.10000000000000001 1.000000000000000056e-01 0.1000000000000000000 9007199254740992 1e23 4.9e-324 -0 .5 5.'],
  ['f32', '0.1 0.100000001 0.10000000149011612 16777216 3.4028235e38 1e-45 123456'],
])('a declared %s accepts every form of the same value', async (type, line) => {
  const cells = line.split(' ');
  const values = cells.map((cell) => (type === 'f32' ? Math.fround(Number(cell)) : Number(cell)));
  expect(await readColumn(cells, { type: [type] })).toEqual({ type, values });
});

test.each([
  ['f64', '9007199254740993 9007199254740992.5 12345678901234567.89 1e-400 1e400 3e-324 0.123456789012345678901'],
  ['f32', '16777217 16777217.0 100000010 0.123456789 1.00000001 1e39 1e-46'],
])('a declared %s rejects a cell that it would round', async (type, line) => {
  for (const cell of line.split(' '))
    await expect(readColumn([cell], { type: [type] }), cell).rejects.toThrow(/would be rounded/);
});

test('a double preserves the digits of its own decimal forms, and not those of a changed one', async () => {
  const property = fc.property(
    fc.double({ noNaN: true, noDefaultInfinity: true }),
    fc.integer({ min: 17, max: 40 }),
    (value, digits) => {
      expect(preservesDigits(value.toExponential(digits - 1), value)).toBe(true);
      const changed = value.toExponential(24).replace(/\d(?=e)/, (digit) => `${(Number(digit) + 5) % 10}1`);
      expect(preservesDigits(changed, value)).toBe(false);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 500 });
});
