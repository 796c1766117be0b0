// The work that a worker does.
import { withScratch } from '../addon/scratch.ts';
import { Span } from '../addon/span.ts';
import type { CanonicalArray } from '../arrays/canonical.ts';
import { defaultSchemes, getCompressor } from '../schemes/registry.ts';
import { type ColumnDescriptor, deserializeDescriptor, serializeDescriptor } from '../serde/descriptor.ts';
import { BufferSink, type MemorySink } from '../serde/sinks.ts';
import { FileWriter } from '../serde/write.ts';
import type { Type } from '../types/type.ts';
import { type OutputPopulator, populateBeforeWrites } from './populate.ts';
import { type SharedArray, shareArray, viewSharedArray } from './shared-array.ts';
import { getSharedRegion, type SharedArena, type SharedRegion, viewRegionBytes } from './shared-memory.ts';
import { type AsyncSteps, copyInParts, type Steps } from './steps.ts';

/** Frames hardly ever exceed their canonical arrays by more. Those that do are posted back as a copy. */
const FRAMING_ALLOWANCE_BYTES = 64 << 10;

/** Consecutive row groups of one file, and how to compress them. */
export interface RowGroupBatch {
  readonly descriptor: ColumnDescriptor;
  /** By name. */
  readonly schemes: readonly string[] | undefined;
  readonly rowGroups: readonly CanonicalArray[];
  /** Whether the file has just this one row group. */
  readonly isOnlyRowGroup: boolean;
  /** From `FileWriter.recordMetadata`, for a batch of one row group. */
  readonly headerMetadata?: Uint8Array;
}

/** A RowGroupBatch in shared memory. It is self-contained and idempotent, so any thread can run or retry it. */
export interface CompressTask extends Omit<RowGroupBatch, 'descriptor' | 'rowGroups'> {
  readonly descriptor: Uint8Array;
  readonly rowGroups: readonly SharedArray[];
  readonly output: SharedRegion;
}

export interface CompressResult {
  /** In the task's `output`, unless they did not fit. */
  readonly frames: Uint8Array;
  readonly rowCount: number;
  /** For the footer; a single-frame file has none. */
  readonly entries: readonly { readonly length: number; readonly metadata: Uint8Array }[];
}

export type OutputFile = FileWriter<MemorySink | BufferSink>;

export function* createTask(batch: RowGroupBatch, arena: SharedArena): Steps<CompressTask> {
  const rowGroups: SharedArray[] = [];
  let outputBytes = FRAMING_ALLOWANCE_BYTES;
  for (const rowGroup of batch.rowGroups) {
    rowGroups.push(yield* shareArray(rowGroup, arena));
    outputBytes += rowGroup.getCanonicalSize();
  }
  yield;
  const output = getSharedRegion(arena.allocate(1, outputBytes));
  return { ...batch, descriptor: serializeDescriptor(batch.descriptor), rowGroups, output };
}

export function getResult({ sink, length: rowCount, entries }: FileWriter<BufferSink>): CompressResult {
  const frames = sink.writer.array.subarray(0, sink.writer.byteOffset);
  return { frames, rowCount, entries: entries.map(({ length, metadata }) => ({ length, metadata })) };
}

export function runTask(task: CompressTask): CompressResult {
  const descriptor = deserializeDescriptor(task.descriptor);
  const schemes = task.schemes && defaultSchemes.filter(({ name }) => task.schemes?.includes(name));
  const file = new FileWriter(new BufferSink(viewRegionBytes(task.output)), getCompressor(descriptor, schemes));
  for (const rowGroup of task.rowGroups)
    withScratch(() =>
      file.addRowGroup(descriptor, viewSharedArray(rowGroup), task.isOnlyRowGroup, task.headerMetadata),
    );
  return getResult(file);
}

/** Adds row groups of `type` that were compressed apart from `file`. */
export function* appendResult(
  file: OutputFile,
  { frames, rowCount, entries }: CompressResult,
  type: Type,
  populator: OutputPopulator,
): AsyncSteps {
  const writer = file.sink.reserve(frames.length);
  yield* populateBeforeWrites(copyInParts(Span.of(frames), writer.array, writer.byteOffset), populator);
  writer.byteOffset += frames.length;
  if (entries.length === 0) file.recordSingleFrame(rowCount);
  for (const { length, metadata } of entries) file.recordRowGroup({ type, length, metadata });
}
