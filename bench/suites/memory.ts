/** Peak memory of one large call, and memory growth over many calls. */
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { compress, decompress } from 'lanepack';
import { ROOT } from '../cache.ts';
import { generateIntegers, INTEGER_TYPES, type IntegerType } from '../data/synthetic.ts';
import type { Bench, Suite } from '../harness/bench.ts';
import { KiB, MiB } from '../harness/metrics.ts';
import { createTempDirectory } from '../harness/temp-directory.ts';

const CALL_COUNT = 10_000;

function measurePeak(bench: Bench, name: string, integerType: IntegerType): void {
  using directory = createTempDirectory();
  const probeArgs = [...process.execArgv, join(ROOT, 'bench/probes/peak-memory.ts')];
  const measureExtraMiB = (operation: string) =>
    Number(
      execFileSync(process.execPath, [...probeArgs, operation, integerType, join(directory.path, 'packed')], {
        encoding: 'utf8',
      }),
    ) / MiB;
  const peaks = { compress: measureExtraMiB('compress'), decompress: measureExtraMiB('decompress') };
  bench.addRow('Peak RSS beyond the input of 128 MiB and the output, MiB', name, peaks);
  for (const [operation, peak] of Object.entries(peaks))
    bench.checkTarget(`${name}: MiB in ${operation}`, peak, '<=', 16);
}

/** RSS oscillates with garbage collection, so the peaks of the two halves are compared. */
function measureLoop(bench: Bench, name: string): void {
  const values = generateIntegers('u32', 512 * KiB);
  const before = process.memoryUsage.rss() / MiB;
  const peaks = [0, 0];
  for (let call = 0; call < CALL_COUNT; call++) {
    decompress(compress(values));
    const half = call < CALL_COUNT / 2 ? 0 : 1;
    if (call % 10 === 0) peaks[half] = Math.max(peaks[half], process.memoryUsage.rss() / MiB);
  }
  const cells = { before, 'peak of first half': peaks[0], 'peak of second half': peaks[1] };
  bench.addRow('RSS over 10,000 round trips of 512 KiB in one synchronous loop, MiB', name, cells);
  bench.checkTarget(`${name}: MiB of growth in the second half`, peaks[1] - peaks[0], '<=', 16);
}

export default (async (bench) => {
  // The probes run first, because a child process inherits its parent's peak RSS.
  for (const integerType of INTEGER_TYPES)
    await bench.runCase(`peak ${integerType}`, (name) => measurePeak(bench, name, integerType));
  await bench.runCase('loop', (name) => measureLoop(bench, name));
}) satisfies Suite;
