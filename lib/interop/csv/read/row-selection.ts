import { type ColumnCells, csvKernels } from '../../../addon/csv-kernels.ts';
import { BATCH_CELLS, getSharedBatch } from './row-batch.ts';

export interface CellMatches {
  readonly matches: Uint8Array;
  readonly summary: number;
}

/** The rows of a batch that go into one row group: all have the same number of cells. */
export class RowSelection {
  readonly batch = getSharedBatch();
  rowCount = 0;
  readonly batchRows: Uint32Array;
  readonly firstCellIndices: Uint32Array;
  /** Temporary output of the kernels, an element for each row. */
  readonly statuses: Uint16Array;
  readonly matches: Uint8Array;

  constructor(columnCount: number) {
    const capacity = Math.floor(BATCH_CELLS / columnCount);
    this.batchRows = new Uint32Array(capacity);
    this.firstCellIndices = new Uint32Array(capacity);
    this.statuses = new Uint16Array(capacity);
    this.matches = new Uint8Array(capacity);
  }

  /** Adds rows `[start, end)` of the batch. */
  addRows(start: number, end: number): void {
    const { batch, batchRows, firstCellIndices } = this;
    const shift = this.rowCount - start;
    this.rowCount += end - start;
    for (let row = start; row < end; row++) {
      batchRows[row + shift] = row;
      firstCellIndices[row + shift] = batch.getFirstCellIndex(row);
    }
  }
}

/** One column of a RowSelection. */
export class CellVector {
  readonly length: number;
  readonly kernelArguments: ColumnCells;
  readonly statuses: Uint16Array;
  private readonly rows: RowSelection;
  private readonly columnIndex: number;

  constructor(rows: RowSelection, columnIndex: number) {
    const { batch, rowCount, firstCellIndices } = rows;
    const { bytes, cellBounds } = batch;
    this.rows = rows;
    this.columnIndex = columnIndex;
    this.length = rowCount;
    this.statuses = rows.statuses;
    this.kernelArguments = [
      bytes.length,
      bytes,
      0,
      BATCH_CELLS,
      cellBounds,
      0,
      rowCount,
      firstCellIndices,
      0,
      columnIndex,
    ];
  }

  getText(row: number): string {
    return this.rows.batch.getCellText(this.rows.firstCellIndices[row] + this.columnIndex);
  }

  getLine(row: number): number {
    return this.rows.batch.getLine(this.rows.batchRows[row]);
  }

  /** `matches` has a CellMatch for each cell, and is valid until the next call. `summary` is their union. */
  matchText(text: Uint8Array): CellMatches {
    const matches = this.rows.matches.subarray(0, this.length);
    return { matches, summary: csvKernels.matchCsvCells(...this.kernelArguments, text.length, text, 0, matches, 0) };
  }
}
