// Runs in Node and in each web runtime. Returns digests of what every entry point writes and reads, which must be equal.
import { compress, compressAsync, decompress, decompressAsync, isa, open } from 'lanepack';
import { fromArrow, toArrow } from 'lanepack/arrow';
import { fromCsv, toCsv } from 'lanepack/csv';
import { createWriter, mergeFiles, openFile, openFiles, readBatches } from 'lanepack/io';
import { fromParquet, toParquet } from 'lanepack/parquet';
import { fromVortex, toVortex } from 'lanepack/vortex';
import { createAllReaders } from '../../support/readers.js';
import { createSamples } from '../../support/samples.js';
import { computeDigest } from './digest.js';
import { createRows, TABLE_TYPE } from './table.js';

const ROW_COUNT = 5000;
const WHERE = [['id', '>=', ROW_COUNT - 100]];

export const compressTable = () => compress(createRows(ROW_COUNT), { type: TABLE_TYPE });

/** Returns the Blob of what `write` sends to a WritableStream. */
async function collectBytes(write) {
  const chunks = [];
  await write(new WritableStream({ write: (chunk) => void chunks.push(chunk) }));
  return new Blob(chunks);
}

async function queryFile(opening) {
  const file = await opening;
  const rows = [(await file.read({ where: WHERE })).toArray(), (await file.take([4321, 7])).toArray()];
  await file.close();
  return rows;
}

const readStream = async (stream) => Array.fromAsync(readBatches(stream), (batch) => batch.toArray());

function streamRows(rows) {
  const iterator = rows.values();
  return new ReadableStream({
    pull(controller) {
      const { done, value } = iterator.next();
      done ? controller.close() : controller.enqueue(value);
    },
  });
}

async function writeRowStream(output) {
  const target = createWriter(output, { type: TABLE_TYPE, rowGroupSize: 100 }).rowStream();
  await streamRows(createRows(250)).pipeTo(
    target instanceof WritableStream ? target : target.constructor.toWeb(target),
  );
}

async function runAsyncCalls(values) {
  const bytes = await compressAsync(values);
  return [bytes, await decompressAsync(bytes)];
}

/** `loadFile` fetches a file that Node wrote. */
const createChecks = (bytes, loadFile, tableUrl) => ({
  table: () => [bytes, decompress(bytes), [...open(bytes)], open(bytes).field('line').contains('/12').count()],
  inferred: () => compress(createRows(ROW_COUNT), { level: 'compact' }),
  loneSurrogates: () => decompress(compress(['\ud800', 'a\udc00b'.repeat(50)])),
  asyncRows: () => runAsyncCalls(createRows(ROW_COUNT)),
  asyncNumbers: () => runAsyncCalls(new Int32Array(300_000).map((_, i) => (i * i) % 1000)),
  url: () => queryFile(openFile(tableUrl)),
  blob: () => queryFile(openFile(new Blob([bytes]))),
  manyFiles: () => queryFile(openFiles([new Blob([bytes]), tableUrl])),
  readableStream: async () => readStream((await loadFile('table.lpk')).stream()),
  writableStream: async () => (await collectBytes(writeRowStream)).bytes(),
  merge: async () => (await collectBytes((output) => mergeFiles([new Blob([bytes]), tableUrl], output))).bytes(),
  arrow: () => [toArrow(open(bytes)), fromArrow(toArrow(open(bytes))).toArray()],
  arrowZstd: async () => fromArrow(await (await loadFile('zstd.arrow')).bytes()).toArray(),
  csv: async () => (await fromCsv(new Blob([toCsv(open(bytes))]))).toBytes(),
  vortex: () => fromVortex(toVortex(open(bytes))).toArray(),
  parquet: async () => (await fromParquet(await toParquet(open(bytes), { compression: 'gzip' }))).toArray(),
  parquetSnappy: async () => (await fromParquet(await toParquet(open(bytes)))).toArray(),
  parquetGzip: async () => (await fromParquet(await (await loadFile('gzip.parquet')).bytes())).toArray(),
  parquetZstd: async () => (await fromParquet(await (await loadFile('zstd.parquet')).bytes())).toArray(),
});

async function readSample({ bytes }) {
  const results = [bytes];
  for (const reader of Object.values(createAllReaders(bytes))) results.push(await reader());
  return results;
}

/** `origin` serves the files that native.js writes. With `hasSamples`, every encoding is written and read. */
export async function runProbe(origin, hasSamples) {
  const loadFile = async (name) => (await fetch(`${origin}/${name}`)).blob();
  const [checks, samples] = [{}, {}];
  for (const [name, runCheck] of Object.entries(createChecks(compressTable(), loadFile, `${origin}/table.lpk`)))
    checks[name] = await computeDigest(await runCheck());
  if (hasSamples)
    for (const sample of createSamples()) samples[sample.name] = await computeDigest(await readSample(sample));
  return { isa: isa(), checks, samples };
}
