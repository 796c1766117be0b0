// Peak memory of mergeFiles, and the size of metrics before and after a sort by host.
// Usage: node bench/probes/merge.ts [MINUTES]. Each step runs in a process of its own, so that it has its own peak.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createWriter, mergeFiles, openFiles } from 'lanepack/io';

const HOST_COUNT = 1000;

/** A file for each minute, in time order. Each host has two gauges that follow a random walk, and a counter. */
async function writeMetrics(directory: string, minuteCount: number): Promise<void> {
  let state = 1;
  const nextInteger = (limit: number): number => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
  const hosts = Array.from({ length: HOST_COUNT }, (_, i) => ({
    host: `web-${i}.example.net`,
    cpu: nextInteger(1000),
    memory: nextInteger(2 ** 24),
    requests: nextInteger(2 ** 30),
  }));
  for (let minute = 0; minute < minuteCount; minute++) {
    const writer = createWriter(join(directory, `minute-${`${minute}`.padStart(5, '0')}.lpk`));
    for (let second = 0; second < 60; second++) {
      const time = new Date(Date.UTC(2026, 0, 1, 0, minute, second));
      for (const host of hosts) {
        host.cpu = Math.min(1000, Math.max(0, host.cpu + nextInteger(41) - 20));
        host.memory = Math.abs(host.memory + nextInteger(2001) - 1000);
        host.requests += nextInteger(200);
      }
      await writer.write(hosts.map((host) => ({ time, ...host, cpu: host.cpu / 10 })));
    }
    await writer.close();
  }
}

const STEPS: Record<string, (paths: string[], output: string) => Promise<unknown>> = {
  'open the files': async (paths) => (await openFiles(paths)).close(),
  merge: (paths, output) => mergeFiles(paths, output),
  'merge, sorted by host': (paths, output) => mergeFiles(paths, output, { sortBy: 'host' }),

  'the same, all in memory': (paths, output) => mergeFiles(paths, output, { sortBy: 'host', sortBufferBytes: 2 ** 33 }),
  'merge, level fast': (paths, output) => mergeFiles(paths, output, { level: 'fast' }),
  'merge, level fast, sorted by host': (paths, output) => mergeFiles(paths, output, { level: 'fast', sortBy: 'host' }),
};

const formatMegabytes = (byteLength: number): string => `${(byteLength / 1e6).toFixed(1)} MB`;

async function runStep(name: string, directory: string): Promise<void> {
  const names = readdirSync(directory).filter((fileName) => fileName.startsWith('minute-'));
  const paths = names.sort().map((fileName) => join(directory, fileName));
  const output = join(directory, 'merged.lpk');
  await STEPS[name](paths, output);
  const { maxRSS, userCPUTime, systemCPUTime } = process.resourceUsage();
  const inputBytes = paths.reduce((sum, path) => sum + statSync(path).size, 0);
  const sizes = [inputBytes, statSync(output, { throwIfNoEntry: false })?.size ?? 0].map(formatMegabytes).join(' -> ');
  const seconds = ((userCPUTime + systemCPUTime) / 1e6).toFixed(1);
  console.log(`${name}: ${sizes}, peak RSS ${formatMegabytes(1024 * maxRSS)}, ${seconds} s of CPU`);
}

const [minutes = '60', stepName, stepDirectory] = process.argv.slice(2);
if (stepName === 'write') await writeMetrics(stepDirectory, Number(minutes));
else if (stepName) await runStep(stepName, stepDirectory);
else {
  const directory = mkdtempSync(join(tmpdir(), 'lanepack-merge-'));
  try {
    for (const name of ['write', ...Object.keys(STEPS)])
      execFileSync(process.execPath, [import.meta.filename, minutes, name, directory], { stdio: 'inherit' });
  } finally {
    rmSync(directory, { recursive: true });
  }
}
