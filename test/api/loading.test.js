// The bundle in dist/, whose core is a script with a code cache.
import { execFileSync } from 'node:child_process';
import { cpSync, globSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { createTempDirectory } from '../support/temp-directory.js';

const env = { LANEPACK_PREBUILD: resolve('.'), ...process.env };

function copyPackage() {
  const directory = createTempDirectory();
  cpSync('dist', join(directory, 'dist'), { recursive: true, filter: (path) => !/types$|\.cache$/.test(path) });
  if (process.env.LANEPACK_ISA === 'wasm')
    cpSync('prebuilds/lanepack.wasm', join(directory, 'prebuilds/lanepack.wasm'));
  writeFileSync(join(directory, 'package.json'), readFileSync('package.json'));
  const runNode = (...args) => execFileSync(process.execPath, args, { cwd: directory, env, encoding: 'utf8' });
  return { directory, runNode };
}

/** Prints whether V8 rejected the cache, and the result of a round trip. */
const PROBE = `
  const vm = process.getBuiltinModule('node:vm');
  vm.Script = class extends vm.Script {
    constructor(...args) {
      console.log(super(...args).cachedDataRejected);
    }
  };
  const { compress, decompress } = await import('./dist/index.js');
  console.log(decompress(compress([1, 2, 3])).join());`;

test('the code cache is used, and the package works without it, with other flags and with a truncated one', () => {
  const { directory, runNode } = copyPackage();
  const runProbe = (...flags) => runNode(...flags, '--input-type=module', '-e', PROBE);
  expect(runProbe()).toBe('undefined\n1,2,3\n');
  runNode('dist/write-code-cache.js');
  expect(runProbe()).toBe('false\n1,2,3\n');
  expect(runProbe('--expose-gc')).toBe('true\n1,2,3\n');
  const [cachePath] = globSync(join(directory, 'dist/*.cache'));
  truncateSync(cachePath, 100_000);
  expect(runProbe()).toBe('true\n1,2,3\n');
});

test('one empty instance of a class outlives the calls, and none of the data', () => {
  const program = `
    import { setImmediate } from 'node:timers/promises';
    import { queryObjects } from 'node:v8';
    import { Column, compress, open } from './dist/index.js';
    const buffers = Array.from({ length: 3000 }, () => {
      const bytes = compress(Int32Array.from({ length: 2000 }, (_, row) => row % 77));
      open(bytes).sum();
      return new WeakRef(bytes.buffer);
    });
    await setImmediate();
    console.log(queryObjects(Column), buffers.filter((buffer) => buffer.deref()).length);`;
  expect(copyPackage().runNode('--no-warnings', '--input-type=module', '-e', program)).toBe('1 0\n');
});

test('in a context of its own, as under Jest, the results are objects of that context', () => {
  const { runNode } = copyPackage();
  const program = `
    import { readFileSync } from 'node:fs';
    import { resolve } from 'node:path';
    import vm from 'node:vm';
    const context = vm.createContext({ process, Buffer, console, TextEncoder, TextDecoder, performance });
    const initializeImportMeta = (meta) => (meta.dirname = resolve('dist'));
    const createModule = (source) => new vm.SourceTextModule(source, { context, initializeImportMeta });
    const main = createModule(\`
      import { compress, decompress } from './index.js';
      const rows = decompress(compress([{ at: new Date(5) }]));
      console.log(rows instanceof Array, rows[0].at instanceof Date);\`);
    await main.link((name) => createModule(readFileSync(resolve('dist', name), 'utf8')));
    await main.evaluate();`;
  expect(runNode('--experimental-vm-modules', '--no-warnings', '--input-type=module', '-e', program)).toBe(
    'true true\n',
  );
});
