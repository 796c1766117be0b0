/** Integers whose blocks differ in base and bit width, at sizes inside and far beyond the CPU cache. */
import { compress, estimate, open } from 'lanepack';
import { generateIntegers, generateValidity, INTEGER_TYPES } from '../data/synthetic.ts';
import { createCopyTask, createFillTask } from '../harness/baselines.ts';
import type { Bench, Suite } from '../harness/bench.ts';
import { type CodecTasks, createCodecTasks } from '../harness/codec.ts';
import { createDecodeIntoTask, createLanepackCodec, expectNullableValues, FOR_ONLY } from '../harness/lanepack.ts';
import { computePercentError, formatByteLength, KiB, MiB, toGigabytesPerSecond } from '../harness/metrics.ts';
import { createTask, measureTimes } from '../harness/timing.ts';
import { createRustTask } from '../peers/process.ts';

type Values = ReturnType<typeof generateIntegers>;

const IN_CACHE_BYTES = 512 * KiB;
const OUT_OF_CACHE_BYTES = 128 * MiB;

/** The offset of most typed arrays from a cache line boundary. */
const UNALIGNED_BYTE_OFFSET = 16;

/** First-touch page faults are slow on a virtual machine, so large cases take longer to reach a steady state. */
const getMinDurationSeconds = (bench: Bench, values: Values): number =>
  bench.peers && values.byteLength > IN_CACHE_BYTES ? 1 : 0.2;

async function createLz4Tasks(bench: Bench, values: Values): Promise<CodecTasks | undefined> {
  return bench.peers ? createCodecTasks((await import('../peers/codecs.ts')).lz4, values) : undefined;
}

async function measureDecode(bench: Bench, name: string, values: Values): Promise<void> {
  const column = open(compress(values, FOR_ONLY));
  const createCrateTask = (byteOffset: number) =>
    bench.peers ? createRustTask('fastlanes', values.BYTES_PER_ELEMENT, values, byteOffset) : undefined;
  const seconds = await measureTimes(
    {
      lanepack: createDecodeIntoTask(column, values),
      fastlanes: await createCrateTask(0),
      'lanepack unaligned': createDecodeIntoTask(column, values, UNALIGNED_BYTE_OFFSET),
      'fastlanes unaligned': await createCrateTask(UNALIGNED_BYTE_OFFSET),
      copy: createCopyTask(values),
      fill: createFillTask(values.byteLength),
    },
    getMinDurationSeconds(bench, values),
  );
  bench.addRow('column.decode({ into }), GB/s', name, toGigabytesPerSecond(values.byteLength, seconds));
  const minSpeedup = values.byteLength === IN_CACHE_BYTES ? 1 : 2;
  bench.checkTarget(`${name}: speedup vs fastlanes`, seconds.fastlanes / seconds.lanepack, '>=', minSpeedup);
}

async function measureCompress(bench: Bench, name: string, values: Values): Promise<void> {
  const validity = generateValidity(values.length, 0.1);
  const withNulls = { ...FOR_ONLY, validity };
  const seconds = await measureTimes(
    {
      'FoR only': createCodecTasks(createLanepackCodec(FOR_ONLY), values).compress,
      'FoR only, 10% nulls': createTask(
        () => compress(values, withNulls),
        (bytes) => expectNullableValues(values, validity)(open(bytes)),
      ),
      default: createCodecTasks(createLanepackCodec(), values).compress,
      lz4: (await createLz4Tasks(bench, values))?.compress,
    },
    getMinDurationSeconds(bench, values),
  );
  bench.addRow('compress, GB/s', name, toGigabytesPerSecond(values.byteLength, seconds));
  bench.checkTarget(`${name}: speedup vs lz4`, seconds.lz4 / seconds['FoR only'], '>=', 4);
  bench.checkTarget(
    `${name}: time with nulls relative to without`,
    seconds['FoR only, 10% nulls'] / seconds['FoR only'],
    '<=',
    1.3,
  );
}

async function measureDecompress(bench: Bench, name: string, values: Values): Promise<void> {
  const seconds = await measureTimes(
    {
      lanepack: createCodecTasks(createLanepackCodec(), values).decompress,
      lz4: (await createLz4Tasks(bench, values))?.decompress,
    },
    getMinDurationSeconds(bench, values),
  );
  bench.addRow(
    'decompress, with checksum and a new array, GB/s',
    name,
    toGigabytesPerSecond(values.byteLength, seconds),
  );
  bench.checkTarget(`${name}: speedup vs lz4`, seconds.lz4 / seconds.lanepack, '>=', 2);
}

function measureEstimate(bench: Bench, name: string, values: Values): void {
  const errors = Object.entries({ 'FoR only': FOR_ONLY, default: undefined }).map(([label, options]) => {
    const [bytes, estimated] = [compress(values, options).length, estimate(values, options)];
    bench.addRow('Size', `${name}, ${label}`, { ratio: values.byteLength / bytes, byteLength: bytes, estimated });
    return computePercentError(estimated, bytes);
  });
  bench.checkTarget(`${name}: error, %`, Math.max(...errors), '<=', 5);
}

const OPERATIONS = {
  decode: measureDecode,
  compress: measureCompress,
  decompress: measureDecompress,
  estimate: measureEstimate,
};

export default (async (bench) => {
  bench.levels = 'level fast where only FoRScheme is allowed, otherwise balanced';
  for (const bytes of [IN_CACHE_BYTES, OUT_OF_CACHE_BYTES]) {
    for (const integerType of INTEGER_TYPES) {
      let values: Values | undefined;
      for (const [operation, measure] of Object.entries(OPERATIONS)) {
        await bench.runCase(`${operation} ${integerType} ${formatByteLength(bytes)}`, (name) => {
          values ??= generateIntegers(integerType, bytes);
          return measure(bench, name, values);
        });
      }
    }
  }
}) satisfies Suite;
