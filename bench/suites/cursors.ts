/** Sums 100,000 rows by `get`, `for...of` and `forEachBatch`, compared with a typed array and the `columnar` crate. */
import { equal } from 'node:assert/strict';
import { type Batch, Column, type Type, t } from 'lanepack';
import type { Bench, Suite } from '../harness/bench.ts';
import { cloneFunction } from '../harness/clone-function.ts';
import { toNanosecondsPerItem } from '../harness/metrics.ts';
import { createTask, measureTimes } from '../harness/timing.ts';
import { createRustTask } from '../peers/process.ts';

const ROW_COUNT = 100_000;

/** The loops also run on bigints, which this type does not express. */
type NumberList = ArrayLike<number>;
type Sum = (values: NumberList, sum: number) => number;

interface Workload<Row> {
  type(toInteger: Type): Type;
  row(i: number, toInteger: (value: number) => number): Row;
  /** The numbers that a row adds to the sum. */
  getAddends(row: Row): number[];
  add(sum: number, row: Row): number;
  addBatch(batch: Batch<Row>, sum: number, sumValues: Sum): number;
}

const scalar: Pick<Workload<number>, 'getAddends' | 'add' | 'addBatch'> = {
  getAddends: (row) => [row],
  add: (sum, row) => sum + row,
  addBatch: ({ values }, sum, sumValues) => sumValues(values, sum),
};

const struct: Workload<{ key: number; val: number }> = {
  type: (toInteger) => t.struct({ key: t.repeats(toInteger), val: toInteger }),
  row: (i, toInteger) => ({ key: toInteger(i / 1000), val: toInteger(i) }),
  getAddends: ({ key, val }) => [key, val],
  add: (sum, row) => sum + (row.key + row.val),
  addBatch: ({ values: { key, val } }, sum, sumValues) => sumValues(key.values, sumValues(val.values, sum)),
};

const tuple: Workload<[number, number]> = {
  type: (toInteger) => t.tuple(t.repeats(toInteger), toInteger),
  row: (i, toInteger) => [toInteger(i / 1000), toInteger(i)],
  getAddends: (row) => row,
  add: (sum, row) => sum + (row[0] + row[1]),
  addBatch: ({ items: [key, val] }, sum, sumValues) => sumValues(key.values, sumValues(val.values, sum)),
};

const options: Workload<number | null> = {
  type: t.nullable,
  row: (i, toInteger) => (i % 3 === 0 ? null : toInteger(i)),
  getAddends: (row) => [row ?? 0],
  add: (sum, row) => (row === null ? sum : sum + row),
  addBatch: ({ values }, sum, sumValues) => sumValues(values, sum),
};

const results: Workload<{ tag: 'ok'; value: number } | { tag: 'err'; value: number }> = {
  type: (toInteger) => t.result(toInteger, toInteger),
  row: (i, toInteger) => ({ tag: i % 5 === 0 ? 'err' : 'ok', value: toInteger(i) }),
  getAddends: ({ value }) => [value],
  add: (sum, row) => sum + row.value,
  addBatch: ({ variants: { ok, err } }, sum, sumValues) => sumValues(ok.values, sumValues(err.values, sum)),
};

const WORKLOADS = {
  repeats: { ...scalar, type: t.repeats, row: (i, toInteger) => toInteger(i / 100) } satisfies Workload<number>,
  lookbacks: { ...scalar, type: t.lookbacks, row: (i, toInteger) => toInteger(i % 17) } satisfies Workload<number>,
  struct,
  tuple,
  options,
  results,
} as Record<string, Workload<unknown>>;

/** V8's middle tier, in which a callback that runs a few times per column stays, calls the `length` getter each time. */
const sumValues: Sum = (values, sum) => {
  for (let i = 0, { length } = values; i < length; i++) sum += values[i];
  return sum;
};

type Add = Workload<unknown>['add'];

const sumByGet = (column: Column, add: Add, sum: number) => {
  for (let i = 0; i < column.length; i++) sum = add(sum, column.get(i));
  return sum;
};

const sumByCursor = (column: Column, add: Add, sum: number) => {
  for (const row of column) sum = add(sum, row);
  return sum;
};

