import { closeSync, createReadStream, fstatSync, openSync, read, type Stats } from 'node:fs';
import { pipeline, type Readable } from 'node:stream';
import { isatty } from 'node:tty';
import { promisify } from 'node:util';
import { DiskFile, TemporaryFile } from './disk-file.ts';
import { UsageError } from './errors.ts';
import { STDIO_PATH, stripGzExtension } from './formats.ts';

const CHUNK_BYTES = 1 << 20;

export const getInputName = (path: string): string => (path === STDIO_PATH ? 'standard input' : path);

/** A file or standard input, to be read once: in chunks or with random access. */
export class Input {
  readonly name: string;
  readonly stats: Stats;
  /** The fraction of the input that has been read, or NaN if that is unknown. */
  fractionRead = Number.NaN;
  /** Its size, once it has been read. */
  byteLength = 0;
  private readonly descriptor: number;
  readonly path: string;

  constructor(path: string) {
    this.path = path;
    if (path === STDIO_PATH && isatty(0))
      throw new UsageError('standard input is a terminal; name a file, or pipe one in');
    this.name = getInputName(path);
    this.descriptor = path === STDIO_PATH ? 0 : openSync(path, 'r');
    this.stats = fstatSync(this.descriptor);
    if (this.stats.isDirectory()) throw new UsageError(`${path} is a directory; name a file`);
  }

  private get isGzipped(): boolean {
    return stripGzExtension(this.path) !== this.path;
  }

  private get isSeekable(): boolean {
    return this.stats.isFile() && this.path !== STDIO_PATH && !this.isGzipped;
  }

  private async *readStoredChunks(): AsyncGenerator<Buffer> {
    const stream: Readable =
      this.path === STDIO_PATH
        ? process.stdin
        : createReadStream('', { fd: this.descriptor, highWaterMark: CHUNK_BYTES });
    for await (const chunk of stream) {
      this.countBytes(chunk.length);
      yield chunk;
    }
  }

  private countBytes(byteLength: number): void {
    this.byteLength += byteLength;
    this.fractionRead = this.stats.isFile() ? this.byteLength / this.stats.size : Number.NaN;
  }

  /** As `readChunks`, but each chunk may overwrite the previous one, which saves page faults and collections. */
  async *readTransientChunks(): AsyncGenerator<Buffer> {
    if (!this.isSeekable) return yield* this.readChunks();
    const buffer = Buffer.allocUnsafeSlow(CHUNK_BYTES);
    for (;;) {
      const { bytesRead } = await promisify(read)(this.descriptor, buffer, 0, buffer.length, null);
      if (bytesRead === 0) return;
      this.countBytes(bytesRead);
      yield buffer.subarray(0, bytesRead);
    }
  }

  async *readChunks(): AsyncGenerator<Buffer> {
    if (!this.isGzipped) return yield* this.readStoredChunks();
    const { createGunzip } = await import('node:zlib');
    // The last stream is destroyed with any error, and so throws it here.
    yield* pipeline(this.readStoredChunks(), createGunzip({ chunkSize: CHUNK_BYTES }), () => {});
  }

  /** The first bytes. Undefined unless the input can be read again. */
  readPrefix(byteLength: number): Uint8Array | undefined {
    return this.isSeekable
      ? new DiskFile(this.descriptor, this.stats.size).read(0, Math.min(byteLength, this.stats.size))
      : undefined;
  }

  /** For use after `readWhole`, where many files are read in one run. */
  close(): void {
    if (this.isSeekable) closeSync(this.descriptor);
  }

  /** For formats that need random access. Input that is not seekable is first copied to a temporary file. */
  async readWhole(): Promise<DiskFile> {
    if (this.isSeekable) {
      this.byteLength = this.stats.size;
      return new DiskFile(this.descriptor, this.stats.size);
    }
    const copy = new TemporaryFile();
    for await (const chunk of this.readChunks()) copy.append(chunk);
    return copy;
  }
}
