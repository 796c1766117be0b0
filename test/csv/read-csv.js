// Runs the CSV reader in this process.

import { fromCsv } from '../../lib/csv.ts';
import { Column } from '../../lib/index.ts';
import { readCsvMetadata } from '../../lib/interop/csv/metadata.ts';
import { CsvTokenizer } from '../../lib/interop/csv/read/tokenizer.ts';

/** `input` is text or bytes. */
export const readCsv = (input, options) => fromCsv(Buffer.from(input), options);

/** A Map from each field's name to its cell format. */
export const getCellFormats = (column) => new Map(readCsvMetadata(Column.getData(column).bytes).spellings);

/** Returns rows of `{ text, isQuoted }`. The tokenizer first sees only the bytes before `splitOffset`. */
export function tokenizeCsv(bytes, dialect, splitOffset = 0) {
  const tokenizer = new CsvTokenizer(dialect, 1);
  const rows = [];
  let offset = 0;
  for (const [end, isFinal] of [
    [splitOffset, false],
    [bytes.length, true],
  ]) {
    for (const batch of tokenizer.tokenize(bytes.subarray(offset, end), isFinal)) {
      offset += batch.bytes.length;
      for (let row = 0; row < batch.rowCount; row++) {
        const firstCellIndex = batch.getFirstCellIndex(row);
        rows.push(batch.getCellTexts(row).map((text, i) => ({ text, isQuoted: batch.isQuoted(firstCellIndex + i) })));
      }
    }
  }
  return { rows, nextLine: tokenizer.line };
}
