import type { Stats } from 'node:fs';
import type { FileHandle } from 'node:fs/promises';
import type { Destination } from '../types.ts';
import { tryLockFile } from './addon.ts';

const loadFs = () => process.getBuiltinModule('node:fs/promises');
const loadPath = () => process.getBuiltinModule('node:path');

/** An absolute path, which means the same after a change of working directory. */
export const resolvePath = (path: string | URL): string =>
  typeof path === 'string' ? loadPath().resolve(path) : process.getBuiltinModule('node:url').fileURLToPath(path);

const getErrorCode = (error: unknown): string => (error as NodeJS.ErrnoException).code ?? '';

function ignoreMissing(error: unknown): undefined {
  if (getErrorCode(error) !== 'ENOENT') throw error;
}

const createExistsError = (path: string): Error =>
  Object.assign(new Error(`EEXIST: file already exists, '${path}'`), { code: 'EEXIST', path });

export const createBusyError = (path: string): Error =>
  Object.assign(new Error(`EBUSY: another writer has locked the file, '${path}'`), { code: 'EBUSY', path });

/** Not `path.join`, which would cancel `..` against a directory that is a symbolic link. */
const getSiblingPath = (path: string, name: string): string => loadPath().dirname(path) + loadPath().sep + name;

/** The path that a chain of symbolic links leads to, whether or not it exists. */
async function followLinks(path: string): Promise<string> {
  if (!(await loadFs().lstat(path).catch(ignoreMissing))?.isSymbolicLink()) return path;
  const target = await loadFs().readlink(path);
  return followLinks(loadPath().isAbsolute(target) ? target : getSiblingPath(path, target));
}

/** Loading `crypto` would block the event loop for milliseconds. The file is created exclusively, so a guess gains no access. */
export const createRandomName = (): string =>
  [process.pid, Math.random() * 2 ** 52, Math.random() * 2 ** 52]
    .map((part) => Math.floor(part).toString(36))
    .join('-');

const temporaryPaths = new Set<string>();

function removeTemporaryFiles(): void {
  for (const path of temporaryPaths) {
    try {
      process.getBuiltinModule('node:fs').unlinkSync(path);
    } catch {}
  }
}

function setRemovedAtExit(path: string, isRemoved: boolean): void {
  if (isRemoved) temporaryPaths.add(path);
  else temporaryPaths.delete(path);
  process.off('exit', removeTemporaryFiles);
  if (temporaryPaths.size > 0) process.on('exit', removeTemporaryFiles);
}

/** A rename would replace a file that has appeared since the writer checked; a hard link or `wx` cannot. */
async function renameExclusively(temporaryPath: string, path: string): Promise<void> {
  const { link, open, rename } = loadFs();
  try {
    await link(temporaryPath, path);
  } catch (error) {
    if (getErrorCode(error) === 'EEXIST') throw createExistsError(path);
    // FAT and some network file systems have no hard links.
    await (await open(path, 'wx')).close();
    await rename(temporaryPath, path);
  }
}

/** An appender would go on flushing to the replaced file. Its lock excludes the shared one that is held for the rename. */
async function replaceUnlessLocked(
  temporaryPath: string,
  path: string,
  checkReplaced?: () => Promise<void>,
): Promise<void> {
  const { constants, open, rename } = loadFs();
  // Windows refuses to replace any open file.
  const replaced =
    process.platform === 'win32'
      ? undefined
      : await open(path, constants.O_RDONLY | constants.O_NONBLOCK).catch(() => {});
  try {
    if (replaced && tryLockFile(replaced.fd, false) === 'heldByAnother') throw createBusyError(path);
    await checkReplaced?.();
    await rename(temporaryPath, path);
  } finally {
    await replaced?.close();
  }
}

/** Windows, some network file systems and directories without read permission do not allow the sync. */
const UNSUPPORTED_SYNC_CODES = ['EACCES', 'EBADF', 'EINVAL', 'EISDIR', 'ENOSYS', 'ENOTSUP', 'EPERM'];

