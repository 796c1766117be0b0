// Prints the longest event loop stall, in ms, of the first call in a process and of each later one.
// Arguments: `OPERATION  SHAPE  FILE`, where FILE holds the compressed shape.
import { createReadStream, readFileSync } from 'node:fs';
import { PerformanceObserver } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { compressAsync, decompressAsync } from 'lanepack';
import { createWriter, openFile, readBatches } from 'lanepack/io';
import { ASYNC_SHAPES } from '../data/async-shapes.ts';
import { expectBytes } from '../harness/assertions.ts';
import { measureLongestStall } from '../harness/stalls.ts';

const CALL_COUNT = 4;

const [operation, shape, file] = process.argv.slice(2);
const bytes = readFileSync(file);
const values = operation === 'compressAsync' || operation === 'createWriter' ? ASYNC_SHAPES[shape]() : [];
const outputPath = `${file}.out`;

async function writeFile(): Promise<void> {
  const writer = createWriter(outputPath);
  await writer.write(values);
  await writer.close();
}

async function readFile(): Promise<unknown> {
  await using opened = await openFile(file);
  return await opened.read();
}

const OPERATIONS: Record<string, () => Promise<unknown>> = {
  compressAsync: () => compressAsync(values),
  decompressAsync: () => decompressAsync(bytes),
  createWriter: writeFile,
  read: readFile,
  readBatches: () => Array.fromAsync(readBatches(createReadStream(file))),
};

const collections: PerformanceEntry[] = [];
new PerformanceObserver((list) => collections.push(...list.getEntries())).observe({ entryTypes: ['gc'] });

const stalls = [];
for (let call = 0; call < CALL_COUNT; call++) {
  // The garbage of the input's creation, or of the previous result, is not this call's.
  globalThis.gc?.();
  await sleep(20);
  const { result, ...stall } = await measureLongestStall(OPERATIONS[operation], collections);
  if (operation === 'compressAsync') expectBytes(bytes)(result as Uint8Array);
  if (operation === 'createWriter') expectBytes(bytes)(readFileSync(outputPath));
  stalls.push(stall);
}
console.log(JSON.stringify(stalls));
