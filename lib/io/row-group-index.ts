import { StepSizer, type Steps } from '../async/steps.ts';
import type { FooterReader } from '../serde/footer.ts';
import type { RowGroup } from '../serde/row-group.ts';
import type { CheckedSource } from './source.ts';

/** Rows `[start, end)` of a row group. */
export interface RowGroupRange {
  readonly rowGroup: RowGroup;
  readonly start: number;
  readonly end: number;
  /** In a table of several files, the one that has this row group. */
  readonly source?: CheckedSource;
}

/** Consecutive row groups, by their row indices. */
export class RowGroupIndex {
  /** The index of the first row of each row group, and then the row count. */
  private readonly rowOffsets: readonly number[];
  private readonly getRowGroup: (index: number) => RowGroup;

  private constructor(rowOffsets: readonly number[], getRowGroup: (index: number) => RowGroup) {
    this.rowOffsets = rowOffsets;
    this.getRowGroup = getRowGroup;
  }

  static fromRowGroups(rowGroups: readonly RowGroup[]): RowGroupIndex {
    const rowOffsets = [0];
    for (const [i, { length }] of rowGroups.entries()) rowOffsets.push(rowOffsets[i] + length);
    return new RowGroupIndex(rowOffsets, (index) => rowGroups[index]);
  }

  /** Keeps three numbers for each row group. Its objects would take a kilobyte, and slow every garbage collection. */
  static *fromFooter(footer: FooterReader): Steps<RowGroupIndex> {
    yield;
    const rowOffsets = [0];
    const footerOffsets: number[] = [];
    const fileOffsets: number[] = [];
    yield* new StepSizer().forEachRow(footer.rowGroupCount, (i) => {
      footerOffsets.push(footer.reader.byteOffset);
      fileOffsets.push(footer.fileOffset);
      rowOffsets.push(rowOffsets[i] + footer.readRowGroup().length);
    });
    footer.finish();
    return new RowGroupIndex(rowOffsets, (index) => {
      footer.reader.byteOffset = footerOffsets[index];
      footer.fileOffset = fileOffsets[index];
      return footer.readRowGroup();
    });
  }

  get rowCount(): number {
    return this.rowOffsets[this.rowOffsets.length - 1];
  }

  /** The row groups that hold any of rows `[start, end)`, which may extend beyond these in both directions. */
  *findRowGroups(start: number, end: number): Generator<RowGroupRange> {
    const { rowOffsets } = this;
    for (let i = this.findIndex(start); i + 1 < rowOffsets.length && rowOffsets[i] < end && start < end; i++) {
      const [firstRow, endRow] = [rowOffsets[i], rowOffsets[i + 1]];
      yield {
        rowGroup: this.getRowGroup(i),
        start: Math.max(start - firstRow, 0),
        end: Math.min(end, endRow) - firstRow,
      };
    }
  }

  /** The last index whose row offset is at most `row`, or 0. */
  private findIndex(row: number): number {
    let [low, high] = [0, this.rowOffsets.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >>> 1;
      if (this.rowOffsets[middle] <= row) low = middle;
      else high = middle - 1;
    }
    return low;
  }
}
