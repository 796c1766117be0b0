/** Latency of small calls: round trips of a short array, and random access into a long column. */
import { equal } from 'node:assert/strict';
import { type Column, compress, open } from 'lanepack';
import type { NumericArray } from '../data/columns.ts';
import { loadCorpusColumn } from '../data/corpus.ts';
import { generateIndices, generateIntegers } from '../data/synthetic.ts';
import { expectBytes } from '../harness/assertions.ts';
import type { Bench, Suite } from '../harness/bench.ts';
import { type Codec, createCodecTasks } from '../harness/codec.ts';
import { createLanepackCodec } from '../harness/lanepack.ts';
import { toMicroseconds, toNanosecondsPerItem } from '../harness/metrics.ts';
import { createTask, measureTimes, type TimedTask } from '../harness/timing.ts';

const ROW_COUNT = 3_000_000;
const READ_COUNT = 16_384;

/** A long loop can stay in on-stack-replacement code, whose speed varies between runs. */
const READS_PER_CALL = 128;

/** All inputs are Int32Arrays; otherwise the baseline loop would become polymorphic and slower. */
const INPUTS: Record<string, () => Promise<NumericArray>> = {
  'synthetic i32': async () => new Int32Array(generateIntegers('u32', 4 * ROW_COUNT).buffer),
  'flight delays': () => loadCorpusColumn('flights3m_delay.i32'),
  'flight distances': () => loadCorpusColumn('flights3m_distance.i32'),
};

async function measureRoundTrip(bench: Bench, name: string, allValues: NumericArray, lz4?: Codec): Promise<void> {
  const values = allValues.slice(0, 1000);
  const createRoundTripTask = (codec: Codec) =>
    createTask(() => codec.decompress(codec.compress(values)), expectBytes(values));
  const seconds = await measureTimes(
    { lanepack: createRoundTripTask(createLanepackCodec()), lz4: lz4 && createRoundTripTask(lz4) },
    0.3,
  );
  bench.addRow('Round trip of 1,000 values, µs', name, toMicroseconds(seconds));
  bench.checkTarget(`${name}: time relative to lz4`, seconds.lanepack / seconds.lz4, '<=', 0.5);
}

// Two loops keep each call site monomorphic. They use XOR because a sum would overflow into floating point, and the
// conversions would cost more than the typed array read.
function xorByGet(column: Column, indices: Uint32Array): number {
  let bits = 0;
  for (let i = 0; i < indices.length; i++) bits ^= column.get(indices[i]) as number;
  return bits;
}

function xorByIndex(values: NumericArray, indices: Uint32Array): number {
  let bits = 0;
  for (let i = 0; i < indices.length; i++) bits ^= values[indices[i]] as number;
  return bits;
}

async function measureGet(bench: Bench, name: string, values: NumericArray): Promise<void> {
  const column = open(compress(values));
  const random = generateIndices(READ_COUNT, values.length);
  const orders = { random, consecutive: random.map((_, i) => values.length / 2 + i) };
  for (const [order, indices] of Object.entries(orders)) {
    const batches = Array.from({ length: READ_COUNT / READS_PER_CALL }, (_, i) =>
      indices.subarray(i * READS_PER_CALL, (i + 1) * READS_PER_CALL),
    );
    const checkResult = (bits: number) =>
      equal(
        bits,
        indices.reduce((bits, row) => bits ^ Number(values[row]), 0),
      );
    const seconds = await measureTimes({
      lanepack: createTask(() => batches.reduce((bits, batch) => bits ^ xorByGet(column, batch), 0), checkResult),
      'typed array': createTask(
        () => batches.reduce((bits, batch) => bits ^ xorByIndex(values, batch), 0),
        checkResult,
      ),
    });
    bench.addRow('Warm get in 3M rows, ns', `${name}, ${order}`, toNanosecondsPerItem(READ_COUNT, seconds));
    bench.checkTarget(
      `${name}, ${order}: time relative to a typed array`,
      seconds.lanepack / seconds['typed array'],
      '<=',
      40,
    );
  }
}

/** Each call reads a different row, so it verifies and parses a different row group. */
function createOpenAndGetTask(values: NumericArray): TimedTask {
  const bytes = compress(values);
  const indices = generateIndices(READ_COUNT, values.length);
  let callCount = 0;
  return createTask(
    () => open(bytes).get(indices[callCount++ % READ_COUNT]),
    (value) => equal(value, values[indices[0]]),
  );
}

async function measureOpen(bench: Bench, name: string, values: NumericArray, lz4?: Codec): Promise<void> {
  const seconds = await measureTimes(
    { lanepack: createOpenAndGetTask(values), lz4: lz4 && createCodecTasks(lz4, values).decompress },
    0.2,
  );
  bench.addRow('One value from the bytes of 3M, µs', name, toMicroseconds(seconds));
  bench.checkTarget(`${name}: time relative to lz4's full decode`, seconds.lanepack / seconds.lz4, '<=', 0.01);
}

const OPERATIONS = { 'round trip': measureRoundTrip, 'warm get': measureGet, 'open and get': measureOpen };

export default (async (bench) => {
  const lz4 = bench.peers ? (await import('../peers/codecs.ts')).lz4 : undefined;
  for (const [operation, measure] of Object.entries(OPERATIONS)) {
    for (const [input, load] of Object.entries(INPUTS)) {
      await bench.runCase(`${operation}, ${input}`, async (name) => measure(bench, name, await load(), lz4));
    }
  }
}) satisfies Suite;
