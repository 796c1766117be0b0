import { tmpdir } from 'node:os';
import { Column } from '../../column/column.ts';
import { deriveData } from '../../column/column-data.ts';
import { assignOffsets } from '../../column/slices.ts';
import { parseSortKeys } from '../../column/sort.ts';
import type { LanepackFile } from '../../io/file.ts';
import { DEFAULT_SORT_BUFFER_BYTES, sortExternally } from '../../io/merge/external-sort.ts';
import { selectTopRows } from '../../io/merge/top-rows.ts';
import { readRanges } from '../../io/merge/write-table.ts';
import type { ReadOptions } from '../../io/scan.ts';
import { ROW_GROUP_ROWS } from '../../types/limits.ts';
import type { SortKey } from './keys.ts';

/** A higher limit takes a full sort, whose memory does not depend on it. */
const MAX_TOP_ROWS = ROW_GROUP_ROWS;

/** As `table.batches`, with `limit` applied after the sort. */
export async function* readSortedBatches(
  table: LanepackFile,
  sortKeys: readonly SortKey[],
  { fields, where, limit = Infinity }: ReadOptions,
): AsyncGenerator<Column> {
  if (sortKeys.length === 0 || limit === 0) return yield* table.batches({ fields, where, limit });
  const sortedFields = fields && [...new Set([...fields, ...sortKeys.map(({ field }) => field[0])])];
  const empty = Column.getData(await table.read({ fields: sortedFields, end: 0 }));
  const { type } = empty.descriptor;
  const input = readRanges(table.batches({ fields: sortedFields, where }));
  const keys = parseSortKeys(type, sortKeys);
  const sorted =
    limit <= MAX_TOP_ROWS
      ? selectTopRows(input, empty, sortKeys, limit)
      : sortExternally(input, { type, keys, bufferBytes: DEFAULT_SORT_BUFFER_BYTES, directory: tmpdir() });
  let remainingRowCount = limit;
  for await (const range of sorted) {
    const end = Math.min(range.end, range.start + remainingRowCount);
    const batch = new Column(deriveData(empty, assignOffsets([{ ...range, end }])));
    yield fields ? batch.select(fields) : batch;
    remainingRowCount -= batch.length;
    if (remainingRowCount === 0) return;
  }
}
