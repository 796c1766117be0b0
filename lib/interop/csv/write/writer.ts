import { encodeUtf8 } from '#platform';
import type { Column } from '../../../column/column.ts';
import { formatCount } from '../../../types/format-count.ts';
import { getValueType, hasNullSlots } from '../../../types/type.ts';
import { createFormatter, type Formatter } from '../../text/cell-formats.ts';
import { decodeBatches, type Field } from '../../text/fields.ts';
import { createJsonFormatter } from '../../text/json-text.ts';
import { createError, type FormatOption, InvalidOptionError, quoteExcerpt } from '../../text/messages.ts';
import type { CsvMetadata } from '../metadata.ts';
import { DETECTED_DELIMITERS } from '../read/dialect.ts';
import { addQuotes, createQuoter, createStrictQuoter, FormulaEscaper, type Quote } from './cells.ts';

/** The options of the CSV writer, which the library and the command share. */
export interface CsvWriteOptions {
  /** One character. The default is a comma. */
  delimiter?: string;
  /** The cell for null. The default is the one that the rows were read with, or else an empty cell. */
  null?: string;
  /** If false, no line of names is written. */
  header?: boolean;
  /** Puts `'` before text that a spreadsheet would run. By default, true unless the rows were read from CSV. */
  escapeFormulas?: boolean;
}

interface CellSettings {
  readonly delimiter: string;
  readonly nullMarker: string;
  readonly isOnlyField: boolean;
  readonly quote: Quote;
  escapeFormula(text: string): string;
}

/** Formats a value that is not null. Nested values are written as JSON. */
function createCellFormatter({ type, cellFormat, metadata }: Field, settings: CellSettings): Formatter {
  const { delimiter, nullMarker, quote, escapeFormula } = settings;
  const formatText = (text: string): string => quote(escapeFormula(text));
  const valueType = getValueType(type);
  const format = createFormatter(valueType, cellFormat, metadata);
  if (valueType.kind === 'string') return formatText;
  if (!format) {
    const formatJson = createJsonFormatter(type, metadata);
    return (value) => (typeof value === 'string' ? formatText(value) : quote(formatJson(value)));
  }
  // Base64 may start with a plus sign.
  if (valueType.kind === 'binary') return (value) => formatText(format(value));
  const isNeverQuoted = nullMarker === '' && DETECTED_DELIMITERS.includes(delimiter) && !cellFormat?.includes(',');
  return isNeverQuoted ? format : (value) => quote(format(value));
}

/** Many readers skip blank lines, so the only field has `""` for null where that cannot be mistaken for a value. */
function getNullCell({ type }: Field, { nullMarker, isOnlyField }: CellSettings): string {
  return isOnlyField && nullMarker === '' && hasNullSlots(getValueType(type)) ? addQuotes('') : nullMarker;
}

function checkNullMarker(nullMarker: string, delimiter: string): void {
  if (!nullMarker.startsWith('"') && ![delimiter, '\r', '\n'].some((character) => nullMarker.includes(character)))
    return;
  throw createError(
    InvalidOptionError,
    (option) =>
      `the null marker ${quoteExcerpt(nullMarker)} would need quotes, which mark text; choose another ${option('null')}`,
  );
}

const createSurrogateError = (subject: string): TypeError =>
  new TypeError(`${subject} has a lone surrogate, which JSON can hold but CSV cannot`);

/** Encodes rows as UTF-8 CSV. Its results may share their buffers with unrelated data. */
export class CsvWriter {
  /** The line of names, or no bytes. */
  readonly header: Uint8Array;
  private readonly fields: readonly Field[];
  private readonly formatters: readonly Formatter[];
  private readonly nullCells: readonly string[];
  private readonly terminators: readonly string[];
  private readonly escaper = new FormulaEscaper();

  /** `metadata` is undefined unless the rows were read from CSV. */
  constructor(fields: readonly Field[], options: CsvWriteOptions, metadata: CsvMetadata | undefined) {
    const {
      header = true,
      delimiter = ',',
      null: nullMarker = metadata?.null ?? '',
      escapeFormulas = !metadata,
    } = options;
    checkNullMarker(nullMarker, delimiter);
    const isOnlyField = fields.length === 1;
    const escapeFormula = (text: string): string => (escapeFormulas ? this.escaper.escape(text) : text);
    const quote =
      isOnlyField || !header
        ? createStrictQuoter(delimiter, isOnlyField, nullMarker)
        : createQuoter([delimiter], nullMarker);
    const settings = { delimiter, nullMarker, isOnlyField, quote, escapeFormula };
    this.fields = fields;
    this.formatters = fields.map((field) => createCellFormatter(field, settings));
    this.nullCells = fields.map((field) => getNullCell(field, settings));
    this.terminators = fields.map((_, i) => (i < fields.length - 1 ? delimiter : '\n'));
    const quoteName = createStrictQuoter(delimiter, isOnlyField);
    const nameCells = header ? fields.map(({ name }, i) => quoteName(escapeFormula(name)) + this.terminators[i]) : [];
    const malformed = header && fields.find(({ name }) => !name.isWellFormed());
    if (malformed) throw createSurrogateError(`The name ${JSON.stringify(malformed.name)}`);
    this.header = encodeUtf8(nameCells.join(''));
  }

  *encodeRows(rows: Column): Generator<Uint8Array> {
    for (const columns of decodeBatches(rows, this.fields)) {
      const text = this.formatRows(columns);
      if (!text.isWellFormed()) throw createSurrogateError(this.describeMalformedText(columns));
      yield encodeUtf8(text);
    }
  }

  getNotes(option: FormatOption): string[] {
    if (this.escaper.escapedCount === 0) return [];
    const cells = formatCount(this.escaper.escapedCount, 'cell');
    return [`put ' before ${cells} that a spreadsheet would run; ${option('escapeFormulas', false)} turns that off`];
  }

  /** Nested values are JSON, which escapes a lone surrogate. */
  private describeMalformedText(columns: readonly unknown[][]): string {
    const isMalformed = (value: unknown): boolean => typeof value === 'string' && !value.isWellFormed();
    const field = this.fields.find((_, i) => columns[i].some(isMalformed));
    return field ? `Field ${JSON.stringify(field.name)}` : 'The null marker or the delimiter';
  }

  private formatRows(columns: readonly unknown[][]): string {
    const { formatters, nullCells, terminators } = this;
    let text = '';
    for (let row = 0; row < columns[0].length; row++) {
      for (let i = 0; i < columns.length; i++) {
        const value = columns[i][row];
        text += (value == null ? nullCells[i] : formatters[i](value as never)) + terminators[i];
      }
    }
    return text;
  }
}
