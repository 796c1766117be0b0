// Runs the tests once for each instruction set of this CPU, or for the one in LANEPACK_ISA. Arguments go to vitest.
import { spawnSync } from 'node:child_process';
import { isa, listAvailableIsas } from '../lib/addon/load.ts';

/** These test the command, processes, files and the manual, not kernels. They run only on the first instruction set. */
const ISA_INDEPENDENT_TESTS = [
  'test/api/docs.test.js',
  'test/append/**',
  'test/async/{control,processes}.test.js',
  'test/cli/**',
  'test/duckdb/**',
  'test/io/{corruption,destinations}.test.js',
];

/** These vary the kernels' arguments. Most of a sanitized run is JavaScript, so only they repeat on its other sets. */
const KERNEL_TESTS = ['compute', 'cross-column', 'encodings', 'kernels', 'query', 'text'].map(
  (name) => `test/${name}/`,
);
KERNEL_TESTS.push('test/csv/tokenizer', 'test/format/small-frame', 'test/types/f16');

/** The two fallbacks are slow, and run the tests of the kernels, the byte format and the types unless they are named. */
const FALLBACK_TESTS = [...KERNEL_TESTS, 'test/api/', 'test/format/', 'test/schemes/', 'test/types/', 'test/vortex/'];

const vitestArgs = process.argv.slice(2).filter((arg) => arg !== '--repeat-kernel-tests');

function getRepeatedTests(name: string): string[] {
  if (vitestArgs.length > 0) return [];
  if (process.argv.includes('--repeat-kernel-tests')) return KERNEL_TESTS;
  return name === 'portable' || name === 'wasm' ? FALLBACK_TESTS : [];
}

// WebAssembly has no sanitized build.
const availableIsas = listAvailableIsas().filter((name) => name !== 'wasm' || !process.env.LD_PRELOAD);

for (const [i, name] of (process.env.LANEPACK_ISA ? [isa()] : availableIsas).entries()) {
  console.log(`Testing on ${name}`);
  const selection =
    i === 0
      ? []
      : [...getRepeatedTests(name), '--passWithNoTests', ...ISA_INDEPENDENT_TESTS.map((files) => `--exclude=${files}`)];
  const command = ['node_modules/vitest/vitest.mjs', 'run', ...selection, ...vitestArgs];
  const { status } = spawnSync(process.execPath, command, {
    stdio: 'inherit',
    env: { ...process.env, LANEPACK_ISA: name },
  });
  if (status !== 0) process.exit(status ?? 1);
}
