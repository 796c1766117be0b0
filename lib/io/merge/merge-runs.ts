// Merges sorted runs many rows at a time. Each step sorts the buffered rows of the runs, and outputs those up to the
// earliest row that ends a buffer: no unread row can come before that one.
import type { Projection } from '../../column/fields.ts';
import { assignOffsets, countRows, type RowGroupSlice, sliceRange, type ViewRange } from '../../column/slices.ts';
import { takeSlices } from '../../column/take.ts';
import { sortRows } from '../../query/sort.ts';

export type SortKeys = readonly { readonly field: Projection; readonly isDescending: boolean }[];

/** The indices of the rows in the order of `Column.sortBy`. */
export function findRowOrder(slices: readonly RowGroupSlice[], keys: SortKeys): Int32Array {
  const projected = keys.map(({ field, isDescending }) => ({
    type: field.type,
    slices: slices.map((slice) => ({ ...slice, view: field.projectView(slice.view) })),
    isDescending,
  }));
  return sortRows(projected, countRows(slices), Infinity);
}

class RunReader {
  /** The rows that have been read and not yet output. Empty only at the end of the run. */
  slices: readonly RowGroupSlice[] = [];
  private readonly blocks: AsyncIterator<ViewRange>;

  constructor(blocks: AsyncIterator<ViewRange>) {
    this.blocks = blocks;
  }

  get rowCount(): number {
    return countRows(this.slices);
  }

  /** Two blocks are buffered, so that every buffer ends at least a whole block after its first row. */
  async fill(): Promise<void> {
    while (this.slices.length < 2) {
      const { done, value } = await this.blocks.next();
      if (done) return;
      this.slices = assignOffsets([...this.slices, value]);
    }
  }

  skip(rowCount: number): void {
    this.slices = sliceRange(this.slices, rowCount, this.rowCount);
  }
}

/** The runs whose first row is not after the end of any buffer, and the run whose buffer ends first. */
function findActiveRuns(runs: readonly RunReader[], keys: SortKeys): { active: RunReader[]; limiting: RunReader } {
  const firstAndLastRows = runs.flatMap(({ slices, rowCount }) => [
    ...sliceRange(slices, 0, 1),
    ...sliceRange(slices, rowCount - 1, rowCount),
  ]);
  const order = findRowOrder(assignOffsets(firstAndLastRows), keys);
  const position = order.findIndex((row) => row % 2 === 1);
  const firstRows = order.subarray(0, position);
  return { active: runs.filter((_, i) => firstRows.includes(2 * i)), limiting: runs[order[position] >>> 1] };
}

/** Removes the next rows of the merged order from the buffers. */
function takeNextRows(runs: readonly RunReader[], keys: SortKeys): readonly ViewRange[] {
  const { active, limiting } = findActiveRuns(runs, keys);
  if (active.length === 1) {
    const { slices } = limiting;
    limiting.skip(limiting.rowCount);
    return slices;
  }
  const runEnds: number[] = [];
  for (const { rowCount } of active) runEnds.push((runEnds.at(-1) ?? 0) + rowCount);
  const slices = assignOffsets(active.flatMap((run) => run.slices));
  const order = findRowOrder(slices, keys);
  const rows = order.subarray(0, order.indexOf(runEnds[active.indexOf(limiting)] - 1) + 1);
  const isOutput = new Uint8Array(order.length);
  for (const row of rows) isOutput[row] = 1;
  for (const [i, run] of active.entries())
    run.skip(isOutput.subarray(runEnds[i] - run.rowCount, runEnds[i]).lastIndexOf(1) + 1);
  return takeSlices(slices, rows);
}

/** Of equal rows, those of an earlier run come first. */
export async function* mergeRuns(
  blockIterators: readonly AsyncIterator<ViewRange>[],
  keys: SortKeys,
): AsyncGenerator<ViewRange> {
  for (let runs = blockIterators.map((blocks) => new RunReader(blocks)); ;) {
    for (const run of runs) await run.fill();
    runs = runs.filter(({ rowCount }) => rowCount > 0);
    if (runs.length === 0) return;
    yield* takeNextRows(runs, keys);
  }
}
