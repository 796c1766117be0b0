import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { open } from 'lanepack';
import { expect } from 'vitest';
import { createTempDirectory } from '../support/temp-directory.js';

export const COMMAND = fileURLToPath(new URL('../../dist/cli.cjs', import.meta.url));

/** A directory with these files, in which the built command runs. It is removed when the test ends. */
export function createCliFixture(files = {}) {
  const cwd = createTempDirectory();
  for (const [name, content] of Object.entries(files)) writeFileSync(join(cwd, name), content);
  /** The arguments are an Array, or a string with spaces between them. */
  const run = (line, input, nodeOptions = []) => {
    const args = [...nodeOptions, COMMAND, ...(Array.isArray(line) ? line : line.split(' '))];
    const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd, input, maxBuffer: 1 << 30 });
    return { status, bytes: stdout, text: String(stdout), errors: String(stderr) };
  };
  const runSuccessfully = (...args) => {
    const result = run(...args);
    expect(result.status, result.errors).toBe(0);
    return result;
  };
  const read = (name) => readFileSync(join(cwd, name));
  return { cwd, run, runSuccessfully, read, list: () => readdirSync(cwd).sort(), column: (name) => open(read(name)) };
}

/** The Column that the command produces from this input. */
export const compressWithCli = (format, input, ...options) =>
  open(createCliFixture().runSuccessfully(['compress', '-', '--from', format, ...options], input).bytes);

/** The error output for an input that the command rejects. Checks that no file is left behind. */
export function getCliError(name, content, ...options) {
  const fixture = createCliFixture({ [name]: content });
  const { status, errors } = fixture.run(['compress', name, ...options]);
  expect([status, fixture.list()]).toEqual([1, [name]]);
  return errors;
}
