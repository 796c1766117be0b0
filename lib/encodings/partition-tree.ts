import { Command, type CommandList } from '../addon/command-list.ts';
import type { TypedArray } from '../addon/memory-kernels.ts';
import {
  partitionTreeKernels,
  TREE_DECODER_WORKSPACE_BYTES,
  TREE_PAGE_ROWS,
  type TreeRows,
} from '../addon/partition-tree-kernels.ts';
import { scratch } from '../addon/scratch.ts';
import { type ByteWidth, IGNORED_HIGH_BITS, type Span } from '../addon/span.ts';
import type { SerializedField } from '../arrays/array.ts';
import { CommandArray } from '../arrays/batched-array.ts';
import type { PhysicalEncoding } from '../arrays/physical-array.ts';
import type { IndexSelection } from '../arrays/selection.ts';
import type { SumAccumulator } from '../arrays/sum-accumulator.ts';
import { isIntegerRange, type PhysicalPredicate } from '../predicates/physical-predicate.ts';
import { createCorruptionError } from '../types/errors.ts';
import { getBatchEnd } from './batch-decoder.ts';
import { TreePageReader } from './partition-tree-reader.ts';

/** Building the reader of a page costs about as much as decoding it this many times. */
const TAKES_BEFORE_INDEXING = 2;
/** Decoding this many rows one by one costs about as much as decoding their page. */
const MAX_SINGLE_READS = 32;

/**
 * The entropy coder. Each page is a binary tree that partitions its values by range: an inner node has a bit for each of
 * its values, and a leaf has their bit-packed offsets from a base. Frequent ranges are near the root and narrow.
 */
export class PartitionTreeArray extends CommandArray {
  override readonly encoding = partitionTree;
  readonly byteWidth: ByteWidth;
  readonly length: number;
  private readonly pages: readonly Span[];
  private readonly readers: TreePageReader[] = [];
  private sparseTakeCount = 0;
  private singleReadCount = 0;

  constructor(byteWidth: ByteWidth, length: number, pages: readonly Span[]) {
    super();
    this.byteWidth = byteWidth;
    this.length = length;
    this.pages = pages;
  }

  private getPageLength(pageIndex: number): number {
    return Math.min(TREE_PAGE_ROWS, this.length - pageIndex * TREE_PAGE_ROWS);
  }

  /** A page is one batch, because finding a row takes a rank query at every node. */
  emitRead(list: CommandList, start: number, end: number, out: TypedArray, byteOffset: number): void {
    const { byteWidth } = this;
    const { start: outerStart, end: outerEnd } = list;
    const loopIndex = list.beginLoop(0, 1, TREE_PAGE_ROWS);
    this.forEachPage(start, end, (page, rowCount, first, last, row) => {
      list.addCommand(Command.decodePartitionTree, byteWidth, this).addInteger(rowCount);
      list.addIntegers(first, last).addInteger(page.length);
      list.addSpan(page).addWorkspace(TREE_DECODER_WORKSPACE_BYTES);
      list.addBatch({ array: out, byteOffset: byteOffset + (row - start) * byteWidth, stride: 0 });
    });
    list.endLoop(loopIndex, outerStart, outerEnd);
  }

  get(row: number, high = IGNORED_HIGH_BITS): number {
    const pageIndex = row >>> 16;
    this.readers[pageIndex] ??= this.createReader(pageIndex);
    return this.readers[pageIndex].get(row & (TREE_PAGE_ROWS - 1), high);
  }

  /** The kernel finds a row by counting the bits before it, which for the first few rows is faster than an index. */
  protected override takeInto(selection: IndexSelection, out: Span): void {
    const { count, indices } = selection;
    if (this.readers.length > 0 || this.singleReadCount + count > MAX_SINGLE_READS) {
      super.takeInto(selection, out);
      return;
    }
    this.singleReadCount += count;
    for (let i = 0; i < count; i++)
      this.read(indices.get(i), indices.get(i) + 1, out.array, out.byteOffset + i * this.byteWidth);
  }

