// A string or a list is a range of bytes or child rows. Arrow encodes it as offsets, as a view or as a fixed size.

import { Span } from '../../addon/span.ts';
import { allocateIndices, selectIndicesIn, selectRange } from '../../arrays/selection.ts';
import { createCorruptionError } from '../../types/errors.ts';
import { type ArrowArray, getFixedSize } from './arrays.ts';
import type { FieldContext, RowGroupBudget } from './reader.ts';
import { TypeId } from './schema.ts';
import { allocateDoubles, getRow, type RowSelection, takeIntegers } from './selection.ts';

export class Extents {
  /** The offset of each row in the concatenation of all rows, and then the total length. */
  readonly offsets: Int32Array;
  readonly total: number;
  /** Whether each row starts where the previous one ends. */
  readonly isContiguous: boolean;
  readonly starts: Float64Array;

  /** Checks that each row lies within `capacity`, and adds one byte per item to `budget`. */
  constructor(starts: Float64Array, ends: Float64Array, capacity: number, budget: RowGroupBudget) {
    this.starts = starts;
    const offsets = allocateIndices(starts.length + 1);
    let total = 0;
    let isContiguous = true;
    offsets[0] = 0;
    for (let i = 0; i < starts.length; i++) {
      const start = starts[i];
      const end = ends[i];
      if (!(start >= 0 && start <= end && end <= capacity))
        throw createCorruptionError(
          `a row spans offsets ${start} to ${end}, expected an ascending pair from 0 to ${capacity}`,
        );
      if (start - total !== starts[0]) isContiguous = false;
      total += end - start;
      offsets[i + 1] = total;
    }
    budget.add(total);
    this.offsets = offsets;
    this.total = total;
    this.isContiguous = isContiguous;
  }

  /** The items of all rows. */
  selectItems(): RowSelection {
    const { starts, offsets, total } = this;
    if (this.isContiguous) return selectRange(starts[0], starts[0] + total);
    const items = allocateIndices(total);
    let end = 0;
    for (let i = 0; i < starts.length; i++) {
      const last = offsets[i + 1];
      const shift = starts[i] - offsets[i];
      for (let item = offsets[i], index = starts[i] | 0; item < last; item++) items[item] = index++;
      if (last > offsets[i]) end = Math.max(end, last + shift);
    }
    if (end > 2 ** 31) throw createCorruptionError(`a list ends at item ${end}, expected at most ${2 ** 31}`);
    return selectIndicesIn(0, end, Span.of(items));
  }
}

export function readExtents(
  { field: { type }, budget }: FieldContext,
  array: ArrowArray,
  rows: RowSelection,
  capacity: number,
): Extents {
  if (type.typeId === TypeId.FixedSizeList) {
    const size = getFixedSize(type);
    const starts = allocateDoubles(rows.count).map((_, i) => size * getRow(rows, i));
    return new Extents(
      starts,
      starts.map((start) => start + size),
      capacity,
      budget,
    );
  }
  const starts = takeIntegers(array.offsets, rows);
  const isView = type.typeId === TypeId.ListView || type.typeId === TypeId.LargeListView;
  const ends = takeIntegers(isView ? array.sizes : array.offsets.subarray(1), rows);
  if (isView) for (let i = 0; i < ends.length; i++) ends[i] += starts[i];
  return new Extents(starts, ends, capacity, budget);
}
