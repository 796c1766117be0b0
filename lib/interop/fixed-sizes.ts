import { scratch } from '../addon/scratch.ts';
import type { Span } from '../addon/span.ts';
import { getValueLengths } from '../arrays/binary.ts';
import type { BinaryArray, CanonicalArray, CanonicalListArray } from '../arrays/canonical.ts';
import { findMinMax } from '../arrays/min-max.ts';
import { getValidValues, hasValidity } from '../arrays/nulls.ts';
import { PrimitiveArray } from '../arrays/physical-array.ts';
import { allocateIndices } from '../arrays/selection.ts';
import { createInvalidValueError } from '../types/errors.ts';
import { MAX_ITEMS } from '../types/limits.ts';
import { checkMaxBytes } from '../types/max-bytes.ts';
import { getMetadataChildren } from '../types/metadata.ts';
import { NumericKind, numberTypes, viewAsBytes, viewAsTypedArray } from '../types/numbers.ts';
import { getChildTypes, getValueType, type Type } from '../types/type.ts';

/** Stored offsets are not trusted to agree with the `size` of their type. */
export function checkFixedSize(array: BinaryArray | CanonicalListArray, size: number): void {
  if (array.length === 0) return;
  const lengths = getValueLengths(array);
  const bounds = findMinMax(lengths, NumericKind.unsigned);
  if (bounds.get(0) !== size || bounds.get(1) !== size)
    throw createInvalidValueError('fixed sizes', `${size}`, lengths, (length) => length === size);
}

const getSize = (type: Type): number | undefined => ('size' in type ? type.size : undefined);

export const containsFixedSize = (type: Type): boolean =>
  getSize(type) !== undefined || getChildTypes(type).some(containsFixedSize);

/** As `checkFixedSize`, for every part of `type` that has a size. It supports no unions and no enums. */
export function checkNestedSizes(array: CanonicalArray, type: Type): void {
  if (!containsFixedSize(type)) return;
  if (hasValidity(array)) {
    checkNestedSizes(getValidValues(array), type);
    return;
  }
  const valueType = getValueType(type);
  const size = getSize(valueType);
  if (size !== undefined) checkFixedSize(array as BinaryArray | CanonicalListArray, size);
  const children = array.kind === 'list' ? [array.items] : array.kind === 'struct' ? array.fields : [];
  const { types } = getMetadataChildren(valueType);
  for (const [i, child] of children.entries()) checkNestedSizes(child, types[i]);
}

/** The slots of rows that have a fixed size or are empty fillers. Undefined if there are no fillers. */
export function findFilledSlots(array: BinaryArray | CanonicalListArray, size: number): Int32Array | undefined {
  const { length, offsets } = array;
  if (offsets.get(length) - offsets.get(0) === length * size) return undefined;
  const slots = viewAsTypedArray(getValueLengths(array), numberTypes.i32);
  for (let row = 0, next = 0; row < length; row++) slots[row] = slots[row] === 0 ? -1 : next++;
  return slots;
}

/** A null list has no items in lanepack, so the size of a column does not bound their number in another format. */
export function checkItemSlotCount(slotCount: number, maxBytes = Infinity): void {
  if (slotCount > MAX_ITEMS)
    throw new RangeError(
      `The fixed-size lists of a row group have ${slotCount} items with their nulls, expected at most ${MAX_ITEMS}`,
    );
  checkMaxBytes(slotCount, maxBytes);
}

/** The item at each position of lists of `size` items. `slots` has the index of each list, or -1 for a list of fillers. */
export function expandItemSlots(slots: Int32Array, size: number): Int32Array {
  const itemSlots = allocateIndices(slots.length * size);
  for (let i = 0, position = 0; i < slots.length; i++) {
    for (let item = 0; item < size; item++) itemSlots[position++] = slots[i] < 0 ? -1 : slots[i] * size + item;
  }
  return itemSlots;
}

/** The items of lists of `size` items, with fillers for each slot of -1. In scratch memory. */
export function expandItems(items: CanonicalArray, slots: Int32Array, size: number): CanonicalArray {
  if (items.kind !== 'numbers') return items.takeOrFill(expandItemSlots(slots, size));
  const { byteWidth, values } = items;
  return new PrimitiveArray(
    expandFixedSizeBytes(values, slots, size * byteWidth).reinterpret(byteWidth, slots.length * size),
  );
}

/** The bytes of values of `size` bytes, with zeros for each slot of -1. In scratch memory. */
export function expandFixedSizeBytes(bytes: Span, slots: Int32Array, size: number): Span {
  const expanded = scratch.allocate(1, slots.length * size);
  const [source, out] = [viewAsBytes(bytes), viewAsBytes(expanded).fill(0)];
  for (let start = 0, end = 1; start < slots.length; start = end++) {
    if (slots[start] < 0) continue;
    while (end < slots.length && slots[end] >= 0) end++;
    out.set(source.subarray(slots[start] * size, (slots[end - 1] + 1) * size), start * size);
  }
  return expanded;
}
