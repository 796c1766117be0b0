/** Flushes one row at a time to the file in argv. Prints the cost of the last flushes, and of the first of a new file. */

import { open } from 'node:fs/promises';
import { createWriter, type Writer } from 'lanepack/io';
import { createMetricRow } from '../data/metric-rows.ts';

const [path, count] = process.argv.slice(2);
const flushCount = Number(count);
const MEASURED_FLUSH_COUNT = 2048;

// The time of a sync is that of the disk, and would make 100,000 flushes take minutes.
const handle = await open(import.meta.filename);
const prototype = Object.getPrototypeOf(handle);
await handle.close();
prototype.datasync = async () => {};
let writtenBytes = 0;
const { write } = prototype;
prototype.write = function (bytes: Uint8Array, ...rest: unknown[]) {
  writtenBytes += bytes.length;
  return write.call(this, bytes, ...rest);
};

async function measureFlush(writer: Writer, rowIndex: number): Promise<{ ms: number; bytes: number }> {
  const [startMs, startBytes] = [performance.now(), writtenBytes];
  await writer.write([createMetricRow(rowIndex)]);
  await writer.flush();
  return { ms: performance.now() - startMs, bytes: writtenBytes - startBytes };
}

const summarizeCosts = (costs: { ms: number; bytes: number }[]) => ({
  microseconds: 1000 * Float64Array.from(costs, ({ ms }) => ms).sort()[costs.length >> 1],
  bytes: costs.reduce((sum, { bytes }) => sum + bytes, 0) / costs.length,
});

await using writer = createWriter(path, { append: true });
await using newWriter = createWriter(`${path}.new`, { append: true });
const [firstCosts, lastCosts] = [[], []] as { ms: number; bytes: number }[][];
for (let i = 0; i < flushCount - MEASURED_FLUSH_COUNT; i++) await measureFlush(writer, i);
// The two alternate, so that other load on the machine affects both alike.
for (let i = flushCount - MEASURED_FLUSH_COUNT; i < flushCount; i++) {
  firstCosts.push(await measureFlush(newWriter, i));
  lastCosts.push(await measureFlush(writer, i));
}
console.log(JSON.stringify([firstCosts, lastCosts].map(summarizeCosts)));
