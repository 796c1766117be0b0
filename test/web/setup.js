import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { build } from 'esbuild';
import { startFileServer } from '../../bench/harness/file-server.ts';
import { installTools, readText, runShell } from '../package/shell.js';

/** Unpacks the tarball of the current build, as an install with no scripts does. */
function installPackage(app) {
  const [{ filename }] = JSON.parse(runShell(`npm pack --silent --json --ignore-scripts --pack-destination ${app}`));
  mkdirSync(join(app, 'node_modules/lanepack'), { recursive: true });
  runShell(`tar -xzf ${filename} --strip-components 1 -C node_modules/lanepack`, { cwd: app });
  for (const name of Object.keys(JSON.parse(readText('package.json')).dependencies))
    symlinkSync(resolve('node_modules', name), join(app, 'node_modules', name), 'junction');
}

/** Leaves one file that imports only lanepack, so that a bundler needs no configuration for the tests' own code. */
const bundleProbe = (app) =>
  build({
    entryPoints: ['test/web/app/probe.js'],
    outfile: join(app, 'probe.js'),
    allowOverwrite: true,
    bundle: true,
    format: 'esm',
    external: ['lanepack'],
    alias: { 'node:assert/strict': './test/web/app/no-assert.js' },
  });

async function runNativeProbe(app) {
  await using server = await startFileServer({ directory: app });
  const env = { LANEPACK_PREBUILD: resolve('.') };
  const { stdout } = await promisify(execFile)(process.execPath, ['native.js', server.origin], { cwd: app, env });
  return JSON.parse(stdout);
}

/** The app is outside the checkout, so that module resolution cannot reach the checkout's files. */
export default async function setup(project) {
  if (!existsSync('prebuilds/lanepack.wasm')) throw new Error('prebuilds/lanepack.wasm is missing; run .ci/web');
  const app = mkdtempSync(join(tmpdir(), 'lanepack-web-'));
  cpSync('test/web/app', app, { recursive: true });
  writeFileSync(join(app, 'package.json'), JSON.stringify({ name: 'app', private: true, type: 'module' }));
  installPackage(app);
  await bundleProbe(app);
  const expected = await runNativeProbe(app);
  project.provide('fixtures', { app, expected, tools: installTools('web') });
  return () => rmSync(app, { recursive: true });
}
