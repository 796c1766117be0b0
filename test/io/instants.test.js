import { Column, decompress, open, t } from 'lanepack';
import { openFile } from 'lanepack/io';
import { expect, test } from 'vitest';
import { createCountingSource, ROW_GROUP_ROWS, writeToBytes } from './support.js';

const createTimestamps = (unit, ...ticks) =>
  Column.from(
    ticks.map((ts) => ({ ts })),
    { type: t.struct({ ts: t.timestamp(unit, 'UTC') }) },
  );

const createDates = (length, milliseconds) => Array(length).fill({ ts: new Date(milliseconds) });

async function countMatches(bytes, operator, value) {
  const file = await openFile(createCountingSource(bytes));
  return (await file.read({ where: [['ts', operator, value]] })).length;
}

test.each([1, ROW_GROUP_ROWS, 2 * ROW_GROUP_ROWS + 1])(
  'an untyped writer keeps the instants of %i Dates and of timestamps of several units',
  async (dateCount) => {
    const dates = createDates(dateCount, 1000);
    const [seconds, microseconds] = [createTimestamps('s', 2n), createTimestamps('us', 3_000_001n)];
    for (const calls of [
      [dates, seconds, microseconds],
      [seconds, dates, microseconds],
      [microseconds, seconds, Column.from(dates)],
    ]) {
      const bytes = await writeToBytes(calls);
      const expected = calls.flatMap((call) =>
        call === seconds ? 2_000_000n : call === microseconds ? 3_000_001n : dates.map(() => 1_000_000n),
      );
      expect(open(bytes).type.name).toBe(microseconds.type.name);
      expect(open(bytes).field('ts').toArray().join()).toBe(expected.join());
      expect(await countMatches(bytes, '>=', new Date(0))).toBe(dateCount + 2);
      expect(await countMatches(bytes, '>', new Date(1000))).toBe(2);
      expect(await countMatches(bytes, '==', new Date(2000))).toBe(1);
      expect(await countMatches(bytes, '<=', new Date(3000))).toBe(dateCount + 1);
    }
  },
);

test.each([
  ['a field', (type) => t.struct({ ts: type }), (ts) => ({ ts })],
  ['a nullable', t.nullable, (ts) => ts, null],
  ['an optional field', (type) => t.struct({ ts: t.optional(type) }), (ts) => ({ ts }), {}],
  ['a list', t.list, (ts) => [ts, ts], []],
  ['a map', t.map, (ts) => ({ key: ts }), {}],
  ['a union', (type) => t.union(t.string, type), (ts) => ts, 'text'],
])('a writer fails if a finer unit cannot hold an earlier instant in %s', async (_, wrapType, wrap, ...otherRows) => {
  const nanoseconds = Column.from([wrap(1n)], { type: wrapType(t.timestamp('ns')) });
  for (const date of [new Date('9999-12-31'), new Date('1000-01-01'), new Date(NaN)]) {
    for (const length of [10, ROW_GROUP_ROWS + 1]) {
      const rows = Array(length).fill(wrap(new Date(1)));
      rows.splice(0, otherRows.length, ...otherRows);
      rows[5] = wrap(date);
      const dates = Column.from(rows, { type: wrapType(t.date) });
      await expect(writeToBytes([dates, nanoseconds])).rejects.toThrow(/^Row 5\b.* does not fit timestamp\(ns\)/);
      expect(open(await writeToBytes([dates])).get(5)).toEqual(wrap(date));
    }
  }
});

test('an instant outside the range of nanoseconds widens to microseconds', async () => {
  const date = new Date('9999-12-31');
  const bytes = await writeToBytes([createDates(ROW_GROUP_ROWS + 1, date), createTimestamps('us', 1n)]);
  expect(open(bytes).get(0)).toEqual({ ts: BigInt(date.getTime()) * 1000n });
});

test('a file of version 0.1.0 whose field is a union of Dates and timestamps opens, and where matches both', async () => {
  // 65,537 Dates of 1,000 ms, and then timestamps of 2 s and 3 s.
  const bytes = Uint8Array.fromBase64(
    'TFBLAf4CCgAAAAAYAQJ0cw2AgARKIAE+AwkAAAACAAAAAABAj0CH8vhOAhAAAAAAGAECdHMXAhoAA1VUQw0D14pusgMhAAAAJAIBAQEAAAECAA' +
      'AAAAAAAAMAAAAAAAAAAgAAAAAAQI9ASDx8WARNAAAAABgBAnRzFwIaAANVVEMNARgBAnRzDQKAgAQBE0ogAT4Sh/L4ThMACAAAAAAAQI9ACAAA' +
      'AAAAQI9AAwAZ14pusipIPHxYAwAAAFYAAAB17HNx',
  );
  expect(decompress(bytes).slice(-3)).toEqual([{ ts: new Date(1000) }, { ts: 2n }, { ts: 3n }]);
  expect(await countMatches(bytes, '>=', new Date(0))).toBe(ROW_GROUP_ROWS + 3);
  expect(await countMatches(bytes, '>', new Date(2000))).toBe(1);
  expect(await countMatches(bytes, '!=', new Date(2000))).toBe(ROW_GROUP_ROWS + 2);
});

test('where reads a Date operand when it is called', async () => {
  const file = await openFile(createCountingSource(await writeToBytes([createDates(1, 1), createDates(2, 5)])));
  const operand = new Date(5);
  const result = file.read({ where: [['ts', '==', operand]] });
  operand.setTime(1);
  expect((await result).length).toBe(2);
});
