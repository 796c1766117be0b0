import type { FileHandle } from 'node:fs/promises';
import { loadAddon, tryLockFile } from './addon.ts';
import { createBusyError, createIfAbsent, syncParentDirectory } from './file-destination.ts';
import { FileReader } from './file-reader.ts';

const loadFs = () => process.getBuiltinModule('node:fs/promises');

const createFileError = (code: string, problem: string, path: string): Error =>
  Object.assign(new Error(`${code}: ${problem}, '${path}'`), { code, path });

/** The size of the locked file. Undefined if `path` was replaced after `handle` was opened. */
async function lockFile(handle: FileHandle, path: string): Promise<number | undefined> {
  const result = tryLockFile(handle.fd, true);
  if (result === 'heldByAnother') throw createBusyError(path);
  const [stats, current] = await Promise.all([handle.stat({ bigint: true }), loadFs().stat(path, { bigint: true })]);
  if (!stats.isFile()) throw new TypeError(`append requires a regular file, but ${path} is not one`);
  if (result === 'unsupported') throw createFileError('ENOLCK', 'append requires a file system with locks', path);
  return stats.ino === current.ino && stats.dev === current.dev ? Number(stats.size) : undefined;
}

/** The last call of `open` for each path, while it runs. Of two calls for one path, the first gets the lock. */
const pendingOpens = new Map<string, Promise<unknown>>();

/** A regular file that is open for reading and writing, with an exclusive lock until it is closed. */
export class LockedFile extends FileReader {
  declare readonly byteLength: number;
  private readonly path: string;

  private constructor(handle: FileHandle, byteLength: number, path: string) {
    super(handle, byteLength);
    this.path = path;
  }

  /** If the file is absent, it is first created atomically, with `initialBytes` and `mode`. */
  static acquire(path: string, initialBytes: Uint8Array, mode: number | undefined): Promise<LockedFile> {
    const opening = Promise.resolve(pendingOpens.get(path)).then(() =>
      LockedFile.openAndLock(path, initialBytes, mode),
    );
    const settled: Promise<unknown> = opening
      .catch(() => {})
      .then(() => pendingOpens.get(path) === settled && pendingOpens.delete(path));
    pendingOpens.set(path, settled);
    return opening;
  }

  private static async openAndLock(
    path: string,
    initialBytes: Uint8Array,
    mode: number | undefined,
  ): Promise<LockedFile> {
    if (loadAddon() instanceof Error)
      throw createFileError('ENOLCK', 'append requires the native addon for its file lock, but none loads', path);
    for (;;) {
      await createIfAbsent(path, initialBytes, mode);
      const handle = await loadFs().open(path, 'r+');
      try {
        const byteLength = await lockFile(handle, path);
        // Whoever created the file may not have synced its name.
        await syncParentDirectory(path);
        if (byteLength !== undefined) return new LockedFile(handle, byteLength, path);
      } catch (error) {
        await handle.close();
        throw error;
      }
      await handle.close();
    }
  }

  async write(bytes: Uint8Array, offset: number): Promise<void> {
    for (let count = 0; count < bytes.length;)
      count += (await this.handle.write(bytes, count, bytes.length - count, offset + count)).bytesWritten;
  }

  /** Makes the contents and the size durable. */
  sync(): Promise<void> {
    return this.handle.datasync();
  }

  setByteLength(byteLength: number): Promise<void> {
    return this.handle.truncate(byteLength);
  }

  /** Throws if no path leads to the file any more, since what is written to it would then be lost. */
  async checkLinked(): Promise<void> {
    if ((await this.handle.stat()).nlink > 0) return;
    throw createFileError('ENOENT', 'the file was deleted or replaced while it was open for append', this.path);
  }
}
