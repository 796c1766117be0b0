/**
 * Groups, quantiles, sorts and substring search from bytes at the default level, compared with DuckDB on one thread over a
 * table that it has already loaded. `--data` gives the logs.
 */
import { deepEqual, equal, ok } from 'node:assert/strict';
import { hash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Column, compress, open } from 'lanepack';
import { toParquet } from 'lanepack/parquet';
import { listLogs } from '../data/logs.ts';
import { createRandomUint32 } from '../data/synthetic.ts';
import type { Bench, Suite } from '../harness/bench.ts';
import { toNanosecondsPerItem } from '../harness/metrics.ts';
import { createTempDirectory } from '../harness/temp-directory.ts';
import { createTask, measureTimes } from '../harness/timing.ts';

const ROW_COUNT = 1_000_000;
const KEY_COUNTS = [10, 1000, 100_000];
const TARGET_SPEEDUP = 2;

type Row = Record<string, unknown>;

interface Query {
  readonly name: string;
  readonly sql: string;
  /** Computes the whole result. */
  run(table: Column): Column | number;
}

/** A key that is a number and one that is a string, in no order, and a skewed value with two decimals. */
function generateMetrics(rowCount: number, keyCount: number): Row[] {
  const nextRandom = createRandomUint32(keyCount);
  return Array.from({ length: rowCount }, (_, id) => {
    const key = Math.floor((nextRandom() / 2 ** 32) * keyCount);
    return { id, key, host: `host-${key}`, value: Math.round(-5000 * Math.log(1 - nextRandom() / 2 ** 32)) / 100 };
  });
}

/** A sort is lazy until its fields are read. */
function decodeFields(column: Column, names: readonly string[]): Column {
  const selected = column.select(names);
  for (const name of names) selected.field(name).decode();
  return selected;
}

const createGroupQuery = (key: string, description: string): Query => ({
  name: `count and mean by ${description}`,
  sql: `SELECT ${key}, count(*)::DOUBLE AS n, avg(value) AS mean FROM data GROUP BY ${key} ORDER BY ${key}`,
  run: (table) => table.groupBy(key).aggregate({ n: ['count'], mean: ['mean', 'value'] }),
});

/** Strings that are no template around one number, from the hash of a key. */
const KEY_FORMATS: Record<string, (digest: Buffer) => string> = {
  'IP addresses': (digest) => digest.subarray(0, 4).join('.'),
  'hex ids': (digest) => digest.toString('hex'),
};

function generateKeyedValues(rowCount: number, keyCount: number, formatKey: (digest: Buffer) => string): Row[] {
  const keys = Array.from({ length: keyCount }, (_, key) => formatKey(hash('md5', `${key}`, 'buffer')));
  return generateMetrics(rowCount, keyCount).map(({ key, value }) => ({ key: keys[key as number], value }));
}

function listMetricQueries(keyCount: number): Query[] {
  const groupQueries = [
    createGroupQuery('key', `${keyCount} numbers`),
    createGroupQuery('host', `${keyCount} strings`),
  ];
  const quantile: Query = {
    name: `p95 by ${keyCount} numbers`,
    sql: 'SELECT key, quantile_cont(value, 0.95::DOUBLE) AS p95 FROM data GROUP BY key ORDER BY key',
    run: (table) => table.groupBy('key').aggregate({ p95: ['quantile', 'value', 0.95] }),
  };
  const sorts = [10, undefined].map((limit) => ({
    name: limit ? 'top 10' : 'full sort',
    sql: `SELECT id, value FROM data ORDER BY value DESC${limit ? ` LIMIT ${limit}` : ''}`,
    run: (table: Column) => decodeFields(table.sortBy('value', { descending: true, limit }), ['id', 'value']),
  }));
  return [...groupQueries, quantile, ...(keyCount === KEY_COUNTS[0] ? sorts : [])];
}

