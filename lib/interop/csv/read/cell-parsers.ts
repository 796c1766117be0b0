// The parsers for inferred types. Each accepts only cells that its cell format reproduces exactly.

import { encodeUtf8 } from '#platform';
import { CellMatch, csvKernels, NumberFlag } from '../../../addon/csv-kernels.ts';
import { type Type, t } from '../../../types/type.ts';
import { BOOL_FORMATS, DECIMAL_COMMA_SUFFIX, swapDecimalMarks } from '../../text/cell-formats.ts';
import { createNumberFormatter, MAX_FRACTION_DIGITS, type NumberFormat } from '../../text/number-formats.ts';
import { TimeFormat } from '../../text/time-format.ts';
import type { CellVector } from './row-selection.ts';

/** Parses one column. Its type and cell format hold for all the cells that it has accepted. */
export interface CellParser {
  readonly type: Type;
  readonly cellFormat?: string;
  /** Whether every point could also be a thousands separator, as in 1.234 and 56. */
  readonly mayHaveThousandsSeparators?: boolean;
  /**
   * Writes the value of each cell whose `validity` byte is not 0, as `NumberBuffer` holds it. Returns the index of the
   * first cell that it rejects, or else `cells.length`.
   */
  parseCells(cells: CellVector, validity: Uint8Array, values: Float64Array): number;
  /** For a declared type: the end of an error message about a rejected cell. */
  describeRejection?(cell: string): string;
}

/** Fills `values` and `cells.statuses`. */
export function scanNumbers(cells: CellVector, decimalComma: boolean, values: Float64Array): void {
  const decimalMark = (decimalComma ? ',' : '.').charCodeAt(0);
  csvKernels.parseCsvNumbers(...cells.kernelArguments, decimalMark, values, 0, cells.statuses, 0);
}

const FORMAT_FLAGS = NumberFlag.shortest | NumberFlag.pointed | NumberFlag.fixed;

/** The hot loop. Skips nulls, and cells that have all of `flags` and would leave a NumberParser unchanged. */
function findNarrowingRow(
  statuses: Uint16Array,
  validity: Uint8Array,
  start: number,
  flags: number,
  fractionDigits: number,
): number {
  const mask = flags & NumberFlag.fixed ? flags | 0xff00 : flags;
  const expected = (flags | (fractionDigits << 8)) & mask;
  let row = start;
  while (row < validity.length && ((statuses[row] & mask) === expected || validity[row] === 0)) row++;
  return row;
}

class NumberParser implements CellParser {
  /** The `NumberFlag` bits that every accepted cell has. */
  private flags: number = FORMAT_FLAGS | NumberFlag.int32 | NumberFlag.thousands;
  /** Of the first cell that has digits, or -1 before that. */
  private fractionDigits = -1;
  private readonly decimalComma: boolean;

  constructor(decimalComma: boolean) {
    this.decimalComma = decimalComma;
  }

  get type(): Type {
    return this.flags & NumberFlag.int32 ? t.i32 : t.f64;
  }

  get mayHaveThousandsSeparators(): boolean {
    return !this.decimalComma && (this.flags & (NumberFlag.thousands | NumberFlag.int32)) === NumberFlag.thousands;
  }

  get cellFormat(): string {
    return this.numberFormat + (this.decimalComma ? DECIMAL_COMMA_SUFFIX : '');
  }

  private get numberFormat(): NumberFormat {
    if (this.flags & NumberFlag.shortest) return 'shortest';
    return this.flags & NumberFlag.pointed ? 'pointed' : Math.max(0, this.fractionDigits);
  }

  parseCells(cells: CellVector, validity: Uint8Array, values: Float64Array): number {
    const { statuses, length } = cells;
    scanNumbers(cells, this.decimalComma, values);
    for (let row = 0; ; row++) {
      row = findNarrowingRow(statuses, validity, row, this.flags, this.fractionDigits);
      if (row === length) return length;
      const status = statuses[row];
      const flags =
        this.flags & (status === 0 ? this.parseText(cells.getText(row), values, row) : this.getFlags(status));
      if ((flags & FORMAT_FLAGS) === 0) return row;
      this.flags = flags;
    }
  }

  private getFlags(status: number): number {
    if (this.fractionDigits < 0) this.fractionDigits = status >>> 8;
    return status >>> 8 === this.fractionDigits ? status : status & ~NumberFlag.fixed;
  }

  /** Parses a cell that the kernel left, and returns the flags of the formats that reproduce it. */
  private parseText(cell: string, values: Float64Array, row: number): number {
    const text = this.decimalComma ? swapDecimalMarks(cell) : cell;
    if (this.fractionDigits < 0 && /\d/.test(text)) {
      this.fractionDigits = Math.min(MAX_FRACTION_DIGITS, /\.(\d+)$/.exec(text)?.[1].length ?? 0);
    }
    const value = Number(text.endsWith('inf') ? text.replace('inf', 'Infinity') : text);
    // Such a cell is an identifier, even if a double can represent it.
    if (Math.abs(value) > Number.MAX_SAFE_INTEGER && /^-?\d+$/.test(text)) return 0;
    values[row] = value;
    const testFormat = (flag: number, format: NumberFormat): number =>
      this.flags & flag && createNumberFormatter(format)(value) === text ? flag : 0;
    return (
      testFormat(NumberFlag.shortest, 'shortest') |
      testFormat(NumberFlag.pointed, 'pointed') |
      testFormat(NumberFlag.fixed, Math.max(0, this.fractionDigits))
    );
  }
}

function createBoolParser(cellFormat: string): CellParser {
  const [falseText, trueText] = cellFormat.split('/').map(encodeUtf8);
  function parseCells(cells: CellVector, validity: Uint8Array, values: Float64Array): number {
    const trueMatches = cells.matchText(trueText).matches;
    for (let row = 0; row < cells.length; row++) values[row] = trueMatches[row] === CellMatch.none ? 0 : 1;
    const falseMatches = cells.matchText(falseText).matches;
    let row = 0;
    while (row < cells.length && (values[row] === 1 || falseMatches[row] !== CellMatch.none || validity[row] === 0))
      row++;
    return row;
  }
  return { type: t.bool, cellFormat, parseCells };
}

function createTimeParser(format: TimeFormat): CellParser {
  function parseCells(cells: CellVector, validity: Uint8Array, values: Float64Array): number {
    const { statuses, length } = cells;
    format.parseCells(cells.kernelArguments, format.type, values, statuses);
    let row = 0;
    while (row < length && (statuses[row] !== 0 || validity[row] === 0)) row++;
    return row;
  }
  return { type: format.type, cellFormat: format.name, parseCells };
}

/** Returns the only parser that can accept `cell`, a column's first value. */
export function createCandidateParser(cell: string, decimalComma: boolean): CellParser {
  const timeFormat = TimeFormat.detect(cell);
  if (timeFormat) return createTimeParser(timeFormat);
  const boolFormat = BOOL_FORMATS.find((format) => format.split('/').includes(cell));
  return boolFormat ? createBoolParser(boolFormat) : new NumberParser(decimalComma);
}
