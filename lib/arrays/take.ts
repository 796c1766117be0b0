// Selects elements of buffers. Where an index may be -1, it selects a filler: zero, false or an empty range.

import { computeKernels } from '../addon/compute-kernels.ts';
import type { TypedArray } from '../addon/memory-kernels.ts';
import { nestedKernels } from '../addon/nested-kernels.ts';
import { numericKernels } from '../addon/numeric-kernels.ts';
import { scratch } from '../addon/scratch.ts';
import { createHighBits, type Span } from '../addon/span.ts';
import { allocateBitmap, countSetBits, listSetBits } from '../types/bitmaps.ts';
import { createInvalidCodesError } from '../types/errors.ts';
import { numberTypes, viewAsBytes, viewAsTypedArray } from '../types/numbers.ts';
import { allocateIndices } from './selection.ts';

/** Writes `table[index]` for each of `indices`, which are up to four bytes wide. */
export function takeValues(table: Span, indices: Span, out: TypedArray, byteOffset: number): void {
  // biome-ignore format: an array and its offset belong together
  const isValid = numericKernels.takeValues(table.byteWidth, indices.byteWidth, table.length, indices.length,
    table.array, table.byteOffset, indices.array, indices.byteOffset, out, byteOffset);
  if (!isValid) throw createInvalidCodesError(indices, table.length);
}

/** `table[index]` for each of `indices`, in scratch memory. */
export function gatherValues(table: Span, indices: Span): Span {
  const out = scratch.allocate(table.byteWidth, indices.length);
  if (indices.length > 0) takeValues(table, indices, out.array, out.byteOffset);
  return out;
}

/** Writes the values whose bit is set, and returns their count. It may overwrite the rest of `capacity`. */
export function filterValues(values: Span, bits: Span, capacity: number, out: TypedArray, byteOffset: number): number {
  // biome-ignore format: an array and its offset belong together
  return computeKernels.filterValues(values.byteWidth, values.length, capacity,
    bits.array, bits.byteOffset, values.array, values.byteOffset, out, byteOffset);
}

/** For each row, the number of set bits before it, or -1 if its own bit is clear. */
export function getValueIndices({ length, bits }: { length: number; bits: Span }): Int32Array {
  const bytes = viewAsBytes(bits);
  const valueIndices = allocateIndices(length);
  for (let row = 0, next = 0; row < length; row++) {
    const bit = (bytes[row >>> 3] >>> (row & 7)) & 1;
    valueIndices[row] = next | (bit - 1);
    next += bit;
  }
  return valueIndices;
}

/** The rows whose bit is set. */
export const getSetIndices = ({ length, bits }: { length: number; bits: Span }): Int32Array =>
  viewAsTypedArray(listSetBits(bits, length, countSetBits(bits, length), 0), numberTypes.i32);

/** For each row, its index among the rows that have its tag. */
export function getVariantIndices({ tags, variants }: { tags: Span; variants: readonly unknown[] }): Int32Array {
  const valueIndices = allocateIndices(tags.length);
  nestedKernels.computeVariantIndices(tags.length, variants.length, tags.array, tags.byteOffset, valueIndices, 0);
  return valueIndices;
}

/** `valueIndices[row]` for the first `maxCount` of `rows` that `isInChild` accepts. */
export function mapToChildIndices(
  rows: Int32Array,
  valueIndices: Int32Array,
  maxCount: number,
  isInChild: (row: number) => boolean,
): Int32Array {
  const childIndices = allocateIndices(maxCount);
  let count = 0;
  for (let i = 0; i < rows.length && count < maxCount; i++) {
    if (isInChild(rows[i])) childIndices[count++] = valueIndices[rows[i]];
  }
  return childIndices.subarray(0, count);
}

const ZERO_HIGH_BITS = createHighBits();

export function takeNumbersOrZero(values: Span, indices: Int32Array): Span {
  const { byteWidth } = values;
  const out = scratch.allocate(byteWidth, indices.length);
  if (values.length === 0) {
    viewAsBytes(out).fill(0);
    return out;
  }
  const mark = scratch.mark();
  const clamped = scratch.allocate(4, indices.length);
  const rows = viewAsTypedArray(clamped, numberTypes.i32);
  for (let i = 0; i < rows.length; i++) rows[i] = indices[i] & ~(indices[i] >> 31);
  takeValues(values, clamped, out.array, out.byteOffset);
  scratch.release(mark);
  for (let i = 0; i < indices.length; i++) if (indices[i] < 0) out.set(i, 0, ZERO_HIGH_BITS);
  return out;
}

export function takeBits(bits: Span, indices: Int32Array): Span {
  const result = allocateBitmap(indices.length);
  const source = viewAsBytes(bits);
  const out = viewAsBytes(result).fill(0);
  for (let i = 0; i < indices.length; i++) {
    if (indices[i] >= 0) out[i >>> 3] |= ((source[indices[i] >>> 3] >>> (indices[i] & 7)) & 1) << (i & 7);
  }
  return result;
}

/** The offsets of the selected ranges, once they are contiguous. */
export function takeOffsets(offsets: Span, indices: Int32Array, maxOffset: number): Int32Array {
  const out = allocateIndices(indices.length + 1);
  out[0] = 0;
  for (let i = 0, end = 0; i < indices.length; i++) {
    if (indices[i] >= 0) end += offsets.get(indices[i] + 1) - offsets.get(indices[i]);
    if (end > maxOffset) throw new RangeError(`The rows hold more than the ${maxOffset} items or bytes of a row group`);
    out[i + 1] = end;
  }
  return out;
}

/** Up to this size, a loop is faster than a subarray. */
const SHORT_COPY_BYTES = 64;

export function takeByteRanges(data: Span, offsets: Span, indices: Int32Array, takenOffsets: Int32Array): Span {
  const result = scratch.allocate(1, takenOffsets[indices.length]);
  const source = viewAsBytes(data);
  const out = viewAsBytes(result);
  for (let i = 0; i < indices.length; i++) {
    const length = takenOffsets[i + 1] - takenOffsets[i];
    const start = length > 0 ? offsets.get(indices[i]) : 0;
    if (length > SHORT_COPY_BYTES) out.set(source.subarray(start, start + length), takenOffsets[i]);
    else for (let byte = 0; byte < length; byte++) out[takenOffsets[i] + byte] = source[start + byte];
  }
  return result;
}

/** The index of each item of the selected lists. */
export function takeItemIndices(offsets: Span, indices: Int32Array, takenOffsets: Int32Array): Int32Array {
  const itemIndices = allocateIndices(takenOffsets[indices.length]);
  for (let i = 0; i < indices.length; i++) {
    const shift = indices[i] < 0 ? 0 : offsets.get(indices[i]) - takenOffsets[i];
    for (let item = takenOffsets[i]; item < takenOffsets[i + 1]; item++) itemIndices[item] = item + shift;
  }
  return itemIndices;
}
