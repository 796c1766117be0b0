import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { expect } from 'vitest';

/**
 * Runs a program on the bundle in dist/. It must end by itself, with nothing on standard error unless it is expected.
 */
export function runProgram(url, args = [], expected = {}) {
  const options = { encoding: 'utf8', timeout: 100_000 };
  const { status, signal, stderr } = spawnSync(process.execPath, [fileURLToPath(url), ...args], options);
  expect({ status, signal, stderr }).toEqual({ status: 0, signal: null, stderr: '', ...expected });
}
