// What compute sees of a column. Numbers are decoded one slice at a time: at most 512 KiB, which stays in the cache.
import type { RowRange } from '../arrays/selection.ts';
import type { LogicalArray } from '../encodings/logical-array.ts';
import type { ChunkStatistics } from '../serde/row-group.ts';
import type { Type } from '../types/type.ts';

/** Rows `[start, end)` of a row group. The first is row `offset` of the column. */
export interface ChunkSlice<View extends ChunkView = ChunkView> extends RowRange {
  readonly view: View;
  readonly offset: number;
}

interface ChunkView {
  /** Reading it verifies and parses the column chunk. */
  readonly array: LogicalArray;
  /** The column chunk that has exactly these rows, if there is one. */
  readonly chunk: ChunkWithStatistics | undefined;
}

export interface ChunkWithStatistics {
  readonly type: Type;
  readonly length: number;
  readonly statistics: ChunkStatistics | undefined;
}

/** The rows of the column that a slice covers. */
export const getColumnRange = ({ start, end, offset }: ChunkSlice): RowRange => ({
  start: offset,
  end: offset + end - start,
});
