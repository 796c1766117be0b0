import { allocateUninitialized, formatValue } from '#platform';
import { createCorruptionError, LanepackError } from '../types/errors.ts';
import { getTypedArrayName } from '../types/numbers.ts';

const INITIAL_CAPACITY = 1 << 20;

/** Reads exact lengths from a stream. Each result is a copy, so the stream may reuse its chunks. */
export class ByteStream {
  /** The number of bytes read so far. */
  offset = 0;
  private chunk: Uint8Array = new Uint8Array(0);
  private readonly chunks: AsyncIterator<unknown>;

  constructor(chunks: AsyncIterator<unknown>) {
    this.chunks = chunks;
  }

  /** Gives `length` bytes, which start with `prefix`. Memory grows with the bytes that arrive, not with `length`. */
  async read(length: number, prefix: Uint8Array = new Uint8Array(0)): Promise<Uint8Array> {
    let bytes = prefix;
    for (let filled = prefix.length; filled < length;) {
      if (this.chunk.length === 0 && !(await this.loadChunk())) {
        const expected = this.offset + length - filled;
        throw createCorruptionError(
          `the stream is truncated: it has ${this.offset} bytes, expected at least ${expected}`,
        );
      }
      if (filled === bytes.length) {
        const grown = allocateUninitialized(Math.min(length, Math.max(INITIAL_CAPACITY, 4 * filled)));
        grown.set(bytes);
        bytes = grown;
      }
      const count = Math.min(this.chunk.length, bytes.length - filled);
      bytes.set(this.chunk.subarray(0, count), filled);
      this.chunk = this.chunk.subarray(count);
      filled += count;
      this.offset += count;
    }
    return bytes;
  }

  /** As `read`, but it gives no bytes if the stream ends sooner. */
  async readAvailable(length: number): Promise<Uint8Array> {
    try {
      return await this.read(length);
    } catch (error) {
      if (error instanceof LanepackError) return new Uint8Array(0);
      throw error;
    }
  }

  /** Discards bytes up to `offset`, after it has passed them to `check`. Returns false if the stream ends before it. */
  async skipTo(offset: number, check?: (bytes: Uint8Array, offset: number) => void): Promise<boolean> {
    while (this.offset < offset) {
      if (!(await this.loadChunk())) return false;
      const count = Math.min(this.chunk.length, offset - this.offset);
      check?.(this.chunk.subarray(0, count), this.offset);
      this.chunk = this.chunk.subarray(count);
      this.offset += count;
    }
    return true;
  }

  /** Throws unless the stream ends at `expected`, which is at most `offset`. */
  async expectEnd(expected = this.offset): Promise<void> {
    if (expected === this.offset && !(await this.loadChunk())) return;
    const length = this.offset + this.chunk.length;
    throw createCorruptionError(`the stream has trailing bytes: it has at least ${length} bytes, expected ${expected}`);
  }

  /** False at the end of the stream. */
  private async loadChunk(): Promise<boolean> {
    while (this.chunk.length === 0) {
      const { done, value } = await this.chunks.next();
      if (done) return false;
      if (getTypedArrayName(value) !== 'Uint8Array')
        throw new TypeError(`The stream must give bytes, not ${formatValue(value)}`);
      this.chunk = value as Uint8Array;
    }
    return true;
  }
}
