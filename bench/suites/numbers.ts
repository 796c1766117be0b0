/** Every operation on every typed array type, from compressed bytes. The peer is lz4 followed by a JS loop. */
import { deepStrictEqual, ok } from 'node:assert/strict';
import { type Column, compress, decompress, open, type TypedArray, t } from 'lanepack';
import { CITY_COLUMNS, loadCityColumn, type TypedArrayConstructor } from '../data/cities.ts';
import { generateIndices } from '../data/synthetic.ts';
import type { Bench, Suite } from '../harness/bench.ts';
import { cloneFunction } from '../harness/clone-function.ts';
import { computeGeometricMeans, type Metrics, mapValues } from '../harness/metrics.ts';
import { createTask, measureTimes } from '../harness/timing.ts';

const MIN_DURATION_SECONDS = 0.012;

type Lz4 = typeof import('../peers/codecs.ts').lz4;
type NumericValues = Float64Array;

/** A value from the column, and random indices for 1% of its rows. */
interface Operands {
  pivot: number;
  rows: Uint32Array;
}

type Operation = [
  runLanepack: (column: Column, operands: Operands) => unknown,
  runOnArray: (values: NumericValues, operands: Operands) => unknown,
];

function countAbove(values: Iterable<unknown>, { pivot }: Operands): number {
  let count = 0;
  for (const value of values) if ((value as number) > pivot) count++;
  return count;
}

const OPERATIONS: Record<string, Operation> = {
  toArray: [
    (column) => column.toArray(),
    (values) => {
      const array = new Array(values.length);
      for (let i = 0; i < values.length; i++) array[i] = values[i];
      return array;
    },
  ],
  'for...of': [countAbove, countAbove],
  get: [(column, { rows }) => column.get(rows[0]), (values, { rows }) => values[rows[0]]],
  compare: [
    (column, { pivot }) => column.compare('>', pivot).count(),
    (values, { pivot }) => {
      let count = 0;
      for (let i = 0; i < values.length; i++) count += +(values[i] > pivot);
      return count;
    },
  ],
  filter: [
    (column, { pivot }) => column.filter(column.compare('>', pivot)).decode(),
    (values, { pivot }) => {
      let count = 0;
      for (let i = 0; i < values.length; i++) if (values[i] > pivot) values[count++] = values[i];
      return values.subarray(0, count);
    },
  ],
  take: [
    (column, { rows }) => column.take(rows).decode(),
    (values, { rows }) => {
      const taken = values.slice(0, rows.length);
      for (let i = 0; i < rows.length; i++) taken[i] = values[rows[i]];
      return taken;
    },
  ],
  sum: [
    (column) => column.sum(),
    (values) => {
      let sum = values[0];
      for (let i = 1; i < values.length; i++) sum += values[i];
      return sum;
    },
  ],
  max: [
    (column) => column.max(),
    (values) => {
      let maximum = values[0];
      for (let i = 1; i < values.length; i++) if (values[i] > maximum) maximum = values[i];
      return maximum;
    },
  ],
  cast: [
    (column) => column.cast(t.f64).decode(),
    (values) => {
      if (typeof values[0] === 'number') return new Float64Array(values);
      const doubles = new Float64Array(values.length);
      for (let i = 0; i < values.length; i++) doubles[i] = Number(values[i]);
      return doubles;
    },
  ],
};

/** A sum of floats depends on the order of addition. */
const expectValue = (expected: unknown) => (actual: unknown) =>
  typeof expected === 'number' && !Number.isInteger(expected)
    ? ok(Math.abs((actual as number) / expected - 1) < 1e-9)
    : deepStrictEqual(actual, expected);

async function measureOperations(
  values: TypedArray,
  ArrayType: TypedArrayConstructor,
  lz4: Lz4 | undefined,
): Promise<Record<string, Metrics>> {
  const [bytes, lz4Bytes] = [compress(values), lz4?.compress(values) ?? new Uint8Array()];
  const createView = ({ buffer, byteOffset }: Uint8Array) =>
    new ArrayType(buffer, byteOffset, values.length) as NumericValues;
  const decompressPeer = lz4 && (() => createView(lz4.decompress(lz4Bytes)));
  const measurePair = (
    runLanepack: () => unknown,
    peer: (() => unknown) | undefined,
    expected: unknown,
    peerExpected = expected,
  ) =>
    measureTimes(
      {
        lanepack: createTask(runLanepack, expectValue(expected)),
        peer: peer && createTask(peer, expectValue(peerExpected)),
      },
      MIN_DURATION_SECONDS,
    );
  const seconds: Record<string, Metrics> = {
    compress: await measurePair(() => compress(values), lz4 && (() => lz4.compress(values)), bytes, lz4Bytes),
    decompress: await measurePair(() => decompress(bytes), decompressPeer, values),
  };
  const operands = {
    pivot: values[values.length >> 1] as number,
    rows: generateIndices(Math.ceil(values.length / 100), values.length),
  };
  for (const [name, [columnOperation, arrayOperation]] of Object.entries(OPERATIONS)) {
    const [runLanepack, runOnArray] = [
      columnOperation === countAbove ? cloneFunction(columnOperation) : columnOperation,
      cloneFunction(arrayOperation),
    ];
    const expected = runOnArray(values.slice() as NumericValues, operands);
    seconds[name] = await measurePair(
      () => runLanepack(open(bytes), operands),
      decompressPeer && (() => runOnArray(decompressPeer(), operands)),
      expected,
    );
  }
  return seconds;
}

function reportSize(bench: Bench, size: string, speedups: Metrics[]): void {
  const means = computeGeometricMeans(speedups);
  bench.addRow('Speedup vs lz4 and a JS loop, geometric mean of the types', size, means);
  bench.checkTarget(`${size}: lowest speedup vs the peer`, Math.min(...Object.values(means)), '>=', 1);
}

export default (async (bench) => {
  const lz4 = bench.peers ? (await import('../peers/codecs.ts')).lz4 : undefined;
  // Warm-up on every type, so that call sites are as polymorphic as in a long-running server.
  for (const [type, [ArrayType]] of Object.entries(CITY_COLUMNS))
    await measureOperations(await loadCityColumn(type, 1e5), ArrayType, undefined);
  for (const rows of lz4 ? [10, 1000, 1e5, 1e7] : [10, 1000]) {
    const size = `${rows.toLocaleString('en')} rows`;
    const speedups: Metrics[] = [];
    for (const [type, [ArrayType]] of Object.entries(CITY_COLUMNS)) {
      await bench.runCase(`${type}, ${size}`, async (name) => {
        const seconds = await measureOperations(await loadCityColumn(type, rows), ArrayType, lz4);
        bench.addRow(
          'lanepack, µs',
          name,
          mapValues(seconds, ({ lanepack }) => lanepack * 1e6),
        );
        if (!lz4) return;
        speedups.push(mapValues(seconds, ({ lanepack, peer }) => peer / lanepack));
        bench.addRow('Speedup vs lz4 and a JS loop', name, speedups[speedups.length - 1]);
      });
    }
    if (speedups.length > 0) reportSize(bench, size, speedups);
  }
}) satisfies Suite;
