import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, test } from 'vitest';
import { getCachedDirectory, ROOT, runInstaller } from '../../bench/cache.ts';
import { createTempDirectory } from '../support/temp-directory.js';

function installRay() {
  const pins = join(ROOT, 'test/interop/ray-requirements.txt');
  const install = ['-m', 'pip', 'install', '--quiet', '--no-compile', '--no-deps', '-r', pins, '--target'];
  return getCachedDirectory('ray', [readFileSync(pins)], (directory) =>
    runInstaller(inject('python'), [...install, directory]),
  );
}

/** An environment in which Ray connects only to itself, over loopback. */
function createRayEnvironment(home) {
  // Without this file Ray asks the clouds' metadata services where it runs, even with usage statistics off.
  writeFileSync(join(home, 'ray_bootstrap_config.yaml'), 'provider: {type: local}\n');
  return {
    PATH: process.env.PATH,
    HOME: home,
    PYTHONPATH: installRay(),
    RAY_ADDRESS: 'local',
    RAY_TMPDIR: home,
    RAY_USAGE_STATS_ENABLED: '0',
    RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER: '0',
  };
}

test("the manual's Ray Data recipe prints its documented output", () => {
  const [, recipe] = readFileSync(join(ROOT, 'docs/vortex.md'), 'utf8').split('## Recipe');
  const getCodeBlock = (language) => recipe.match(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, 's'))[1];
  const cwd = createTempDirectory();
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(ROOT, join(cwd, 'node_modules/lanepack'), 'junction');
  execFileSync(process.execPath, ['--input-type=module', '--eval', getCodeBlock('js')], { cwd });
  const options = { cwd, env: createRayEnvironment(cwd), encoding: 'utf8', stdio: 'pipe', timeout: 240_000 };
  const printed = execFileSync(inject('python'), ['-c', getCodeBlock('python')], options);
  expect(printed.split('\n')).toContain(getCodeBlock('python').match(/^# (.+)/m)[1]);
});
