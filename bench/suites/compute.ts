/**
 * Count, sum, filter and take on compressed columns, compared with loops, DuckDB, flechette and the `columnar` crate.
 */
import { deepEqual, equal, ok } from 'node:assert/strict';
import { tableFromIPC } from '@uwdata/flechette';
import { Column, compress, Mask, open, t } from 'lanepack';
import type { NumericArray } from '../data/columns.ts';
import { loadFlightRows } from '../data/flights.ts';
import { encodeFlightsAsArrow } from '../data/flights-arrow.ts';
import { QUERY_COLUMNS, type QueryColumn } from '../data/query-columns.ts';
import { generateIndices } from '../data/synthetic.ts';
import type { Bench, Suite } from '../harness/bench.ts';
import { cloneFunction } from '../harness/clone-function.ts';
import { toMicroseconds } from '../harness/metrics.ts';
import { createTask, measureTimes } from '../harness/timing.ts';
import type { PrepareQuery } from '../peers/duckdb.ts';
import { createRustTask } from '../peers/process.ts';

type Values = NumericArray | string[];
/** The loops also run on bigints and strings, which this type does not express. */
type Indexable = { length: number; [row: number]: number };

/** A query runs its JS once per row group, so V8 needs hundreds of calls to optimize it. */
const [QUERY_SECONDS, SELECTION_SECONDS] = [0.3, 0.12];

const countAbove = (values: Indexable, operand: number) => {
  let count = 0;
  for (let i = 0; i < values.length; i++) if (values[i] > operand) count++;
  return count;
};

const countEqual = (values: Indexable, expected: number) => {
  let count = 0;
  for (let i = 0; i < values.length; i++) if (values[i] === expected) count++;
  return count;
};

const sumValues = (values: Indexable, sum: number) => {
  for (let i = 0; i < values.length; i++) sum += values[i];
  return sum;
};

interface Query {
  name: string;
  run(column: Column): unknown;
  loop(): unknown;
  sql: Parameters<PrepareQuery>;
  target: number;
}

function createQueries(values: Values, { operand, minCountSpeedup = 6, minSumSpeedup }: QueryColumn): Query[] {
  const isText = typeof operand === 'string';
  const [count, sum] = [cloneFunction(isText ? countEqual : countAbove), cloneFunction(sumValues)];
  const countQuery: Query = {
    name: 'count',
    run: (column) => column.compare(isText ? '==' : '>', operand).count(),
    loop: () => count(values as Indexable, operand as number),
    sql: ['count(*)', isText ? `v = '${operand}'` : `v > ${operand}`],
    target: minCountSpeedup,
  };
  if (!minSumSpeedup) return [countQuery];
  const loop = () => sum(values as Indexable, (typeof operand === 'bigint' ? 0n : 0) as number);
  return [countQuery, { name: 'sum', run: (column) => column.sum(), loop, sql: ['sum(v)'], target: minSumSpeedup }];
}

/** Float sums depend on the order of addition, and DuckDB returns integers as bigints. */
function expectApproximately(expected: unknown): (actual: unknown) => void {
  if (typeof expected === 'bigint' || Number.isInteger(expected)) return (actual) => equal(`${actual}`, `${expected}`);
  return (actual) => ok(Math.abs((actual as number) / (expected as number) - 1) < 1e-9);
}

async function measureQueries(
  bench: Bench,
  name: string,
  values: Values,
  queryColumn: QueryColumn,
  prepare?: PrepareQuery,
) {
  const bytes = compress(values, { level: queryColumn.level });
  const column = open(bytes);
  for (const query of createQueries(values, queryColumn)) {
    const [checkResult, title] = [expectApproximately(query.loop()), `${name}, ${query.name}`];
    const tasks = {
      opened: createTask(() => query.run(column), checkResult),
      'from bytes': createTask(() => query.run(open(bytes)), checkResult),
      'plain loop': createTask(query.loop, checkResult),
      DuckDB: prepare && createTask(await prepare(...query.sql), checkResult),
    };
    const seconds = await measureTimes(tasks, QUERY_SECONDS);
    bench.addRow('3M rows, µs', title, toMicroseconds(seconds));
    bench.checkTarget(`${title}: speedup vs a plain loop`, seconds['plain loop'] / seconds.opened, '>=', query.target);
    bench.checkTarget(`${title}: speedup from bytes vs DuckDB`, seconds.DuckDB / seconds['from bytes'], '>=', 2);
  }
}

