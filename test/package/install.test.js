import { existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { describe, expect, inject, test } from 'vitest';
import { createApp, ENTRY_POINTS, INSTALL_FLAGS, NPM_INSTALL, readText, runProbe, runShell } from './shell.js';

const { root, repository, sourceTarball, tarball, app, expected, tools } = inject('fixtures');
const PLATFORM = `${process.platform}-${process.arch}`;
const CSV = 'origin,delay\nORD,12\nSFO,-3\n';
const BUILT_ADDON = 'node_modules/lanepack/build/Release/lanepack.node';

/** The npm that comes with Node runs a dependency's install script. This one, the latest, needs an approval first. */
const LATEST_NPM = `node ${tools}/npm/bin/npm-cli.js`;

const listExamples = (page) => Array.from(readText(page).matchAll(/^```js\n(.*?)^```/gms), (match) => match[1]);

function runExample(example, directory, env) {
  const cwd = mkdtempSync(join(directory, 'example-'));
  writeFileSync(join(cwd, 'example.mjs'), example);
  runShell('node example.mjs', { cwd, env });
}

function expectWorking(cwd, env) {
  expect(runProbe(cwd, env)).toEqual({ ...expected, warnings: [] });
  for (const example of listExamples('README.md')) runExample(example, cwd, env);
  writeFileSync(join(cwd, 'in.csv'), CSV);
  const runLanepack = (args) => runShell(`node_modules/.bin/lanepack ${args}`, { cwd, env });
  for (const example of listExamples('docs/parquet.md')) runExample(example, cwd, env);
  for (const args of ['compress in.csv', 'verify in.lpk']) runLanepack(args);
  for (const format of ['arrow', 'parquet']) {
    for (const args of [`decompress in.lpk out.${format}`, `compress out.${format} --force`]) runLanepack(args);
    expect(runLanepack('decompress out.lpk --to csv')).toBe(CSV);
  }
}

/** The probe also starts workers, which must not warn again. */
function expectWasmFallback(cwd, env) {
  const warning = expect.stringMatching(`no native addon that loads on ${PLATFORM}.*npm rebuild lanepack.*WebAssembly`);
  expect(runProbe(cwd, env)).toEqual({ ...expected, isa: 'wasm', warnings: [warning] });
}

/** A PATH with no compiler, make or Python on it. */
function createEnvWithoutToolchain() {
  const PATH = mkdtempSync(join(root, 'bin-'));
  for (const tool of ['node', 'npm', 'sh', 'sed', 'dirname', 'uname'])
    symlinkSync(runShell(`command -v ${tool}`).trim(), join(PATH, tool));
  return { PATH };
}

function installInNewApp(command, env) {
  const cwd = createApp(root);
  runShell(command, { cwd, env });
  return cwd;
}

describe('with no toolchain', () => {
  const env = createEnvWithoutToolchain();

  test.each([
    ['npm', `${NPM_INSTALL} ${tarball}`],
    ['npm --ignore-scripts', `${NPM_INSTALL} --ignore-scripts ${tarball}`],
    ['the latest npm', `${LATEST_NPM} install ${INSTALL_FLAGS} ${tarball}`],
    [
      'pnpm',
      `node ${tools}/pnpm/bin/pnpm.mjs add --ignore-scripts --prefer-offline --store-dir ${root}/store ${tarball}`,
    ],
  ])('the tarball installs with %s', (_, command) => {
    const cwd = installInNewApp(command, env);
    expect(existsSync(join(cwd, BUILT_ADDON))).toBe(false);
    expectWorking(cwd, env);
  });

  test('a build that cannot start names its requirements, and the package runs on WebAssembly', () => {
    const cwd = createApp(root);
    expect(runShell(`${NPM_INSTALL} --foreground-scripts ${sourceTarball} 2>&1`, { cwd, env })).toContain(
      `from source for ${PLATFORM}. It requires`,
    );
    expectWasmFallback(cwd, env);
  });
});

test('a lockfile names nothing that belongs to one platform', () => {
  const { packages } = JSON.parse(readText(join(app, 'package-lock.json')));
  const required = Object.entries(packages).filter(([, { optional }]) => !optional);
  expect(required.filter(([, { os, cpu, libc }]) => os || cpu || libc)).toEqual([]);
  expect(packages['node_modules/lanepack'].optionalDependencies).toBeUndefined();
});

function installFromSource(source) {
  const cwd = installInNewApp(`${NPM_INSTALL} ${source}`);
  expect(existsSync(join(cwd, BUILT_ADDON))).toBe(true);
  expectWorking(cwd);
  return cwd;
}

test('a tarball with no prebuild builds from source', () => {
  installFromSource(sourceTarball);
});

test('a git URL builds the addon but not WebAssembly, and a browser bundle of it says so', () => {
  const cwd = installFromSource(`git+file://${repository}`);
  const stdin = { contents: "import 'lanepack';", resolveDir: cwd };
  buildSync({ stdin, bundle: true, outfile: join(cwd, 'browser.js') });
  expect(() => runShell('node browser.js', { cwd })).toThrow(/^Error: .*no WebAssembly module.*npm run build:wasm/m);
});

test('the latest npm builds from source once the install script is approved', () => {
  const cwd = createApp(root);
  expect(runShell(`${LATEST_NPM} install ${INSTALL_FLAGS} ${sourceTarball} 2>&1`, { cwd })).toMatch(/scripts blocked/);
  expectWasmFallback(cwd);
  runShell(`${LATEST_NPM} approve-scripts lanepack && ${LATEST_NPM} rebuild lanepack`, { cwd });
  expectWorking(cwd);
});

test('allowScripts has a decision for each dependency with an install script', () => {
  const { packages } = JSON.parse(readText('package-lock.json'));
  const paths = Object.keys(packages).filter((path) => path !== '' && packages[path].hasInstallScript);
  const names = paths.map((path) => path.split('node_modules/').at(-1));
  expect(Object.keys(JSON.parse(readText('package.json')).allowScripts).sort()).toEqual(names.sort());
});

test('a missing or unloadable binary gives WebAssembly, and one warning with a command that fixes it', () => {
  const cwd = installInNewApp(`${NPM_INSTALL} --ignore-scripts ${tarball}`);
  const directory = join(cwd, 'node_modules/lanepack/prebuilds', PLATFORM);
  rmSync(directory, { recursive: true });
  expectWasmFallback(cwd);
  mkdirSync(directory);
  writeFileSync(join(directory, 'lanepack.node'), 'for another system');
  expectWasmFallback(cwd);
  runShell('npm rebuild lanepack', { cwd });
  expectWorking(cwd);
});

test('require and import return the same exports, for every entry point', () => {
  const script = `for (const name of ${JSON.stringify(ENTRY_POINTS)}) {
    const required = require(name);
    import(name).then((imported) => console.log(require('node:util').isDeepStrictEqual({ ...required }, { ...imported })));
  }`;
  writeFileSync(join(app, 'both.cjs'), script);
  expect(runShell('node both.cjs', { cwd: app })).toBe('true\n'.repeat(ENTRY_POINTS.length));
});

test('importing lanepack loads no other package', () => {
  const script = `require('node:module').registerHooks({ load: (url, context, next) => (console.log(url), next(url, context)) });
    import('lanepack');`;
  writeFileSync(join(app, 'loaded.cjs'), script);
  const packages = runShell('node loaded.cjs', { cwd: app }).match(/(?<=node_modules\/)[^/]+/g);
  expect([...new Set(packages)].sort()).toEqual(['lanepack']);
});
