// The type of a column comes from all the rows of its source. What leaves the process must describe only its own.
import { withScratch } from '../addon/scratch.ts';
import { containsStructOrUnion, findSourceIndex, getChildKey, narrowArray, TypeUsage } from '../arrays/type-usage.ts';
import { toOwnedArray } from '../compute/filter.ts';
import { withType } from '../serde/descriptor.ts';
import { isNarrowedFrom } from '../types/compare-types.ts';
import { type StructType, selectChildren, type Type } from '../types/type.ts';
import { hasWrapper } from '../types/type-parts.ts';
import { type ColumnData, deriveData } from './column-data.ts';
import { findDecodableEnd } from './decodable-range.ts';
import { toWholeRowGroup } from './derive.ts';
import type { RowGroupSlice } from './slices.ts';
import { createRecordView, getFieldView, type RowGroupView, removePadding, widenView } from './view.ts';

/** Whether some rows of this type may leave one of its field names or union members unused. */
export function canNarrow(type: Type): boolean {
  if (type.kind !== 'struct') return containsStructOrUnion(type);
  return type.types.some((field) => hasWrapper(field, 'optional') || canNarrow(field));
}

/** Adds rows `[start, end)` of `view`. It decodes only the fields whose type does not already give the answer. */
function addUsage(usage: TypeUsage, view: RowGroupView, start: number, end: number): void {
  const { type } = view;
  if (type.kind === 'struct') {
    usage.isDefined = usage.hasValue = true;
    for (const index of type.types.keys())
      addUsage(usage.getChild(getChildKey(type, index)), getFieldView(view, index), start, end);
    return;
  }
  const isNested = containsStructOrUnion(type);
  usage.isDefined ||= !hasWrapper(type, 'optional');
  for (let row = start; row < end && (isNested || !usage.isDefined);) {
    const batchEnd = findDecodableEnd(view, row, end);
    withScratch(() => usage.addArray(view.array.decode(row, batchEnd), type));
    row = batchEnd;
  }
}

/** Removes from `view` what `target` lacks. A field of `target` that `view` lacks is not added. */
function narrowView(view: RowGroupView, target: Type): RowGroupView {
  const { type: source, rowGroup } = view;
  if (source.name === target.name) return view;
  if (source.kind !== 'struct') {
    return view.map(target, (array) =>
      withScratch(() => toOwnedArray(narrowArray(array.decode(0, rowGroup.length), source, target), target)),
    );
  }
  const struct = target as StructType;
  const fields = new Map<number, RowGroupView>();
  for (const index of source.types.keys()) {
    const targetIndex = findSourceIndex(struct, source, index);
    if (targetIndex !== undefined) fields.set(index, narrowView(getFieldView(view, index), struct.types[targetIndex]));
  }
  const views = [...fields.values()];
  return createRecordView(
    selectChildren(
      source,
      [...fields.keys()],
      views.map((field) => field.type),
    ),
    rowGroup,
    views,
  );
}

const listCompactSlices = ({ slices }: ColumnData): RowGroupSlice[] =>
  slices.map((slice) => ({ ...slice, view: removePadding(slice.view) }));

export function addVisibleRows(usage: TypeUsage, data: ColumnData): void {
  for (const { view, start, end } of listCompactSlices(data)) addUsage(usage, view, start, end);
}

/** `type` is from a `TypeUsage` that has the rows of `data`. */
export function narrowToType(data: ColumnData, type: Type): ColumnData {
  const { descriptor } = data;
  if (type.name === descriptor.type.name) return data;
  const narrowed = listCompactSlices(data)
    .map(toWholeRowGroup)
    .map((slice) => ({ ...slice, view: widenView(narrowView(slice.view, type), type) }));
  return deriveData(data, narrowed, withType(descriptor, type));
}

/**
 * The same rows, under a type without the optional fields, the union members and the nested structs that none of them
 * has. Every writer of a derived column must call it once, on the whole column.
 */
export function narrowToVisibleRows(data: ColumnData): ColumnData {
  const { type } = data.descriptor;
  if (!canNarrow(type)) return data;
  const usage = new TypeUsage();
  addVisibleRows(usage, data);
  return narrowToType(data, usage.narrowType(type));
}

/** Undoes `narrowToVisibleRows`, for a `declared` type that has been checked against the stored one. */
export function widenToDeclaredType(data: ColumnData, declared: Type): ColumnData {
  if (isNarrowedFrom(declared, data.descriptor.type)) return data;
  const slices = data.slices.map((slice) => ({ ...slice, view: widenView(slice.view, declared) }));
  return { ...data, descriptor: withType(data.descriptor, declared), slices };
}