/** The word whose share of the lines is nearest to a tenth. */
function findSearchWord(lines: readonly string[], pattern: RegExp): string {
  const sample = lines.filter((_, index) => index % Math.ceil(lines.length / 1000) === 0);
  const counts = new Map<string, number>();
  for (const line of sample)
    for (const word of new Set(line.match(pattern))) counts.set(word, (counts.get(word) ?? 0) + 1);
  const getDistance = (word: string): number => Math.abs((counts.get(word) as number) - sample.length / 10);
  return [...counts.keys()].reduce((best, word) => (getDistance(word) < getDistance(best) ? word : best));
}

const createSearch = (name: string, text: string): Query => ({
  name,
  sql: `SELECT count(*)::DOUBLE AS n FROM data WHERE contains(line, '${text}')`,
  run: (table) => table.field('line').contains(text).count(),
});

/** DuckDB's order among ties is unspecified, so the ids of a sort are left out. */
function checkResult(actual: Column | number, expected: Row[]): void {
  const rows = typeof actual === 'number' ? [{ n: actual }] : (actual.toArray() as Row[]);
  equal(rows.length, expected.length);
  for (const [index, { id, ...row }] of rows.entries()) {
    for (const [name, value] of Object.entries(row)) {
      if (typeof value === 'number') ok(Math.abs(value - Number(expected[index][name])) <= 1e-9 * value);
      else deepEqual(value, expected[index][name]);
    }
  }
}

async function measureQueries(bench: Bench, rows: Row[], queries: readonly Query[]): Promise<void> {
  const bytes = compress(rows);
  const peer = bench.peers ? await import('../peers/duckdb.ts') : undefined;
  using directory = createTempDirectory();
  using database = await peer?.connectDuckDb();
  if (peer) {
    const path = join(directory.path, 'data.parquet');
    writeFileSync(path, await toParquet(open(bytes)));
    await database?.connection.run(`CREATE TABLE data AS FROM read_parquet(${peer.quoteSqlString(path)})`);
  }
  for (const { name, sql, run } of queries) {
    const statement = await database?.connection.prepare(sql);
    const expected = (await statement?.runAndReadAll())?.getRowObjects();
    // DuckDB's result stays in its own memory, and no JS value is created from it.
    const seconds = await measureTimes(
      {
        lanepack: createTask(
          () => run(open(bytes)),
          (result) => expected && checkResult(result, expected),
        ),
        duckdb:
          statement &&
          createTask(
            () => statement.run(),
            (result) => equal(result.rowCount, expected?.length),
          ),
      },
      bench.peers ? 0.2 : 0.02,
    );
    bench.addRow('Queries, ns per row', name, toNanosecondsPerItem(rows.length, seconds));
    bench.checkTarget(`${name}: speedup vs DuckDB`, seconds.duckdb / seconds.lanepack, '>=', TARGET_SPEEDUP);
  }
}

export default (async (bench) => {
  const rowCount = bench.peers ? ROW_COUNT : ROW_COUNT / 10;
  for (const keyCount of KEY_COUNTS) {
    await bench.runCase(`${keyCount} keys`, () =>
      measureQueries(bench, generateMetrics(rowCount, keyCount), listMetricQueries(keyCount)),
    );
  }
  for (const [name, formatKey] of Object.entries(KEY_FORMATS)) {
    const keyCount = Math.max(...KEY_COUNTS);
    await bench.runCase(name, () =>
      measureQueries(bench, generateKeyedValues(rowCount, keyCount, formatKey), [
        createGroupQuery('key', `${keyCount} ${name}`),
      ]),
    );
  }
  for (const [name, loadLines] of Object.entries(listLogs(bench.dataDirectory))) {
    await bench.runCase(name, async () => {
      const lines = await loadLines();
      const rows = Array.from({ length: Math.max(lines.length, rowCount / 5) }, (_, i) => ({
        line: lines[i % lines.length],
      }));
      await measureQueries(bench, rows, [
        createSearch(`${name}, a word`, findSearchWord(lines, /[A-Za-z]{4,}/g)),
        createSearch(`${name}, text with digits`, findSearchWord(lines, /[A-Za-z]{2,}[ =:/"-]*\d+/g)),
      ]);
    });
  }
}) satisfies Suite;
