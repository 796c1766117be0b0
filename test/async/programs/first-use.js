// The pool starts only for a large input, joins a call in progress, and does not keep the process alive.
import { equal, ok } from 'node:assert/strict';

import { compress, compressAsync, decompressAsync } from 'lanepack';
import { MiB } from '../../support/numbers.js';
import { assertSameBytes, callAfterPoolStart, createPrices } from './common.js';

let workerCount = 0;
process.on('worker', () => workerCount++);

await decompressAsync(await compressAsync(createPrices(MiB)));
await new Promise((resolve) => setTimeout(resolve, 20));
equal(workerCount, 0);

const values = createPrices(32 * MiB);
const bytes = compress(values);
await callAfterPoolStart(async () => assertSameBytes(await compressAsync(values), bytes));
assertSameBytes(await decompressAsync(bytes), values);
ok(workerCount > 0);

const finished = performance.now();
process.on('exit', () => ok(performance.now() - finished < 8000, 'the idle pool kept the process alive'));
