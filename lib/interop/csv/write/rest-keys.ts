import type { Column } from '../../../column/column.ts';
import { formatInteger } from '../../../types/format-count.ts';
import { omitRest, type StructType } from '../../../types/type.ts';
import { createError } from '../../text/messages.ts';

/** A table costs rows times columns, however few rows have each key. */
const MAX_REST_KEYS = 1024;

/** Collects the columns for rows that have rest fields: the named fields, and then the rest keys that occur. */
export class ColumnNameCollector {
  readonly names: Set<string>;
  private readonly maxNameCount: number;

  constructor(type: StructType) {
    this.names = new Set(omitRest(type).names);
    this.maxNameCount = this.names.size + MAX_REST_KEYS;
  }

  addRows(rows: Column): void {
    for (const row of rows) {
      for (const key of Object.keys(row as object)) this.names.add(key);
      if (this.names.size <= this.maxNameCount) continue;
      const problem = `the rows have over ${formatInteger(MAX_REST_KEYS)} rare keys`;
      throw createError(RangeError, (option) => `${problem}; choose columns with ${option('fields')}, or write JSON`);
    }
  }
}
