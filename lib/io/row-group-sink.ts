import { withScratch } from '../addon/scratch.ts';
import type { CanonicalArray } from '../arrays/canonical.ts';
import { CompressionQueue } from '../async/compression-queue.ts';
import { canCompressInline } from '../async/inline-cost.ts';
import { copyCanonicalArray } from '../async/shared-array.ts';
import type { AsyncSteps } from '../async/steps.ts';
import type { OutputFile, RowGroupBatch } from '../async/tasks.ts';
import { needsWarmUp } from '../async/warm-up.ts';
import type { Compressor } from '../schemes/compressor.ts';
import type { ColumnDescriptor } from '../serde/descriptor.ts';
import type { FileWriter } from '../serde/write.ts';
import type { ColumnMetadata } from '../types/metadata.ts';

/** Takes the row groups of one file. */
export interface RowGroupSink {
  /** The rows added so far. */
  readonly length: number;
  readonly compressor: Compressor;
  /** The memory of a borrowed array may be reused once the call has returned. `fullMetadata` is as for `recordMetadata`. */
  addRowGroup(
    descriptor: ColumnDescriptor,
    canonical: CanonicalArray,
    isLast: boolean,
    isBorrowed: boolean,
    fullMetadata?: ColumnMetadata,
  ): void;
}

/** Compresses every row group at once. */
export const createInlineSink = (file: FileWriter): RowGroupSink => ({
  get length() {
    return file.length;
  },
  compressor: file.compressor,
  addRowGroup: (descriptor, canonical, isLast) => file.addRowGroup(descriptor, canonical, isLast),
});

/** Compresses a quick row group at once. A slow one needs a worker, so it and those after it wait in order. */
export class DeferringSink implements RowGroupSink {
  length = 0;
  readonly compressor: Compressor;
  private readonly file: OutputFile;
  private readonly schemes: readonly string[] | undefined;
  private readonly deferred: RowGroupBatch[] = [];

  constructor(file: OutputFile, schemes: readonly string[] | undefined) {
    this.file = file;
    this.compressor = file.compressor;
    this.schemes = schemes;
  }

  get hasDeferred(): boolean {
    return this.deferred.length > 0;
  }

  addRowGroup(
    descriptor: ColumnDescriptor,
    canonical: CanonicalArray,
    isLast: boolean,
    isBorrowed: boolean,
    fullMetadata?: ColumnMetadata,
  ): void {
    const isOnlyRowGroup = isLast && this.length === 0 && !descriptor.metadata;
    const headerMetadata = this.file.recordMetadata(descriptor, canonical, isLast && this.length === 0, fullMetadata);
    this.length += canonical.length;
    if (!this.hasDeferred && !needsWarmUp(canonical) && canCompressInline(canonical, descriptor.level)) {
      withScratch(() => this.file.addRowGroup(descriptor, canonical, isOnlyRowGroup, headerMetadata));
    } else {
      const rowGroups = [isBorrowed ? copyCanonicalArray(canonical) : canonical];
      this.deferred.push({ descriptor, schemes: this.schemes, rowGroups, isOnlyRowGroup, headerMetadata });
    }
  }

  /** Adds the oldest deferred row group to the file. */
  *compressDeferred(): AsyncSteps {
    const queue = new CompressionQueue(this.file);
    try {
      const [batch] = this.deferred;
      const isQuick = canCompressInline(batch.rowGroups[0], batch.descriptor.level);
      const worker = isQuick ? undefined : queue.selectWorker(Infinity);
      yield* worker ? queue.submit(batch, worker) : queue.compressInline(batch);
      if (worker) yield* queue.collectResult();
      this.deferred.shift();
    } finally {
      queue.dispose();
    }
  }
}
