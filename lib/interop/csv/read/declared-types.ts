// The parsers for declared numbers and booleans.

import { NumberFlag } from '../../../addon/csv-kernels.ts';
import { getDecimalLimit, scaleDecimal } from '../../../types/decimal.ts';
import { type NumberType, NumericKind } from '../../../types/numbers.ts';
import type { DecimalType, Type } from '../../../types/type.ts';
import { swapDecimalMarks } from '../../text/cell-formats.ts';
import { isDecimal, preservesDigits, roundToType } from '../../text/exact-float.ts';
import { type CellParser, scanNumbers } from './cell-parsers.ts';
import { getWordCount, viewAsInt64 } from './column-buffer.ts';
import { createParser, skipScan } from './declared-parser.ts';
import { createDeclaredTimeParser } from './declared-times.ts';
import type { CellVector } from './row-selection.ts';

const BOOL_VALUES = new Map(Object.entries({ true: 1, yes: 1, 1: 1, false: 0, no: 0, 0: 0 }));

/** A float of each byte width preserves this many significant digits. */
const EXACT_DIGITS: Record<number, number> = { 2: 3, 4: 6, 8: 15 };

const normalizeMarks = (text: string, decimalComma: boolean): string => (decimalComma ? swapDecimalMarks(text) : text);

function createFloatParser(type: NumberType, decimalComma: boolean): CellParser {
  const round = (text: string): number => roundToType(Number(text), type);
  const maxSignificand = 10 ** EXACT_DIGITS[type.byteWidth];
  return createParser(type, {
    parseText(cell) {
      const text = normalizeMarks(cell, decimalComma);
      if (/^[-+]?(nan|inf|infinity)$/i.test(text)) return Number(text.replace(/inf.*/i, 'Infinity'));
      return isDecimal(text) && preservesDigits(text, round(text)) ? round(text) : undefined;
    },
    scan(cells, values) {
      scanNumbers(cells, decimalComma, values);
      if (type.byteWidth === 8) return;
      const { statuses } = cells;
      for (let row = 0; row < cells.length; row++)
        if (Math.abs(values[row]) * 10 ** (statuses[row] >>> 8) >= maxSignificand) statuses[row] = 0;
    },
    describeRejection(cell) {
      const text = normalizeMarks(cell, decimalComma);
      return isDecimal(text) ? `would be rounded to ${round(text)} as ${type.name}` : undefined;
    },
  });
}

function createIntegerParser(type: NumberType, decimalComma: boolean): CellParser {
  const bitWidth = 8 * type.byteWidth;
  const min = type.numericKind === NumericKind.signed ? -(1n << BigInt(bitWidth - 1)) : 0n;
  const max = min + (1n << BigInt(bitWidth)) - 1n;
  const [minNumber, maxNumber] = [Number(min), Number(max)];
  return createParser(type, {
    parseText(text) {
      const digits = /^([-+]?\d{1,40})(\.0*)?$/.exec(normalizeMarks(text, decimalComma))?.[1];
      const value = digits === undefined ? undefined : BigInt(digits);
      if (value === undefined || value < min || value > max) return undefined;
      return bitWidth === 64 ? value : Number(value);
    },
    scan(cells, values) {
      const { statuses } = cells;
      const int64Values = viewAsInt64(values);
      scanNumbers(cells, decimalComma, values);
      for (let row = 0; row < cells.length; row++) {
        const isInteger = statuses[row] >>> 8 === 0 && (statuses[row] & NumberFlag.fixed) !== 0;
        if (!isInteger || values[row] < minNumber || values[row] > maxNumber) statuses[row] = 0;
        else if (bitWidth === 64) int64Values[row] = BigInt(values[row]);
      }
    },
  });
}

/** Scales the doubles of the kernel where that is exact. */
function scanDecimals(
  { precision, scale }: DecimalType,
  decimalComma: boolean,
  cells: CellVector,
  values: Float64Array,
): void {
  const { statuses } = cells;
  const int64Values = viewAsInt64(values);
  const [multiplier, limit] = [10 ** scale, 10 ** Math.min(precision, EXACT_DIGITS[8])];
  scanNumbers(cells, decimalComma, values);
  for (let row = 0; row < cells.length; row++) {
    const unscaled = Math.round(values[row] * multiplier);
    if (statuses[row] >>> 8 <= scale && Math.abs(unscaled) < limit) int64Values[row] = BigInt(unscaled);
    else statuses[row] = 0;
  }
}

function createDecimalParser(type: DecimalType, decimalComma: boolean): CellParser {
  const limit = getDecimalLimit(type);
  const scaleText = (text: string) => scaleDecimal(normalizeMarks(text, decimalComma), type.scale);
  return createParser(type, {
    parseText(text) {
      const scaled = scaleText(text);
      return scaled?.isExact && scaled.floor < limit && -scaled.floor < limit ? scaled.floor : undefined;
    },
    scan: getWordCount(type) > 1 ? skipScan : (cells, values) => scanDecimals(type, decimalComma, cells, values),
    describeRejection: (text) => scaleText(text) && `does not fit ${type.name}`,
  });
}

/** Returns undefined for `t.string`. */
export function createDeclaredParser(type: Type, decimalComma: boolean): CellParser | undefined {
  switch (type.kind) {
    case 'string':
      return undefined;
    case 'bool':
      return createParser(type, { parseText: (text) => BOOL_VALUES.get(text.toLowerCase()) });
    case 'number':
      return (type.numericKind === NumericKind.float ? createFloatParser : createIntegerParser)(type, decimalComma);
    case 'decimal':
      return createDecimalParser(type, decimalComma);
    default:
      return createDeclaredTimeParser(type);
  }
}
