/** The time that a new process takes to import the package, and for its first calls. */
import { compress } from 'lanepack';
import type { Suite } from '../harness/bench.ts';
import { loadDelays, measureFirstRoundTrip, measureNewProcesses, ZLIB_NAME } from '../harness/first-calls.ts';

export default (async (bench) => {
  await bench.runCase('import and round trip of 4 MB', async (name) => {
    const milliseconds = await measureFirstRoundTrip();
    for (const [codec, steps] of Object.entries(milliseconds)) bench.addRow('4 MB in a new process, ms', codec, steps);
    const { lanepack, [ZLIB_NAME]: zlib } = milliseconds;
    bench.checkTarget(`${name}: speedup vs ${ZLIB_NAME}`, zlib.total / lanepack.total, '>=', 1);
    bench.checkTarget('import: ms', lanepack.import, '<=', 8);
  });
  await bench.runCase('first decompress of 1 MB', async (name) => {
    const { lanepack } = measureNewProcesses({ lanepack: 'decompress' }, compress(await loadDelays(1e6)));
    bench.addRow('decompress of 1 MB, ms', 'lanepack', lanepack);
    bench.checkTarget(`${name}: time relative to a warm one`, lanepack.first / lanepack.warm, '<=', 3);
  });
}) satisfies Suite;
