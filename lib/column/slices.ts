import type { ChunkSlice } from '../compute/chunk-slice.ts';
import type { RowGroupView } from './view.ts';

/** Rows `[start, end)` of a row group. The first is row `offset` of the column. */
export type RowGroupSlice = ChunkSlice<RowGroupView>;

export type ViewRange = Omit<RowGroupSlice, 'offset'>;

/** Concatenates the ranges. */
export function assignOffsets(ranges: readonly ViewRange[]): RowGroupSlice[] {
  let offset = 0;
  return ranges.map(({ view, start, end }) => {
    const slice = { view, start, end, offset };
    offset += end - start;
    return slice;
  });
}

export function countRows(slices: readonly RowGroupSlice[]): number {
  if (slices.length === 0) return 0;
  const { start, end, offset } = slices[slices.length - 1];
  return offset + end - start;
}

/** The index of the slice that holds this row of the column. */
export function findSliceIndex(slices: readonly RowGroupSlice[], row: number): number {
  // Row groups are nearly always full, and then no search is needed.
  const likelyIndex = (row + slices[0].start) >>> 16;
  if (likelyIndex < slices.length) {
    const { start, end, offset } = slices[likelyIndex];
    if (row >= offset && row - offset < end - start) return likelyIndex;
  }
  let low = 0;
  for (let high = slices.length - 1; low < high;) {
    const middle = (low + high + 1) >>> 1;
    if (slices[middle].offset <= row) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** Rows `[startRow, endRow)` of the column. */
export function sliceRange(slices: readonly RowGroupSlice[], startRow: number, endRow: number): RowGroupSlice[] {
  if (startRow === endRow) return [];
  return slices
    .slice(findSliceIndex(slices, startRow), findSliceIndex(slices, endRow - 1) + 1)
    .map(({ view, start, end, offset }) => ({
      view,
      start: start + Math.max(0, startRow - offset),
      end: Math.min(end, start + endRow - offset),
      offset: Math.max(0, offset - startRow),
    }));
}
