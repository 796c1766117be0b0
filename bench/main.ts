// npm run bench[:peers] -- [suite [case pattern]] [--isa NAME|best] [--data DIRECTORY] [--check]
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { isa } from 'lanepack';
import { ROOT } from './cache.ts';
import { installNodePeers } from './peers/install.ts';

const ISAS = ['avx512', 'avx2', 'neon', 'portable'];
const SUITES = readdirSync(join(ROOT, 'bench/suites')).map((file) => basename(file, '.ts'));

const SUITES_WITH_DATA = ['tables', 'logs', 'csv', 'parquet', 'queries', 'browser'];

function runNode(args: string[], isaName: string, stdio: 'inherit' | 'ignore'): boolean {
  const env = { ...process.env, LANEPACK_ISA: isaName };
  return spawnSync(process.execPath, args, { cwd: ROOT, env, stdio }).status === 0;
}

function selectIsas(requestedIsa: string | undefined, peers: boolean): string[] {
  if (requestedIsa) return [requestedIsa === 'best' ? isa() : requestedIsa];
  const probe = ['--input-type=module', '-e', "import { isa } from 'lanepack'; isa();"];
  // Peers are compiled for this CPU, so the portable kernels are compared with them only if no other ISA is supported.
  const otherIsas = ISAS.filter((name) => name !== isa() && !(peers && name === 'portable'));
  return [isa(), ...otherIsas.filter((name) => runNode(probe, name, 'ignore'))];
}

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    peers: { type: 'boolean', default: false },
    isa: { type: 'string' },
    data: { type: 'string' },
    check: { type: 'boolean' },
  },
});
const [suite, ...pattern] = positionals;
if (suite && !SUITES.includes(suite)) {
  console.error(`Unknown suite "${suite}"; expected one of: ${SUITES.join(', ')}`);
  process.exit(2);
}

if (options.data && !SUITES_WITH_DATA.includes(suite)) {
  console.error(`--data requires one of the suites ${SUITES_WITH_DATA.join(', ')}`);
  process.exit(2);
}

// npm runs scripts in the package's root, and sets INIT_CWD to the caller's working directory.
const dataArgs = options.data ? [resolve(process.env.INIT_CWD ?? '', options.data)] : [];
if (options.peers) installNodePeers();
if (options.check) process.env.LANEPACK_BENCH_CHECK = '1';
const runnerArgs = [...process.execArgv, '--expose-gc', 'bench/harness/run-suite.ts'];
for (const isaName of selectIsas(options.isa, options.peers)) {
  for (const name of suite ? [suite] : SUITES) {
    const args = [...runnerArgs, name, options.peers ? 'peers' : 'alone', pattern.join(' '), ...dataArgs];
    if (!runNode(args, isaName, 'inherit')) process.exitCode = 1;
  }
}
