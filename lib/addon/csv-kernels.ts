import { operations } from './load.ts';
import type { BufferArgs } from './memory-kernels.ts';

type SizedArray = [length: number, ...data: BufferArgs];

/** Row `i` has the cell at index `firstCellIndices[i] + columnIndex` of `cellBounds`. */
export type ColumnCells = [
  ...bytes: SizedArray,
  ...cellBounds: SizedArray,
  ...firstCellIndices: SizedArray,
  columnIndex: number,
];

/** Set in a cell's start offset if it is quoted, and in its end offset if it contains doubled quotes. */
export const CELL_FLAG = 2 ** 31;

/** The u32 totals that `tokenizeCsv` writes for each row: cells, bytes and lines up to the row's end. */
export const ROW_FIELDS = 3;

export const TokenizerError = { unclosedQuote: -1, textAfterQuote: -2, tooManyCells: -3 } as const;

/** Bits. `unquotedCell` is only in the result of `matchCsvCells`, and says that any cell is unquoted. */
export const CellMatch = { none: 0, unquoted: 1, quoted: 2, unquotedCell: 4 } as const;

/** What `parseCsvTimes` writes: units since 1970 as i64 or as a double, days as a double, or units since midnight. */
export const TimeOutput = { timestamp: 0, doubleTimestamp: 1, doubleDays: 2, timeOfDay: 3 } as const;

/** The low byte of a status from `parseCsvNumbers`. The high byte is the cell's number of fraction digits. */
export const NumberFlag = {
  /** The cell is the value as JS prints it. */
  shortest: 1,
  /** The cell is the value as Python prints a float. */
  pointed: 2,
  /** The cell is `value.toFixed(fractionDigits)`. */
  fixed: 4,
  int32: 8,
  /** The decimal mark, if any, could be a thousands separator, as in 1.234. */
  thousands: 16,
} as const;

/** Statuses are u16, and are 0 for a cell that the kernel did not parse. Booleans are passed as 0 or 1. */
interface CsvKernels {
  /**
   * Writes the start and end offset of each cell, and ROW_FIELDS totals for each row. Returns the number of complete
   * rows, or a TokenizerError if the first row is invalid; that row's line total then excludes the invalid cell.
   */
  tokenizeCsv(
    ...args: [
      ...bytes: SizedArray,
      ...delimiter: SizedArray,
      allowsQuotes: number,
      isFinal: number,
      ...cellBounds: SizedArray,
      ...rowEnds: SizedArray,
    ]
  ): number;
  /** Writes a CellMatch byte for each cell. Returns their union. */
  matchCsvCells(...args: [...ColumnCells, ...text: SizedArray, ...matches: BufferArgs]): number;
  /**
   * Appends each cell whose validity byte is not 0 to `data`, from `offsets[0]`, and writes the u32 end offsets after
   * that one. Returns the number of cells appended, or -1 if `data` is too small.
   */
  copyCsvTexts(...args: [...ColumnCells, ...validity: BufferArgs, ...offsets: BufferArgs, ...data: SizedArray]): number;
  /** Writes doubles. Leaves exponents, -0, magnitudes below 1e-4 and over 18 significant digits to the caller. */
  parseCsvNumbers(...args: [...ColumnCells, decimalMark: number, ...values: BufferArgs, ...statuses: BufferArgs]): void;
  /** In `pattern`, `#` matches a digit. A unit is `10 ** -unitDigits` seconds, and `output` is a TimeOutput. */
  parseCsvTimes(
    ...args: [
      ...ColumnCells,
      ...pattern: SizedArray,
      unitDigits: number,
      output: number,
      ...values: BufferArgs,
      ...statuses: BufferArgs,
    ]
  ): void;
}

export const csvKernels = operations as CsvKernels;
