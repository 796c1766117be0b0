import { Column, compress, open, t } from 'lanepack';
import { registerTable } from 'lanepack/duckdb';
import { openFile } from 'lanepack/io';
import { expect } from 'vitest';
import { createRandom, generateArray, pickRandom, randomInt } from '../support/numbers.js';
import { createValueGenerator, expectRows, randomType } from '../support/rows.js';
import { toWellFormedType, toWellFormedValue } from '../support/well-formed.js';
import { connect, createAsyncSource, queryRows, queryValue, test } from './database.js';
import { modelDuckDbValue, modelLanepackValue } from './model.js';

/** Checks the values of the field `v`, and that DuckDB hashes and compares them as it does its own copies. */
async function checkValues(connection, type, values, { level, isFile } = {}) {
  const bytes = compress(
    values.map((v) => ({ v })),
    { type: t.struct({ v: type }), level },
  );
  await registerTable(connection, 'rows', isFile ? await openFile(createAsyncSource(bytes)) : open(bytes));
  const reader = await connection.runAndReadAll('FROM rows');
  const actual = reader.getRows().map(([value]) => modelDuckDbValue(value, reader.columnType(0)));
  expectRows(
    actual,
    values.map((value) => modelLanepackValue(value, type)),
  );
  const difference =
    'CREATE OR REPLACE TEMP TABLE copy AS FROM rows; SELECT count(*) FROM (FROM rows EXCEPT FROM copy)';
  expect(await queryValue(connection, difference)).toBe(0n);
  return `${reader.columnType(0)}`;
}

