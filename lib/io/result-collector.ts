import { Column } from '../column/column.ts';
import { type ColumnData, deriveData } from '../column/column-data.ts';
import { applyMaxBytes } from '../column/decoded-size.ts';
import { assignOffsets, type RowGroupSlice } from '../column/slices.ts';
import { checkFetchedBytes } from './fetch-limit.ts';

/** Concatenates the batches of one `read`, within its `maxBytes`. */
export class ResultCollector {
  private readonly slices: RowGroupSlice[] = [];
  private retainedBytes = 0;
  private nextCheckLength = 2;
  private readonly emptyResult: ColumnData;
  private readonly maxBytes: number | undefined;

  constructor(emptyResult: ColumnData, maxBytes: number | undefined) {
    this.emptyResult = emptyResult;
    this.maxBytes = maxBytes;
  }

  /** `byteLength` is that of the compressed bytes that `batch` keeps alive. */
  add(batch: ColumnData, byteLength: number): void {
    this.retainedBytes += byteLength;
    checkFetchedBytes('The result', this.retainedBytes, this.maxBytes);
    this.slices.push(...batch.slices);
    // An oversized result fails early, and checking at each doubling keeps the total cost linear.
    if (this.maxBytes === undefined || this.slices.length < this.nextCheckLength) return;
    this.toColumn();
    this.nextCheckLength = 2 * this.slices.length;
  }

  toColumn(): Column {
    return new Column(applyMaxBytes(deriveData(this.emptyResult, assignOffsets(this.slices)), this.maxBytes));
  }
}
