// The formats in which programs write numbers. A column is numeric if one of them reproduces every cell.

/** `shortest` is how JS writes numbers, `pointed` is how Python writes floats, and a number counts fraction digits. */
export type NumberFormat = 'shortest' | 'pointed' | number;

/** The limit of `toFixed`. */
export const MAX_FRACTION_DIGITS = 100;

export const formatShortest = (value: number): string => (value === 0 && 1 / value < 0 ? '-0' : `${value}`);

function formatPointed(value: number): string {
  const magnitude = Math.abs(value);
  if (magnitude === 0 || (magnitude >= 1e-4 && magnitude < 1e16)) {
    return formatShortest(value) + (Number.isInteger(value) ? '.0' : '');
  }
  if (Number.isFinite(value)) return value.toExponential().replace(/(?<=e.)(?=\d$)/, '0');
  return formatShortest(value).replace('Infinity', 'inf').toLowerCase();
}

export function createNumberFormatter(format: NumberFormat): (value: number) => string {
  if (typeof format !== 'number') return format === 'pointed' ? formatPointed : formatShortest;
  return (value) => (Object.is(value, -0) ? '-' : '') + value.toFixed(format);
}

export function parseNumberFormat(name: string): NumberFormat {
  if (/^\d+$/.test(name) && Number(name) <= MAX_FRACTION_DIGITS) return Number(name);
  return name === 'pointed' ? name : 'shortest';
}
