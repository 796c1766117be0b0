import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { inject } from 'vitest';

/** Runs a script of this directory where pyarrow and vortex-data are installed, and returns what it printed. */
export function runPython(script, ...args) {
  const path = fileURLToPath(new URL(script, import.meta.url));
  const { status, stdout, stderr, error } = spawnSync(inject('python'), ['-B', path, ...args.map(String)], {
    encoding: 'utf8',
    maxBuffer: 1 << 30,
  });
  if (status !== 0) throw new Error(`${script} failed:\n${stderr}`, { cause: error });
  return stdout;
}
