import { type ColumnData, deriveData } from '../../column/column-data.ts';
import { assignOffsets, type ViewRange } from '../../column/slices.ts';
import { type SortKeyOf, sortData } from '../../column/sort.ts';
import { ROW_GROUP_BYTES, ROW_GROUP_ROWS } from '../../types/limits.ts';
import { getRetainedBytes } from './external-sort.ts';
import { assembleRowGroups, type Ranges } from './row-group-assembler.ts';
import { compressBlock, openBlock } from './run-file.ts';

/** The candidates are reduced to the first rows when they retain this much, or have this many rows. */
const [MAX_CANDIDATE_BYTES, MAX_CANDIDATE_ROWS] = [8 << 20, 8 * ROW_GROUP_ROWS];

/** The first `limit` rows of a stable sort, in memory that depends only on `limit`. `empty` describes the rows. */
export async function* selectTopRows(
  input: Ranges,
  empty: ColumnData,
  keys: readonly SortKeyOf[],
  limit: number,
): AsyncGenerator<ViewRange> {
  const { type } = empty.descriptor;
  const selectFirst = (ranges: readonly ViewRange[]): readonly ViewRange[] =>
    sortData(deriveData(empty, assignOffsets(ranges)), keys, { limit, maxBytes: Infinity }).slices;
  let [candidates, byteLength, rowCount] = [[] as ViewRange[], 0, 0];
  for await (const range of input) {
    candidates.push(range);
    byteLength += getRetainedBytes(range);
    rowCount += range.end - range.start;
    if (byteLength < MAX_CANDIDATE_BYTES && rowCount < MAX_CANDIDATE_ROWS) continue;
    // Taken rows retain their sources, so they are copied.
    const blocks = assembleRowGroups(type, selectFirst(candidates), {
      maxRows: ROW_GROUP_ROWS,
      maxBytes: ROW_GROUP_BYTES,
    });
    candidates = await Array.fromAsync(blocks, (block) => openBlock(compressBlock(type, block)));
    [byteLength, rowCount] = [0, 0];
  }
  yield* selectFirst(candidates);
}
