/**
 * Arrays of every value shape at several lengths. Compression, decompression and iteration are compared with the faster
 * of JSON and msgpackr with zstd, and `get` with flechette on uncompressed Arrow. All shapes run in one process, so
 * lanepack's call sites are polymorphic. LANEPACK_BENCH_HUGE=1 adds 10 million rows, and needs a 4 GB heap.
 */
import { deepStrictEqual, equal } from 'node:assert/strict';
import {
  binary,
  columnFromArray,
  type DataType,
  dictionary,
  float64,
  map,
  struct,
  timestamp,
  utf8,
} from '@uwdata/flechette';
import { compress, decompress, open } from 'lanepack';
import { loadShapeRows, SHAPES, type Shape, TIMES_OF_DAY } from '../data/shapes.ts';
import { generateIndices } from '../data/synthetic.ts';
import type { Bench, Suite } from '../harness/bench.ts';
import { cloneFunction } from '../harness/clone-function.ts';
import { type Metrics, mapValues, toNanosecondsPerItem } from '../harness/metrics.ts';
import { createTask, measureTimes, type TimedTask } from '../harness/timing.ts';
import type { RowCodec } from '../peers/rows.ts';

type Codecs = Record<string, RowCodec | undefined>;

const LENGTHS = [10, 1000, 100_000, ...(process.env.LANEPACK_BENCH_HUGE ? [10_000_000] : [])];
/** These shapes have large rows, so lengths above 1,000 are divided by this factor. */
const LENGTH_DIVISORS: Partial<Record<Shape, number>> = {
  wide: 50,
  lists: 10,
  'long strings': 10,
  deep: 4,
  maps: 4,
  binaries: 4,
};
const NON_JSON_SHAPES: Shape[] = ['bigints', 'dates', 'binaries'];
/** Explicit types for shapes where flechette infers none, or infers one that caches every decoded row. */
const ARROW_TYPES: Partial<Record<Shape, DataType>> = {
  'long strings': utf8(),
  binaries: binary(),
  dates: timestamp(),
  maps: map(utf8(), float64()),
};
const READ_COUNT = 1024;
const MIN_DURATION_SECONDS = 0.08;

/** Peers return other classes for some values: a Buffer for bytes, a typed array for a list, a Map for an object. */
const toCanonicalJson = (value: unknown): string =>
  JSON.stringify(value, function (this: Record<string, unknown>, key) {
    const item = this[key];
    if (typeof item === 'bigint' || item instanceof Date) return Number(item);
    if (item instanceof Map) return Object.fromEntries(item);
    return ArrayBuffer.isView(item) ? [...(item as Uint8Array)] : item;
  });

/** Retains the last 64 rows, so that escape analysis cannot remove their allocation. */
const iterateRows = (rows: Iterable<unknown>) => {
  const retained = new Array(64);
  let i = 0;
  for (const row of rows) retained[i++ & 63] = row;
  return retained[(i - 1) & 63];
};

const getRows = (column: { get(row: number): unknown }, indices: Uint32Array) => {
  const retained = new Array(64);
  for (let i = 0; i < indices.length; i++) retained[i & 63] = column.get(indices[i]);
  return retained[(indices.length - 1) & 63];
};

function reportTimes(bench: Bench, name: string, operation: string, itemCount: number, seconds: Metrics): void {
  const { lanepack, ...peers } = seconds;
  const best = Math.min(...Object.values(peers).filter((measureOperation) => measureOperation > 0));
  const speedup = best === Infinity ? Number.NaN : best / lanepack;
  bench.addRow(`${operation}, ns per row`, name, {
    ...toNanosecondsPerItem(itemCount, seconds),
    'speedup vs the best peer': speedup,
  });
  bench.checkTarget(`${name}: ${operation} speedup vs the best peer`, speedup, '>=', 1);
}

async function measureCodecs(bench: Bench, name: string, rows: unknown[], codecs: Codecs): Promise<void> {
  const files = mapValues(codecs, (codec) => Uint8Array.from(codec?.compress(rows) ?? []));
  const last = toCanonicalJson(rows.at(-1));
  const measureOperation = async (
    operation: string,
    createCodecTask: (codec: RowCodec, file: Uint8Array, key: string) => TimedTask,
  ) => {
    const tasks = mapValues(codecs, (codec, key) => codec && createCodecTask(codec, files[key], key));
    reportTimes(bench, name, operation, rows.length, await measureTimes(tasks, MIN_DURATION_SECONDS));
  };
  await measureOperation('compress', (codec, file) =>
    createTask(
      () => codec.compress(rows),
      (bytes) => equal(Buffer.compare(bytes, file), 0),
    ),
  );
  await measureOperation('decompress', (codec, file, key) =>
    createTask(
      () => codec.decompress(file) as unknown[],
      (decoded) => (key === 'lanepack' ? deepStrictEqual(decoded, rows) : equal(toCanonicalJson(decoded.at(-1)), last)),
    ),
  );
  await measureOperation('iteration', (codec, file, key) => {
    const [read, consume] = [key === 'lanepack' ? open : codec.decompress, cloneFunction(iterateRows)];
    return createTask(
      () => consume(read(file) as Iterable<unknown>),
      (row) => equal(toCanonicalJson(row), last),
    );
  });
  bench.addRow(
    'Bytes',
    name,
    mapValues(files, ({ length }) => length || Number.NaN),
  );
}

/** flechette cannot infer the type of a field that has only nulls. */
const createNullableStructType = (row: object): DataType =>
  struct(
    mapValues(row as Record<string, unknown>, (_, name) =>
      TIMES_OF_DAY.includes(name) ? dictionary(utf8()) : float64(),
    ),
  );

async function measureGet(bench: Bench, name: string, shape: Shape, rows: unknown[]): Promise<void> {
  const entries = shape === 'maps' ? rows.map((row) => Object.entries(row as object)) : rows;
  const options = { useBigInt: true, useDate: true, useMap: true };
  const type = shape === 'mostly null' ? createNullableStructType(rows[0] as object) : ARROW_TYPES[shape];
  const columns = {
    lanepack: open(compress(rows)),
    flechette: bench.peers ? columnFromArray(entries, type, options) : undefined,
  };
  const indices = generateIndices(shape === 'wide' ? READ_COUNT / 16 : READ_COUNT, rows.length);
  const tasks = mapValues(columns, (column) => {
    const consume = cloneFunction(getRows);
    const checkResult = (row: unknown) =>
      equal(toCanonicalJson(row), toCanonicalJson(rows[indices[indices.length - 1]]));
    return column && createTask(() => consume(column, indices), checkResult);
  });
  reportTimes(bench, name, 'get', indices.length, await measureTimes(tasks, MIN_DURATION_SECONDS));
}

export default (async (bench) => {
  const peers = bench.peers ? await import('../peers/rows.ts') : undefined;
  for (const nominalLength of LENGTHS) {
    for (const shape of SHAPES) {
      const length = nominalLength > 1000 ? nominalLength / (LENGTH_DIVISORS[shape] ?? 1) : nominalLength;
      await bench.runCase(`${shape} x ${length}`, async (name) => {
        const rows = await loadShapeRows(shape, length);
        await measureCodecs(bench, name, rows, {
          lanepack: { compress, decompress },
          'JSON + zstd': NON_JSON_SHAPES.includes(shape) ? undefined : peers?.createJsonZstdCodec(1),
          'msgpackr + zstd': peers?.msgpackZstd,
        });
        await measureGet(bench, name, shape, rows);
      });
    }
  }
}) satisfies Suite;
