/** Single columns of text, against JSON with zstd and, for size, Parquet with snappy. */
import { deepStrictEqual, equal } from 'node:assert/strict';
import { compress, decompress, open } from 'lanepack';
import { loadStringColumn, STRING_COLUMNS } from '../data/strings.ts';
import { generateIndices } from '../data/synthetic.ts';
import type { Bench, Suite } from '../harness/bench.ts';
import { mapValues, toNanosecondsPerItem } from '../harness/metrics.ts';
import { createTask, measureTimes } from '../harness/timing.ts';

const READ_COUNT = 2048;

interface StringCodec {
  compress(values: string[]): Uint8Array;
  decompress(bytes: Uint8Array): unknown;
}

async function createJsonZstdCodec(): Promise<StringCodec> {
  const createZstdCodec = (await import('../peers/codecs.ts')).createZstdCodec(3);
  return {
    compress: (values) => createZstdCodec.compress(Buffer.from(JSON.stringify(values))),
    decompress: (bytes) => JSON.parse(createZstdCodec.decompress(bytes).toString()),
  };
}

function createStringTasks(codec: StringCodec, values: string[]) {
  const bytes = codec.compress(values);
  return {
    size: bytes.length,
    compress: createTask(
      () => codec.compress(values),
      (actual) => equal(Buffer.compare(actual, bytes), 0),
    ),
    decompress: createTask(
      () => codec.decompress(bytes),
      (decoded) => deepStrictEqual(decoded, values),
    ),
  };
}

function createRandomGetTask(values: string[]) {
  const column = open(compress(values));
  const rows = [...generateIndices(READ_COUNT, values.length)];
  return createTask(
    () => rows.map((row) => column.get(row)),
    (found) =>
      deepStrictEqual(
        found,
        rows.map((row) => values[row]),
      ),
  );
}

async function measureColumn(bench: Bench, name: string, values: string[]): Promise<void> {
  const lanepackTasks = createStringTasks({ compress, decompress }, values);
  const json = bench.peers ? createStringTasks(await createJsonZstdCodec(), values) : undefined;
  const parquet = bench.peers
    ? (await import('../peers/parquet-strings.ts')).measureSnappyParquetSize(values)
    : Number.NaN;
  const sizes = { lanepack: lanepackTasks.size, 'JSON + zstd': json?.size ?? Number.NaN, 'Parquet + snappy': parquet };
  bench.addRow(
    'Size, bytes per row',
    name,
    mapValues(sizes, (size) => size / values.length),
  );
  bench.checkTarget(`${name}: size relative to Parquet with snappy`, lanepackTasks.size / parquet, '<=', 1);
  for (const operation of ['compress', 'decompress'] as const) {
    const seconds = await measureTimes({ lanepack: lanepackTasks[operation], 'JSON + zstd': json?.[operation] }, 0.15);
    bench.addRow(`${operation}, ns per row`, name, toNanosecondsPerItem(values.length, seconds));
    bench.checkTarget(
      `${name}: ${operation} speedup vs JSON with zstd`,
      seconds['JSON + zstd'] / seconds.lanepack,
      '>=',
      2,
    );
  }
  bench.addRow(
    'Warm random get, ns',
    name,
    toNanosecondsPerItem(READ_COUNT, await measureTimes({ lanepack: createRandomGetTask(values) }, 0.05)),
  );
}

export default (async (bench) => {
  for (const column of STRING_COLUMNS) {
    await bench.runCase(column, async (name) => measureColumn(bench, name, await loadStringColumn(name)));
  }
}) satisfies Suite;
