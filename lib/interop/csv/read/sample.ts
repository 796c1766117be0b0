// The first rows of a file as strings, from which the delimiter and the header are determined.
import type { RowBatch } from './row-batch.ts';
import { CsvSyntaxError, CsvTokenizer, type Dialect } from './tokenizer.ts';

const MAX_SAMPLE_ROWS = 200;

export interface SampleRow {
  readonly line: number;
  readonly cellCount: number;
  /** Empty after the first `textRowCount` rows. */
  readonly cells: readonly string[];
}

export interface Sample {
  /** Without blank lines. */
  readonly rows: readonly SampleRow[];
  /** The error that ended the sample early. */
  readonly error?: CsvSyntaxError;
  /** Whether an unquoted cell among those converted to strings contains a quote. */
  readonly hasStrayQuote: boolean;
}

/** The start of the input. */
export interface Prefix {
  readonly bytes: Uint8Array;
  readonly isFinal: boolean;
  readonly firstLine: number;
}

function* iterateRows({ bytes, isFinal, firstLine }: Prefix, dialect: Dialect): Generator<[RowBatch, number]> {
  for (const batch of new CsvTokenizer(dialect, firstLine).tokenize(bytes, isFinal)) {
    for (let row = 0; row < batch.rowCount; row++) {
      if (!batch.isBlank(row) || batch.isQuoted(batch.getFirstCellIndex(row))) yield [batch, row];
    }
  }
}

export function readSample(prefix: Prefix, dialect: Dialect, textRowCount: number): Sample {
  const rows: SampleRow[] = [];
  let hasStrayQuote = false;
  try {
    for (const [batch, row] of iterateRows(prefix, dialect).take(MAX_SAMPLE_ROWS)) {
      const cells = rows.length < textRowCount ? batch.getCellTexts(row) : [];
      const firstCellIndex = batch.getFirstCellIndex(row);
      hasStrayQuote ||= cells.some((cell, i) => cell.includes('"') && !batch.isQuoted(firstCellIndex + i));
      rows.push({ line: batch.getLine(row), cellCount: batch.getCellCount(row), cells });
    }
  } catch (error) {
    if (error instanceof CsvSyntaxError) return { rows, error, hasStrayQuote };
    throw error;
  }
  return { rows, hasStrayQuote };
}
