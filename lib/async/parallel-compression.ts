import { allocateSpan } from '../addon/allocate.ts';
import type { TypedArray } from '../addon/memory-kernels.ts';
import { withScratch } from '../addon/scratch.ts';
import type { CanonicalArray } from '../arrays/canonical.ts';
import { BuilderContext, type TypeOrigin } from '../builders/array-builder.ts';
import { RowGroupBuilder } from '../builders/row-group-builder.ts';
import { isStoredUnconverted } from '../builders/source.ts';
import { MemorySink } from '../serde/sinks.ts';
import { type CompressionJob, FileWriter } from '../serde/write.ts';
import { ROW_GROUP_ROWS } from '../types/limits.ts';
import { getNumberType } from '../types/numbers.ts';

import type { AsyncCall } from './async-call.ts';
import { CompressionQueue } from './compression-queue.ts';
import { canCompressInline } from './inline-cost.ts';
import type { PoolWorker } from './pool-worker.ts';
import { populateBeforeWrites } from './populate.ts';
import { pushRows } from './row-steps.ts';
import { copyCanonicalArray } from './shared-array.ts';
import type { AsyncSteps } from './steps.ts';
import type { RowGroupBatch } from './tasks.ts';
import { getWorkerPool } from './worker-pool.ts';

/** The numbers in one task: enough to amortize the cost of posting it, and few enough to stay in the shared cache. */
const TASK_BYTES = 2 << 20;
/** A second task is queued at each worker, so that it need not wait for this thread to see the first result. */
const TASKS_PER_WORKER = 2;
/** A task takes at most this share of a thread's remaining rows, so that all threads finish together. */
const MAX_TASK_SHARE = 1 / 4;
/** The input that amortizes the start of another worker. */
const BYTES_PER_WORKER = 4 * TASK_BYTES;
/** A call with fewer rows does not wait for an arena to build them in. */
const MIN_ARENA_ROWS = 1024;
/** An element of an Array counts as a double. Larger rows make slow row groups, which need no helper. */
const ARRAY_ELEMENT_BYTES = 8;

export interface ParallelJob extends CompressionJob {
  readonly values: TypedArray | readonly unknown[];
  readonly origin: TypeOrigin;
  /** By name. */
  readonly schemes: readonly string[] | undefined;
}

/** One attempt of `compressAsync`. Slow row groups go to workers; quick ones too while a worker has too few. */
export class ParallelCompression {
  private readonly job: ParallelJob;
  private readonly call: AsyncCall;
  private readonly file: FileWriter<MemorySink>;
  private readonly queue: CompressionQueue;

  private readonly inputBytes: number;
  /** Whether row groups are views of the input, which cost nothing to read. */
  private readonly borrowsInput: boolean;
  /** The number of workers that share quick row groups with this thread. */
  private readonly helperCount: number;
  private startedRows = 0;

  constructor(job: ParallelJob, call: AsyncCall) {
    const { values, descriptor, compressor } = job;
    const element = getNumberType(values);
    this.job = job;
    this.call = call;
    this.file = new FileWriter(new MemorySink(), compressor);
    this.queue = new CompressionQueue(this.file);
    this.inputBytes = values.length * (element?.byteWidth ?? ARRAY_ELEMENT_BYTES);
    this.borrowsInput = element !== undefined && isStoredUnconverted(descriptor.type, element);
    this.helperCount =
      this.inputBytes < TASK_BYTES
        ? 0
        : Math.min(call.maxThreads, getWorkerPool().maxThreads - 1, Math.ceil(this.inputBytes / BYTES_PER_WORKER));
  }

  *run(): AsyncSteps<Uint8Array<ArrayBuffer>> {
    const { file, queue, call } = this;
    const rowCount = this.job.source.length;
    try {
      for (; file.length < rowCount; yield) {
        yield* this.startedRows === rowCount || queue.hasResult ? queue.collectResult() : this.startRowGroups();
        if (file.length > 0) call.reportProgress(file.length, rowCount);
      }
    } finally {
      queue.dispose();
    }
    call.reportProgress(rowCount, rowCount);
    return yield* populateBeforeWrites(file.end(this.job.descriptor).finishIncrementally());
  }

  private *startRowGroups(): AsyncSteps {
    const { queue, job } = this;
    const rowGroups = [Array.isArray(job.values) ? yield* this.buildRowGroup(job.values) : this.readRowGroup()];

    const isOnlyRowGroup = rowGroups[0].length === job.source.length;
    const isQuick = canCompressInline(rowGroups[0], job.descriptor.level);
    const worker = isQuick ? this.findHelper() : queue.selectWorker(this.call.maxThreads);
    if (worker && this.borrowsInput)
      for (let count = this.getTaskRowGroupCount(); count > 1; count--) rowGroups.push(this.readRowGroup());
    const batch: RowGroupBatch = { descriptor: job.descriptor, schemes: job.schemes, rowGroups, isOnlyRowGroup };
    yield* worker ? queue.submit(batch, worker) : queue.compressInline(batch);
  }

  /** A running worker that has too few tasks. This thread does the last row group, rather than wait for it. */
  private findHelper(): PoolWorker | undefined {
    if (this.helperCount === 0 || this.startedRows === this.job.source.length) return undefined;
    const worker = this.queue.selectWorker(this.helperCount);
    return worker?.isReady && worker.queue.length < TASKS_PER_WORKER && this.queue.hasFreeArena ? worker : undefined;
  }

  private getTaskRowGroupCount(): number {
    const { length } = this.job.source;
    const maxRows = Math.min(
      (TASK_BYTES * length) / this.inputBytes,
      (2 * MAX_TASK_SHARE * (length - this.startedRows)) / (this.helperCount + 1),
    );
    return Math.floor(maxRows / ROW_GROUP_ROWS);
  }

  private readRowGroup(): CanonicalArray {
    const read = (): CanonicalArray => this.job.source.readRowGroup(this.startedRows);
    const rowGroup = this.borrowsInput ? read() : withScratch(() => copyCanonicalArray(read()));
    this.startedRows += rowGroup.length;
    return rowGroup;
  }

  private *buildRowGroup(rows: readonly unknown[]): AsyncSteps<CanonicalArray> {
    const { job, startedRows: start } = this;
    const usesArena = rows.length >= MIN_ARENA_ROWS || this.queue.hasFreeArena;
    const allocate = usesArena ? (yield* this.queue.getNextArena()).allocate : allocateSpan;
    yield;
    const context = new BuilderContext(allocate, job.origin);
    const expectedRows = Math.min(ROW_GROUP_ROWS, rows.length - start);
    const builder = yield* pushRows(
      new RowGroupBuilder(job.descriptor.type, context, start, expectedRows),
      rows,
      start,
    );
    this.startedRows += builder.length;
    return builder.toCanonical();
  }
}
