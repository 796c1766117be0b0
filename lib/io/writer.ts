import { createObjectWritable, FileDestination, INSPECT } from '#platform';
import { allocateUnzeroed } from '../addon/allocate.ts';
import type { TypedArray } from '../addon/memory-kernels.ts';
import { finishSteps, runSteps, type Steps } from '../async/steps.ts';
import { scheduler } from '../async/yield-scheduler.ts';
import { Column } from '../column/column.ts';
import { createJob } from '../column/compression-job.ts';
import type { CompressOptions } from '../column/options.ts';
import type { ChunkConsumer, Destination, ObjectWritable } from '../platform/types.ts';
import { ByteWriter } from '../serde/byte-writer.ts';
import { writeSignature } from '../serde/frame.ts';
import { BufferSink } from '../serde/sinks.ts';
import { FileWriter } from '../serde/write.ts';
import { DeferringSink } from './row-group-sink.ts';
import { RowGroupWriter } from './row-group-writer.ts';
import { rejectOptions, type Writer } from './writer-api.ts';

const INITIAL_BUFFER_BYTES = 16 << 10;
/** A destination may copy what it is given, so it gets at most this much in one turn of the event loop. */
const MAX_WRITE_BYTES = 2 << 20;

/** Releases the descriptor and the temporary file of a writer that is garbage collected. */
const unclosedWriters = new FinalizationRegistry<FileDestination>((destination) => destination.abort());

/** Writes a whole file. Any failure aborts it, and every later call rejects with that error. */
export class SequentialWriter<Row = unknown> implements Writer<Row> {
  readonly #rowGroups: RowGroupWriter;
  readonly #file: FileWriter<BufferSink>;
  readonly #rowGroupSink: DeferringSink;
  readonly #destination: Destination;
  readonly #sink = new BufferSink(allocateUnzeroed(INITIAL_BUFFER_BYTES));
  /** The buffer that the destination is writing while the sink fills the other. It resolves when it can be reused. */
  #sentBuffer: Promise<Uint8Array> = Promise.resolve(allocateUnzeroed(INITIAL_BUFFER_BYTES));
  /** Settles when every call so far has, and never rejects. */
  #queue: Promise<void> = Promise.resolve();
  /** The remaining steps of each queued `write`, in call order. */
  readonly #queuedSteps = new Set<Steps>();
  #closed: Promise<void> | undefined = undefined;
  #isCommitting = false;
  /** Whether the caller has written rows, and has since neither aborted nor seen a rejection. */
  #hasAcceptedRows = false;
  #failure: { readonly error: unknown; readonly cleanup: Promise<void> } | undefined = undefined;

  /** The destination is created only if the options are valid. */
  constructor(createDestination: () => Destination, compressOptions: CompressOptions, rowGroupSize: number) {
    const { descriptor, compressor } = createJob([], compressOptions);
    this.#file = new FileWriter(this.#sink, compressor);
    this.#rowGroupSink = new DeferringSink(
      this.#file,
      compressOptions.schemes?.map(({ name }) => name),
    );
    this.#rowGroups = new RowGroupWriter(this.#rowGroupSink, compressOptions.type, descriptor, rowGroupSize);
    writeSignature(this.#sink.writer);
    const destination = createDestination();
    this.#destination = destination;
    if (destination instanceof FileDestination) unclosedWriters.register(this, destination, this);
  }

