import { encodeUtf8 } from '#platform';
import { CellMatch } from '../../../addon/csv-kernels.ts';
import { withScratch } from '../../../addon/scratch.ts';
import type { WritableChunk } from '../../../serde/writable-chunk.ts';
import { stripNullable, type Type, t } from '../../../types/type.ts';
import { createFormatter, type Formatter } from '../../text/cell-formats.ts';
import { quoteExcerpt } from '../../text/messages.ts';
import { type CellParser, createCandidateParser } from './cell-parsers.ts';
import { getWordCount, NumberBuffer, reserveElements, TextBuffer } from './column-buffer.ts';
import {
  type ColumnContext,
  convertChunk,
  createNullChunk,
  loadChunk,
  type StoredChunk,
  storeChunk,
} from './column-chunk.ts';
import { createDeclaredParser } from './declared-types.ts';
import type { CellMatches, CellVector } from './row-selection.ts';

export interface ColumnSettings {
  readonly nullMarker: string;
  readonly decimalComma: boolean;
  readonly isOnlyColumn: boolean;
  /** A declared type is the column's final type, so a cell can be null only if that type is nullable. */
  readonly isTypeExact: boolean;
  /** The maximum number of rows in a row group. */
  readonly capacity: number;
}

/** The cell that made a column text. */
export interface TextCause {
  readonly cell: string;
  readonly line: number;
  readonly kind: 'first value' | 'outlier' | 'quoted null marker';
}

/** Sets a validity byte to 0 where the match has one of the `CellMatch` bits in `nullMatches`, and otherwise to 1. */
function writeValidity({ matches, summary }: CellMatches, nullMatches: number, validity: Uint8Array): void {
  if ((summary & nullMatches) === 0) validity.fill(1);
  else for (let row = 0; row < matches.length; row++) validity[row] = ((matches[row] & nullMatches) - 1) >>> 31;
}

/**
 * One column of a CSV file. Its first value selects a parser, and the first cell that the parser rejects makes the
 * column text. The parser's cell format then restores the earlier cells.
 *
 * A quoted null marker is text. The exception is a typed column in which quoting distinguishes nothing, because every
 * cell is quoted. So while a column is typed, either all of its nulls were quoted or none was.
 */
export class CsvColumn {
  readonly name: string;
  /** Undefined for text, and before the first value. */
  parser: CellParser | undefined = undefined;
  textCause: TextCause | undefined = undefined;
  private buffer: NumberBuffer | TextBuffer;
  /** A byte for each row of the open row group, which is 0 for null. */
  private validity = new Uint8Array(0);
  private bufferedRowCount = 0;
  private readonly chunks: StoredChunk[] = [];
  private readonly nullMarker: Uint8Array;
  /** The line of the first quoted null marker that was taken as null. */
  private quotedNullLine: number | undefined = undefined;
  private hasUnquotedCell = false;
  /** Maps a value or null from before the column became text to its value as text. */
  private restoreCell: (value: unknown) => unknown = (value) => value;
  private readonly declaredType: Type | undefined;
  private readonly allowsNulls: boolean;
  private readonly settings: ColumnSettings;
  private readonly context: ColumnContext;

  constructor(name: string, declaredType: Type | undefined, settings: ColumnSettings, context: ColumnContext) {
    this.name = name;
    this.settings = settings;
    this.context = context;
    this.declaredType = declaredType;
    this.allowsNulls = !settings.isTypeExact || declaredType?.kind === 'nullable';
    this.parser = declaredType && createDeclaredParser(stripNullable(declaredType), settings.decimalComma);
    this.buffer =
      declaredType && !this.parser
        ? new TextBuffer(settings.capacity)
        : new NumberBuffer(settings.capacity, getWordCount(this.parser?.type));

    this.nullMarker = encodeUtf8(settings.nullMarker);
  }

  /** Final after `end`. */
  get type(): Type {
    const { valueType } = this;
    const restoresNulls = this.restoreCell(null) !== null;
    const hasNulls = this.chunks.some(
      (chunk) => chunk.nullCount > 0 && (chunk.valueType === valueType || !restoresNulls),
    );
    return hasNulls || this.declaredType?.kind === 'nullable' ? t.nullable(valueType) : valueType;
  }

  private get valueType(): Type {
    return this.parser?.type ?? t.string;
  }

  appendCells(cells: CellVector): void {
    const [start, end] = [this.bufferedRowCount, this.bufferedRowCount + cells.length];
    this.validity = reserveElements(this.validity, end, this.settings.capacity);
    const validity = this.validity.subarray(start, end);
    if (this.buffer instanceof NumberBuffer) {
      this.textCause = this.parseCells(cells, validity, this.buffer.reserveRows(start, end));
      if (this.textCause) this.convertToText(this.buffer);
      if (!this.allowsNulls) this.checkNoNulls(cells, validity);
    }
    if (this.buffer instanceof TextBuffer) {
      if (this.allowsNulls) writeValidity(cells.matchText(this.nullMarker), CellMatch.unquoted, validity);
      else validity.fill(1);
      this.buffer.appendCells(cells, validity);
    }
    this.bufferedRowCount += cells.length;
  }

