// What the parsers for declared types share. They accept any common cell format, and none is stored.
import type { Type } from '../../../types/type.ts';
import type { CellParser } from './cell-parsers.ts';
import { getWordCount, viewAsInt64 } from './column-buffer.ts';
import type { CellVector } from './row-selection.ts';

export interface ParserSteps {
  /** Takes trimmed text, and returns a value as `NumberBuffer` holds it, or undefined if the text is invalid. */
  parseText(text: string): number | bigint | undefined;
  /** Parses cells with a kernel, and sets `cells.statuses` to 0 for those that it leaves to `parseText`. */
  scan?(cells: CellVector, values: Float64Array): void;
  /** Returns undefined if the text is no value of this kind at all. */
  describeRejection?(text: string): string | undefined;
}

export const skipScan = (cells: CellVector): void => void cells.statuses.fill(0, 0, cells.length);

/** A blank cell is null. */
export function createParser(type: Type, { parseText, scan = skipScan, describeRejection }: ParserSteps): CellParser {
  const wordCount = getWordCount(type);
  function parseCells(cells: CellVector, validity: Uint8Array, values: Float64Array): number {
    const words = viewAsInt64(values);
    scan(cells, values);
    for (let row = 0; row < cells.length; row++) {
      if (validity[row] === 0 || cells.statuses[row] !== 0) continue;
      const text = cells.getText(row).trim();
      const value = text === '' ? null : parseText(text);
      if (value === undefined) return row;
      if (value === null) validity[row] = 0;
      else if (typeof value === 'number') values[row] = value;
      else for (let i = 0; i < wordCount; i++) words[wordCount * row + i] = value >> BigInt(64 * i);
    }
    return cells.length;
  }
  return {
    type,
    parseCells,
    describeRejection: (cell) => describeRejection?.(cell.trim()) ?? `is not of type ${type.name}`,
  };
}
