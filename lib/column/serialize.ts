import { withScratch } from '../addon/scratch.ts';
import type { CanonicalArray } from '../arrays/canonical.ts';
import { concatArrays } from '../arrays/concat.ts';
import type { Source } from '../builders/source.ts';
import { getCompressor } from '../schemes/registry.ts';
import type { ColumnDescriptor } from '../serde/descriptor.ts';
import { MemorySink } from '../serde/sinks.ts';
import { FileWriter, writeFile } from '../serde/write.ts';
import { TypeJoiner } from '../types/join.ts';
import { ROW_GROUP_BYTES, ROW_GROUP_ROWS } from '../types/limits.ts';
import type { Type } from '../types/type.ts';
import type { ColumnData } from './column-data.ts';
import { findDecodableEnd } from './decodable-range.ts';
import { isDerived } from './derive.ts';
import { narrowToVisibleRows } from './narrow.ts';
import { assignOffsets, countRows, findSliceIndex, type RowGroupSlice } from './slices.ts';
import { removePadding, widenView } from './view.ts';

/** Decodes one row group from `firstRow` on. Short slices are combined, to save the overhead of a row group each. */
export function decodeRowGroup(type: Type, slices: readonly RowGroupSlice[], firstRow: number): CanonicalArray {
  const endRow = Math.min(countRows(slices), firstRow + ROW_GROUP_ROWS);
  const arrays: CanonicalArray[] = [];
  for (let row = firstRow, size = 0; row < endRow && size < ROW_GROUP_BYTES;) {
    const slice = slices[findSliceIndex(slices, row)];
    const { view, offset } = slice;
    const start = slice.start + row - offset;
    const end = Math.min(slice.end, slice.start + endRow - offset);
    const canonical = view.array.decode(start, isDerived(slice) ? findDecodableEnd(view, start, end) : end);
    size += canonical.getCanonicalSize();
    if (size <= ROW_GROUP_BYTES || row === firstRow) arrays.push(canonical);
    row += canonical.length;
  }
  return concatArrays(arrays, type);
}

export const createSliceSource = (
  { type, container, metadata }: ColumnDescriptor,
  slices: readonly RowGroupSlice[],
): Source => ({
  type,
  container,
  metadata,
  length: countRows(slices),
  readRowGroup: (row) => decodeRowGroup(type, slices, row),
});

/** A row group of padded slices joins at most this many distinct types, which bounds the absent fields of each row. */
const MAX_TYPES_PER_ROW_GROUP = 32;

function splitByTypeCount(slices: readonly RowGroupSlice[]): RowGroupSlice[][] {
  const runs: RowGroupSlice[][] = [[]];
  let typeNames = new Set<string>();
  for (const slice of slices) {
    if (typeNames.add(slice.view.type.name).size > MAX_TYPES_PER_ROW_GROUP) {
      runs.push([]);
      typeNames = new Set([slice.view.type.name]);
    }
    runs[runs.length - 1].push(slice);
  }
  return runs;
}

/** Writes each row group with only the fields of its own slices. The last one has the type of the column. */
function serializeCompactSlices(
  descriptor: ColumnDescriptor,
  slices: readonly RowGroupSlice[],
): Uint8Array<ArrayBuffer> {
  const file = new FileWriter(new MemorySink(), getCompressor(descriptor));
  const runs = splitByTypeCount(slices);
  for (const run of runs) {
    const joiner = run.reduce((joined, slice) => joined.add(slice.view.type), new TypeJoiner());
    const type = run === runs.at(-1) ? descriptor.type : joiner.getType();
    const widened = assignOffsets(run.map((slice) => ({ ...slice, view: widenView(slice.view, type) })));
    for (const firstRow = file.length; file.length < firstRow + countRows(widened);) {
      withScratch(() =>
        file.addRowGroup({ ...descriptor, type }, decodeRowGroup(type, widened, file.length - firstRow), false),
      );
    }
  }
  return file.end(descriptor).finish();
}

/** Recompresses the visible rows, so that the bytes hold no value and no field name from outside them. */
export function serializeColumn(data: ColumnData): Uint8Array<ArrayBuffer> {
  const { descriptor, slices } = narrowToVisibleRows(data);
  const compactSlices = slices.map((slice) => ({ ...slice, view: removePadding(slice.view) }));
  if (compactSlices.some((slice, index) => slice.view !== slices[index].view))
    return serializeCompactSlices(descriptor, compactSlices);
  return writeFile({
    source: createSliceSource(descriptor, slices),
    descriptor,
    compressor: getCompressor(descriptor),
  });
}
