import { formatValue } from '#platform';
import { allocateSpan } from '../addon/allocate.ts';
import { withScratch } from '../addon/scratch.ts';
import { Span } from '../addon/span.ts';
import { findMinMax } from '../arrays/min-max.ts';
import { allocateIndices } from '../arrays/selection.ts';
import { TakePlan } from '../compute/take.ts';
import { createTableTake, type TakeFunction } from '../compute/take-table.ts';
import type { LogicalArray } from '../encodings/logical-array.ts';
import { ROW_GROUP_BYTES, ROW_GROUP_ROWS } from '../types/limits.ts';
import { getNumberType, NumericKind, numberTypes, viewAsTypedArray } from '../types/numbers.ts';
import { deriveRange } from './derive.ts';
import { checkRowIndex } from './options.ts';
import { assignOffsets, countRows, findSliceIndex, type RowGroupSlice, type ViewRange } from './slices.ts';

export type Indices = Uint32Array | Float64Array;

/** Row groups of large rows are short, and so are those that are taken from them, down to this. */
const MIN_ROW_GROUP_ROWS = 1024;

/** A column is decoded into tables if it has at most this many rows for each that is taken, and this many in all. */
const [MAX_TABLE_SPACING, MAX_TABLE_ROWS] = [4, 2 ** 27];

/** Returns a copy, in which each index is less than `rowCount`. */
export function validateIndices(indices: ArrayLike<number>, rowCount: number): Indices {
  const type = getNumberType(indices);
  if (!Array.isArray(indices) && !type) {
    throw new TypeError(`take needs an Array or a typed array of row numbers, not ${formatValue(indices)}`);
  }
  const { length } = indices;
  const copy: Indices =
    rowCount < 2 ** 31 ? viewAsTypedArray(allocateSpan(4, length), numberTypes.u32) : new Float64Array(length);
  if (type && type.byteWidth <= 4 && type.numericKind !== NumericKind.float && rowCount < 2 ** 31 && length > 0) {
    copy.set(indices);
    if (withScratch(() => findMinMax(Span.of(copy), NumericKind.unsigned).get(1) >>> 0) < rowCount) return copy;
  }
  for (let i = 0; i < length; i++) {
    const row = indices[i];
    if (!(Number.isInteger(row) && row >= 0 && row < rowCount)) checkRowIndex(`Index ${i}`, row, rowCount - 1);
    copy[i] = row;
  }
  return copy;
}

/** `counts` has a zero for each slice. */
function planTake(slices: readonly RowGroupSlice[], indices: Indices, counts: Int32Array): TakePlan {
  const sources = allocateIndices(indices.length, allocateSpan);
  const rows = allocateIndices(indices.length, allocateSpan);
  for (let i = 0; i < indices.length; i++) {
    const source = findSliceIndex(slices, indices[i]);
    sources[i] = source;
    rows[i] = slices[source].start + indices[i] - slices[source].offset;
  }
  return new TakePlan(sources, rows, counts);
}

/** Each row group of the result reads only the rows that it needs. */
function takeSparse(slices: readonly RowGroupSlice[], indexLists: readonly Indices[], counts: Int32Array): ViewRange[] {
  return indexLists.map((indices) => {
    const plan = planTake(slices, indices, counts);
    const views = plan.sourceIndices.map((source) => slices[source].view);
    return deriveRange(views, indices.length, (arrays, type) => plan.takeFrom(arrays, type));
  });
}

/** The row groups of the result share one decoded table of each field that allows it. */
function takeDense(slices: readonly RowGroupSlice[], indexLists: readonly Indices[], counts: Int32Array): ViewRange[] {
  const views = slices.map(({ view }) => view);
  /** Keyed by the field's array in the first slice. */
  const tableTakes = new Map<LogicalArray, TakeFunction | undefined>();
  return indexLists.map((indices) => {
    let plan: TakePlan | undefined;
    return deriveRange(views, indices.length, (arrays, type) => {
      if (!tableTakes.has(arrays[0])) {
        const arraySlices = slices.map(({ start, end }, i) => ({ array: arrays[i], start, end }));
        tableTakes.set(arrays[0], createTableTake(arraySlices, type));
      }
      const takeFromTable = tableTakes.get(arrays[0]);
      if (takeFromTable) return takeFromTable(Span.of(indices));
      plan ??= planTake(slices, indices, counts);
      return plan.takeFrom(
        plan.sourceIndices.map((source) => arrays[source]),
        type,
      );
    });
  });
}

/** The compressed size of a row, which is known without parsing. The rows of a full row group cannot be large. */
const getStoredRowSize = ({ view }: RowGroupSlice): number =>
  view.rowGroup.length === ROW_GROUP_ROWS
    ? 0
    : view.chunks.reduce((sum, chunk) => sum + chunk.frame.byteLength / chunk.length, 0);

/** The indices of each row group of the result. */
function splitIntoRowGroups(slices: readonly RowGroupSlice[], indices: Indices): Indices[] {
  const longest = slices.reduce((max, { view }) => Math.max(max, view.rowGroup.length), MIN_ROW_GROUP_ROWS);
  const maxRows = Math.min(longest, ROW_GROUP_ROWS, indices.length);
  const rowSizes = slices.map(getStoredRowSize);
  const areRowsSmall = rowSizes.every((rowSize) => rowSize * maxRows <= ROW_GROUP_BYTES);
  const indexLists: Indices[] = [];
  for (let start = 0, end = 0; start < indices.length; start = end) {
    const maxEnd = Math.min(start + maxRows, indices.length);
    if (areRowsSmall) end = maxEnd;
    for (let size = 0; end < maxEnd && size <= ROW_GROUP_BYTES; end++)
      size += rowSizes[findSliceIndex(slices, indices[end])];
    indexLists.push(indices.subarray(start, end));
  }
  return indexLists;
}

export function takeSlices(slices: readonly RowGroupSlice[], userIndices: ArrayLike<number>): RowGroupSlice[] {
  const rowCount = countRows(slices);
  const indices = validateIndices(userIndices, rowCount);
  const takeRanges = rowCount <= Math.min(MAX_TABLE_SPACING * indices.length, MAX_TABLE_ROWS) ? takeDense : takeSparse;
  return assignOffsets(takeRanges(slices, splitIntoRowGroups(slices, indices), new Int32Array(slices.length)));
}