/** Some counts of seconds and milliseconds that the generator gives overflow as microseconds. */
function generateValues(type, random, length) {
  const generate = createValueGenerator(type, random);
  const hasTicks = type.name.match(/(duration|timestamp)\(/);
  const clampTicks = (value) => (hasTicks && typeof value === 'bigint' ? (value % 2n ** 20n) * 1000n : value);
  return generateArray(length, () => clampTicks(toWellFormedValue(generate())));
}

// biome-ignore format: a row for each family
const TYPE_NAMES = [
  [t.i8, 'TINYINT'], [t.i16, 'SMALLINT'], [t.i32, 'INTEGER'], [t.i64, 'BIGINT'],
  [t.u8, 'UTINYINT'], [t.u16, 'USMALLINT'], [t.u32, 'UINTEGER'], [t.u64, 'UBIGINT'],
  [t.f16, 'FLOAT'], [t.f32, 'FLOAT'], [t.f64, 'DOUBLE'], [t.bool, 'BOOLEAN'],
  [t.string, 'VARCHAR'], [t.binary, 'BLOB'], [t.fixedSizeBinary(13), 'BLOB'],
  [t.decimal(4, 1), 'DECIMAL(4,1)'], [t.decimal(9, 9), 'DECIMAL(9,9)'], [t.decimal(18, 0), 'DECIMAL(18,0)'], [t.decimal(38, 10), 'DECIMAL(38,10)'],
  [t.decimal(3, 20), 'DECIMAL(20,20)'], [t.decimal(3, -2), 'DECIMAL(5,0)'], [t.decimal(18, -20), 'DECIMAL(38,0)'], [t.decimal(76, 20), 'VARCHAR'],
  [t.date, 'TIMESTAMP WITH TIME ZONE'], [t.date32, 'DATE'], [t.plainDate, 'DATE'],
  [t.timestamp('s'), 'TIMESTAMP_S'], [t.timestamp('ms'), 'TIMESTAMP_MS'], [t.plainDateTime('us'), 'TIMESTAMP'], [t.timestamp('ns'), 'TIMESTAMP_NS'],
  [t.timestamp('s', 'Asia/Tokyo'), 'TIMESTAMP WITH TIME ZONE'], [t.instant('us'), 'TIMESTAMP WITH TIME ZONE'], [t.instant(), 'TIMESTAMPTZ_NS'],
  [t.zonedDateTime('ms'), 'STRUCT("instant" TIMESTAMP WITH TIME ZONE, "zone" VARCHAR)'],
  [t.time('s'), 'TIME'], [t.time('us'), 'TIME'], [t.plainTime, 'TIME_NS'], [t.duration('ms'), 'INTERVAL'], [t.duration('ns'), 'INTERVAL'],
  [t.typedArray(t.u16), 'USMALLINT[]'], [t.set(t.string), 'VARCHAR[]'], [t.fixedSizeList(t.f16, 3), 'FLOAT[3]'],
  [t.fixedSizeList(t.nullable(t.string), 2), 'VARCHAR[2]'], [t.fixedSizeList(t.u8, 0), 'UTINYINT[]'],
  [t.map(t.bool), 'MAP(VARCHAR, BOOLEAN)'], [t.entries(t.i32, t.list(t.u8)), 'MAP(INTEGER, UTINYINT[])'],
  [t.entries(t.nullable(t.i8), t.u8), 'STRUCT("key" TINYINT, "value" UTINYINT)[]'],
  [t.tuple(t.u8, t.string), 'STRUCT("0" UTINYINT, "1" VARCHAR)'],
  [t.result(t.u8, t.string), 'UNION("ok" UTINYINT, "err" VARCHAR)'], [t.union(t.f64, t.list(t.bool)), 'UNION("f64" DOUBLE, "list" BOOLEAN[])'],
];

test('each type keeps its values and nulls across chunks, under the documented DuckDB type', async () => {
  const connection = await connect();
  const random = createRandom(1);
  for (const [type, name] of TYPE_NAMES) {
    const values = generateValues(type, random, 2100);
    expect(await checkValues(connection, type, values)).toBe(name);
    const withNulls = values.slice(0, 300).map((value) => (random() < 0.3 ? null : value));
    await checkValues(connection, t.nullable(type), withNulls, { level: 'fast', isFile: true });
  }
});

test('random nested types keep their values', async () => {
  const connection = await connect();
  const random = createRandom(Number(process.env.SEED ?? 2));
  for (let run = 0; run < 80 * Number(process.env.EFFORT ?? 1); run++) {
    const type = toWellFormedType(randomType(random, 1 + randomInt(random, 3)));
    // The client cannot return a field named __proto__. Random durations overflow, and random object keys repeat.
    if (/__proto__|duration|entries\((struct|date32)/.test(type.name)) continue;
    const values = generateArray(pickRandom(random, [0, 1, 70, 600]), createValueGenerator(type, random)).map(
      toWellFormedValue,
    );
    await checkValues(connection, type, values, { level: run % 2 ? 'fast' : 'balanced', isFile: run % 3 === 0 }).catch(
      (cause) => {
        throw new Error(`${values.length} rows of ${type.name}`, { cause });
      },
    );
  }
});

test('nested fixed sizes are ARRAYs only up to a number of items', async () => {
  const type = t.fixedSizeList(t.fixedSizeList(t.u8, 200), 200);
  expect(await checkValues(await connect(), type, [Array(200).fill(new Uint8Array(200))])).toBe('UTINYINT[200][]');
});

test('strings of every length around the inline limit equal those of SQL', async () => {
  const connection = await connect();
  const values = generateArray(5000, (i) => `${i}é`.padEnd(i % 30, '.').slice(0, i % 30));
  await registerTable(connection, 'texts', Column.from(values.map((text, i) => ({ i, text }))));
  const expected = `left(rpad(i::INT || 'é', 30, '.'), i::INT % 30)`;
  expect(await queryValue(connection, `SELECT count(*) FROM texts WHERE text = ${expected}`)).toBe(5000n);
});

test('the children of a null are null', async () => {
  const connection = await connect();
  const type = t.nullable(t.struct({ point: t.struct({ x: t.i32 }), pair: t.fixedSizeList(t.u8, 2) }));
  await registerTable(
    connection,
    'rows',
    Column.from([null, { point: { x: 7 }, pair: Uint8Array.of(1, 2) }], { type }),
  );
  expect(await queryRows(connection, 'SELECT "values".point.x, "values".pair[2] FROM rows')).toEqual([
    [null, null],
    [7, 2],
  ]);
});

test('a date is the same day in every time zone', async () => {
  const connection = await connect();
  await registerTable(connection, 'days', Column.from([new Date('2024-03-01')], { type: t.date32 }));
  expect(await queryValue(connection, `SET TimeZone = 'America/New_York'; SELECT "values"::VARCHAR FROM days`)).toBe(
    '2024-03-01',
  );
});

test.each([
  [t.string, '\ud800', /Field "s\.v" has a lone surrogate/],
  [t.date, new Date(Number.NaN), /Field "s\.v" has an invalid Date/],
  [t.duration('ns'), 1500n, /Field "s\.v" has the value 1500 ns, which DuckDB's INTERVAL cannot hold/],
  [t.timestamp('s', 'UTC'), -(2n ** 50n), /Field "s\.v" has the value -1125899906842624 s/],
])('a value that DuckDB cannot hold fails only the queries that use its field %#', async (type, v, message) => {
  const connection = await connect();
  await registerTable(
    connection,
    'rows',
    Column.from([{ id: 1, s: { v } }], { type: t.struct({ id: t.u8, s: t.struct({ v: type }) }) }),
  );
  await expect(connection.run('FROM rows')).rejects.toThrow(message);
  expect(await queryValue(connection, 'SELECT id FROM rows')).toBe(1);
});

test('a Map with two equal keys keeps both entries', async () => {
  const connection = await connect();
  await registerTable(
    connection,
    'rows',
    Column.from([
      new Map([
        [{ x: 1 }, 1],
        [{ x: 1 }, 2],
      ]),
    ]),
  );
  expect(await queryValue(connection, 'SELECT map_values("values") FROM rows')).toEqual([1, 2]);
});

test('an enum with too many variants is refused with the name of its field', async () => {
  const kind = t.enum(Object.fromEntries(generateArray(256, (i) => [`v${i}`, t.u8])));
  await expect(registerTable(await connect(), 'rows', Column.from([], { type: t.struct({ kind }) }))).rejects.toThrow(
    /Field "kind" has 256 variants/,
  );
});
