// Runs the cases of one target. A case depends only on its seed, which is written to `progressFile` before it starts.
import './errors.js';
import '../support/uninitialized-memory.js';
import { openSync, writeSync } from 'node:fs';
import { createRandom } from '../support/numbers.js';
import { createRng } from './rng.js';

/** The exit status that tells main.js that the failures were printed with their seeds. */
const EXIT_FAILURES_REPORTED = 3;
const MAX_CPU_SECONDS = 10;
const MAX_RSS_GROWTH = 2 ** 29;

const [name, firstSeed, cases, seconds, progressFile] = process.argv.slice(2);
const { runCase, finish } = await import(`./targets/${name}.js`);
const progress = openSync(progressFile, 'w');
const getCpuSeconds = () => Object.values(process.cpuUsage()).reduce((a, b) => a + b) / 1e6;
const getPeakRss = () => process.resourceUsage().maxRSS * 1024;

const [start, startedAt] = [getCpuSeconds(), process.uptime()];
const failures = new Set();
let [caseCount, maxSeconds] = [0, 0];

async function runWithLimits(seed) {
  const [before, rss] = [getCpuSeconds(), getPeakRss()];
  await runCase(createRng(createRandom(Math.imul(seed, 0x2c1b3c6d))));
  const elapsedSeconds = getCpuSeconds() - before;
  maxSeconds = Math.max(maxSeconds, elapsedSeconds);
  if (elapsedSeconds > MAX_CPU_SECONDS)
    throw new Error(`The case took ${elapsedSeconds} s of CPU, expected at most ${MAX_CPU_SECONDS}`);
  if (getPeakRss() - rss > MAX_RSS_GROWTH)
    throw new Error(`The case grew the peak RSS by more than ${MAX_RSS_GROWTH} bytes`);
}

for (; caseCount < Number(cases) && process.uptime() - startedAt < seconds; caseCount++) {
  const seed = Number(firstSeed) + caseCount;
  writeSync(progress, `${seed}`.padEnd(16), 0);
  await runWithLimits(seed).catch((error) => {
    const kind = `${error.message} ${error.cause?.stack.split('\n', 2)}`.replace(/\d+/g, '');
    if (!failures.has(kind)) console.error(`${name} --seed ${seed} --cases 1:`, error);
    failures.add(kind);
    process.exitCode = EXIT_FAILURES_REPORTED;
  });
}

const time = `${(getCpuSeconds() - start).toFixed(1)} s of CPU, at most ${maxSeconds.toFixed(2)} s each`;
console.log(
  `${name}: ${caseCount} cases from seed ${firstSeed} in ${time}; ${failures.size} kinds of failure; ${finish(caseCount)}`,
);
