// The calls succeed when the Worker constructor throws, or when workers fail at startup.
import { once } from 'node:events';
import threads from 'node:worker_threads';
import { compress, compressAsync, decompressAsync } from 'lanepack';
import { MiB } from '../../support/numbers.js';
import { assertSameBytes, createPrices } from './common.js';

threads.Worker = class extends threads.Worker {
  constructor() {
    if (process.argv[2] === 'unavailable') throw new Error('no threads here');
    super('throw new Error("no threads here")', { eval: true });
  }
};

const warned = once(process, 'warning');
const values = createPrices(24 * MiB);
const bytes = await compressAsync(values);
// A worker that is still starting does not keep the process alive.
const keepAlive = setInterval(() => {}, 1000);
await warned;
clearInterval(keepAlive);
assertSameBytes(bytes, compress(values));
assertSameBytes(await decompressAsync(bytes), values);
const lines = Array.from({ length: 50_000 }, (_, i) => `line ${i}`);
assertSameBytes(await compressAsync(lines), compress(lines));