const takeByIndices = (values: Indexable, rows: Uint32Array, output: Indexable) => {
  for (let i = 0; i < rows.length; i++) output[i] = values[rows[i]];
  return output;
};

/** `output` needs one element more than the number of selected rows. */
const filterBranchless = (values: Indexable, flags: Uint32Array, output: Indexable) => {
  for (let i = 0, outputIndex = 0; i < flags.length; outputIndex += flags[i++]) output[outputIndex] = values[i];
  return output;
};

const filterWithBranch = (values: Indexable, flags: Uint32Array, output: Indexable) => {
  for (let i = 0, outputIndex = 0; i < flags.length; i++) if (flags[i]) output[outputIndex++] = values[i];
  return output;
};

/** The baseline of a filter is the faster loop over flags. A loop over precomputed indices is also reported. */
async function measureSelections(bench: Bench, name: string, values: Values): Promise<void> {
  const column = open(compress(values));
  const { length } = values;
  const materialize = (rows: Column) => (Array.isArray(values) ? rows.toArray() : rows.decode()) as Indexable;
  for (const percent of [1, 50, undefined]) {
    const flags = percent ? generateIndices(length, 100).map((draw) => +(draw < percent)) : undefined;
    const mask = flags && Mask.from(flags);
    const rows = mask?.indices() ?? generateIndices(1000, length);
    const checkResult = (actual: Indexable) => ok(rows.every((row, i) => actual[i] === values[row]));
    const createDecodeFirstTask = (loop: typeof takeByIndices, selection: Uint32Array) => {
      const clonedLoop = cloneFunction(loop);
      return createTask(
        () => clonedLoop(materialize(column), selection, new (values.constructor as ArrayConstructor)(rows.length + 1)),
        checkResult,
      );
    };
    const tasks = {
      lanepack: createTask(() => materialize(mask ? column.filter(mask) : column.take(rows)), checkResult),
      'decode, by flags': flags && createDecodeFirstTask(percent === 1 ? filterWithBranch : filterBranchless, flags),
      'decode, by indices': createDecodeFirstTask(takeByIndices, rows),
    };
    const seconds = await measureTimes(tasks, SELECTION_SECONDS);
    const title = `${name}, ${percent ? `filter ${percent}%` : 'take 1,000'}`;
    const baselineSeconds = seconds[flags ? 'decode, by flags' : 'decode, by indices'];
    bench.addRow('Selected rows of 3M to an array, µs', title, toMicroseconds(seconds));
    bench.checkTarget(`${title}: speedup vs decoding all`, baselineSeconds / seconds.lanepack, '>=', 2);
  }
}

/** Counts a range that lies within one row group, in columns of 4 and 46 row groups. */
async function measureRange(bench: Bench, name: string): Promise<void> {
  const values = (await QUERY_COLUMNS['sorted timestamps'].load()) as BigInt64Array;
  const [low, high] = [values[100_000], values[101_000]];
  const expected = values.filter((value) => value >= low && value <= high).length;
  const createCountTask = (rowCount: number) => {
    const column = open(compress(values.subarray(0, rowCount)));
    return createTask(() => column.between(low, high).count(), expectApproximately(expected));
  };
  const shuffled = open(
    compress(BigInt64Array.from(generateIndices(values.length, values.length), (row) => values[row])),
  );
  const fullScanTask = createTask(() => shuffled.between(low, high).count(), ok);
  const seconds = await measureTimes(
    { '4 row groups': createCountTask(262_144), '46 row groups': createCountTask(3e6), unsorted: fullScanTask },
    QUERY_SECONDS,
  );
  bench.addRow('A narrow range, µs', name, toMicroseconds(seconds));
  bench.checkTarget(
    `${name}: time for 46 row groups relative to 4`,
    seconds['46 row groups'] / seconds['4 row groups'],
    '<=',
    2,
  );
}

