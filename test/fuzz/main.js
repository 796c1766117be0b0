// Usage: `npm run fuzz -- [target... | --exclude a,b] [--seconds N | --cases N] [--seed N]`. Each target runs in a child
// process, so that a crash, a hang or excessive memory use is attributed to one case.
import { spawn } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { isa } from 'lanepack';

/** Wall-clock time, with a margin for a loaded machine. The runner also limits the CPU time of each completed case. */
const HANG_TIMEOUT_MS = 90_000;

/** These record calls through the addon, and then replay them on each instruction set and on WebAssembly. */
const RECORDING_TARGETS = ['binding', 'directions', 'races'];

const resolvePath = (path) => fileURLToPath(new URL(path, import.meta.url));
const string = { type: 'string' };
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { seconds: string, cases: string, seed: string, exclude: string },
});
const { cases = Infinity, seconds = values.cases ? Infinity : 30, seed = Math.floor(Math.random() * 2 ** 30) } = values;

async function runTarget(target, progressFile) {
  writeFileSync(progressFile, '');
  const args = [
    '--import',
    new URL('share-addon.js', import.meta.url).href,
    resolvePath('runner.js'),
    target,
    seed,
    cases,
    seconds,
    progressFile,
  ];
  const env = { ...process.env, ...(RECORDING_TARGETS.includes(target) && { LANEPACK_ISA: '' }) };
  const child = spawn(process.execPath, args, { stdio: 'inherit', env });
  const readCurrentSeed = () => readFileSync(progressFile, 'utf8').trim();
  let previousSeed;
  const watchdog = setInterval(() => {
    if (readCurrentSeed() === previousSeed) child.kill('SIGKILL');
    previousSeed = readCurrentSeed();
  }, HANG_TIMEOUT_MS);
  const exitStatus = await new Promise((resolve) => child.on('exit', (status, signal) => resolve(signal ?? status)));
  clearInterval(watchdog);
  if (exitStatus === 0) return;
  process.exitCode = 1;
  if (exitStatus === 3) return;
  console.error(
    `${target} ended with ${exitStatus}. Its last case: LANEPACK_ISA=${isa()} npm run fuzz -- ${target} --seed ${readCurrentSeed()} --cases 1`,
  );
}

const directory = mkdtempSync(join(tmpdir(), 'lanepack-fuzz-'));
const allTargets = readdirSync(resolvePath('targets')).map((file) => basename(file, '.js'));
const excludedTargets = values.exclude?.split(',') ?? [];
const defaultTargets = allTargets.filter((target) => !excludedTargets.includes(target));
for (const target of positionals.length > 0 ? positionals : defaultTargets)
  await runTarget(target, join(directory, 'progress'));
rmSync(directory, { recursive: true });
