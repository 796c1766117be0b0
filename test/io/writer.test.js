import { Readable } from 'node:stream';
import { Column, compress, decompress, open, t } from 'lanepack';
import { readBatches } from 'lanepack/io';
import { describe, expect, test } from 'vitest';
import { createRandom, createTypedArray, NUMBER_ARRAYS, randomBits } from '../support/numbers.js';
import { expectRows, forRandomRows } from '../support/rows.js';
import {
  collectRows,
  createSplitPoints,
  expectSameBytes,
  expectSameJson,
  ROW_GROUP_ROWS,
  splitAt,
  writeToBytes,
} from './support.js';

const createRows = (length, createRow) => Array.from({ length }, (_, i) => createRow(i));

describe('a writer outputs the same bytes as compress', () => {
  test('for rows of any type, declared or inferred, as Arrays or Columns', async () => {
    const cases = [];
    forRandomRows(60, (type, rows, random) => cases.push([type, rows, createSplitPoints(random, rows.length)]));
    for (const [type, rows, splitPoints] of cases) {
      const bytes = compress(rows, { type });
      expectSameBytes(await writeToBytes(splitAt(rows, splitPoints), { type }), bytes);
      expectSameBytes(await writeToBytes(splitAt(open(bytes), splitPoints), { type }), bytes);
      // Without a type, a writer stores only the part of a Column's type that its rows use, as toBytes does.
      const narrowedBytes = Column.concat([open(bytes)]).toBytes();
      expectSameBytes(await writeToBytes(splitAt(open(bytes), splitPoints)), narrowedBytes);
      expectSameBytes(await writeToBytes(splitAt(rows, splitPoints)), compress(rows));
      expectRows(
        await collectRows(
          readBatches(
            Readable.from(
              splitAt(
                bytes,
                splitPoints.map((index) => index % bytes.length),
              ),
            ),
          ),
        ),
        rows,
      );
    }
  });

  test.each([0, 1, ROW_GROUP_ROWS - 1, ROW_GROUP_ROWS, ROW_GROUP_ROWS + 1, 2 * ROW_GROUP_ROWS, 3 * ROW_GROUP_ROWS + 5])(
    'for %i numbers',
    async (length) => {
      const random = createRandom(length + 1);
      const values = createTypedArray(Int32Array, length, (i) => (i % 1000) - 7);
      const bytes = compress(values);
      const rowGroupBounds = [ROW_GROUP_ROWS, 2 * ROW_GROUP_ROWS].filter((index) => index <= length);
      for (const splitPoints of [[], rowGroupBounds, createSplitPoints(random, length)]) {
        expectSameBytes(await writeToBytes(splitAt(values, splitPoints)), bytes);
        expectSameBytes(await writeToBytes(splitAt(open(bytes), splitPoints)), bytes);
        expectSameBytes(
          await writeToBytes(splitAt(values, splitPoints), { type: t.i16 }),
          compress(values, { type: t.i16 }),
        );
        expectSameBytes(await writeToBytes(splitAt([...values], splitPoints)), compress([...values]));
      }
    },
  );

  test('for every kind of typed array, NaN payloads included', async () => {
    const random = createRandom(3);
    const arrays = NUMBER_ARRAYS.map((ArrayType) => randomBits(ArrayType, ROW_GROUP_ROWS + 900, random));
    for (const values of [...arrays, Buffer.from('a buffer'), Uint8ClampedArray.of(1, 2, 3)]) {
      expectSameBytes(await writeToBytes(splitAt(values, createSplitPoints(random, values.length))), compress(values));
    }
  });

  test('for several row groups of records, and for Columns of them', async () => {
    const rows = createRows(2 * ROW_GROUP_ROWS + 77, (i) => ({
      id: i,
      city: `city ${i % 50}`,
      note: i % 3 ? null : `note ${i}`,
    }));
    const bytes = compress(rows);
    expectSameBytes(await writeToBytes(splitAt(rows, [1, ROW_GROUP_ROWS, ROW_GROUP_ROWS + 9])), bytes);
    expectSameBytes(await writeToBytes([open(bytes)]), bytes);
    expectSameBytes(await writeToBytes(splitAt(open(bytes), [ROW_GROUP_ROWS + 100])), bytes);
  });

  test('where row groups end at their size limit', async () => {
    const rows = createRows(40, (i) => new Uint8Array(1 << 20).fill(i));
    const bytes = compress(rows);
    expectSameBytes(await writeToBytes(splitAt(rows, [3, 16, 17, 31])), bytes);
    expectSameBytes(await writeToBytes(splitAt(rows, [5]), { type: t.binary }), bytes);
    expectSameBytes(await writeToBytes(splitAt(open(bytes), [3, 16, 17, 31])), bytes);
    const records = createRows(1100, (i) => ({ id: i, text: i % 7 ? 'a'.repeat(20_000 + i) : null, flags: [i > 9] }));
    const recordBytes = compress(records, { level: 'fast' });
    expectSameBytes(await writeToBytes(splitAt(open(recordBytes), [100, 1050]), { level: 'fast' }), recordBytes);
  });

  test('for Columns and Arrays in turn', async () => {
    const rows = createRows(50, (i) => ({ id: i, name: i % 4 ? `n${i}` : null }));
    const expected = await writeToBytes([rows], { type: Column.from(rows).type, rowGroupSize: 8 });
    const calls = splitAt(Column.from(rows), [3, 5, 21, 24, 32, 33]).map((part, i) => (i % 2 ? part.toArray() : part));
    expectSameBytes(await writeToBytes(calls, { type: Column.from(rows).type, rowGroupSize: 8 }), expected);
  });

  test('for typed arrays and Arrays in turn', async () => {
    const values = createTypedArray(Float64Array, 2 * ROW_GROUP_ROWS + 50, (i) => i / 4);
    const calls = splitAt(values, [10, 20, ROW_GROUP_ROWS + 5, ROW_GROUP_ROWS + 6]).map((part, i) =>
      i % 2 ? [...part] : part,
    );
    for (const options of [{}, { type: t.f64 }])
      expectSameBytes(await writeToBytes(calls, options), compress([...values]));
  });

  test('under another edition', async () => {
    const values = createTypedArray(Uint32Array, ROW_GROUP_ROWS + 2000, (i) => i * (i >> 10));
    expectSameBytes(
      await writeToBytes(splitAt(values, [99]), { edition: 'core' }),
      compress(values, { edition: 'core' }),
    );
  });
});