  write(values: readonly Row[] | TypedArray | Column<Row>, options?: never): Promise<void> {
    rejectOptions('write', options);
    if (this.#closed && !this.#failure) return Promise.reject(new TypeError('The writer is closed'));
    this.#hasAcceptedRows = true;
    return this.#enqueueSteps(this.#rowGroups.add(values));
  }

  flush(options?: never): Promise<void> {
    rejectOptions('flush', options);
    return Promise.reject(
      new TypeError('flush requires a writer with append: true; any other makes its rows readable only at close()'),
    );
  }

  /** Writes the remaining rows and the footer, and then renames the temporary file or ends the stream. */
  close(options?: never): Promise<void> {
    rejectOptions('close', options);
    this.#closed ??= this.#enqueue(async () => {
      await this.#runSteps(this.#rowGroups.end());
      this.#file.end(this.#rowGroups.getFileDescriptor());
      await this.#sendBuffer();
      await this.#sentBuffer;
      this.#throwIfFailed();
      this.#isCommitting = true;
      await this.#destination.commit();
      unclosedWriters.unregister(this);
    });
    return this.#closed;
  }

  /** Removes the temporary file, or destroys the stream. It does nothing once `close` has written every byte. */
  async abort(): Promise<void> {
    this.#hasAcceptedRows = false;
    if (!this.#isCommitting) await this.#fail(new DOMException('The writer was aborted', 'AbortError'));
    await this.#queue;
  }

  /**
   * Aborts a writer that was not closed, since disposal cannot tell whether its block failed. If that discards rows
   * without the caller knowing, it throws.
   */
  async [Symbol.asyncDispose](): Promise<void> {
    if (this.#closed) return this.#queue;
    const discardsRows = this.#hasAcceptedRows;
    await this.abort();
    if (discardsRows) throw new TypeError('The writer was disposed of before close(), so its rows were discarded');
  }

  /** The end of a pipeline whose chunks are what `write` takes. It closes or aborts the writer. */
  batchStream(options?: never): ObjectWritable {
    rejectOptions('batchStream', options);
    return this.#createStream((batch) => (batch instanceof Column ? this.write(batch) : this.#writeSync(batch, false)));
  }

  /** The end of a pipeline whose chunks are single rows. It closes or aborts the writer. */
  rowStream(options?: never): ObjectWritable {
    rejectOptions('rowStream', options);
    return this.#createStream((row) => this.#writeSync(row, true));
  }

  /** @internal */
  [INSPECT](): string {
    return `Writer(${this.#failure ? 'aborted' : this.#closed ? 'closed' : 'open'})`;
  }

  #createStream(write: ChunkConsumer['write']): ObjectWritable {
    return createObjectWritable({ write, close: () => this.close(), abort: () => this.abort() });
  }

  /** Has read all of `chunk` when it returns. It returns a promise only if there is an error or a reason to wait. */
  #writeSync(chunk: unknown, isRow: boolean): Promise<void> | undefined {
    if (this.#closed || this.#failure) return this.write([]);
    this.#hasAcceptedRows = true;
    try {
      for (const steps of this.#queuedSteps) finishSteps(steps);
      if (this.#queuedSteps.size > 0) this.#queuedSteps.clear();
      if (!(isRow && this.#rowGroups.tryAddRow(chunk))) finishSteps(this.#rowGroups.add(isRow ? [chunk] : chunk));
    } catch (error) {
      this.#fail(error);
    }
    const hasWork = this.#shouldPause || this.#rowGroups.needsPreparation;
    return hasWork ? this.#enqueueSteps(this.#rowGroups.prepare()) : undefined;
  }

  #enqueueSteps(steps: Steps): Promise<void> {
    this.#queuedSteps.add(steps);
    return this.#enqueue(() => this.#runSteps(steps)).finally(() => this.#queuedSteps.delete(steps));
  }

  async #runSteps(steps: Steps): Promise<void> {
    do {
      if (this.#shouldPause) await this.#applyBackPressure();
    } while (!steps.next().done);
    if (this.#shouldPause) await this.#applyBackPressure();
  }

  #enqueue(operation: () => Promise<void>): Promise<void> {
    const result = this.#queue.then(async () => {
      try {
        this.#throwIfFailed();
        await operation();
      } catch (error) {
        await this.#fail(error);
        this.#hasAcceptedRows = false;
        this.#throwIfFailed();
      }
    });
    this.#queue = result.catch(() => {});
    return result;
  }

  get #isBufferFull(): boolean {
    return this.#sink.writer.byteOffset >= this.#destination.chunkBytes;
  }

  get #shouldPause(): boolean {
    return this.#rowGroupSink.hasDeferred || this.#isBufferFull || this.#failure !== undefined || scheduler.shouldYield;
  }

  async #applyBackPressure(): Promise<void> {
    do {
      if (this.#rowGroupSink.hasDeferred) await runSteps(this.#rowGroupSink.compressDeferred());
      if (this.#isBufferFull) await this.#sendBuffer();
      if (scheduler.shouldYield) await scheduler.yieldTurn();
      this.#throwIfFailed();
    } while (this.#rowGroupSink.hasDeferred);
  }

  async #sendBuffer(): Promise<void> {
    const freeBuffer = await this.#sentBuffer;
    const { array, byteOffset: byteLength } = this.#sink.writer;
    this.#sink.writer = new ByteWriter(freeBuffer, 0);
    this.#sentBuffer = this.#writeBytes(array.subarray(0, byteLength)).then(() => array);
    this.#sentBuffer.catch((error) => this.#fail(error));
  }

  async #writeBytes(bytes: Uint8Array): Promise<void> {
    for (let offset = 0; offset < bytes.length; offset += MAX_WRITE_BYTES) {
      if (offset > 0) await scheduler.yieldTurn();
      await this.#destination.write(bytes.subarray(offset, offset + MAX_WRITE_BYTES));
    }
  }

  #throwIfFailed(): void {
    if (this.#failure) throw this.#failure.error;
  }

  #fail(error: unknown): Promise<void> {
    unclosedWriters.unregister(this);
    this.#failure ??= { error, cleanup: this.#destination.abort(error) };
    return this.#failure.cleanup;
  }
}
