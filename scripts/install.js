// Builds the addon from source, unless a binary that loads is already here, and writes the code cache. In a clone, which
// has lib/, any binary may be stale, so it always builds, and the cache is written with the bundle. If the build fails,
// an installed package runs on WebAssembly.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { withLocalHeaders } from './headers.js';

/** Loads it in a child process, because a binary for another system can crash the process that loads it. */
const canLoadBinary = () =>
  spawnSync(process.execPath, ['dist/index.js'], { env: { ...process.env, LANEPACK_ISA: 'portable' } }).status === 0;

const isClone = existsSync('lib');
if (isClone || !canLoadBinary()) {
  const build = spawnSync('node-gyp configure build', { stdio: 'inherit', shell: true, env: withLocalHeaders() });
  if (build.status !== 0) {
    console.error(
      `lanepack could not be built from source for ${process.platform}-${process.arch}. It requires Python 3, and make ` +
        "with GCC or Clang, or on Windows Visual Studio with its Clang tools. See lanepack's docs/install.md.",
    );
    if (isClone || !existsSync('prebuilds/lanepack.wasm')) process.exit(1);
    console.error('lanepack will use WebAssembly instead, which is slower.');
  }
}

// Without the cache, an import is only slower.
if (!isClone) spawnSync(process.execPath, ['dist/write-code-cache.js'], { stdio: 'inherit' });
