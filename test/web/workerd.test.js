import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { startFileServer } from '../../bench/harness/chromium.ts';
import { app, getExpectedResult, tools } from './page.js';

const { default: executable, compatibilityDate } = createRequire(import.meta.url)(join(tools, 'workerd'));

/** Every request of the worker goes to `filesAddress`. */
const createConfig = (filesAddress) => `using Workerd = import "/workerd/workerd.capnp";
const config :Workerd.Config = (
  services = [
    (name = "files", external = (address = "${filesAddress}", http = ())),
    (name = "main", worker = (
      modules = [
        (name = "edge.js", esModule = embed "edge.js"),
        (name = "lanepack.wasm", wasm = embed "lanepack.wasm"),
        (name = "zstd.wasm", wasm = embed "zstd.wasm"),
      ],
      compatibilityDate = "${compatibilityDate}",
      globalOutbound = "files",
    )),
  ],
  sockets = [(name = "http", address = "127.0.0.1:0", http = (), service = "main")],
);`;

/** With the conditions of Wrangler, which also makes a module of each imported .wasm file. */
const bundleWorker = (outdir) =>
  build({
    entryPoints: [join(app, 'edge.js')],
    outdir,
    bundle: true,
    format: 'esm',
    conditions: ['workerd', 'worker', 'browser'],
    loader: { '.wasm': 'copy' },
    assetNames: '[name]',
  });

async function startWorkerd(cwd) {
  const args = ['serve', 'config.capnp', '--verbose', '--control-fd=3'];
  const child = spawn(executable, args, { cwd, stdio: ['ignore', 'inherit', 'inherit', 'pipe'] });
  const exit = once(child, 'exit');
  const [message] = await Promise.race([once(child.stdio[3], 'data'), exit]);
  if (child.exitCode !== null) throw new Error(`workerd exited with ${child.exitCode}`);
  return {
    origin: `http://127.0.0.1:${JSON.parse(message).port}`,
    [Symbol.asyncDispose]: () => (child.kill('SIGKILL') ? exit : undefined),
  };
}

test('workerd runs the library at global scope, and in concurrent and consecutive requests', async () => {
  const directory = join(app, 'workerd');
  await bundleWorker(directory);
  await using files = await startFileServer({ directory: app });
  writeFileSync(join(directory, 'config.capnp'), createConfig(new URL(files.origin).host));
  await using workerd = await startWorkerd(directory);
  const expectResult = async (hasSamples) => {
    const response = await fetch(`${workerd.origin}/${hasSamples ? '?samples' : ''}`);
    expect(await response.json()).toEqual({ globalLength: 70_000, ...getExpectedResult(hasSamples) });
  };
  await Promise.all([expectResult(false), expectResult(false)]);
  await expectResult(true);
});
