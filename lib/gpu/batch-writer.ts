import { Command, type CommandList, type ErrorSource } from '../addon/command-list.ts';
import { scratch } from '../addon/scratch.ts';
import { Span } from '../addon/span.ts';
import { BLOCK_ROWS, countBlocks } from '../arrays/physical-array.ts';
import type { RowRange } from '../arrays/selection.ts';
import type { Patches } from '../encodings/patches.ts';
import { ROW_GROUP_ROWS } from '../types/limits.ts';
import { HEADER_FIELD_COUNT, HeaderField, SLICE_FIELD_COUNT, SliceField } from './batch-layout.ts';
import { getThreadCount } from './threads.ts';

/** Far below the workgroup count that any device allows in one dimension. */
const MAX_SLICES = 2048;

/** A row group at full bit width in which every row is also patched, with one byte per row for everything else. */
const MAX_SLICE_BYTES = ROW_GROUP_ROWS * (8 + 4 + 8 + 1);

/** Half of the scratch memory that is always allocated. The list runs once its slices hold this much. */
const MAX_SCRATCH_BYTES = 4 << 20;

/** Shared by all writers, because a batch is written in one synchronous step. */
const descriptors = new Int32Array(MAX_SLICES * SLICE_FIELD_COUNT);

/**
 * Writes the input of the unpack shader: the buffers of some row group slices, and then a descriptor for each. The
 * children of a slice are decoded and its buffers are copied by one task of a command list, so that threads share them.
 * Scratch memory that is allocated after the constructor belongs to the writer, which releases it once the list has run.
 */
export class BatchWriter {
  sliceCount = 0;
  /** The most blocks that any slice overlaps. */
  maxBlockCount = 0;
  /** For each buffer that the shader validates, keyed by the status that reports it. */
  readonly errorSources = new Map<number, ErrorSource>();
  readonly list: CommandList;
  private readonly elements: Int32Array;
  private readonly scratchMark = scratch.mark();
  private length = HEADER_FIELD_COUNT;
  /** The value of `length` when the list last ran. */
  private copiedLength = HEADER_FIELD_COUNT;

  /** `memory` may be slow to read, so no kernel decodes into it. */
  constructor(memory: ArrayBuffer, list: CommandList) {
    this.elements = new Int32Array(memory);
    this.list = list;
  }

  get isFull(): boolean {
    const maxByteLength = 4 * this.length + MAX_SLICE_BYTES + descriptors.byteLength;
    return this.sliceCount === MAX_SLICES || maxByteLength > this.elements.byteLength;
  }

  /** Adds a descriptor whose rows are decoded to the bound values from `outputIndex`. `writeFields` calls the setters. */
  addSlice({ start, end }: RowRange, outputIndex: number, writeFields: () => void): void {
    const { list } = this;
    descriptors.fill(0, this.sliceCount * SLICE_FIELD_COUNT, ++this.sliceCount * SLICE_FIELD_COUNT);
    this.maxBlockCount = Math.max(this.maxBlockCount, countBlocks(end) - Math.floor(start / BLOCK_ROWS));
    this.setNumber(SliceField.start, start);
    this.setNumber(SliceField.end, end);
    this.setNumber(SliceField.outputBase, outputIndex - start);
    const loopIndex = list.beginLoop(0, 1, BLOCK_ROWS);
    writeFields();
    list.endLoop(loopIndex, 0, 0);
    if (list.isFull || scratch.mark() - this.scratchMark > MAX_SCRATCH_BYTES) this.runList();
  }

  setNumber(field: number, value: number): void {
    descriptors[(this.sliceCount - 1) * SLICE_FIELD_COUNT + field] = value;
  }

  /** Sets `field` to the index of a copy of `buffer`, which is read when the list runs. */
  setBuffer(field: number, buffer: Span): void {
    this.setNumber(field, this.length);
    this.appendBuffer(buffer);
  }

  /** Sets `field` to the index of a copy of the first `length` of `integers`, which is made now. */
  setIntegers(field: number, integers: Uint32Array, length: number): void {
    this.setNumber(field, this.length);
    for (let i = 0; i < length; i++) this.elements[this.length + i] = integers[i];
    this.length += length;
  }

  setPatches(field: number, patches: Patches, rowCount: number): void {
    this.errorSources.set(this.length, patches);
    this.setNumber(field, this.length);
    this.elements[this.length++] = patches.count;
    this.appendBuffer(patches.rowIndices.getForRead(true, this.list));
    this.elements[this.length++] = rowCount;
    this.appendBuffer(patches.values.getForRead(true, this.list));
  }

  /** `errorSource` reports a code that is not an index of `entries`. */
  setEntries(entries: Span, errorSource: ErrorSource): void {
    this.errorSources.set(this.length, errorSource);
    this.setBuffer(SliceField.entries, entries);
    this.setNumber(SliceField.entryCount, entries.length);
  }

  /** Returns the byte length of the batch. */
  finish(): number {
    const { elements, length } = this;
    this.runList();
    const usedDescriptors = descriptors.subarray(0, this.sliceCount * SLICE_FIELD_COUNT);
    elements[HeaderField.descriptors] = length;
    elements[HeaderField.status] = 0;
    elements.set(usedDescriptors, length);
    return 4 * length + usedDescriptors.byteLength;
  }

  private appendBuffer(buffer: Span): void {
    const { byteLength } = buffer;
    const target = new Span(this.elements, 4 * this.length, 1, byteLength);
    this.list.addCommand(Command.copyBytes, byteLength).addSpan(buffer).addSpan(target);
    this.length += (byteLength + 3) >>> 2;
  }

  private runList(): void {
    this.list.run(getThreadCount(4 * (this.length - this.copiedLength)));
    this.copiedLength = this.length;
    scratch.release(this.scratchMark);
  }
}