async function measureSums(bench: Bench, name: string, workloadName: string, byteWidth: 4 | 8): Promise<void> {
  const workload = WORKLOADS[workloadName];
  const toInteger = (byteWidth === 4 ? Math.floor : (value: number) => BigInt(Math.floor(value))) as (
    value: number,
  ) => number;
  const rows = Array.from({ length: ROW_COUNT }, (_, i) => workload.row(i, toInteger));
  const column: Column = Column.from(rows, { type: workload.type(byteWidth === 4 ? t.u32 : t.u64) });
  const getAddends = rows.flatMap((row) => workload.getAddends(row).map(Number));
  const plain = (
    byteWidth === 4 ? Uint32Array.from(getAddends) : BigUint64Array.from(getAddends, BigInt)
  ) as NumberList;
  const total = getAddends.reduce((a, b) => a + b);
  const [add, get, cursor, plainSum, batchSum] = [workload.add, sumByGet, sumByCursor, sumValues, sumValues].map(
    cloneFunction,
  ) as [Add, typeof sumByGet, typeof sumByCursor, Sum, Sum];
  const zero = toInteger(0);
  const createSumTask = (run: () => number) => createTask(run, (sum) => equal(sum, toInteger(total)));
  const createCrateTask = (accessMethod: string) =>
    bench.peers ? createRustTask('columnar', workloadName, byteWidth, accessMethod, ROW_COUNT, total) : undefined;
  const seconds = await measureTimes({
    get: createSumTask(() => get(column, add, zero)),
    'for...of': createSumTask(() => cursor(column, add, zero)),
    forEachBatch: createSumTask(() => {
      let sum = zero;
      column.forEachBatch((batch) => {
        sum = workload.addBatch(batch, sum, batchSum);
      });
      return sum;
    }),
    'typed array': createSumTask(() => plainSum(plain, zero)),
    'columnar get': await createCrateTask('get'),
    'columnar iterator': await createCrateTask('iterator'),
  });
  bench.addRow('Sum, ns per row', name, toNanosecondsPerItem(ROW_COUNT, seconds));
  const speedups = { 'for...of': seconds.get / seconds['for...of'], forEachBatch: seconds.get / seconds.forEachBatch };
  bench.addRow('Speedup vs get', name, speedups);
  if (byteWidth === 8) return;
  bench.checkTarget(
    `${name}: forEachBatch time relative to a typed array`,
    seconds.forEachBatch / seconds['typed array'],
    '<=',
    2,
  );
  bench.checkTarget(
    `${name}: for...of time relative to a typed array`,
    seconds['for...of'] / seconds['typed array'],
    '<=',
    6,
  );
}

/** Retains the last 64 rows, so that escape analysis cannot remove their allocation. */
const retainRows = (column: Column) => {
  const retained = new Array(64);
  let i = 0;
  for (const row of column) retained[i++ & 63] = row;
  return retained;
};

async function measureObjects(bench: Bench, name: string): Promise<void> {
  const keys = Uint32Array.from({ length: ROW_COUNT }, (_, i) => i / 1000);
  const values = keys.map((_, i) => i);
  const createRetainTask = (workload: Workload<unknown>, run?: () => unknown[]) => {
    const rows = Array.from(keys, (_, i) => workload.row(i, Math.floor));
    const [column, retain] = [Column.from(rows, { type: workload.type(t.u32) }), cloneFunction(retainRows)];
    const checkResult = (retained: unknown[]) =>
      equal(JSON.stringify(retained[(ROW_COUNT - 1) & 63]), JSON.stringify(rows.at(-1)));
    return createTask(run ?? (() => retain(column)), checkResult);
  };
  const buildLiterals = cloneFunction((keys: NumberList, values: NumberList) => {
    const retained = new Array(64);
    for (let i = 0; i < keys.length; i++) retained[i & 63] = { key: keys[i], val: values[i] };
    return retained;
  });
  const seconds = await measureTimes({
    struct: createRetainTask(WORKLOADS.struct),
    tuple: createRetainTask(WORKLOADS.tuple),
    literals: createRetainTask(WORKLOADS.struct, () => buildLiterals(keys, values)),
  });
  bench.addRow('Retained rows, ns per row', name, toNanosecondsPerItem(ROW_COUNT, seconds));
  bench.checkTarget(`${name}: struct time relative to object literals`, seconds.struct / seconds.literals, '<=', 1.5);
  bench.checkTarget(`${name}: struct time relative to a tuple`, seconds.struct / seconds.tuple, '<=', 1.1);
}

export default (async (bench) => {
  for (const byteWidth of [4, 8] as const) {
    for (const workloadName of Object.keys(WORKLOADS)) {
      await bench.runCase(`${workloadName} u${8 * byteWidth}`, (name) =>
        measureSums(bench, name, workloadName, byteWidth),
      );
    }
  }
  await bench.runCase('objects u32', (name) => measureObjects(bench, name));
}) satisfies Suite;
