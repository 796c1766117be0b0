// Notes on decisions of the reader that a user may not expect.

import { formatCount } from '../../../types/format-count.ts';
import { isDecimal } from '../../text/exact-float.ts';
import { type FormatOption, quoteExcerpt } from '../../text/messages.ts';
import type { CsvColumn, TextCause } from './column.ts';
import { type CsvTable, describeAmbiguousLines } from './table.ts';
import { parseDateTime, parseTimeOfDay } from './time-text.ts';

const MAX_COLUMN_NOTES = 5;

const looksNumeric = (cell: string): boolean => /^\s*[-+]?[.,]?\d[\d.,]*(e[-+]?\d+)?\s*$/i.test(cell);

const MONTH_NAME = /\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\p{L}{0,6}\b/iu;

/** A number, an amount or a date in an unsupported format. */
const looksTyped = (cell: string): boolean =>
  cell.length < 40 &&
  (cell === 'NA' ||
    suggestType(cell) !== undefined ||
    looksNumeric(cell) ||
    (/\p{Nd}/u.test(cell) && !/\p{L}/u.test(cell.replace(MONTH_NAME, ''))));

/** A declared type that accepts the cell, unless the cell is more likely an identifier. */
function suggestType(cell: string): string | undefined {
  if (cell.length >= 40) return undefined;
  if (looksNumeric(cell)) return isDecimal(cell.trim()) && !/^(0\d+|\d{16,})$/.test(cell) ? 'f64' : undefined;
  if (/^[01]?\d:|^2[0-3]:/.test(cell) && parseTimeOfDay(cell) !== undefined) return 'time';
  const dateTime = parseDateTime(cell);
  return dateTime && (dateTime.hasZone ? 'timestamp(us,UTC)' : 'timestamp');
}

function suggestOption(name: string, { cell, kind }: TextCause, option: FormatOption): string {
  if (kind === 'quoted null marker') return `; a quoted cell is not null unless ${option('type')} declares the type`;
  if (/^(na|n\/a|#n\/a|nan|null|none|nil|\\n|-|\?|\.)$/i.test(cell)) return `; for nulls, add ${option('null', cell)}`;
  if (/^-?\d+,\d+$/.test(cell)) return `; if that is a fraction, add ${option('decimalComma', true)}`;
  const type = suggestType(cell);
  return type ? `; for ${type === 'f64' ? 'numbers' : 'times'}, add ${option('type', { [name]: type })}` : '';
}

function getColumnNotes({ name, textCause, parser }: CsvColumn, delimiter: string, option: FormatOption): string[] {
  const column = `column ${quoteExcerpt(name)}`;
  if (delimiter === ';' && parser?.mayHaveThousandsSeparators) {
    const advice = `if its points are thousands separators, add ${option('decimalComma', true)}`;
    return [`${column} was read as fractions; ${advice}`];
  }
  if (!textCause || (textCause.kind === 'first value' && !looksTyped(textCause.cell))) return [];
  const cause = `to keep ${quoteExcerpt(textCause.cell)} on line ${textCause.line} as it is`;
  return [`${column} stays text, ${cause}${suggestOption(name, textCause, option)}`];
}

export function getTableNotes(table: CsvTable, option: FormatOption): string[] {
  const { columns, layout, emptyRowCount, ambiguousLines } = table;
  const notes = columns.flatMap((column) => getColumnNotes(column, layout.delimiter, option));
  if (notes.length > MAX_COLUMN_NOTES + 1) {
    notes.push(`similar notes apply to ${notes.splice(MAX_COLUMN_NOTES).length} more columns`);
  }
  if (layout.names.filter(looksTyped).length >= columns.length / 2) {
    notes.push(`the first line was read as the header; if it is data, add ${option('header', false)}`);
  }
  const paddedName = layout.names.find((name) => name !== name.trim());
  if (paddedName) notes.push(`spaces around names and cells are kept, as in ${quoteExcerpt(paddedName)}`);
  if (columns.length > 1 && layout.names.at(-1) === '') {
    notes.push('the header ends with a delimiter, so the last column has the name ""');
  }
  if (emptyRowCount > 0) notes.push(`kept ${formatCount(emptyRowCount, 'row')} in which every cell is empty`);
  if (ambiguousLines) notes.push(describeAmbiguousLines(ambiguousLines)(option));
  return notes;
}
