// Compares the tokenizer with csv-parse on random text. The differential test and the fuzz target share this.
import { deepStrictEqual, ok } from 'node:assert/strict';
import { parse } from 'csv-parse/sync';
import { CsvSyntaxError } from '../../lib/interop/csv/read/tokenizer.ts';
import { tokenizeCsv } from './read-csv.js';

/** `¦` starts with the same byte as `§`. */
const FRAGMENTS = ['a', '12', 'é', '😀', '¦', 'x'.repeat(70), ',', ';', '\t', '§', ' ', '"', '""', '\n', '\r', '\r\n'];
const LINE_BREAKS = ['\r\n', '\n', '\r'];

function createText(random, delimiter) {
  const randomInt = (limit) => Math.floor(random() * limit);
  const pickRandom = (items) => items[randomInt(items.length)];
  const createList = (maxLength, create) => Array.from({ length: randomInt(maxLength + 1) }, create);
  const createCell = () => {
    const text = createList(3, () => pickRandom(FRAGMENTS)).join('');
    return randomInt(2) ? `"${text.replaceAll('"', '""')}"` : randomInt(8) ? text.replace(/^"+/, '') : text;
  };
  const text = createList(8, () => createList(5, createCell).join(delimiter) + pickRandom(LINE_BREAKS)).join('');
  return randomInt(3) ? text : [...text].slice(0, randomInt(text.length)).join('');
}

/** Returns undefined for invalid quoting. csv-parse cannot allow a quote inside an unquoted cell on its own. */
function parseWithCsvParse(text, { delimiter, allowsQuotes }) {
  const options = { delimiter, quote: allowsQuotes && '"', record_delimiter: LINE_BREAKS, relax_column_count: true };
  const cast = (cell, { quoting }) => ({ text: cell, isQuoted: quoting });
  try {
    return parse(text, { ...options, cast });
  } catch (error) {
    if (error.code === 'CSV_QUOTE_NOT_CLOSED' || error.code === 'CSV_INVALID_CLOSING_QUOTE') return undefined;
    throw error;
  }
}

/** Rewrites the two extensions that csv-parse lacks: padding after a closing quote, and a quote in an unquoted cell. */
function removeExtensions(text, delimiter) {
  const padding = delimiter === '\t' ? ' *' : '[ \\t]*';
  const cell = new RegExp(
    `(?<=^|[${delimiter}\\r\\n])(?:("(?:[^"]|"")*")${padding}(?![^${delimiter}\\r\\n])|"[^]*|([^${delimiter}\\r\\n]+))`,
    'g',
  );
  return text.replace(cell, (match, quoted, unquoted) => quoted ?? unquoted?.replaceAll('"', '\x01') ?? match);
}

/** Returns whether the text was valid CSV. */
export function checkRandomText(random) {
  const dialect = { delimiter: [',', ';', '\t', '§'][Math.floor(random() * 4)], allowsQuotes: random() < 0.85 };
  const text = createText(random, dialect.delimiter);
  const expected = parseWithCsvParse(dialect.allowsQuotes ? removeExtensions(text, dialect.delimiter) : text, dialect);
  const bytes = Buffer.from(text);
  const message = JSON.stringify({ text, ...dialect });
  let actual;
  try {
    actual = tokenizeCsv(bytes, dialect, Math.floor(random() * (bytes.length + 1)));
  } catch (error) {
    ok(error instanceof CsvSyntaxError && !expected, `${error.message} in ${message}`);
    return false;
  }
  for (const cell of expected?.flat() ?? []) cell.text = cell.text.replaceAll('\x01', '"');
  deepStrictEqual(actual.rows, expected, message);
  deepStrictEqual(actual.nextLine, text.split(/\r\n|\r|\n/).length + Number(/[^\r\n]$/.test(text)), message);
  return true;
}
