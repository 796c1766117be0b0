import type { CanonicalArray } from '../../arrays/canonical.ts';
import { type AsyncSteps, runSteps } from '../../async/steps.ts';
import type { RowGroupBuilder } from '../../builders/row-group-builder.ts';
import { Column } from '../../column/column.ts';
import { createJob } from '../../column/compression-job.ts';
import { checkInstants } from '../../column/concat.ts';
import type { CompressOptions } from '../../column/options.ts';
import { convertsTimes } from '../../compute/convert-values.ts';
import { type ColumnDescriptor, withMetadata } from '../../serde/descriptor.ts';
import type { BufferSink } from '../../serde/sinks.ts';
import { FileWriter } from '../../serde/write.ts';
import type { Type } from '../../types/type.ts';
import { openFile } from '../file.ts';
import { DeferringSink } from '../row-group-sink.ts';
import { AppendedColumn } from './appended-column.ts';
import { type OpenLog, openLog } from './open-log.ts';
import { TailMerger } from './tail-merger.ts';

export interface AppendOptions extends Omit<CompressOptions, 'validity'> {
  readonly mode: number | undefined;
  readonly rowGroupSize: number;
}

/** Row groups go to the disk before a flush once they have this many bytes. */
const MAX_BUFFERED_BYTES = 1 << 20;

/** Readers will convert the stored instants to the finer unit of `type`, so this throws a RangeError if one does not fit. */
async function checkStoredInstants(path: string, type: Type): Promise<void> {
  await using file = await openFile(path);
  let offset = 0;
  for await (const batch of file.batches()) {
    for (const slice of Column.getData(batch).slices) checkInstants({ ...slice, offset }, type, []);
    offset += batch.length;
  }
}

/**
 * One open file, from rows to the disk. `addRows` and `prepareCommit` must not overlap one another, but they may overlap
 * the disk operations of earlier calls.
 */
export class AppendSession {
  private readonly log: OpenLog;
  private readonly column: AppendedColumn;
  private readonly fileWriter: FileWriter<BufferSink>;
  private readonly rowGroupSink: DeferringSink;
  /** The disk operations so far, in order. After a failure it stays rejected, since the state of the disk is unknown. */
  private diskQueue: Promise<void> | undefined = undefined;
  private tailMerger: TailMerger;
  private readonly rowGroupSize: number;
  private readonly wasEmpty: boolean;
  private committedEnd: number | undefined = undefined;
  private failure: { readonly error: unknown } | undefined = undefined;

  private constructor(log: OpenLog, { rowGroupSize, mode: _, ...options }: AppendOptions) {
    const { edition = log.descriptor.edition, level = log.descriptor.level, type, schemes } = options;
    const { descriptor, compressor } = createJob([], { ...options, edition, level });
    const settings = { edition: descriptor.edition, level: descriptor.level };
    this.log = log;
    this.wasEmpty = log.encoder.indexedRowCount === 0;
    this.rowGroupSize = rowGroupSize;
    this.tailMerger = new TailMerger(rowGroupSize);
    this.column = new AppendedColumn(log.descriptor, log.encoder.indexedRowCount, {
      type,
      rowGroupSize,
      settings,
      compressor,
    });
    this.fileWriter = new FileWriter(log.encoder.sink, compressor);
    this.rowGroupSink = new DeferringSink(
      this.fileWriter,
      schemes?.map(({ name }) => name),
    );
  }

  /** `descriptor` is that of a new file. */
  static async open(path: string, descriptor: ColumnDescriptor, options: AppendOptions): Promise<AppendSession> {
    const log = await openLog(path, descriptor, options.mode);
    try {
      const session = new AppendSession(log, options);
      if (options.type && convertsTimes(log.descriptor.type, options.type))
        await checkStoredInstants(path, options.type);
      return session;
    } catch (error) {
      await log.file.close();
      throw error;
    }
  }

  /** A bad row rejects only this call. Any other failure also rejects every later one. */
  async addRows(values: unknown): Promise<void> {
    this.throwIfFailed();
    const rowGroups = await runSteps(this.column.add(values));
    if (rowGroups.length > 0) await this.runOrFail(this.compressRowGroups(rowGroups));
  }

  /** Ends the row group, and queues its commit. With `isLast`, the index then lists every row group. */
  async prepareCommit(isLast: boolean): Promise<void> {
    this.throwIfFailed();
    await this.runOrFail(this.encodeCommit(isLast));
  }

  async waitForDisk(): Promise<void> {
    await this.diskQueue;
  }

  /** Discards what no commit covers. */
  async close(): Promise<void> {
    await this.diskQueue?.catch(() => {});
    await this.log.file.close();
  }

  private throwIfFailed(): void {
    if (this.failure) throw this.failure.error;
  }

  private async runOrFail(steps: AsyncSteps): Promise<void> {
    try {
      await runSteps(steps);
    } catch (error) {
      this.failure ??= { error };
      throw error;
    }
  }

  private *encodeCommit(isLast: boolean): AsyncSteps {
    yield* this.compressRowGroups(yield* this.column.endRowGroup());
    if (this.fileWriter.length === 0) return;
    const { encoder } = this.log;
    const descriptor = this.column.getDescriptor();
    const writesIndex = encoder.needsIndex(descriptor, isLast);
    if (writesIndex) yield* this.mergeTail();
    const commit = encoder.createCommit(descriptor, writesIndex);
    if (commit.end === this.committedEnd) return;
    this.committedEnd = commit.end;
    this.sendBuffer();
    this.enqueue(() => this.log.file.commit(commit));
  }

  private *mergeTail(): AsyncSteps {
    const { encoder } = this.log;
    const merged = this.tailMerger.merge(encoder.tailByteLength);
    this.tailMerger = new TailMerger(this.rowGroupSize);
    if (!merged) return;
    encoder.beginCopy();
    yield* this.compressRowGroup(merged.canonical, merged.type);
  }

  private *compressRowGroup(canonical: CanonicalArray, type: Type): AsyncSteps {
    const { rowGroupSink } = this;
    const descriptor = this.column.getDescriptor(type);
    // A sequential reader has the metadata of an existing file from its earlier frames.
    rowGroupSink.addRowGroup(this.wasEmpty ? descriptor : withMetadata(descriptor, undefined), canonical, false, false);
    if (rowGroupSink.hasDeferred) yield* rowGroupSink.compressDeferred();
    this.log.encoder.addEntries(this.fileWriter.entries.splice(0));
  }

  private *compressRowGroups(rowGroups: RowGroupBuilder[]): AsyncSteps {
    const { log } = this;
    for (let builder = rowGroups.shift(); builder; builder = rowGroups.shift()) {
      const canonical = builder.toCanonical();
      this.tailMerger.add(canonical, builder.type);
      yield* this.compressRowGroup(canonical, builder.type);
      yield;
      if (log.encoder.sink.writer.byteOffset < MAX_BUFFERED_BYTES) continue;
      yield this.diskQueue;
      this.sendBuffer();
    }
  }

  private sendBuffer(): void {
    const window = this.log.encoder.takeBytes();
    this.enqueue(() => this.log.file.write(window));
  }

  private enqueue(operation: () => Promise<void>): void {
    this.diskQueue = (this.diskQueue ?? this.log.prepare()).then(operation);
    this.diskQueue.catch((error) => {
      this.failure ??= { error };
    });
  }
}
