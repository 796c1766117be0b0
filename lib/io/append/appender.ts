import { createObjectWritable, INSPECT } from '#platform';
import type { TypedArray } from '../../addon/memory-kernels.ts';
import { Column } from '../../column/column.ts';
import { createJob } from '../../column/compression-job.ts';
import type { ObjectWritable } from '../../platform/types.ts';
import { ValueCopier } from '../value-copier.ts';
import { rejectOptions, type Writer } from '../writer-api.ts';
import { type AppendOptions, AppendSession } from './append-session.ts';

/** A writer that adds rows to a file in place. Its calls take effect in order, whether or not they are awaited. */
export class Appender<Row = unknown> implements Writer<Row> {
  readonly #session: Promise<AppendSession>;
  /** Settles when the rows of every call so far have been handled, and never rejects. */
  #queue: Promise<unknown>;
  /** The commit that has not yet ended its row group. Every `flush` until then shares it. */
  #nextCommit: Promise<void> | undefined = undefined;
  /** Settles when every commit so far has, and never rejects. */
  #lastCommit: Promise<unknown> = Promise.resolve();
  #closed: Promise<void> | undefined = undefined;
  #abortError: Error | undefined = undefined;
  /** Whether a `write` has succeeded since a `flush` last rejected. */
  #hasAcceptedRows = false;

  constructor(path: string, options: AppendOptions) {
    this.#session = AppendSession.open(path, createJob([], options).descriptor, options);
    this.#queue = this.#session.catch(() => {});
  }

  write(values: readonly Row[] | TypedArray | Column<Row>, options?: never): Promise<void> {
    rejectOptions('write', options);
    if (this.#closed) return Promise.reject(this.#abortError ?? new TypeError('The writer is closed'));
    return this.#enqueue(async (session) => {
      await session.addRows(values);
      this.#hasAcceptedRows = true;
    });
  }

  flush(options?: never): Promise<void> {
    rejectOptions('flush', options);
    if (this.#abortError) return Promise.reject(this.#abortError);
    return this.#closed ?? this.#requestCommit();
  }

  close(options?: never): Promise<void> {
    rejectOptions('close', options);
    if (this.#abortError) return Promise.reject(this.#abortError);
    this.#closed ??= this.#requestCommit().then(
      () => this.#release(),
      (error) => this.#release().finally(() => Promise.reject(error)),
    );
    return this.#closed;
  }

  async abort(): Promise<void> {
    if (!this.#closed) this.#abortError = new DOMException('The writer was aborted', 'AbortError');
    this.#closed ??= this.#queue.then(() => this.#release());
    await this.#closed.catch(() => {});
  }

  /** Closes the writer. It throws only if that loses rows without the caller knowing. */
  async [Symbol.asyncDispose](): Promise<void> {
    if (this.#closed) return this.#closed.catch(() => {});
    await this.#queue;
    const hasAcceptedRows = this.#hasAcceptedRows;
    await this.close().catch((error) => (hasAcceptedRows ? Promise.reject(error) : undefined));
  }

  batchStream(options?: never): ObjectWritable {
    rejectOptions('batchStream', options);
    return this.#createStream((batch) => (batch instanceof Column ? batch : new ValueCopier().copy(batch)));
  }

  rowStream(options?: never): ObjectWritable {
    rejectOptions('rowStream', options);
    return this.#createStream((row) => [new ValueCopier().copy(row)]);
  }

  [INSPECT](): string {
    return `Writer(${this.#abortError ? 'aborted' : this.#closed ? 'closed' : 'open'})`;
  }

  /** A pipeline that fails keeps the rows before the failure. */
  #createStream(copyChunk: (chunk: unknown) => unknown): ObjectWritable {
    return createObjectWritable({
      write: (chunk) => Promise.try(() => this.write(copyChunk(chunk) as Row[])),
      close: () => this.close(),
      abort: () => this.close().catch(() => {}),
    });
  }

  #enqueue(operation: (session: AppendSession) => Promise<void>): Promise<void> {
    const result = this.#queue.then(async () => {
      const session = await this.#session;
      if (this.#abortError) throw this.#abortError;
      await operation(session);
    });
    this.#queue = result.catch(() => {});
    return result;
  }

  async #requestCommit(): Promise<void> {
    await this.#queue;
    if (!this.#nextCommit) {
      this.#nextCommit = this.#lastCommit.then(() => this.#commit());
      this.#lastCommit = this.#nextCommit.catch(() => {
        this.#hasAcceptedRows = false;
      });
    }
    return this.#nextCommit;
  }

  async #commit(): Promise<void> {
    await this.#enqueue((session) => {
      this.#nextCommit = undefined;
      return session.prepareCommit(this.#closed !== undefined);
    });

    await (await this.#session).waitForDisk();
  }

  async #release(): Promise<void> {
    await (await this.#session.catch(() => {}))?.close();
  }
}
