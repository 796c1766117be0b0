import { cpSync, existsSync, mkdtempSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createApp, installTools, NPM_INSTALL, runShell } from './shell.js';

/** A repository of the working tree as it is now, so that packing leaves this checkout's dist/ alone. */
function commitCopy(repository) {
  const files = runShell('git ls-files -z --cached --others --exclude-standard').split('\0');
  for (const file of files.filter(existsSync)) cpSync(file, join(repository, file));
  const author = '-c user.name=test -c user.email=test@localhost -c commit.gpgsign=false';
  runShell(`git init -q && git add -A && git ${author} commit -qm copy`, { cwd: repository });
}

function packTarball(repository, tarball, flags = '') {
  const [{ filename }] = JSON.parse(runShell(`npm pack --silent --json ${flags}`, { cwd: repository }));
  renameSync(join(repository, filename), tarball);
  return tarball;
}

/** The fixtures are outside the checkout, so that module resolution cannot reach the checkout's files. */
export default function setup(project) {
  const root = mkdtempSync(join(tmpdir(), 'lanepack-package-'));
  const repository = join(root, 'repository');
  commitCopy(repository);
  symlinkSync(resolve('node_modules'), join(repository, 'node_modules'), 'junction');
  // A newer copy than the sources, so that packing does not compile the module again.
  runShell('npm run -s build:wasm');
  cpSync('prebuilds/lanepack.wasm', join(repository, 'prebuilds/lanepack.wasm'));
  const sourceTarball = packTarball(repository, join(root, 'source.tgz'));
  cpSync('prebuilds', join(repository, 'prebuilds'), { recursive: true });
  const tarball = packTarball(repository, join(root, 'lanepack.tgz'), '--ignore-scripts');
  const app = createApp(root);
  runShell(`${NPM_INSTALL} --ignore-scripts ${tarball}`, { cwd: app });
  const expected = JSON.parse(runShell('node probe/main.js', { cwd: app }));
  const tools = installTools('package');
  project.provide('fixtures', { root, repository, sourceTarball, tarball, app, expected, tools });
  return () => rmSync(root, { recursive: true });
}
