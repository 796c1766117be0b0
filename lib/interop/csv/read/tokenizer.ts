import { encodeUtf8, isUtf8 } from '#platform';
import { csvKernels, ROW_FIELDS, TokenizerError } from '../../../addon/csv-kernels.ts';
import { MAX_FIELDS } from '../../../types/limits.ts';
import { createEncodingError } from '../../text/decode.ts';
import { createError } from '../../text/messages.ts';
import { BATCH_CELLS, getSharedBatch, type RowBatch } from './row-batch.ts';

export interface Dialect {
  /** One character. */
  readonly delimiter: string;
  readonly allowsQuotes: boolean;
}

export class CsvSyntaxError extends SyntaxError {}

const ERROR_MESSAGES: Record<number, string> = {
  [TokenizerError.unclosedQuote]: 'a quote is never closed',
  [TokenizerError.textAfterQuote]: 'text follows the closing quote of a cell, or a quote inside it is not doubled',
  [TokenizerError.tooManyCells]: `the row has over ${BATCH_CELLS} cells, and the maximum is ${MAX_FIELDS}`,
};

function createSyntaxError(status: number, line: number): CsvSyntaxError {
  const cause = `line ${line}: ${ERROR_MESSAGES[status]}`;
  if (status === TokenizerError.tooManyCells) return new CsvSyntaxError(cause);
  return createError(
    CsvSyntaxError,
    (option) => `${cause}. If quotes are plain text here, add ${option('quotes', false)}`,
  );
}

/** Splits UTF-8 bytes into rows and cells, and counts lines across calls. */
export class CsvTokenizer {
  /** The line number of the next row. */
  line: number;
  private readonly delimiter: Uint8Array;
  private readonly allowsQuotes: boolean;
  private readonly batch = getSharedBatch();

  constructor({ delimiter, allowsQuotes }: Dialect, firstLine: number) {
    this.delimiter = encodeUtf8(delimiter);
    this.allowsQuotes = allowsQuotes;
    this.line = firstLine;
  }

  /** Yields the complete rows of `bytes`, which must start with a row. `isFinal` says that no more input follows. */
  *tokenize(bytes: Uint8Array, isFinal: boolean): Generator<RowBatch> {
    const { batch } = this;
    for (let rest = bytes; this.fillBatch(rest, isFinal) > 0; rest = rest.subarray(batch.bytes.length)) {
      batch.setBytes(rest.subarray(0, batch.getByteOffset(batch.rowCount)));
      if (!isUtf8(batch.bytes)) throw createEncodingError('utf-8');
      this.line = batch.getLine(batch.rowCount);
      yield batch;
    }
    // The batch is shared, and must not retain a large input.
    batch.setBytes(new Uint8Array(0));
  }

  private fillBatch(bytes: Uint8Array, isFinal: boolean): number {
    const { batch, delimiter } = this;
    const { cellBounds, rowTotals } = batch;
    // biome-ignore format: one line for each array
    const result = csvKernels.tokenizeCsv(
      bytes.length, bytes, 0,
      delimiter.length, delimiter, 0,
      Number(this.allowsQuotes), Number(isFinal),
      BATCH_CELLS, cellBounds, 0,
      BATCH_CELLS, rowTotals, ROW_FIELDS * rowTotals.BYTES_PER_ELEMENT,
    );
    batch.firstLine = this.line;
    if (result < 0) throw createSyntaxError(result, batch.getLine(1));
    batch.rowCount = result;
    return result;
  }
}
