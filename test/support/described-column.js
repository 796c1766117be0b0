import { tableFromIPC } from '@uwdata/flechette';
import { Column } from 'lanepack';
import { fromArrow, toArrow } from 'lanepack/arrow';

/** A Column of `records` that has column metadata. */
export function createDescribedColumn(records) {
  const table = tableFromIPC(toArrow(Column.from(records)));
  table.schema.metadata = new Map([['key', 'value']]);
  return fromArrow(table);
}
