import { type ExecFileSyncOptions, execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('..', import.meta.url));

/** Parsed data and installed peers. Set LANEPACK_CACHE to share them between checkouts. */
export const CACHE_DIRECTORY = resolve(process.env.LANEPACK_CACHE ?? join(ROOT, '.cache'));

/** Returns a copy of the bytes cached under `name`, calling `createBytes` on a cache miss. */
export async function getCachedBytes(name: string, createBytes: () => Promise<ArrayBufferView>): Promise<ArrayBuffer> {
  const path = join(CACHE_DIRECTORY, name);
  if (!existsSync(path)) writeFileAtomically(path, asBuffer(await createBytes()));
  return new Uint8Array(readFileSync(path)).buffer;
}

/** Returns the directory that `install` populates, once per distinct `cacheKeyParts`. A failed install is removed. */
export function getCachedDirectory(
  name: string,
  cacheKeyParts: (string | Uint8Array)[],
  install: (directory: string) => void,
): string {
  const directory = join(CACHE_DIRECTORY, `${name}-${hashParts(cacheKeyParts)}`);
  if (existsSync(directory)) return directory;
  console.error(`Installing ${name} in ${directory}`);
  const temporaryPath = `${directory}.${process.pid}`;
  mkdirSync(temporaryPath, { recursive: true });
  try {
    install(temporaryPath);
    if (!existsSync(directory)) renameSync(temporaryPath, directory);
  } finally {
    rmSync(temporaryPath, { recursive: true, force: true });
  }
  return directory;
}

function hashParts(parts: (string | Uint8Array)[]): string {
  return parts
    .reduce((hash, part) => hash.update(part), createHash('sha1'))
    .digest('hex')
    .slice(0, 12);
}

/** Runs an installer, with its output on standard error so that it stays out of the tables. */
export function runInstaller(command: string, args: string[], options: ExecFileSyncOptions = {}): void {
  execFileSync(command, args, { stdio: ['ignore', 2, 2], ...options });
}

export function asBuffer(view: ArrayBufferView): Buffer {
  return Buffer.from(view.buffer, view.byteOffset, view.byteLength);
}

/** Writes a temporary file and renames it, so that another process never reads a partial file. */
export function writeFileAtomically(path: string, contents: Uint8Array | string): void {
  mkdirSync(dirname(path), { recursive: true });
  const temporaryPath = `${path}.${process.pid}`;
  writeFileSync(temporaryPath, contents);
  renameSync(temporaryPath, path);
}