  closeChunk(): void {
    const { buffer, parser, context } = this;
    const validity = this.validity.subarray(0, this.bufferedRowCount);
    if (buffer instanceof TextBuffer) {
      this.chunks.push(storeChunk(buffer.toArray(validity), t.string, context));
      buffer.clear();
    } else if (parser) {
      this.chunks.push(withScratch(() => storeChunk(buffer.toArray(parser.type, validity), parser.type, context)));
    } else this.chunks.push(createNullChunk(validity.length));
    this.bufferedRowCount = 0;
  }

  /** Call after the last `closeChunk`. A column without values is text. */
  end(): void {
    if (this.buffer instanceof NumberBuffer && !this.parser) this.convertToText(this.buffer);
  }

  /** Returns a column chunk under the column's final type. */
  getChunk(rowGroupIndex: number): WritableChunk {
    const chunk = this.chunks[rowGroupIndex];
    if (chunk.valueType === this.valueType) return loadChunk(chunk, this.context);
    return convertChunk(chunk, this.valueType, this.restoreCell, this.context);
  }

  /** Returns undefined if the cells fit a type. */
  private parseCells(cells: CellVector, validity: Uint8Array, values: Float64Array): TextCause | undefined {
    const { nullMarker, isOnlyColumn } = this.settings;
    const { matches, summary } = cells.matchText(this.nullMarker);
    writeValidity({ matches, summary }, CellMatch.unquoted | CellMatch.quoted, validity);
    const quotedNullRow = summary & CellMatch.quoted ? matches.indexOf(CellMatch.quoted) : -1;
    const quotedNullLine = this.quotedNullLine ?? (quotedNullRow < 0 ? undefined : cells.getLine(quotedNullRow));
    // In a file of one column, writers quote an empty null even among unquoted values, to avoid a blank line.
    const ignoresValues = isOnlyColumn && nullMarker === '';
    this.hasUnquotedCell ||= (summary & (ignoresValues ? CellMatch.unquoted : CellMatch.unquotedCell)) !== 0;
    const cause = this.parseValues(cells, validity, values);
    if (cause) return cause;
    if (quotedNullLine !== undefined && this.hasUnquotedCell && !this.declaredType) {
      return { cell: nullMarker, line: quotedNullLine, kind: this.parser ? 'quoted null marker' : 'first value' };
    }
    this.quotedNullLine = quotedNullLine;
    return undefined;
  }

  private parseValues(cells: CellVector, validity: Uint8Array, values: Float64Array): TextCause | undefined {
    const firstRow = validity.indexOf(1);
    if (firstRow < 0) return undefined;
    const parser = this.parser ?? createCandidateParser(cells.getText(firstRow), this.settings.decimalComma);
    const row = parser.parseCells(cells, validity, values);
    if (row > firstRow) this.parser = parser;
    if (row === cells.length) return undefined;
    const cell = cells.getText(row);
    if (this.declaredType) throw this.createCellError(cells, row, `${parser.describeRejection?.(cell)}`);
    const isOutlier = this.parser !== undefined || this.areLaterValuesTyped(cells, validity.with(row, 0), values);
    return { cell, line: cells.getLine(row), kind: isOutlier ? 'outlier' : 'first value' };
  }

  private checkNoNulls(cells: CellVector, validity: Uint8Array): void {
    const row = validity.indexOf(0);
    if (row >= 0) throw this.createCellError(cells, row, `is null, but ${this.valueType.name} is not nullable`);
  }

  private createCellError(cells: CellVector, row: number, problem: string): Error {
    const location = `line ${cells.getLine(row)}, column ${quoteExcerpt(this.name)}`;
    return new TypeError(`${location}: ${quoteExcerpt(cells.getText(row))} ${problem}`);
  }

  /** True if a row of units or a placeholder comes before typed values. `validity` excludes that first cell. */
  private areLaterValuesTyped(cells: CellVector, validity: Uint8Array, values: Float64Array): boolean {
    const nextRow = validity.indexOf(1);
    if (nextRow < 0) return false;
    const parser = createCandidateParser(cells.getText(nextRow), this.settings.decimalComma);
    return parser.parseCells(cells, validity, values) === cells.length;
  }

  private convertToText(numbers: NumberBuffer): void {
    const { parser, valueType, validity } = this;
    const format = createFormatter(valueType, parser?.cellFormat) as Formatter;
    const nullValue = this.quotedNullLine === undefined ? null : this.settings.nullMarker;
    const restoreCell = (value: unknown): string | null => (value === null ? nullValue : format(value as never));
    const values = numbers.getValues(valueType);
    const texts = new TextBuffer(this.settings.capacity);
    for (let row = 0; row < this.bufferedRowCount; row++) {
      const text = restoreCell(validity[row] === 0 ? null : values[row]);
      validity[row] = text === null ? 0 : 1;
      if (text !== null) texts.appendText(text);
    }
    this.restoreCell = restoreCell;
    this.buffer = texts;
    this.parser = undefined;
  }
}
