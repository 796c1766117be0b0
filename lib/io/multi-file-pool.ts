import { FileReader } from '#platform';
import type { ReadAllocator } from './read-buffer-pool.ts';
import type { ByteSource } from './source.ts';

/** Far below the lowest common limit, the 256 of macOS, so that a process can have several tables open. */
export const MAX_OPEN_FILES = 32;

interface Entry {
  readonly reader: Promise<FileReader>;
  userCount: number;
}

export const createStaleError = (path: string): Error =>
  Object.assign(new Error(`ESTALE: the file has changed since it was opened, '${path}'`), { code: 'ESTALE', path });

const closeEntry = ({ reader }: Entry): Promise<void> => reader.then((opened) => opened.close()).catch(() => {});

/** Keeps the most recently used files open, and no more than `MAX_OPEN_FILES`. */
export class FilePool {
  /** In the order of their last use. */
  private readonly entries = new Map<PooledFile, Entry>();
  private readonly waiters: (() => void)[] = [];
  private closed: Promise<unknown> | undefined = undefined;

  checkOpen(): void {
    if (this.closed) throw new TypeError('The file is closed');
  }

  /** The reader stays open until `action` settles. */
  async withReader<T>(file: PooledFile, action: (reader: FileReader) => T | Promise<T>): Promise<T> {
    let entry = this.tryAcquire(file);
    for (; !entry; entry = this.tryAcquire(file)) await new Promise<void>((resolve) => this.waiters.push(resolve));
    try {
      return await action(await entry.reader);
    } finally {
      if (--entry.userCount === 0) this.wakeWaiters();
    }
  }

  /** A descriptor closes after its pending reads. */
  async close(): Promise<void> {
    this.closed ??= Promise.all(this.entries.values().map(closeEntry));
    this.entries.clear();
    this.wakeWaiters();
    await this.closed;
  }

  private wakeWaiters(): void {
    for (const wake of this.waiters.splice(0)) wake();
  }

  /** Undefined if `file` is not open, and every open file is in use. */
  private tryAcquire(file: PooledFile): Entry | undefined {
    this.checkOpen();
    const entry = this.entries.get(file) ?? this.tryOpen(file);
    if (!entry) return undefined;
    this.entries.delete(file);
    this.entries.set(file, entry);
    entry.userCount++;
    return entry;
  }

  private tryOpen(file: PooledFile): Entry | undefined {
    const isFull = this.entries.size >= MAX_OPEN_FILES;
    const idle = isFull ? this.entries.entries().find(([, { userCount }]) => userCount === 0) : undefined;
    if (isFull && !idle) return undefined;
    if (idle) this.entries.delete(idle[0]);
    const reader = Promise.resolve(idle && closeEntry(idle[1])).then(() => file.openReader());
    // The failure may be temporary, as EMFILE is, so the next read tries again.
    reader.catch(() => this.entries.delete(file));
    return { reader, userCount: 0 };
  }
}

/** A file that has a descriptor only while its pool keeps one. */
export class PooledFile implements ByteSource {
  byteLength = 0;
  private identity: string | undefined = undefined;
  private readonly pool: FilePool;
  private readonly path: string;

  private constructor(pool: FilePool, path: string) {
    this.pool = pool;
    this.path = path;
  }

  /** `path` is absolute. */
  static open(pool: FilePool, path: string): Promise<PooledFile> {
    const file = new PooledFile(pool, path);
    return pool.withReader(file, ({ byteLength }) => {
      if (byteLength === undefined) throw new TypeError('This is not a regular file');
      file.byteLength = byteLength;
      return file;
    });
  }

  read(offset: number, length: number, allocate?: ReadAllocator): Promise<Uint8Array> {
    return this.pool.withReader(this, (reader) => reader.read(offset, length, allocate));
  }

  /** The pool opens files on other threads, so this takes a descriptor of its own. */
  readSync(offset: number, length: number): Uint8Array {
    const bytes = FileReader.readPathSync(this.path, this.identity, offset, length);
    if (bytes) return bytes;
    throw createStaleError(this.path);
  }

  /** Refuses another file at the same path. A file that was overwritten in place fails the checksums in its old footer. */
  async openReader(): Promise<FileReader> {
    const reader = await FileReader.open(this.path);
    this.identity ??= reader.identity;
    if (reader.identity === this.identity) return reader;
    await reader.close();
    throw createStaleError(this.path);
  }
}
