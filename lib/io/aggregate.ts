import { Column } from '../column/column.ts';
import type { ColumnData } from '../column/column-data.ts';
import { resolveColumnLimit } from '../column/decoded-size.ts';
import { projectFields } from '../column/fields.ts';
import { GroupedQuery, type ParsedAggregate, type ParsedKey } from '../column/grouped-query.ts';
import { getValueType } from '../types/type.ts';
import type { Batches } from './batch.ts';
import type { ReadOptions } from './scan.ts';

export interface GroupByOptions<Row = unknown> extends Pick<ReadOptions<Row>, 'start' | 'end' | 'where'> {
  /** The most bytes that the groups, and the values that their aggregates keep, may take. */
  maxBytes?: number;
}

export const GROUP_BY_OPTION_NAMES = ['start', 'end', 'where', 'maxBytes'] as const;

/** Fetches only the fields that the query needs, and keeps no batch. `emptyTable` has the table's type and no rows. */
export async function aggregateBatches(
  table: { batches(options: ReadOptions): Batches },
  emptyTable: ColumnData,
  keys: readonly ParsedKey[],
  aggregates: readonly ParsedAggregate[],
  { maxBytes, ...selection }: GroupByOptions,
): Promise<Column> {
  const { type } = emptyTable.descriptor;
  const limit = resolveColumnLimit(emptyTable, maxBytes);
  const { fieldNames } = new GroupedQuery(type, keys, aggregates, limit);
  const fields = getValueType(type).kind === 'struct' ? fieldNames : undefined;
  const query = new GroupedQuery(fields ? projectFields(type, fields).type : type, keys, aggregates, limit);
  for await (const batch of table.batches({ ...selection, fields })) query.addSlices(Column.getData(batch).slices);
  return new Column(query.finish(emptyTable));
}