describe('an inferred type widens', () => {
  test.each([
    ['a first null', { a: null, b: 'x' }],
    ['a new key', { a: 1, b: 'x', c: true }],
    ['a missing key', { a: 1 }],
    ['another JS type', { a: 'one', b: 'x' }],
    ['a row that is no record', 5],
  ])('for %s in a later row group, however the calls are split', async (_, differentRow) => {
    const rows = createRows(ROW_GROUP_ROWS + 300, (i) =>
      i === ROW_GROUP_ROWS + 200 ? differentRow : { a: i, b: 'x' },
    );
    const bytes = await writeToBytes([rows]);
    expect(open(bytes).type.name).toBe(open(compress(rows)).type.name);
    expectSameJson(decompress(bytes), rows);
    expectSameJson(await collectRows(readBatches(Readable.from([bytes]))), rows);
    expectSameBytes(await writeToBytes(splitAt(rows, [ROW_GROUP_ROWS + 1, ROW_GROUP_ROWS + 200])), bytes);
  });

  test('within a row group as it does for compress, before and after each attempt to speculate', async () => {
    const random = createRandom(7);
    const text = 'x'.repeat(3000);
    const sparseKeys = (i) => Object.fromEntries(createRows(70, (key) => [`key${i}_${key}`, key]));
    const changes = [() => ({ a: null }), () => ({ b: undefined }), () => ({ c: [1] }), () => ({ a: 2n }), sparseKeys];
    for (let run = 0; run < 20; run++) {
      const rows = createRows(300, (i) => ({ a: i, b: 'b', text }));
      for (const index of createSplitPoints(random, rows.length - 1, run % 4))
        Object.assign(rows[index], changes[Math.floor(random() * changes.length)](index));
      expectSameBytes(await writeToBytes(splitAt(rows, createSplitPoints(random, rows.length))), compress(rows));
    }
  });

  test.each([3, ROW_GROUP_ROWS, ROW_GROUP_ROWS + 3])('from %i integers to a fraction', async (length) => {
    const integers = createTypedArray(Int32Array, length, (i) => i);
    const expected = Float64Array.from([...integers, 0.5]);
    expect(
      Buffer.compare(compress(decompress(await writeToBytes([integers, Float64Array.of(0.5)]))), compress(expected)),
    ).toBe(0);
    expectSameJson(decompress(await writeToBytes([integers, [null, 0.5]])), [...integers, null, 0.5]);
    expectSameJson(decompress(await writeToBytes([[...integers], Uint8Array.of(1, 2)])), [...integers, 1, 2]);
    expect(open(await writeToBytes([integers, new Float64Array(0)])).type).toBe(t.f64);
  });

  test('from i64 to u64 only if no row is negative', async () => {
    const rows = createRows(2 * ROW_GROUP_ROWS + 1, (i) => (i === 2 * ROW_GROUP_ROWS ? 2n ** 63n : 1n));
    expect(open(await writeToBytes([rows])).get(2 * ROW_GROUP_ROWS)).toBe(2n ** 63n);
    await expect(writeToBytes([rows.with(ROW_GROUP_ROWS + 1, -1n)])).rejects.toThrow(`Row ${2 * ROW_GROUP_ROWS}`);
  });

  test('across Columns', async () => {
    const bytes = await writeToBytes([Column.from([{ a: 1 }]), Column.from([{ a: null, b: 'x' }]), [{ c: [2] }]]);
    expect(decompress(bytes)).toStrictEqual([{ a: 1 }, { a: null, b: 'x' }, { c: [2] }]);
  });
});

