// The rows of one scan of a table, as ranges of the arrays of the fields that the query uses.
import { Column } from '../../column/column.ts';
import type { RowGroupSlice } from '../../column/slices.ts';
import { getFieldView } from '../../column/view.ts';
import type { LogicalArray } from '../../encodings/logical-array.ts';
import type { LanepackFile } from '../../io/file.ts';
import { isRecord } from '../../types/type.ts';
import { StallDetector } from './stall-detector.ts';

/** Rows `[start, end)` of an array for each requested field. */
export interface ArrayRange {
  readonly arrays: readonly LogicalArray[];
  readonly start: number;
  readonly end: number;
  /** The scan continues with these arrays up to this row. */
  readonly sliceEnd: number;
}

/** DuckDB's callbacks cannot wait, so a scan of a file may have to be asked again: at once, or after a sleep. */
export type Retry = 'retry' | 'sleep';

export type ScanResult = ArrayRange | Retry | 'done';

/** A read from the page cache takes less than one sleep. */
const MAX_SPIN_MS = 2;

export interface Scan {
  /** Returns at least one row and at most `maxRowCount`. */
  readRows(maxRowCount: number): ScanResult;
}

export class ColumnScan implements Scan {
  private readonly slices: Iterator<RowGroupSlice>;
  private readonly fieldIndices: readonly number[];
  private unread: ArrayRange = { arrays: [], start: 0, end: 0, sliceEnd: 0 };

  constructor(column: Column, fieldIndices: readonly number[]) {
    this.slices = Column.getData(column).slices.values();
    this.fieldIndices = fieldIndices;
  }

  readRows(maxRowCount: number): ArrayRange | 'done' {
    while (this.unread.start === this.unread.end) {
      const { done, value } = this.slices.next();
      if (done) return 'done';
      const { view, start, end } = value;
      const arrays = this.fieldIndices.map((index) => (isRecord(view.type) ? getFieldView(view, index) : view).array);
      this.unread = { arrays, start, end, sliceEnd: end };
    }
    const { arrays, start, end } = this.unread;
    this.unread = { arrays, start: Math.min(end, start + maxRowCount), end, sliceEnd: end };
    return { arrays, start, end: this.unread.start, sliceEnd: end };
  }
}

/** For a query that uses no field, such as `count(*)`. */
class CountingScan implements Scan {
  private remainingRowCount: number;

  constructor(rowCount: number) {
    this.remainingRowCount = rowCount;
  }

  readRows(maxRowCount: number): ScanResult {
    const end = Math.min(maxRowCount, this.remainingRowCount);
    this.remainingRowCount -= end;
    return end > 0 ? { arrays: [], start: 0, end, sliceEnd: end } : 'done';
  }
}

/** Fetches each batch while DuckDB consumes the previous one. */
class FileScan implements Scan {
  private readonly batches: AsyncIterator<Column>;
  private readonly fieldIndices: readonly number[];
  private readonly stallDetector = new StallDetector();
  private batchScan: ColumnScan | undefined = undefined;
  /** Undefined while it is being fetched. */
  private nextBatch: PromiseSettledResult<IteratorResult<Column>> | undefined = undefined;

  /** `fieldIndices` apply to the batches. */
  constructor(batches: AsyncIterator<Column>, fieldIndices: readonly number[]) {
    this.batches = batches;
    this.fieldIndices = fieldIndices;
    void this.fetchBatch();
  }

  readRows(maxRowCount: number): ScanResult {
    const rows = this.batchScan?.readRows(maxRowCount) ?? 'done';
    if (rows !== 'done') return rows;
    if (!this.nextBatch) return this.stallDetector.checkWait() < MAX_SPIN_MS ? 'retry' : 'sleep';
    if (this.nextBatch.status === 'rejected') throw this.nextBatch.reason;
    if (this.nextBatch.value.done) return 'done';
    this.batchScan = new ColumnScan(this.nextBatch.value.value, this.fieldIndices);
    void this.fetchBatch();
    return this.batchScan.readRows(maxRowCount);
  }

  private async fetchBatch(): Promise<void> {
    this.nextBatch = undefined;
    this.stallDetector.reset();
    [this.nextBatch] = await Promise.allSettled([this.batches.next()]);
  }
}

function createFileScan(file: LanepackFile, fieldIndices: readonly number[]): Scan {
  const { type } = file;
  if (fieldIndices.length === 0) {
    // This throws if the file is closed.
    file.batches({ end: 0 });
    return new CountingScan(file.length);
  }
  // The child that holds rest fields has no name that `fields` accepts.
  if (!isRecord(type) || (type.rest && fieldIndices.includes(type.names.length - 1)))
    return new FileScan(file.readBlockingBatches(), fieldIndices);
  return new FileScan(file.readBlockingBatches(fieldIndices.map((index) => type.names[index])), [
    ...fieldIndices.keys(),
  ]);
}

/** `fieldIndices` are distinct indices of the children of a record, or 0 for rows of another type. */
export const createScan = (source: Column | LanepackFile, fieldIndices: readonly number[]): Scan =>
  source instanceof Column ? new ColumnScan(source, fieldIndices) : createFileScan(source, fieldIndices);
