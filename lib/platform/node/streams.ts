import type { Readable } from 'node:stream';
import type { ChunkConsumer, Destination, ObjectWritable, OutputStream } from '../types.ts';
import { allocateUninitialized } from './memory.ts';

const loadStreams = () => process.getBuiltinModule('node:stream');

export const isOutputStream = (value: unknown): value is OutputStream =>
  value instanceof WritableStream || typeof (value as NodeJS.WritableStream)?.write === 'function';

/** `pipeline` never settles for a stream that is locked or has ended. */
async function pipeTo(source: Readable, stream: OutputStream): Promise<void> {
  if ((stream as WritableStream).locked) throw new TypeError('The stream is locked to another writer');
  if ((stream as ObjectWritable).writableEnded) throw new TypeError('The stream has already ended');
  await loadStreams().promises.pipeline(source, stream as NodeJS.WritableStream);
}

/** Ends or destroys the stream as `pipeline` does, which leaves standard output open. */
export class StreamDestination implements Destination {
  /** Each row group is sent at once, since a reader may be waiting for it. */
  readonly chunkBytes = 1;
  private readonly input = new (loadStreams().PassThrough)();
  private readonly finished: Promise<void>;
  private rejectWrite: (error: unknown) => void = () => {};

  constructor(stream: OutputStream) {
    // `pipeline` neither watches nor destroys its source if it rejects the stream, as it does a destroyed one.
    this.input.on('error', () => {});
    this.finished = pipeTo(this.input, stream);
    this.finished.catch((error) => {
      this.input.destroy();
      this.rejectWrite(error);
    });
  }

  async write(bytes: Uint8Array): Promise<void> {
    // A stream may keep a chunk after it has called back.
    const copy = allocateUninitialized(bytes.length);
    copy.set(bytes);
    await new Promise<void>((resolve, reject) => {
      this.rejectWrite = reject;
      this.input.write(copy, (error) => (error ? this.finished.then(() => reject(error), reject) : resolve()));
    });
  }

  commit(): Promise<void> {
    this.input.end();
    return this.finished;
  }

  async abort(cause: unknown): Promise<void> {
    this.input.destroy(cause as Error);
    await this.finished.catch(() => {});
  }
}

/**
 * `Readable.from` has a high-water mark of 1, so it resumes its generator while the previous chunk is still queued,
 * and a generator that reuses an object overwrites that chunk. With 0 it waits. Node has no public setter for this.
 */
function disableReadAhead(source: Readable): void {
  if (!source.readableObjectMode || source.readableHighWaterMark !== 1) return;
  (source as Readable & { _readableState: { highWaterMark: number } })._readableState.highWaterMark = 0;
}

/** Its queue holds the consumer's promises and never the chunks, so a caller may reuse a chunk after `write`. */
export function createObjectWritable(consumer: ChunkConsumer): ObjectWritable {
  class ConsumerStream extends loadStreams().Writable {
    override write(chunk: unknown, ...rest: unknown[]): boolean {
      // Writable reports the errors for null and for a write after the end.
      if (chunk === null || !this.writable) return super.write(chunk, ...(rest as []));
      const pending = consumer.write(chunk);
      pending?.catch(() => {});
      return super.write(pending, ...(rest as []));
    }

    /** Writable's own `end` would queue its chunk without calling `write`. */
    override end(...args: unknown[]): this {
      const callback = args.find((argument) => typeof argument === 'function');
      if (args[0] !== undefined && args[0] !== null && args[0] !== callback) this.write(args[0]);
      return super.end(callback);
    }
  }
  return new ConsumerStream({
    objectMode: true,
    highWaterMark: 1,
    write: (pending: Promise<void> | undefined, _, done) => void (pending ? pending.then(() => done(), done) : done()),
    final: (done) => void consumer.close().then(() => done(), done),
    destroy: (error, done) => void consumer.abort().then(() => done(error)),
  }).on('pipe', disableReadAhead);
}
