// npm start: compresses real columns at each level and with Node's own zstd, verifies each round trip bit for bit, and
// prints the ratios, the warm throughput, and the time of the first calls in a new process.
import { zstdCompressSync, zstdDecompressSync } from 'node:zlib';
import { isa } from 'lanepack';
import { asBuffer } from './cache.ts';
import { loadColumn } from './data/columns.ts';
import { CORPUS } from './data/corpus.ts';
import { type Codec, type CodecTasks, createCodecTasks } from './harness/codec.ts';
import { measureFirstRoundTrip, ZLIB_NAME } from './harness/first-calls.ts';
import { createLanepackCodec } from './harness/lanepack.ts';
import { DEFAULT_LEVEL, mapLevels } from './harness/levels.ts';
import { computeGeometricMeans, type Metrics, mapValues, toGigabytesPerSecond } from './harness/metrics.ts';
import { formatTable, type Table } from './harness/table.ts';
import { measureTimes } from './harness/timing.ts';

const SECONDS_PER_TASK = 0.04;

const codecs = {
  ...mapLevels((level) => createLanepackCodec({ level })),
  [ZLIB_NAME]: {
    compress: (values) => zstdCompressSync(asBuffer(values)),
    decompress: zstdDecompressSync,
  } satisfies Codec,
};

const ratios: Table = {};
const measured = mapValues(codecs, (): Metrics[] => []);
for (const column of CORPUS) {
  const values = await loadColumn(column);
  const tasks = mapValues<keyof typeof codecs, Codec, CodecTasks>(codecs, (codec) => createCodecTasks(codec, values));
  const measureThroughput = async (direction: 'compress' | 'decompress') => {
    const directionTasks = mapValues(tasks, (task) => task[direction]);
    // The first pass warms the code up.
    await measureTimes(directionTasks, SECONDS_PER_TASK);
    return toGigabytesPerSecond(values.byteLength, await measureTimes(directionTasks, SECONDS_PER_TASK));
  };
  const [compress, decompress] = [await measureThroughput('compress'), await measureThroughput('decompress')];
  const ratio = mapValues(tasks, ({ byteLength }) => values.byteLength / byteLength);
  ratios[column.name] = { rows: values.length, 'raw bytes': values.byteLength, ...ratio };
  mapValues(measured, (rows, name) =>
    rows.push({ ratio: ratio[name], 'compress GB/s': compress[name], 'decompress GB/s': decompress[name] }),
  );
}

console.log(formatTable('Compression ratio, on columns of vega-datasets\n', ratios));
const warmTitle = `Warm calls on ${isa()}, one thread, geometric means. The default level is ${DEFAULT_LEVEL}.\n`;
console.log(formatTable(warmTitle, mapValues(measured, computeGeometricMeans)));
console.log(formatTable('First calls in a new process, on 4 MB of integers, in ms\n', await measureFirstRoundTrip()));
console.log('Every column round-tripped bit for bit.');
