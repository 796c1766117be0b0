export type Cells = Record<string, number | string>;

/** Rows by name. */
export type Table = Record<string, Cells>;

/** Formats `table` as aligned text, omitting columns that have no measurements. */
export function formatTable(title: string, table: Table): string {
  const rows = Object.entries(table);
  const columnNames = [
    ...new Set(rows.flatMap(([, cells]) => Object.keys(cells).filter((name) => formatCell(cells[name])))),
  ];
  const columns = columnNames.map((name) =>
    padCells(
      [name, ...rows.map(([, cells]) => formatCell(cells[name]))],
      rows.some(([, cells]) => typeof cells[name] === 'number'),
    ),
  );
  const labels = padCells(['', ...Object.keys(table)], false);
  const lines = labels.map((label, line) => [label, ...columns.map((column) => column[line])].join('  ').trimEnd());
  return `${title}\n${lines.join('\n')}\n`;
}

export function formatCell(cell: number | string | undefined): string {
  if (typeof cell !== 'number') return cell ?? '';
  if (Number.isNaN(cell)) return '';
  return Number.isInteger(cell) || Math.abs(cell) >= 100 ? Math.round(cell).toLocaleString('en') : cell.toPrecision(3);
}

function padCells(texts: string[], alignRight: boolean): string[] {
  const width = Math.max(...texts.map((text) => text.length));
  return texts.map((text) => (alignRight ? text.padStart(width) : text.padEnd(width)));
}
