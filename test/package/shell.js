import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { getCachedDirectory } from '../../bench/cache.ts';

export const INSTALL_FLAGS = '--prefer-offline --no-audit --no-fund';
export const NPM_INSTALL = `npm install ${INSTALL_FLAGS}`;

export const readText = (path) => readFileSync(path, 'utf8');

export const ENTRY_POINTS = Object.keys(JSON.parse(readText('package.json')).exports)
  .filter((path) => !path.endsWith('.json'))
  .map((path) => `lanepack${path.slice(1)}`);

/** Without what `npm run` adds: a user has neither this checkout's tools nor its settings. */
const userEnv = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^(npm_(package|lifecycle|config_(local_prefix|loglevel))|LANEPACK_|NODE_(ENV|PATH))/.test(name),
    ),
  ),
  PATH: process.env.PATH.split(':')
    .filter((directory) => !directory.includes('node_modules'))
    .join(':'),
};

/** Returns the standard output of a shell command. If the command fails, the error has all its output. */
export function runShell(command, { cwd, env } = {}) {
  const options = {
    cwd,
    env: { ...userEnv, ...env },
    shell: true,
    encoding: 'utf8',
    maxBuffer: 1 << 28,
    timeout: 850_000,
  };
  const { status, signal, stdout, stderr } = spawnSync(command, options);
  if (status !== 0) throw new Error(`${command} exited with ${signal ?? status}:\n${stdout}${stderr}`);
  return stdout;
}

/** A new project with no dependencies, and the probe in it. */
export function createApp(root) {
  const app = mkdtempSync(join(root, 'app-'));
  writeFileSync(join(app, 'package.json'), JSON.stringify({ name: 'app', private: true, type: 'module' }));
  cpSync('test/package/probe.js', join(app, 'probe/main.js'));
  cpSync('test/support', join(app, 'support'), { recursive: true });
  return app;
}

/** Installs the packages of `test/SUITE/tools` in the cache, and returns their node_modules directory. */
export function installTools(suite) {
  const manifests = `test/${suite}/tools`;
  const installed = getCachedDirectory(`${suite}-tools`, [readText(`${manifests}/package-lock.json`)], (cwd) => {
    cpSync(manifests, cwd, { recursive: true });
    runShell('npm ci --ignore-scripts', { cwd });
  });
  return join(installed, 'node_modules');
}

/** Returns what the probe prints, and the process warnings. */
export function runProbe(cwd, env, path = 'probe/main.js') {
  const lines = runShell(`node ${path} 2>&1`, { cwd, env }).trimEnd().split('\n');
  return { ...JSON.parse(lines.at(-1)), warnings: lines.filter((line) => line.includes('Warning:')) };
}
