// Formats sizes, bars and tables for a terminal.

const BAR_WIDTH = 24;

export function formatSize(byteLength: number): string {
  const exponent = Math.min(4, Math.floor(Math.log10(Math.max(1, byteLength)) / 3));
  return exponent === 0 ? `${byteLength} B` : `${(byteLength / 1000 ** exponent).toFixed(1)} ${' kMGT'[exponent]}B`;
}

export function formatBar(fraction: number): string {
  const filledWidth = Math.round(Math.min(1, fraction) * BAR_WIDTH);
  return '█'.repeat(filledWidth) + '░'.repeat(BAR_WIDTH - filledWidth);
}

/** `alignments` has an `l` or an `r` for each column. */
export function formatTable(rows: readonly (readonly string[])[], alignments: string): string {
  const widths = [...alignments].map((_, i) => rows.reduce((max, row) => Math.max(max, row[i].length), 0));
  const padCell = (cell: string, i: number): string => cell[alignments[i] === 'l' ? 'padEnd' : 'padStart'](widths[i]);
  return rows.map((row) => row.map(padCell).join('  ').trimEnd()).join('\n');
}
