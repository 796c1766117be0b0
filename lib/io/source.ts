import { FileReader, formatValue } from '#platform';
import { createCorruptionError, LanepackError } from '../types/errors.ts';
import { getTypedArrayName } from '../types/numbers.ts';
import type { ReadAllocator } from './read-buffer-pool.ts';

/** Bytes that can be read in any order, such as an object in a store. */
export interface ByteSource {
  readonly byteLength: number;
  /** Gives exactly `length` bytes, and does not modify them afterwards. Several reads may be in flight at once. */
  read(offset: number, length: number): Uint8Array | Promise<Uint8Array>;
}

export const isPath = (value: unknown): value is string | URL => typeof value === 'string' || value instanceof URL;

/** Names the file in an error that does not name one yet, and keeps its class and its code. */
export function addFileName(name: string, thrown: unknown): unknown {
  const error = thrown as Error & { path?: string };
  // A DOMException is the reason of an abort, which belongs to the caller and to no file.
  if (!(thrown instanceof Error) || thrown instanceof DOMException || error.path !== undefined) return thrown;
  // Unlike an assignment, this does not throw for a frozen error.
  if (!error.message.includes(name)) Reflect.set(error, 'message', `${name}: ${error.message}`);
  Reflect.set(error, 'path', name);
  return error;
}

interface SourceTraits {
  /** For error messages, where several files are read as one. */
  readonly name?: string;
  readonly acceptsAllocator?: boolean;
}

/** A ByteSource whose results are validated. */
export class CheckedSource {
  readonly name: string | undefined;
  /** Whether `read` takes an allocator. A user's source has memory of its own. */
  readonly acceptsAllocator: boolean;
  readonly byteLength: number;
  private readonly source: ByteSource;
  private readonly release: (() => Promise<void>) | undefined;
  private isClosed = false;
  private blockingSource: CheckedSource | undefined = undefined;

  constructor(source: ByteSource, release?: () => Promise<void>, traits?: SourceTraits) {
    this.name = traits?.name;
    this.acceptsAllocator = traits?.acceptsAllocator ?? source instanceof FileReader;
    this.source = source;
    this.release = release;
    this.byteLength = source?.byteLength;
    if (!Number.isSafeInteger(this.byteLength) || this.byteLength < 0 || typeof source.read !== 'function') {
      throw new TypeError(
        `openFile takes a path, a URL, a Blob or a { byteLength, read(offset, length) } source, not ${formatValue(source)}`,
      );
    }
  }

  checkOpen(): void {
    if (this.isClosed) throw new TypeError('The file is closed');
  }

  async read(offset: number, length: number, allocate?: ReadAllocator): Promise<Uint8Array> {
    this.checkOpen();
    if (length === 0) return new Uint8Array(0);
    const { source } = this;
    const bytes = await (this.acceptsAllocator
      ? (source as FileReader).read(offset, length, allocate)
      : source.read(offset, length));
    if (getTypedArrayName(bytes) !== 'Uint8Array')
      throw new TypeError(`read must give a Uint8Array, not ${formatValue(bytes)}`);
    if (bytes.length === length) return bytes;
    const problem = `the read at offset ${offset} gave ${bytes.length} bytes, expected ${length}`;
    throw bytes.length < length
      ? createCorruptionError(`the file is truncated: ${problem}`)
      : new RangeError(`Bad source: ${problem}`);
  }

  /** Gives no bytes unless the whole range exists. A file may have grown or shrunk since `byteLength` was taken. */
  async readAvailable(offset: number, length: number): Promise<Uint8Array> {
    try {
      return await this.read(offset, length);
    } catch (error) {
      if (error instanceof LanepackError || offset + length > this.byteLength) return new Uint8Array(0);
      throw error;
    }
  }

  /** A source that reads a file on disk without the thread pool, until this one is closed. */
  toBlocking(): CheckedSource {
    const { byteLength, name } = this;
    const source = this.source as FileReader;
    if (!this.acceptsAllocator || !source.readSync) return this;
    const read = (offset: number, length: number): Uint8Array => {
      this.checkOpen();
      return source.readSync(offset, length);
    };
    this.blockingSource ??= new CheckedSource({ byteLength, read }, undefined, { name });
    return this.blockingSource;
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await this.release?.();
  }
}