/** flechette's fastest method: loops over the delay buffer and reads the origin only of matching rows. */
function findLateFlightsWithFlechette(arrow: Uint8Array): unknown[] {
  const table = tableFromIPC(arrow);
  const [delays, origins] = [table.getChild('delay').toArray() as Int32Array, table.getChild('origin')];
  const rows = [];
  for (let i = 0; i < delays.length; i++) if (delays[i] > 120 && origins.at(i) === 'ORD') rows.push(table.at(i));
  return rows;
}

function findLateFlightsWithLanepack(bytes: Uint8Array): unknown[] {
  const flights = open(bytes);
  const late = flights.field('delay').compare('>', 120);
  return flights.filter(late.and(flights.field('origin').compare('==', 'ORD'))).toArray();
}

async function measureFlights(bench: Bench, name: string): Promise<void> {
  const rows = await loadFlightRows(3_000_000);
  const [bytes, arrow] = [compress(rows), encodeFlightsAsArrow(rows)];
  const expected = rows.filter(({ delay, origin }) => delay > 120 && origin === 'ORD');
  rows.length = 0;
  const checkResult = (found: unknown[]) => deepEqual(found, expected);
  const tasks = {
    lanepack: createTask(() => findLateFlightsWithLanepack(bytes), checkResult),
    flechette: createTask(() => findLateFlightsWithFlechette(arrow), checkResult),
  };
  const seconds = await measureTimes(tasks, 1);
  bench.addRow('Late flights from ORD among 3M, from bytes to objects, µs', name, toMicroseconds(seconds));
  bench.checkTarget(`${name}: speedup vs flechette`, seconds.flechette / seconds.lanepack, '>=', 2);
}

const LAYOUT_GENERATORS = { repeats: (i: number) => Math.floor(i / 100), lookbacks: (i: number) => i % 17 };

async function measureLayoutSum(bench: Bench, name: string, layout: keyof typeof LAYOUT_GENERATORS): Promise<void> {
  const rows = Array.from({ length: 100_000 }, (_, i) => BigInt(LAYOUT_GENERATORS[layout](i)));
  const column = Column.from(rows, { type: t[layout](t.u64) });
  const total = rows.reduce((a, b) => a + b);
  const createCrateTask = (accessMethod: string) =>
    bench.peers ? createRustTask('columnar', layout, 8, accessMethod, rows.length, Number(total)) : undefined;
  const seconds = await measureTimes({
    lanepack: createTask(() => column.sum(), expectApproximately(total)),
    'columnar get': await createCrateTask('get'),
    'columnar iterator': await createCrateTask('iterator'),
  });
  bench.addRow('Sum of 100,000 rows, µs', name, toMicroseconds(seconds));
  const best = Math.min(seconds['columnar get'], seconds['columnar iterator']);
  bench.checkTarget(`${name}: speedup vs the columnar crate`, best / seconds.lanepack, '>=', 2);
}

export default (async (bench) => {
  const duckdb = bench.peers ? await import('../peers/duckdb.ts') : undefined;
  for (const [name, queryColumn] of Object.entries(QUERY_COLUMNS)) {
    await bench.runCase(`queries on ${name}`, async () => {
      const values = await queryColumn.load();
      const measure = (prepare?: PrepareQuery) => measureQueries(bench, name, values, queryColumn, prepare);
      await (duckdb ? duckdb.withDuckDb(values, measure) : measure());
    });
    if (queryColumn.level) continue;
    await bench.runCase(`selection from ${name}`, async () => measureSelections(bench, name, await queryColumn.load()));
  }
  await bench.runCase('narrow range', (name) => measureRange(bench, name));
  await bench.runCase('flight rows', (name) => measureFlights(bench, name));
  await bench.runCase('repeats u64', (name) => measureLayoutSum(bench, name, 'repeats'));
  await bench.runCase('lookbacks u64', (name) => measureLayoutSum(bench, name, 'lookbacks'));
}) satisfies Suite;
