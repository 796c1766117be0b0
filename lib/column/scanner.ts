import { scratch } from '../addon/scratch.ts';
import type { Allocator } from '../addon/span.ts';
import { BLOCK_ROWS } from '../arrays/physical-array.ts';
import { BATCH_ROWS, type BatchDecoder, getBatchEnd } from '../encodings/batch-decoder.ts';
import { getChunkTypes, type Type } from '../types/type.ts';
import { findSliceIndex, type RowGroupSlice } from './slices.ts';

/** Records with more fields than this are read a block at a time, so that a batch of all fields fits the cache. */
const MAX_NARROW_FIELD_COUNT = 16;

/** Loads batches of a column's rows, from whichever row group holds them. */
export class Scanner {
  readonly maxBatchRows: number;
  /** Changes with the row group. */
  decoder!: BatchDecoder;
  private slice: RowGroupSlice | undefined = undefined;
  private readonly slices: readonly RowGroupSlice[];
  private readonly allocate: Allocator;

  constructor(type: Type, slices: readonly RowGroupSlice[], allocate: Allocator) {
    this.slices = slices;
    this.allocate = allocate;
    this.maxBatchRows = getChunkTypes(type).length > MAX_NARROW_FIELD_COUNT ? BLOCK_ROWS : BATCH_ROWS;
  }

  /** Loads at most `batchRows` of rows `[start, end)` of the column, and returns their count. */
  load(start: number, end: number, batchRows = this.maxBatchRows): number {
    const slice = this.slices[findSliceIndex(this.slices, start)];
    const batchStart = slice.start + start - slice.offset;
    const batchEnd = getBatchEnd(batchStart, Math.min(slice.end, batchStart + end - start), batchRows);
    const mark = scratch.mark();
    try {
      if (slice !== this.slice) this.decoder = slice.view.array.createDecoder(this.allocate);
      this.slice = slice;
      this.decoder.load(batchStart, batchEnd);
    } finally {
      scratch.release(mark);
    }
    return batchEnd - batchStart;
  }
}
