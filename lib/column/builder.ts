import { allocateSpan } from '../addon/allocate.ts';
import { withScratch } from '../addon/scratch.ts';
import { BuilderContext } from '../builders/array-builder.ts';
import { RowGroupBuilder } from '../builders/row-group-builder.ts';
import type { ColumnDescriptor } from '../serde/descriptor.ts';
import { MemorySink } from '../serde/sinks.ts';
import { type CompressionJob, FileWriter } from '../serde/write.ts';
import { ROW_GROUP_ROWS } from '../types/limits.ts';

const INITIAL_CAPACITY = 64;

/** Takes rows one at a time, and holds one row group uncompressed. It produces the bytes that `compress` would. */
export class ColumnBuilder<Row, Result> {
  #rowGroup: RowGroupBuilder;
  #file: FileWriter<MemorySink>;
  #isPushing = false;
  readonly #descriptor: ColumnDescriptor;
  readonly #open: (bytes: Uint8Array) => Result;

  /** @internal */
  constructor({ descriptor, compressor }: CompressionJob, open: (bytes: Uint8Array) => Result) {
    this.#descriptor = descriptor;
    this.#open = open;
    this.#file = new FileWriter(new MemorySink(), compressor);
    this.#rowGroup = this.#createRowGroup(INITIAL_CAPACITY);
  }

  get length(): number {
    return this.#file.length + this.#rowGroup.length;
  }

  /** Copies the row, so the caller may change it afterwards. A row that does not fit throws, and is left out. */
  push(row: Row): void {
    this.#checkNotPushing();
    if (this.#rowGroup.isFull) this.#flushRowGroup(false);
    this.#isPushing = true;
    try {
      this.#rowGroup.push(row);
    } finally {
      this.#isPushing = false;
    }
  }

  /** Returns the rows so far, and starts again with none. */
  finish(): Result {
    this.#checkNotPushing();
    if (this.#rowGroup.length > 0) this.#flushRowGroup(true);
    const bytes = this.#file.end(this.#descriptor).finish();
    this.#file = new FileWriter(new MemorySink(), this.#file.compressor);
    this.#rowGroup = this.#createRowGroup(INITIAL_CAPACITY);
    return this.#open(bytes);
  }

  /** A row is copied a field at a time, so a second one would be mixed into it. */
  #checkNotPushing(): void {
    if (this.#isPushing) throw new TypeError('A builder cannot be used from a getter of the row that it is copying');
  }

  #createRowGroup(capacity: number): RowGroupBuilder {
    const context = new BuilderContext(allocateSpan, 'declared');
    return new RowGroupBuilder(this.#descriptor.type, context, this.#file.length, ROW_GROUP_ROWS, capacity);
  }

  #flushRowGroup(isLast: boolean): void {
    withScratch(() => this.#file.addRowGroup(this.#descriptor, this.#rowGroup.toCanonical(), isLast));
    if (!isLast) this.#rowGroup = this.#createRowGroup(this.#rowGroup.length);
  }
}
