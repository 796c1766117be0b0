// Only workers load the addon. They are terminated during a job or exit normally, and then more start.
import { once } from 'node:events';
import { isMainThread, parentPort, workerData } from 'node:worker_threads';
import { MiB } from '../../support/numbers.js';
import { assertSameBytes, callAfterPoolStart, createPrices, startWorker } from './common.js';

if (isMainThread) {
  for (const modes of [['sync', 'async'], ['once'], ['sync']]) {
    const runAndTerminate = async (mode) => {
      const { worker } = await startWorker(import.meta.url, mode);
      await (mode === 'once' ? once(worker, 'exit') : worker.terminate());
    };
    await Promise.all(modes.map(runAndTerminate));
  }
} else {
  const lanepack = await import('lanepack');
  const values = createPrices(16 * MiB);
  const roundTrip = async () =>
    assertSameBytes(await lanepack.decompressAsync(await lanepack.compressAsync(values)), values);
  if (workerData !== 'sync') await callAfterPoolStart(roundTrip);
  parentPort.postMessage('busy');
  while (workerData === 'sync') lanepack.decompress(lanepack.compress(values));
  while (workerData === 'async') await roundTrip();
}
