// Determines the column names from the first rows.

import { formatCount } from '../../../types/format-count.ts';
import { MAX_FIELDS } from '../../../types/limits.ts';
import { createError, InvalidOptionError, quoteExcerpt } from '../../text/messages.ts';
import { isRowType } from './declarations.ts';
import type { CsvOptions } from './options.ts';
import type { SampleRow } from './sample.ts';

/** The rows that are examined to tell a title from a header. */
export const HEADER_SAMPLE_ROWS = 20;

const countNonBlankCells = ({ cells }: SampleRow): number => cells.filter((cell) => cell.trim() !== '').length;

/** A title has one cell, or one followed by empty ones, and a wider row follows it. */
function checkNoTitle([first, ...later]: readonly SampleRow[]): void {
  const { cells, line } = first;
  if (countNonBlankCells(first) > 1 || (cells.length === 2 && cells[1].trim() !== '')) return;
  const header = later.find((row) => countNonBlankCells(row) > 1);
  if (!header) return;
  throw createError(SyntaxError, (option) => {
    const advice = `If line ${header.line} is the header, add ${option('skipLines', header.line - 1)}`;
    const alternative =
      cells.length === 1
        ? `if there is one column, name an unused ${option('delimiter')}`
        : `if not, ${option('skipLines', 0)}`;
    return `line ${line} looks like a title. ${advice}; ${alternative}`;
  });
}

function checkUniqueNames({ cells, line }: SampleRow): void {
  const names = new Set<string>();
  for (const name of cells) {
    if (names.has(name)) {
      const cause = name === '' ? 'two columns have no name' : `two columns are named ${quoteExcerpt(name)}`;
      throw createError(
        SyntaxError,
        (option) =>
          `line ${line}: ${cause}. If this line is not a header, add ${option('header', false)} or ${option('skipLines', line)}`,
      );
    }
    names.add(name);
  }
}

/** For a file without a header. */
export function createColumnNames(columnCount: number, type: CsvOptions['type']): readonly string[] {
  if (!isRowType(type)) return Array.from({ length: columnCount }, (_, i) => `column${i + 1}`);
  if (type.names.length === columnCount) return type.names;
  throw new InvalidOptionError(
    `the struct has ${formatCount(type.names.length, 'field')}, but the first row has ${formatCount(columnCount, 'cell')}`,
  );
}

/** `rows` has at least one row. */
export function readColumnNames(
  rows: readonly SampleRow[],
  { header = true, skipLines, type }: CsvOptions,
): readonly string[] {
  const { cells, line } = rows[0];
  if (cells.length > MAX_FIELDS) {
    throw new RangeError(`line ${line} has ${cells.length} cells, and the maximum is ${MAX_FIELDS}`);
  }
  if (cells.some((cell) => cell.includes('\0'))) {
    throw createError(
      SyntaxError,
      (option) => `line ${line} has NUL characters. If it is UTF-16, add ${option('encoding', 'utf-16le')}`,
    );
  }
  if (!header) return createColumnNames(cells.length, type);
  if (skipLines === undefined) checkNoTitle(rows);
  checkUniqueNames(rows[0]);
  return cells;
}