test('a declared type throws, and errors count rows from the start of the file', async () => {
  const type = t.struct({ a: t.i32 });
  const validRows = createRows(ROW_GROUP_ROWS + 2, (a) => ({ a }));
  await expect(writeToBytes([validRows, [{ a: 0.5 }]], { type })).rejects.toThrow(`Row ${ROW_GROUP_ROWS + 2}, field a`);
  await expect(writeToBytes([validRows, [{ a: Symbol() }]])).rejects.toThrow(`Row ${ROW_GROUP_ROWS + 2}, field a`);
  await expect(writeToBytes([new Int8Array(4), Int16Array.of(300)], { type: t.i8 })).rejects.toThrow('Row 4');
  await expect(writeToBytes([{ a: 1 }])).rejects.toThrow(TypeError);
});

test('values may be reused once a write has settled', async () => {
  function* yieldReused(values, change) {
    for (let i = 0; i < 3; i++) yield change(values, i) ?? values;
  }
  const row = { at: new Date(0), tags: [0], data: new Uint8Array(1), inner: {} };
  const bytes = await writeToBytes(
    yieldReused([row], (_, i) => {
      row.at.setTime(i);
      row.tags[0] = row.data[0] = row.inner.n = i;
    }),
  );
  expect(decompress(bytes)).toStrictEqual(
    createRows(3, (i) => ({ at: new Date(i), tags: [i], data: Uint8Array.of(i), inner: { n: i } })),
  );
  const numbers = await writeToBytes(yieldReused(new Int32Array(2), (values, i) => values.fill(i)));
  expect([...decompress(numbers)]).toEqual([0, 0, 1, 1, 2, 2]);
});

test("a Column's times keep their instants under a declared type of another unit", async () => {
  const createTimestamps = (...ticks) =>
    Column.from(
      ticks.map((at) => ({ at })),
      { type: t.struct({ at: t.timestamp('ms') }) },
    );
  const type = t.struct({ at: t.timestamp('s') });
  expect(decompress(await writeToBytes([createTimestamps(3000n)], { type }))).toEqual([{ at: 3n }]);
  expect(decompress(await writeToBytes([createTimestamps(3000n).field('at')], { type: t.date }))).toEqual([
    new Date(3000),
  ]);
  await expect(writeToBytes([createTimestamps(0n), createTimestamps(0n, 1n)], { type })).rejects.toThrow(
    'Row 2, field at: 1n does not fit',
  );
});

describe('an untyped writer stores no field name from outside a slice', () => {
  const column = Column.from([{ a: 1 }, { a: { b: 2 }, c: 3 }, { a: { secret: 4 }, secret: 5 }]);
  const repeatRow = (index, length) => column.take(Array(length).fill(index));

  test.each([
    ['no rows', [column.slice(0, 0)]],
    ['one row', [column.slice(0, 1)]],
    ['a field that appears in a later row group', [repeatRow(0, ROW_GROUP_ROWS + 1), repeatRow(1, 1)]],
    ['a field that only the first row group has', [repeatRow(1, 1), repeatRow(0, 2 * ROW_GROUP_ROWS)]],
    ['a Column after row groups of Arrays', [Array(ROW_GROUP_ROWS + 1).fill({ a: 'x', d: true }), repeatRow(0, 1)]],
    [
      'a Column that starts a row group',
      [Array(ROW_GROUP_ROWS).fill({ a: 'x', d: true }), repeatRow(1, ROW_GROUP_ROWS + 1)],
    ],
    ['rows that become a union', [repeatRow(1, ROW_GROUP_ROWS), Column.from(['x']), Array(ROW_GROUP_ROWS).fill(7)]],
    ['a last, empty Column', [repeatRow(0, 2 * ROW_GROUP_ROWS), Column.from([{ secret: 1 }, null]).slice(0, 0)]],
  ])('for %s', async (_, calls) => {
    const bytes = await writeToBytes(calls);
    expect(bytes.includes('secret')).toBe(false);
    const expected = calls.flatMap((values) => (Array.isArray(values) ? values : values.toArray()));
    expectRows(decompress(bytes), expected);
    expectRows(await collectRows(readBatches(Readable.from([bytes]))), expected);
  });
});
