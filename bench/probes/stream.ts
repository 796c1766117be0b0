// Writes or reads a long stream of real values, and prints the elapsed seconds and the peak RSS.
// The peak is monotonic, so each run needs a process.
// Arguments: `write|read|read-into  path|path+reuseMemory|stream|"null sink"|memory  i32|f64  BYTES  FILE`.
import { createReadStream, createWriteStream } from 'node:fs';
import { Writable } from 'node:stream';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { compress, decompress } from 'lanepack';
import { createWriter, readBatches } from 'lanepack/io';
import { loadStreamBatches, STREAM_BATCH_BYTES } from '../data/mixed.ts';
import { expectBytes } from '../harness/assertions.ts';
import { KiB } from '../harness/metrics.ts';

const [operation, destination, numericType, byteLength, file] = process.argv.slice(2);
const batches = await loadStreamBatches(numericType);
const [{ length: batchLength, BYTES_PER_ELEMENT: byteWidth }] = batches;

const isPath = destination.startsWith('path');
const reuseMemory = destination.endsWith('reuseMemory');

const createNullSink = (): Writable => new Writable({ write: (_, __, done) => done() });

async function writeStream(): Promise<void> {
  const writer = createWriter(isPath ? file : destination === 'stream' ? createWriteStream(file) : createNullSink());
  for (let i = 0; i * STREAM_BATCH_BYTES < Number(byteLength); i++) await writer.write(batches[i % batches.length]);
  await writer.close();
}

/** Comparing takes as long as decoding, so 1 row group in 101 is compared in full, and the rest by last value. */
async function readStream(): Promise<void> {
  const into = operation === 'read-into' ? batches[0].slice() : undefined;
  let [rowCount, rowGroupCount] = [0, 0];
  for await (const batch of readBatches(isPath ? file : createReadStream(file), { reuseMemory })) {
    const values = batch.decode({ into });
    const source = batches[Math.floor(rowCount / batchLength) % batches.length];
    const [sourceOffset, skippedRows] = [rowCount % batchLength, rowGroupCount++ % 101 === 0 ? 0 : batch.length - 1];
    expectBytes(source.subarray(sourceOffset + skippedRows, sourceOffset + batch.length))(
      values.subarray(skippedRows, batch.length),
    );
    rowCount += batch.length;
  }
  if (rowCount * byteWidth !== Number(byteLength))
    throw new Error(`Read ${rowCount} rows, expected ${Number(byteLength) / byteWidth}`);
}

const compressed = destination === 'memory' ? batches.map((values) => compress(values)) : [];

/** The same bytes through `compress` or `decompress`, so that the time includes garbage collection and compilation. */
async function processInMemory(): Promise<void> {
  const into = operation === 'read-into' ? batches[0].slice() : undefined;
  for (let i = 0; i * STREAM_BATCH_BYTES < Number(byteLength); i++) {
    if (operation === 'write') compress(batches[i % batches.length]);
    else decompress(compressed[i % batches.length], { into });
    await yieldToEventLoop();
  }
}

const start = performance.now();
await (destination === 'memory' ? processInMemory() : operation === 'write' ? writeStream() : readStream());
console.log(JSON.stringify({ seconds: (performance.now() - start) / 1000, rss: process.resourceUsage().maxRSS * KiB }));
