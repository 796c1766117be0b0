import { cpSync, mkdirSync, mkdtempSync, renameSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { build } from 'esbuild';
import { describe, expect, inject, test } from 'vitest';
import { createApp, runProbe } from './shell.js';

const { root, app, expected, tools } = inject('fixtures');
const webpack = promisify(createRequire(import.meta.url)(join(tools, 'webpack')));

const BUNDLERS = {
  esbuild: (entry, path, filename, external) =>
    build({
      entryPoints: [entry],
      outfile: join(path, filename),
      bundle: true,
      platform: 'node',
      format: filename.endsWith('.mjs') ? 'esm' : 'cjs',
      external: external ? ['lanepack'] : [],
    }),
  async webpack(entry, path, filename, external) {
    const module = filename.endsWith('.mjs');
    const stats = await webpack({
      entry,
      mode: 'none',
      target: 'node26',
      output: { path, filename, module },
      experiments: { outputModule: module },
      externalsType: module ? 'module' : 'commonjs',
      externals: external ? [/^lanepack/] : [],
    });
    expect(stats.compilation.errors).toEqual([]);
  },
};

/** Bundles the probe in a project of its own, and then moves that project, as a deployment does. */
async function deployBundle(bundle, filename, external) {
  const [built, deployed] = [createApp(root), mkdtempSync(join(root, 'deployed-'))];
  cpSync(join(app, 'node_modules'), join(built, 'node_modules'), { recursive: true });
  await bundle(join(built, 'probe/main.js'), join(deployed, 'out'), filename, external);
  const modules = join(deployed, 'node_modules');
  renameSync(join(built, 'node_modules'), modules);
  return { modules, start: () => runProbe(root, {}, join(deployed, 'out', filename)) };
}

describe.each(Object.entries(BUNDLERS))('%s', (_, bundle) => {
  test.each(['main.mjs', 'main.cjs'])('%s runs with lanepack external', async (filename) => {
    expect((await deployBundle(bundle, filename, true)).start()).toEqual({ ...expected, warnings: [] });
  });

  test.each(['main.mjs', 'main.cjs'])(
    '%s with lanepack bundled uses the installed addon of the same build, or else WebAssembly',
    async (filename) => {
      const { modules, start } = await deployBundle(bundle, filename, false);
      expect(start()).toEqual({ ...expected, warnings: [] });
      renameSync(modules, `${modules}-gone`);
      // One format runs with no package, and the other beside another version.
      if (filename === 'main.cjs') {
        mkdirSync(join(modules, 'lanepack'), { recursive: true });
        writeFileSync(join(modules, 'lanepack/package.json'), '{ "version": "99.0.0" }');
      }
      expect(start()).toEqual({ ...expected, isa: 'wasm', warnings: [expect.stringMatching(/lanepack is bundled/)] });
    },
  );
});

test('a bundle made without the `module` condition needs the installed package, and says so', async () => {
  const bundle = (entry, path, filename) =>
    build({ entryPoints: [entry], outfile: join(path, filename), bundle: true, platform: 'node', conditions: [] });
  const { modules, start } = await deployBundle(bundle, 'main.cjs');
  expect(start()).toEqual({ ...expected, warnings: [] });
  renameSync(modules, `${modules}-gone`);
  expect(start).toThrow(/none to be found.*--conditions=module/);
});
