/** Peers are installed on first use, in a cache directory keyed by a hash of their manifests. */
import { copyFileSync, cpSync, existsSync, readFileSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { cpus } from 'node:os';
import { join } from 'node:path';
import { withLocalHeaders } from '../../scripts/headers.js';
import { CACHE_DIRECTORY, getCachedDirectory, ROOT, runInstaller } from '../cache.ts';

export const PEERS_DIRECTORY = join(ROOT, 'bench/peers');

const readPeerFiles = (...files: string[]): Buffer[] => files.map((file) => readFileSync(join(PEERS_DIRECTORY, file)));

/** Links bench/peers/node_modules, after which the modules beside it can be imported. */
export function installNodePeers(): void {
  const link = join(PEERS_DIRECTORY, 'node_modules');
  const manifests = ['package.json', 'package-lock.json'];
  const installed = getCachedDirectory('node-peers', readPeerFiles(...manifests), (directory) => {
    for (const file of manifests) copyFileSync(join(PEERS_DIRECTORY, file), join(directory, file));
    // Starting from the previous install avoids recompiling zstd-napi.
    if (existsSync(link))
      cpSync(realpathSync(link), join(directory, 'node_modules'), { recursive: true, verbatimSymlinks: true });
    runInstaller('npm', ['install', '--no-save'], { cwd: directory, env: withLocalHeaders() });
  });
  rmSync(link, { recursive: true, force: true });
  symlinkSync(join(installed, 'node_modules'), link, 'junction');
}

/** Returns the path of an interpreter that has the packages of python/requirements.txt. */
export function installPythonPeers(): string {
  const requirements = 'python/requirements.txt';
  const venv = getCachedDirectory('python-peers', readPeerFiles(requirements, '../../.python-version'), (directory) => {
    runInstaller('python3', ['-m', 'venv', directory], { cwd: ROOT });
    runInstaller(join(directory, 'bin/python'), [
      '-m',
      'pip',
      'install',
      '--quiet',
      '--no-compile',
      '-r',
      join(PEERS_DIRECTORY, requirements),
    ]);
  });
  return join(venv, 'bin/python');
}

/** Builds rust/src/bin/`name`.rs for this CPU and the instruction set that lanepack uses. Returns the executable. */
export function installRustPeer(name: string): string {
  const sources = readPeerFiles('rust/Cargo.toml', 'rust/Cargo.lock', 'rust/src/lib.rs', `rust/src/bin/${name}.rs`);
  const target = join(CACHE_DIRECTORY, 'cargo');
  const flags = `-C target-cpu=native${process.env.LANEPACK_ISA === 'avx2' ? ' -C target-feature=-avx512f' : ''}`;
  const built = getCachedDirectory(`rust-${name}`, [...sources, cpus()[0]?.model ?? '', flags], (directory) => {
    const env = { ...process.env, RUSTFLAGS: flags, CARGO_TARGET_DIR: target };
    runInstaller('cargo', ['build', '--release', '--locked', '--bin', name], {
      cwd: join(PEERS_DIRECTORY, 'rust'),
      env,
    });
    copyFileSync(join(target, 'release', name), join(directory, name));
  });
  return join(built, name);
}
