// Quoting and formula escaping for CSV output.

import { isDecimal } from '../../text/exact-float.ts';
import { DETECTED_DELIMITERS } from '../read/dialect.ts';

export type Quote = (text: string) => string;

export const addQuotes: Quote = (text) => `"${text.replaceAll('"', '""')}"`;

/** Quotes text that contains a quote, a line break or one of `delimiters`, or that equals `nullMarker`. */
export function createQuoter(delimiters: readonly string[], nullMarker?: string): Quote {
  const escapes = delimiters.map((delimiter) => `\\u${delimiter.charCodeAt(0).toString(16).padStart(4, '0')}`);
  const special = new RegExp(`["\\r\\n${escapes.join('')}]`);
  return (text) => (text === nullMarker || special.test(text) ? addQuotes(text) : text);
}

/**
 * For cells from which a reader could detect the wrong dialect: also quotes every other common delimiter, a byte order
 * mark and Excel's `sep=`, and in a file of one column a blank cell, which would look like a blank line.
 */
export function createStrictQuoter(delimiter: string, isOnlyField: boolean, nullMarker?: string): Quote {
  // A reader of TSV detects no other delimiter if there is a tab.
  const quote = createQuoter(
    delimiter === '\t' && !isOnlyField ? [delimiter] : [delimiter, ...DETECTED_DELIMITERS],
    nullMarker,
  );
  return (text) =>
    /^(\ufeff|sep=)/i.test(text) || (isOnlyField && text.trim() === '') ? addQuotes(text) : quote(text);
}

/** Indexed by character code, which is faster than a regular expression. */
const IS_FORMULA_START = Array.from({ length: 128 }, (_, code) => '=+-@\t\r'.includes(String.fromCharCode(code)));

/** Prefixes an apostrophe to text that a spreadsheet would evaluate. */
export class FormulaEscaper {
  escapedCount = 0;

  escape(text: string): string {
    if (text === '' || !IS_FORMULA_START[text.charCodeAt(0)] || isDecimal(text.replace(',', '.'))) return text;
    this.escapedCount++;
    return `'${text}`;
  }
}
