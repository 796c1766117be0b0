/** Frame-of-reference encoding with a reference per block, with and without bit-packing, at 512 KiB. */
import { FoR } from 'lanepack/encodings';
import { generateIntegers, generateValidity, type IntegerType } from '../data/synthetic.ts';
import { expectBytes } from '../harness/assertions.ts';
import { createCopyTask } from '../harness/baselines.ts';
import type { Bench, Suite } from '../harness/bench.ts';
import { createDecodeIntoTask, expectNullableValues } from '../harness/lanepack.ts';
import { KiB, toGigabytesPerSecond, toMicroseconds } from '../harness/metrics.ts';
import { createTask, measureTimes, type TimedTask } from '../harness/timing.ts';

const BYTE_LENGTH = 512 * KiB;

type Values = ReturnType<typeof generateIntegers>;

const createPackedDecodeTask = (values: Values) => createDecodeIntoTask(FoR.encodeChunked(values), values);
const createUnpackedDecodeTask = (values: Values) =>
  createDecodeIntoTask(FoR.encodeChunked(values, { packed: false }), values);

const DECODE_CASES: [string, IntegerType, (values: Values) => TimedTask][] = [
  ['decode_bitpacked_chunked', 'i64', createPackedDecodeTask],
  ['decode_bitpacked_chunked', 'u32', createPackedDecodeTask],
  ['decode_chunked', 'i64', createUnpackedDecodeTask],
];

/** A result is a new array, so the baseline allocates one too. */
async function measureEncode(bench: Bench, name: string, packed: boolean): Promise<void> {
  const values = generateIntegers('i64', BYTE_LENGTH);
  const validity = generateValidity(values.length, 0.1);
  const tasks = {
    lanepack: createTask(
      () => FoR.encodeChunked(values, { packed }),
      (column) => expectBytes(values)(column.decode()),
    ),
    '10% nulls': createTask(
      () => FoR.encodeChunked(values, { packed, validity }),
      expectNullableValues(values, validity),
    ),
    'allocate and copy': createTask(() => values.slice(), expectBytes(values)),
    copy: createCopyTask(values),
  };
  // Until the allocator reuses its pages, page faults make the baseline several times slower.
  await measureTimes(tasks, 0.4);
  const seconds = await measureTimes(tasks, 0.4);
  bench.addRow('FoR.encodeChunked of 512 KiB of i64, µs', name, toMicroseconds(seconds));
  bench.checkTarget(
    `${name}: time relative to allocating and copying`,
    seconds.lanepack / seconds['allocate and copy'],
    '<=',
    2,
  );
  bench.checkTarget(`${name}: time with nulls relative to without`, seconds['10% nulls'] / seconds.lanepack, '<=', 1.2);
}

export default (async (bench) => {
  bench.levels = 'level fast';
  for (const [kernel, integerType, prepare] of DECODE_CASES) {
    await bench.runCase(`${kernel} ${integerType}`, async (name) => {
      const values = generateIntegers(integerType, BYTE_LENGTH);
      const seconds = await measureTimes({ lanepack: prepare(values), copy: createCopyTask(values) }, 0.2);
      const time = toMicroseconds(seconds);
      bench.addRow('512 KiB, compared with a copy', name, {
        µs: time.lanepack,
        'GB/s': toGigabytesPerSecond(BYTE_LENGTH, seconds).lanepack,
        'copy µs': time.copy,
        'time relative to copy': time.lanepack / time.copy,
      });
    });
  }
  await bench.runCase('encode, packed', (name) => measureEncode(bench, name, true));
  await bench.runCase('encode, unpacked', (name) => measureEncode(bench, name, false));
}) satisfies Suite;
