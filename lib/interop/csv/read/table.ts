import { formatCount } from '../../../types/format-count.ts';
import { ROW_GROUP_BYTES, ROW_GROUP_ROWS } from '../../../types/limits.ts';
import { createError, type Message } from '../../text/messages.ts';
import { CsvColumn } from './column.ts';
import type { ColumnContext } from './column-chunk.ts';
import { isRowType, resolveDeclarations } from './declarations.ts';
import type { CsvOptions } from './options.ts';
import type { RowBatch } from './row-batch.ts';
import { CellVector, RowSelection } from './row-selection.ts';

/** A row's uncompressed size is estimated as its text plus this much for each cell: a number or an offset. */
const CELL_OVERHEAD_BYTES = 4;

export interface TableLayout {
  readonly names: readonly string[];
  readonly delimiter: string;
  /** 0 if there is no header. */
  readonly headerLine: number;
}

/** Distributes the rows of a CSV file to its columns, and splits them into row groups. */
export class CsvTable {
  readonly columns: readonly CsvColumn[];
  readonly layout: TableLayout;
  readonly options: CsvOptions;
  readonly rowGroupLengths: number[] = [];
  rowCount = 0;
  /** The rows that consist only of delimiters. */
  emptyRowCount = 0;
  /** The first row that spans lines which would each be a complete row if quotes were plain text. */
  ambiguousLines: { readonly first: number; readonly last: number } | undefined = undefined;
  private rowGroupLength = 0;
  private rowGroupBytes = 0;
  private readonly selection: RowSelection;

  constructor(layout: TableLayout, options: CsvOptions, context: ColumnContext) {
    const { names } = layout;
    const declaredTypes = resolveDeclarations(options.type ?? [], names);
    const settings = {
      nullMarker: options.null ?? '',
      decimalComma: options.decimalComma ?? false,
      isOnlyColumn: names.length === 1,
      isTypeExact: isRowType(options.type),
      capacity: Math.min(ROW_GROUP_ROWS, Math.floor(ROW_GROUP_BYTES / (CELL_OVERHEAD_BYTES * names.length)) + 1),
    };
    this.selection = new RowSelection(names.length);
    this.layout = layout;
    this.options = options;
    this.columns = names.map((name, i) => new CsvColumn(name, declaredTypes[i], settings, context));
  }

  appendBatch(batch: RowBatch): void {
    for (let row = 0; row < batch.rowCount;) {
      const isBelowHeader = batch.getLine(row) > this.layout.headerLine;
      const end = isBelowHeader ? this.findIrregularRow(batch, row) : row;
      if (end > row) this.selectRows(batch, row, end);
      else this.appendRow(batch, row);
      row = Math.max(end, row + 1);
    }
    this.flushSelection();
  }

  end(): void {
    if (this.rowGroupLength > 0) this.closeRowGroup();
    for (const column of this.columns) column.end();
  }

  /** The hot loop. Returns the first row from `start` that needs a check of `appendRow`, or else the row count. */
  private findIrregularRow(batch: RowBatch, start: number): number {
    const columnCount = this.columns.length;
    const end = Math.min(batch.rowCount, start + ROW_GROUP_ROWS - this.rowGroupLength);
    const maxByteOffset = batch.getByteOffset(start) + ROW_GROUP_BYTES - this.rowGroupBytes;
    const rowOverhead = CELL_OVERHEAD_BYTES * columnCount;
    let row = start;
    for (; row < end && batch.getByteOffset(row) + rowOverhead * (row - start) <= maxByteOffset; row++) {
      if (batch.getCellCount(row) !== columnCount || batch.getLine(row + 1) !== batch.getLine(row) + 1) break;
      if (columnCount > 1 && batch.getByteLength(row) <= columnCount + 1) break;
    }
    return row;
  }

  private appendRow(batch: RowBatch, row: number): void {
    const columnCount = this.columns.length;
    const line = batch.getLine(row);
    if (batch.getLine(row + 1) > line + 1) this.checkMultilineRow(batch, row);
    if (line <= this.layout.headerLine) return;
    if (batch.getCellCount(row) !== columnCount) {
      if (batch.isBlank(row)) return;
      throw this.createCellCountError(batch.getCellCount(row), line);
    }
    if (this.rowGroupLength === ROW_GROUP_ROWS || this.rowGroupBytes > ROW_GROUP_BYTES) this.closeRowGroup();
    const mayBeEmpty = columnCount > 1 && batch.getByteLength(row) <= columnCount + 1;
    if (mayBeEmpty && batch.getCellTexts(row).join('') === '') this.emptyRowCount++;
    this.selectRows(batch, row, row + 1);
  }

  private selectRows(batch: RowBatch, start: number, end: number): void {
    const rowCount = end - start;
    const overhead = CELL_OVERHEAD_BYTES * this.columns.length * rowCount;
    this.selection.addRows(start, end);
    this.rowGroupBytes += batch.getByteOffset(end) - batch.getByteOffset(start) + overhead;
    this.rowGroupLength += rowCount;
    this.rowCount += rowCount;
  }

  private flushSelection(): void {
    const { selection } = this;
    if (selection.rowCount === 0) return;
    for (const [i, column] of this.columns.entries()) column.appendCells(new CellVector(selection, i));
    selection.rowCount = 0;
  }

  private closeRowGroup(): void {
    this.flushSelection();
    for (const column of this.columns) column.closeChunk();
    this.rowGroupLengths.push(this.rowGroupLength);
    this.rowGroupLength = this.rowGroupBytes = 0;
  }

  /** Most TSV writers never quote, so there a quote at the start of one cell and the end of another may be text. */
  private checkMultilineRow(batch: RowBatch, row: number): void {
    const { delimiter, names } = this.layout;
    if (this.options.quotes || this.ambiguousLines || (names.length === 1 && delimiter !== '\t')) return;
    const lines = batch.getText(batch.getByteOffset(row), batch.getByteOffset(row + 1)).split(/[\r\n]+/);
    if (!lines.every((text) => text.split(delimiter).length === names.length || text.trim() === '')) return;
    const [first, last] = [batch.getLine(row), batch.getLine(row + 1) - 1];
    this.ambiguousLines = { first, last };
    if (delimiter === '\t') throw createError(SyntaxError, describeAmbiguousLines(this.ambiguousLines));
  }

  private createCellCountError(cellCount: number, line: number): Error {
    const cause = `line ${line} has ${formatCount(cellCount, 'cell')}, but the first has ${this.columns.length}`;
    if (this.rowCount === 0) {
      return createError(
        SyntaxError,
        (option) => `${cause}. If there are title lines above the header, add ${option('skipLines')}`,
      );
    }
    return new SyntaxError(
      cellCount > this.columns.length ? `${cause}. A cell that holds the delimiter needs quotes` : cause,
    );
  }
}

export const describeAmbiguousLines =
  ({ first, last }: { first: number; last: number }): Message =>
  (option) =>
    `line ${first}: quotes join lines ${first} to ${last} into one row, but each line is also a complete row. ` +
    `Add ${option('quotes', false)} if the quotes are plain text, or ${option('quotes', true)} if they enclose a cell`;
