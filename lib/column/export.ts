import type { ColumnData } from './column-data.ts';
import { expandRestFields } from './expand-rest.ts';
import { narrowToVisibleRows } from './narrow.ts';

/** For the writers of other formats: the same rows, with no rest fields and no field name that only other rows have. */
export function prepareExport(data: ColumnData): ColumnData {
  return expandRestFields(data.bytes ? data : narrowToVisibleRows(data));
}
