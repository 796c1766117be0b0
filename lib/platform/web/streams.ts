import type { ChunkConsumer, Destination, ObjectWritable, OutputStream } from '../types.ts';

export const isOutputStream = (value: unknown): value is OutputStream =>
  typeof (value as WritableStream)?.getWriter === 'function';

/** Closes or aborts the stream as `pipeTo` does. */
export class StreamDestination implements Destination {
  /** Each row group is sent at once, since a reader may be waiting for it. */
  readonly chunkBytes = 1;
  private readonly writer: WritableStreamDefaultWriter<Uint8Array>;

  constructor(stream: OutputStream) {
    if ((stream as WritableStream).locked) throw new TypeError('The stream is locked to another writer');
    this.writer = (stream as WritableStream<Uint8Array>).getWriter();
  }

  /** A copy, since the stream may keep its chunk. */
  write(bytes: Uint8Array): Promise<void> {
    return this.writer.write(new Uint8Array(bytes));
  }

  commit(): Promise<void> {
    return this.writer.close();
  }

  /** Does not wait: an abort settles only after the write in flight, which a stalled reader never ends. */
  async abort(cause: unknown): Promise<void> {
    this.writer.abort(cause).catch(() => {});
  }
}

/** With the default high-water mark of 1, `pipeTo` reads no chunk until the consumer has taken the previous one. */
export const createObjectWritable = (consumer: ChunkConsumer): ObjectWritable =>
  new WritableStream({
    write: (chunk) => consumer.write(chunk),
    close: () => consumer.close(),
    abort: () => consumer.abort(),
  }) as unknown as ObjectWritable;
