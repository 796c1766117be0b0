import type { BigIntStats } from 'node:fs';
import type { FileHandle } from 'node:fs/promises';
import { allocateUninitialized } from './memory.ts';

const PIPE_CHUNK_BYTES = 64 << 10;

/** Keeps each open handle reachable: Node throws an uncaught ERR_INVALID_STATE when it collects one. */
const unclosedReaders = new FinalizationRegistry<FileHandle>((handle) => handle.close().catch(() => {}));

const getIdentity = ({ dev, ino }: BigIntStats): string => `${dev}:${ino}`;

/** Paths of one file have the same `identity`, and `version` changes with its contents. Undefined if `stat` fails. */
export async function getFileVersion(path: string): Promise<{ identity: string; version: string } | undefined> {
  const { stat } = process.getBuiltinModule('node:fs/promises');
  const stats = await stat(path, { bigint: true }).catch(() => undefined);
  return stats && { identity: getIdentity(stats), version: `${getIdentity(stats)}:${stats.size}:${stats.mtimeNs}` };
}

function readRangeSync(fd: number, offset: number, length: number): Uint8Array {
  const { readSync } = process.getBuiltinModule('node:fs');
  const bytes = allocateUninitialized(length);
  for (let filled = 0; filled < length;) {
    const bytesRead = readSync(fd, bytes, filled, length - filled, offset + filled);
    if (bytesRead === 0) return bytes.subarray(0, filled);
    filled += bytesRead;
  }
  return bytes;
}

/** An open file. If it is garbage collected before `close`, its descriptor is closed then. */
export class FileReader {
  /** Undefined for a pipe or a device, which only `readChunks` can read. */
  readonly byteLength: number | undefined;
  /** The device and the inode of a file that `open` gave. */
  readonly identity: string | undefined;
  protected readonly handle: FileHandle;

  protected constructor(handle: FileHandle, byteLength: number | undefined, identity?: string) {
    this.handle = handle;
    this.identity = identity;
    this.byteLength = byteLength;
    unclosedReaders.register(this, handle, this);
  }

  static async open(path: string | URL): Promise<FileReader> {
    const handle = await process.getBuiltinModule('node:fs/promises').open(path, 'r');
    try {
      const stats = await handle.stat({ bigint: true });
      return new FileReader(handle, stats.isFile() ? Number(stats.size) : undefined, getIdentity(stats));
    } catch (error) {
      await handle.close();
      throw error;
    }
  }

  /**
   * Gives fewer than `length` bytes only at the end of the file. By default their pages are not populated, so that the
   * I/O thread takes the page faults.
   */
  async read(
    offset: number,
    length: number,
    allocate: (byteLength: number) => Uint8Array = allocateUninitialized,
  ): Promise<Uint8Array> {
    const bytes = allocate(length);
    for (let filled = 0; filled < length;) {
      const { bytesRead } = await this.handle.read(bytes, filled, length - filled, offset + filled);
      if (bytesRead === 0) return bytes.subarray(0, filled);
      filled += bytesRead;
    }
    return bytes;
  }

  /** As `read`, but on this thread. */
  readSync(offset: number, length: number): Uint8Array {
    return readRangeSync(this.handle.fd, offset, length);
  }

  /** As `readSync`, for a file that is not open. Undefined if the file at `path` no longer has `identity`. */
  static readPathSync(
    path: string,
    identity: string | undefined,
    offset: number,
    length: number,
  ): Uint8Array | undefined {
    const { closeSync, fstatSync, openSync } = process.getBuiltinModule('node:fs');
    const fd = openSync(path, 'r');
    try {
      return getIdentity(fstatSync(fd, { bigint: true })) === identity ? readRangeSync(fd, offset, length) : undefined;
    } finally {
      closeSync(fd);
    }
  }

  /** Reads sequentially to the end. Each chunk overwrites the previous one. */
  async *readChunks(): AsyncGenerator<Uint8Array> {
    const chunk = allocateUninitialized(PIPE_CHUNK_BYTES);
    for (;;) {
      const { bytesRead } = await this.handle.read(chunk, 0, chunk.length, null);
      if (bytesRead === 0) return;
      yield chunk.subarray(0, bytesRead);
    }
  }

  close(): Promise<void> {
    unclosedReaders.unregister(this);
    return this.handle.close();
  }
}
