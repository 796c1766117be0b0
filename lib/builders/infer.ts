import { addRowIndex } from '../types/conversion-error.ts';
import type { Type } from '../types/type.ts';
import { Shape } from './shape.ts';
import { inferUniformType } from './uniform-type.ts';

/** Finds the narrowest type that holds the rows that it is given. */
export class TypeInference {
  private readonly shape = new Shape();

  /** Returns `end`. `firstRow` is the row index that errors give for `rows[0]`. */
  addRows(rows: readonly unknown[], start: number, end: number, firstRow = 0): number {
    const { shape } = this;
    let row = end - start === rows.length ? shape.addLeadingNumbers(rows) : start;
    try {
      for (; row < end; row++) shape.addValue(rows[row], 0);
    } catch (thrown) {
      throw addRowIndex(firstRow + row, thrown);
    }
    return end;
  }

  /** `row` is the row index that errors give. */
  addRow(value: unknown, row: number): void {
    try {
      this.shape.addValue(value, 0);
    } catch (thrown) {
      throw addRowIndex(row, thrown);
    }
  }

  getType(): Type {
    return this.shape.resolveType();
  }
}

/** With more rows, creating the shapes and the type costs little beside visiting the values. */
export const MAX_UNIFORM_ROWS = 1024;

export function inferType(rows: readonly unknown[]): Type {
  const uniformType = rows.length <= MAX_UNIFORM_ROWS && inferUniformType(rows);
  if (uniformType) return uniformType;
  const inference = new TypeInference();
  inference.addRows(rows, 0, rows.length);
  return inference.getType();
}
