import { statSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, inject, test } from 'vitest';
import { ENTRY_POINTS, runShell } from './shell.js';

const { app, tarball, tools } = inject('fixtures');

test('the tarball is under 5 MB, and has the prebuilds and no intermediate build output', () => {
  const files = runShell(`tar -tzf ${tarball}`).split('\n');
  const { size } = statSync(tarball);
  console.log(`The tarball takes ${size} bytes, with ${files.filter((file) => file.endsWith('.node')).join(', ')}`);
  expect(size).toBeLessThan(5e6);
  expect(files).toContain(`package/prebuilds/${process.platform}-${process.arch}/lanepack.node`);
  expect(files).toContain('package/prebuilds/lanepack.wasm');
  expect(files.filter((file) => /^package\/(build|test|bench|\.cache)\//.test(file))).toEqual([]);
});

test('publint reports no problems', () => {
  expect(runShell(`${tools}/.bin/publint run --strict ${tarball}`)).toContain('All good');
});

test('the types resolve', () => {
  expect(runShell(`${tools}/.bin/attw --profile esm-only --no-definitely-typed ${tarball}`)).toMatch(
    /node16 \(from ESM\)/,
  );
});

test('the declarations compile, without skipLibCheck', () => {
  writeFileSync(
    join(app, 'typed.ts'),
    ENTRY_POINTS.map((name, i) => `export * as entry${i} from '${name}';`).join('\n'),
  );
  const ambient = `--typeRoots ${resolve('node_modules')} --types @types/node`;
  const tsc = `node ${resolve('node_modules/typescript/bin/tsc')} --noEmit --strict --module nodenext --target esnext`;
  expect(runShell(`${tsc} ${ambient} typed.ts`, { cwd: app })).toBe('');
});
