// Validates the values of the options of `fromCsv` and `toCsv`.
import { formatValue } from '#platform';

const OPTION_TYPES: Record<string, string> = {
  delimiter: 'string',
  null: 'string',
  encoding: 'string',
  skipLines: 'number',
  decimalComma: 'boolean',
  header: 'boolean',
  quotes: 'boolean',
  escapeFormulas: 'boolean',
  onNote: 'function',
};

export function checkCsvOptions(options: { readonly delimiter?: string; readonly skipLines?: number }): void {
  for (const [name, value] of Object.entries(options)) {
    const expected = OPTION_TYPES[name];
    if (expected && value !== undefined && typeof value !== expected) {
      throw new TypeError(`${name} must be a ${expected}, not ${formatValue(value)}`);
    }
  }
  const { delimiter = ',', skipLines = 0 } = options;
  if (!/^[^"\r\n]$/.test(delimiter) || !delimiter.isWellFormed()) {
    throw new RangeError(
      `delimiter is ${formatValue(delimiter)}, but must be one character other than a quote or a line break`,
    );
  }
  if (!Number.isInteger(skipLines) || skipLines < 0) {
    throw new RangeError(`skipLines is ${skipLines}, but must be an integer of 0 or more`);
  }
}
