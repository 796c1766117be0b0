// Row groups whose rows are selected from others. Each field is computed when it is first read.

import { allocateSpan } from '../addon/allocate.ts';
import { withScratch } from '../addon/scratch.ts';
import type { Span } from '../addon/span.ts';
import { BitmapSelection } from '../arrays/selection.ts';
import { getColumnRange } from '../compute/chunk-slice.ts';
import { filterArray } from '../compute/filter.ts';
import { Mask } from '../compute/mask.ts';
import type { LogicalArray } from '../encodings/logical-array.ts';
import type { RowGroup } from '../serde/row-group.ts';
import { allocateBitmap, fillBits } from '../types/bitmaps.ts';
import { isRecord, type Type } from '../types/type.ts';
import { assignOffsets, type RowGroupSlice, type ViewRange } from './slices.ts';
import { createDerivedRowGroup, createRecordView, getFieldView, RowGroupView } from './view.ts';

type ArrayFactory = (sources: readonly LogicalArray[], type: Type) => LogicalArray;

export const isDerived = ({ view }: RowGroupSlice): boolean => view.rowGroup.chunks.length === 0;

function deriveView(rowGroup: RowGroup, sources: readonly RowGroupView[], createArray: ArrayFactory): RowGroupView {
  const { type } = sources[0];
  if (isRecord(type)) {
    const fields = type.types.map((_, i) =>
      deriveView(
        rowGroup,
        sources.map((source) => getFieldView(source, i)),
        createArray,
      ),
    );
    return createRecordView(type, rowGroup, fields);
  }
  const chunks = sources.length === 1 ? sources[0].chunks : [...new Set(sources.flatMap((source) => source.chunks))];
  const getSourceArrays = (): LogicalArray[] => sources.map(({ array }) => array);
  return new RowGroupView(
    type,
    rowGroup,
    chunks,
    () => withScratch(() => createArray(getSourceArrays(), type)),
    sources,
  );
}

export const deriveRange = (
  sources: readonly RowGroupView[],
  length: number,
  createArray: ArrayFactory,
): ViewRange => ({
  view: deriveView(createDerivedRowGroup(sources[0].type, length), sources, createArray),
  start: 0,
  end: length,
});

function filterSlice({ view, start, end }: RowGroupSlice, bits: Span, count: number): ViewRange {
  const selection = new BitmapSelection(start, end, bits, count);
  return deriveRange([view], count, ([array]) => filterArray(array, selection));
}

export function filterSlices(slices: readonly RowGroupSlice[], mask: Mask): RowGroupSlice[] {
  const ranges = Mask.split(mask, slices.map(getColumnRange)).flatMap((selection, i) => {
    if (!selection) return [];
    return selection.kind === 'range' ? slices[i] : filterSlice(slices[i], selection.bits, selection.count);
  });
  return assignOffsets(ranges);
}

/** The same rows, as the whole of a row group. */
export function toWholeRowGroup(slice: RowGroupSlice): RowGroupSlice {
  const length = slice.end - slice.start;
  if (length === slice.view.rowGroup.length) return slice;
  const bits = allocateBitmap(length, allocateSpan);
  fillBits(bits, length, true);
  return { ...filterSlice(slice, bits, length), offset: slice.offset };
}
