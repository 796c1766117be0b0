import type { CanonicalArray } from '../../arrays/canonical.ts';
import { runSteps } from '../../async/steps.ts';
import type { ViewRange } from '../../column/slices.ts';
import type { Type } from '../../types/type.ts';
import { measurePrefix, RowGroupParts } from '../row-group-parts.ts';

export type Ranges = AsyncIterable<ViewRange> | Iterable<ViewRange>;

export interface RowGroupLimits {
  readonly maxRows: number;
  /** The canonical size. One row may exceed it. */
  readonly maxBytes: number;
}

/** Decodes ranges of any length, and splits their rows into row groups that are as long as the limits allow. */
export async function* assembleRowGroups(
  type: Type,
  ranges: Ranges,
  { maxRows, maxBytes }: RowGroupLimits,
): AsyncGenerator<CanonicalArray> {
  let parts = new RowGroupParts(type);
  for await (const { view, start, end } of ranges) {
    for (let row = start; row < end;) {
      const maxEnd = Math.min(end, row + maxRows - parts.rowCount);
      let prefix = measurePrefix({ view, start: row, end: maxEnd }, maxBytes - parts.byteLength);
      if (prefix.rowCount + parts.rowCount === 0) prefix = { rowCount: 1, byteLength: maxBytes };
      if (prefix.rowCount > 0)
        await runSteps(parts.addRange({ view, start: row, end: row + prefix.rowCount }, prefix.byteLength));
      row += prefix.rowCount;
      if (row === end) break;
      yield await runSteps(parts.concat());
      parts = new RowGroupParts(type);
    }
  }
  if (parts.rowCount > 0) yield await runSteps(parts.concat());
}
