// Queries on seeded rows with nulls give what DuckDB gives for the same values, which it receives as SQL text.
import { Column, t } from 'lanepack';
import { expect } from 'vitest';
import { connect, queryRows, test } from '../duckdb/database.js';
import { createRandom, pickRandom, randomInt } from '../support/numbers.js';

const Row = t.struct({
  id: t.i32,
  host: t.nullable(t.string),
  time: t.nullable(t.i32),
  value: t.nullable(t.f64),
  odd: t.nullable(t.f64),
});
const SQL_TYPES = ['INT', 'VARCHAR', 'INT', 'DOUBLE', 'DOUBLE'];

function generateRows(rowCount, random) {
  const orNull = (value) => (random() < 0.15 ? null : value);
  return Array.from({ length: rowCount }, (_, id) => ({
    id,
    host: orNull(pickRandom(random, ['', 'é', 'db-', 'web-']) + randomInt(random, 6)),
    time: orNull(randomInt(random, 600) - 300),
    value: orNull(randomInt(random, 4000) / 8 - 100),
    odd: orNull(pickRandom(random, [Number.NaN, Infinity, -Infinity, 0, 1.5])),
  }));
}

async function createTable(connection, rows) {
  await connection.run(`CREATE TABLE data (${Row.names.map((name, i) => `${name} ${SQL_TYPES[i]}`)})`);
  const toTuple = (row) => `(${Object.values(row).map((value) => (value === null ? 'NULL' : `'${value}'`))})`;
  if (rows.length > 0) await connection.run(`INSERT INTO data VALUES ${rows.map(toTuple)}`);
}

const AGGREGATES = {
  'count(*)': ['count'],
  'count(value)': ['count', 'value'],
  'count(DISTINCT odd)': ['countDistinct', 'odd'],
  'sum(time)': ['sum', 'time'],
  'sum(value)': ['sum', 'value'],
  'avg(value)': ['mean', 'value'],
  'min(value)': ['min', 'value'],
  'max(odd)': ['max', 'odd'],
  'max(host)': ['max', 'host'],
  'quantile_cont(value, 0.95::DOUBLE)': ['quantile', 'value', 0.95],
  'quantile_cont(time, 0.5::DOUBLE)': ['quantile', 'time', 0.5],
};

const createGroupQuery = (keys, sqlKeys) => [
  `SELECT ${[...sqlKeys, ...Object.keys(AGGREGATES)]} FROM data ${keys.length > 0 ? 'GROUP BY ALL ORDER BY ALL' : ''}`,
  (column) => column.groupBy(keys).aggregate(AGGREGATES),
];

const createSearchQuery = (sqlName, methodName, text) => [
  `SELECT * FROM data WHERE ${sqlName}(host, '${text}') ORDER BY id`,
  (column) => column.filter(column.field('host')[methodName](text)),
];

const QUERIES = [
  createGroupQuery([], []),
  createGroupQuery(['odd'], ['odd']),
  createGroupQuery(['host', { field: 'time', interval: 60 }], ['host', 'floor(time / 60) * 60']),
  [
    'SELECT * FROM data ORDER BY host DESC, odd, id',
    (column) => column.sortBy([{ field: 'host', descending: true }, 'odd']),
  ],
  [
    'SELECT * FROM data ORDER BY odd DESC, id LIMIT 10',
    (column) => column.sortBy('odd', { descending: true, limit: 10 }),
  ],
  ['SELECT * FROM data ORDER BY value, id LIMIT 10', (column) => column.sortBy('value', { limit: 10 })],
  ['SELECT DISTINCT odd FROM data ORDER BY odd', (column) => column.field('odd').unique()],
  createSearchQuery('contains', 'contains', 'b-'),
  createSearchQuery('starts_with', 'startsWith', 'é'),
  createSearchQuery('ends_with', 'endsWith', '-3'),
];

/** DuckDB gives counts as bigints, and may round an interpolation differently. */
const normalizeValue = (value) =>
  typeof value === 'bigint' || typeof value === 'number' ? Number(Number(value).toPrecision(13)) + 0 : value;

test.each([0, 1, 30, 1500])('%d rows', async (rowCount) => {
  const rows = generateRows(rowCount, createRandom(Number(process.env.SEED ?? rowCount + 1)));
  const connection = await connect();
  await createTable(connection, rows);
  const column = Column.from(rows, { type: Row });
  for (const [sql, run] of QUERIES) {
    const actual = run(column)
      .toArray()
      .map((row) => (row && typeof row === 'object' ? Object.values(row) : [row]));
    const expected = await queryRows(connection, sql);
    expect(
      actual.map((row) => row.map(normalizeValue)),
      sql,
    ).toEqual(expected.map((row) => row.map(normalizeValue)));
  }
});