/** Makes the name of the file that `path` leads to durable. */
export async function syncParentDirectory(path: string): Promise<void> {
  const directory = loadPath().dirname(await followLinks(path));
  try {
    const handle = await loadFs().open(directory, 'r');
    await handle.sync().finally(() => handle.close());
  } catch (error) {
    if (!UNSUPPORTED_SYNC_CODES.includes(getErrorCode(error))) throw error;
  }
}

/** Copies the owner and group where the system allows it, and returns the permission bits that are then safe. */
async function inheritOwners(handle: FileHandle, { uid, gid, mode }: Stats): Promise<number> {
  try {
    await handle.chown(uid, gid).catch(() => handle.chown(-1, gid));
    return mode & 0o777;
  } catch {
    // The new file has another group, which gets no more access than every user had.
    return (mode & 0o707) | (mode & (mode << 3) & 0o070);
  }
}

/** Writes a temporary file in the same directory, and renames it once every byte is on the disk. */
export class FileDestination implements Destination {
  readonly chunkBytes = 1 << 20;
  private readonly opened: Promise<FileHandle>;
  /** Undefined for a device or a named pipe, which is written directly. */
  private temporaryPath: string | undefined = undefined;
  private path: string;
  private readonly overwrite: boolean;

  /** `mode` gives the exact permission bits. By default they are those of the replaced file, or follow the umask. */
  constructor(path: string, overwrite: boolean, mode?: number) {
    this.path = path;
    this.overwrite = overwrite;
    this.opened = this.open(mode);
    this.opened.catch(() => {});
  }

  private async open(mode: number | undefined): Promise<FileHandle> {
    const { lstat, open, stat } = loadFs();
    const replaced = await (this.overwrite ? stat : lstat)(this.path).catch(ignoreMissing);
    if (replaced && !this.overwrite) throw createExistsError(this.path);
    if (replaced && !replaced.isFile()) return open(this.path, 'w');
    this.path = await followLinks(this.path);
    const temporaryPath = getSiblingPath(this.path, `.lanepack-${createRandomName()}.tmp`);
    const initialMode = (mode ?? 0o666) & (replaced ? 0o600 : 0o777);
    const handle = await open(temporaryPath, 'wx', initialMode).catch((error: Error) => {
      throw Object.assign(error, { message: error.message.replace(temporaryPath, () => this.path), path: this.path });
    });
    this.temporaryPath = temporaryPath;
    setRemovedAtExit(temporaryPath, true);
    const inheritedMode = replaced && (await inheritOwners(handle, replaced));
    const finalMode = mode ?? inheritedMode;
    // Some file systems have no permission bits.
    if (finalMode !== undefined) await handle.chmod(finalMode).catch(() => {});
    return handle;
  }

  async write(bytes: Uint8Array): Promise<void> {
    const handle = await this.opened;
    for (let offset = 0; offset < bytes.length;) offset += (await handle.write(bytes, offset)).bytesWritten;
  }

  async commit(checkReplaced?: () => Promise<void>): Promise<void> {
    const handle = await this.opened;
    if (!this.temporaryPath) return handle.close();
    await handle.sync();
    await handle.close();
    if (this.overwrite) await replaceUnlessLocked(this.temporaryPath, this.path, checkReplaced);
    else await renameExclusively(this.temporaryPath, this.path);
    await this.removeTemporaryFile();
    await syncParentDirectory(this.path);
  }

  async abort(): Promise<void> {
    await this.opened.then((handle) => handle.close()).catch(() => {});
    await this.removeTemporaryFile().catch(() => {});
  }

  private async removeTemporaryFile(): Promise<void> {
    if (!this.temporaryPath) return;
    await loadFs().rm(this.temporaryPath, { force: true });
    setRemovedAtExit(this.temporaryPath, false);
  }
}

/** No reader sees the file with only a part of `bytes`. */
export async function createIfAbsent(path: string, bytes: Uint8Array, mode: number | undefined): Promise<void> {
  if (await loadFs().stat(path).catch(ignoreMissing)) return;
  const destination = new FileDestination(await followLinks(path), false, mode);
  try {
    await destination.write(bytes);
    await destination.commit();
  } catch (error) {
    await destination.abort();
    if (getErrorCode(error) !== 'EEXIST') throw error;
  }
}
