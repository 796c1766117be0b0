// Values to cells. A cell format names how a column was written, and is stored in the file's metadata.

import { formatDecimal } from '../../types/decimal.ts';
import { getJsClass } from '../../types/js-class.ts';
import { type ColumnMetadata, EXTENSION_KEY } from '../../types/metadata.ts';
import { getTimeUnit } from '../../types/time.ts';
import { type DurationType, type TimeUnit, type Type, t } from '../../types/type.ts';
import { createNumberFormatter, parseNumberFormat } from './number-formats.ts';
import { getUnitDigits, TimeFormat } from './time-format.ts';

export type Formatter = (value: never) => string;

export const BOOL_FORMATS = ['false/true', 'False/True', 'FALSE/TRUE'];

/** Ends the cell format of numbers that have a decimal comma. */
export const DECIMAL_COMMA_SUFFIX = ',';

export const swapDecimalMarks = (cell: string): string => cell.replace(/[.,]/g, (mark) => (mark === '.' ? ',' : '.'));

function createTimeFormatter(type: Type, cellFormat: string): Formatter {
  const stored = TimeFormat.detect(cellFormat);
  const fitsType = stored?.type.name === type.name || (stored?.type === t.date32 && type.kind === 'date');
  const timeFormat = stored && fitsType ? stored : TimeFormat.createIso(type);
  return (time: Date | number | bigint) => timeFormat.format(typeof time === 'object' ? time.getTime() : time);
}

/** Every digit of the unit is written, so that all values have one pattern. A PlainDate takes no such option. */
function createTemporalFormatter(type: Type): Formatter {
  const options = { fractionalSecondDigits: getUnitDigits(getTimeUnit(type) as TimeUnit) };
  return (value: { toString(options: object): string }) => value.toString(options);
}

/** ISO 8601 in seconds, as in `-PT90.500S`, because hours and days would not shorten every value. */
function createDurationFormatter({ unit }: DurationType): Formatter {
  const unitDigits = getUnitDigits(unit);
  return (ticks: bigint) => `${ticks < 0n ? '-' : ''}PT${formatDecimal(ticks < 0n ? -ticks : ticks, unitDigits)}S`;
}

const formatUuid = (bytes: Uint8Array): string => bytes.toHex().replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');

/** Returns undefined for a nested type. */
export function createFormatter(type: Type, cellFormat = '', metadata?: ColumnMetadata): Formatter | undefined {
  if (type.kind !== 'list' && getJsClass(type)) return createTemporalFormatter(type);
  switch (type.kind) {
    case 'number': {
      if (type === t.i64 || type === t.u64) return String;
      const format = createNumberFormatter(parseNumberFormat(cellFormat.replace(DECIMAL_COMMA_SUFFIX, '')));
      return cellFormat.endsWith(DECIMAL_COMMA_SUFFIX) ? (value) => swapDecimalMarks(format(value)) : format;
    }
    case 'bool': {
      const [falseText, trueText] = (BOOL_FORMATS.includes(cellFormat) ? cellFormat : BOOL_FORMATS[0]).split('/');
      return (value) => (value ? trueText : falseText);
    }
    case 'date':
    case 'date32':
    case 'timestamp':
    case 'time':
      return createTimeFormatter(type, cellFormat);
    case 'duration':
      return createDurationFormatter(type);
    case 'decimal':
    case 'string':
      return (value) => value;
    case 'binary':
      return metadata?.entries.get(EXTENSION_KEY) === 'arrow.uuid'
        ? formatUuid
        : (value: Uint8Array) => value.toBase64();
    default:
      return undefined;
  }
}
