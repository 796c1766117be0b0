import { allocateUninitialized, encodeUtf8, getUtf8ByteLength } from '#platform';
import type { ColumnContext } from './column-chunk.ts';
import { detectDialect } from './dialect.ts';
import { createColumnNames, HEADER_SAMPLE_ROWS, readColumnNames } from './header.ts';
import type { ReaderOptions } from './options.ts';
import { readSample } from './sample.ts';
import { CsvTable } from './table.ts';
import { CsvTokenizer } from './tokenizer.ts';

const MIN_PARSE_BYTES = 256 << 10;
const MAX_ROW_BYTES = 1 << 28;
/** Past this size, a sample is used even if it has fewer than HEADER_SAMPLE_ROWS rows. */
const MAX_SAMPLE_BYTES = 16 << 20;

const [LF, CR] = encodeUtf8('\n\r');

/** A byte order mark, and the line in which Excel names the delimiter. Both are optional. */
const PREAMBLE = /^\ufeff?(?:sep=([^"\r\n])(?:\r\n?|\n))?/i;
const MAX_PREAMBLE_BYTES = 16;

/** Reads UTF-8 CSV in chunks of any size. It does no I/O, apart from what `context.chunkStore` does. */
export class CsvReader {
  private buffer = new Uint8Array(0);
  private bufferedLength = 0;
  /** An incomplete row is parsed again only when the buffered bytes have doubled, so long rows take linear time. */
  private parseThreshold = MIN_PARSE_BYTES;
  private isAtStart = true;
  /** The line number of the buffer's start, until there is a tokenizer. */
  private line = 1;
  private body: { readonly tokenizer: CsvTokenizer; readonly table: CsvTable } | undefined = undefined;
  private options: ReaderOptions;
  private readonly context: ColumnContext;

  constructor(options: ReaderOptions, context: ColumnContext) {
    this.options = options;
    this.context = context;
  }

  get rowCount(): number {
    return this.body?.table.rowCount ?? 0;
  }

  write(chunk: Uint8Array): void {
    const length = this.bufferedLength + chunk.length;
    if (length > this.buffer.length) {
      const buffered = this.buffer.subarray(0, this.bufferedLength);
      this.buffer = allocateUninitialized(Math.ceil(1.5 * length));
      this.buffer.set(buffered);
    }
    this.buffer.set(chunk, this.bufferedLength);
    this.bufferedLength = length;
    if (length < this.parseThreshold) return;
    const consumedLength = this.parseBuffer(false);
    this.buffer.copyWithin(0, consumedLength, length);
    this.bufferedLength -= consumedLength;
    this.parseThreshold = Math.max(MIN_PARSE_BYTES, Math.min(2 * this.bufferedLength, MAX_ROW_BYTES));
    if (this.bufferedLength < MAX_ROW_BYTES) return;
    const line = this.body?.tokenizer.line ?? this.line;
    throw new RangeError(`line ${line}: a row has over ${MAX_ROW_BYTES} bytes; is a quote left open?`);
  }

  end(): CsvTable {
    this.parseBuffer(true);
    if (!this.body) throw new SyntaxError('the input has no rows and no header');
    this.body.table.end();
    return this.body.table;
  }

  /** Returns the number of bytes consumed. */
  private parseBuffer(isFinal: boolean): number {
    const bytes = this.buffer.subarray(0, this.bufferedLength);
    let offset = 0;
    if (!this.body) {
      offset = this.skipLines(bytes, this.isAtStart ? this.skipPreamble(bytes) : 0, isFinal);
      if (this.line > (this.options.skipLines ?? 0)) this.startTable(bytes.subarray(offset), isFinal);
    }
    if (!this.body) return offset;
    for (const batch of this.body.tokenizer.tokenize(bytes.subarray(offset), isFinal)) {
      this.body.table.appendBatch(batch);
      offset += batch.bytes.length;
    }
    return offset;
  }

  private skipPreamble(bytes: Uint8Array): number {
    const text = new TextDecoder('utf-8', { ignoreBOM: true }).decode(bytes.subarray(0, MAX_PREAMBLE_BYTES));
    const [preamble, delimiter] = PREAMBLE.exec(text) as RegExpExecArray;
    this.isAtStart = false;
    if (delimiter) {
      this.options = { ...this.options, delimiter: this.options.delimiter ?? delimiter };
      this.line++;
    }
    return getUtf8ByteLength(preamble);
  }

  /** Applies `skipLines`, and returns the offset reached. A CR at the end stays buffered, because an LF may follow. */
  private skipLines(bytes: Uint8Array, start: number, isFinal: boolean): number {
    const end = !isFinal && bytes.at(-1) === CR ? bytes.length - 1 : bytes.length;
    let offset = start;
    for (; offset < end && this.line <= (this.options.skipLines ?? 0); offset++) {
      if (bytes[offset] === LF || (bytes[offset] === CR && bytes[offset + 1] !== LF)) this.line++;
    }
    return offset;
  }

  /** Does nothing if more input is needed to determine the dialect and the header. */
  private startTable(bytes: Uint8Array, isFinal: boolean): void {
    const { options } = this;
    const { header = true } = options;
    const prefix = { bytes, isFinal, firstLine: this.line };
    const dialect = detectDialect(prefix, options);
    const { rows, error } = readSample(prefix, dialect, HEADER_SAMPLE_ROWS);
    if (error && rows.length === 0) throw error;
    if (!isFinal && !error && rows.length < (bytes.length < MAX_SAMPLE_BYTES ? HEADER_SAMPLE_ROWS : 1)) return;
    if (rows.length === 0 && (header || bytes.length === 0)) return;
    const names = rows.length > 0 ? readColumnNames(rows, options) : createColumnNames(1, options.type);
    const layout = { names, delimiter: dialect.delimiter, headerLine: header ? rows[0].line : 0 };
    this.body = { tokenizer: new CsvTokenizer(dialect, this.line), table: new CsvTable(layout, options, this.context) };
  }
}
