export interface CellPosition {
  readonly row: number;
  readonly fieldIndex: number;
}

/** Returns where a key moves the active cell, before clamping, as in a spreadsheet. Other keys give `undefined`. */
export function getKeyTarget(
  { key, ctrlKey, metaKey, altKey }: KeyboardEvent,
  { row, fieldIndex }: CellPosition,
  pageRowCount: number,
): CellPosition | undefined {
  const isToEdge = ctrlKey || metaKey;
  const step = isToEdge ? Infinity : 1;
  const targets: Record<string, Partial<CellPosition>> = {
    ArrowUp: { row: row - step },
    ArrowDown: { row: row + step },
    ArrowLeft: { fieldIndex: fieldIndex - step },
    ArrowRight: { fieldIndex: fieldIndex + step },
    PageUp: { row: row - pageRowCount },
    PageDown: { row: row + pageRowCount },
    Home: { row: isToEdge ? 0 : row, fieldIndex: 0 },
    End: { row: isToEdge ? Infinity : row, fieldIndex: Infinity },
  };
  return key in targets && !altKey ? { row, fieldIndex, ...targets[key] } : undefined;
}
