import type { Field } from './fields.ts';
import { getValueType } from './format-value.ts';
import { clamp, formatInteger } from './numbers.ts';

// Sizes in pixels. The style sheet reads the heights from custom properties.
export const ROW_HEIGHT = 28;
export const HEADER_HEIGHT = 44;
/** The grid has a monospaced font. */
const CHARACTER_WIDTH = 8;
const CELL_PADDING = 20;

// The width of a column, in characters. Any number or timestamp fits the maximum.
const MIN_COLUMN_LENGTH = 6;
const MAX_COLUMN_LENGTH = 36;
/** A longer type name does not widen its column. */
const MAX_TYPE_NAME_LENGTH = 14;

export interface GridColumn {
  readonly field: Field;
  readonly index: number;
  readonly isNumeric: boolean;
  /** From the left edge of the first field. */
  left: number;
  width: number;
}

const getCellWidth = (characterCount: number): number =>
  CELL_PADDING + CHARACTER_WIDTH * clamp(characterCount, MIN_COLUMN_LENGTH, MAX_COLUMN_LENGTH);

export const getRowHeaderWidth = (rowCount: number): number => getCellWidth(formatInteger(rowCount).length);

function createColumn(field: Field, index: number): GridColumn {
  const { kind } = getValueType(field.type);
  const width = getCellWidth(Math.max(field.name.length, Math.min(field.type.name.length, MAX_TYPE_NAME_LENGTH)));
  return { field, index, isNumeric: kind === 'number' || kind === 'decimal', left: 0, width };
}

/** Columns start as wide as their headers, and grow to fit the cells that have been displayed. */
export class ColumnLayout {
  readonly columns: readonly GridColumn[];
  totalWidth = 0;

  constructor(fields: readonly Field[]) {
    this.columns = fields.map(createColumn);
    this.updatePositions();
  }

  /** The columns that overlap `[left, left + width)`. */
  findColumns(left: number, width: number): GridColumn[] {
    return this.columns.filter((column) => column.left + column.width > left && column.left < left + width);
  }

  /** Takes effect at the next `updatePositions`. */
  fitText(column: GridColumn, text: string): void {
    column.width = Math.max(column.width, getCellWidth(text.length));
  }

  /** Returns whether any column has grown. */
  updatePositions(): boolean {
    const previousWidth = this.totalWidth;
    this.totalWidth = 0;
    for (const column of this.columns) {
      column.left = this.totalWidth;
      this.totalWidth += column.width;
    }
    return this.totalWidth > previousWidth;
  }
}

/** Returns the offset nearest to `offset` at which a viewport shows the item. If it cannot fit, its start is shown. */
export const getOffsetToReveal = (offset: number, viewportSize: number, itemStart: number, itemSize: number): number =>
  Math.min(itemStart, Math.max(offset, itemStart + itemSize - viewportSize));