  protected override defersIndex(): boolean {
    return this.readers.length === 0 && ++this.sparseTakeCount <= TAKES_BEFORE_INDEXING;
  }

  override compareBlocks(predicate: PhysicalPredicate, start: number, end: number, out: Span): void {
    if (!isIntegerRange(predicate)) {
      super.compareBlocks(predicate, start, end, out);
      return;
    }
    const { negated, limits } = predicate;
    // biome-ignore format: an array and its offset belong together
    this.runOnPages(start, end, (rows, row) => partitionTreeKernels.matchPartitionTree(...rows, 0, negated,
      limits.array, limits.byteOffset, out.array, out.byteOffset + (row - start) / 8));
  }

  override sum(accumulator: SumAccumulator, start: number, end: number): void {
    const { isFloat, isSigned, state } = accumulator;
    if (isFloat) {
      super.sum(accumulator, start, end);
      return;
    }
    this.runOnPages(start, end, (rows) =>
      partitionTreeKernels.sumPartitionTree(...rows, isSigned, state.array, state.byteOffset),
    );
    accumulator.count += end - start;
  }

  /** `runKernel` gets the rows of `[start, end)` that are in one page, and the first of them. */
  private runOnPages(start: number, end: number, runKernel: (rows: TreeRows, row: number) => boolean): void {
    const mark = scratch.mark();
    const workspace = scratch.allocate(1, TREE_DECODER_WORKSPACE_BYTES);
    this.forEachPage(start, end, (page, rowCount, first, last, row) => {
      // biome-ignore format: an array and its offset belong together
      const rows: TreeRows = [this.byteWidth, rowCount, first, last, page.length,
        page.array, page.byteOffset, workspace.array, workspace.byteOffset];
      if (!runKernel(rows, row)) throw this.createError();
    });
    scratch.release(mark);
  }

  /** Rows `[first, last)` of a page of `rowCount` lie in `[start, end)`, and the first is row `row` of the array. */
  private forEachPage(
    start: number,
    end: number,
    visit: (page: Span, rowCount: number, first: number, last: number, row: number) => void,
  ): void {
    for (let row = start; row < end; row = getBatchEnd(row, end, TREE_PAGE_ROWS)) {
      const pageIndex = row >>> 16;
      const first = row % TREE_PAGE_ROWS;
      const last = first + getBatchEnd(row, end, TREE_PAGE_ROWS) - row;
      visit(this.pages[pageIndex], this.getPageLength(pageIndex), first, last, row);
    }
  }

  private createReader(pageIndex: number): TreePageReader {
    return new TreePageReader(this.pages[pageIndex], this.byteWidth, this.getPageLength(pageIndex));
  }

  /** The reader's validation throws the error that names the cause, unless the bytes have changed again. */
  createError(): Error {
    for (const pageIndex of this.pages.keys()) this.createReader(pageIndex);
    return createCorruptionError('a partition tree changed while it was read, expected constant bytes');
  }

  protected override listFields(): SerializedField[] {
    const fields: SerializedField[] = [];
    for (const page of this.pages) fields.push(page.length, page);
    return fields;
  }
}

/** A page has at most a bit for each row and level, 64 bits for each row, and the headers of its nodes. */
const MAX_PAGE_BYTES = 1 << 20;

export const partitionTree: PhysicalEncoding = {
  id: 'lanepack.partitiontree',
  tag: 20,
  parse(reader, byteWidth, length) {
    const pages: Span[] = [];
    while (pages.length * TREE_PAGE_ROWS < length) {
      pages.push(reader.readBuffer(1, reader.readNumber(1 + byteWidth, MAX_PAGE_BYTES, 'page size'), 'page'));
    }
    return new PartitionTreeArray(byteWidth, length, pages);
  },
};
