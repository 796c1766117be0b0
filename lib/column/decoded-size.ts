// Rejects results that would exceed `maxBytes` or the heap, before any of their memory is allocated.

import { CANONICAL_SIZE, checkFitsHeap, estimateUpperBound, type SizeEstimator } from '../arrays/size-model.ts';
import { createSizeEstimator } from '../encodings/logical-array.ts';
import { MAX_ARRAY_LENGTH } from '../types/limits.ts';
import { checkMaxBytes, getDefaultMaxBytes, resolveMaxBytes } from '../types/max-bytes.ts';
import { getPhysicalType, getValueType, hasNullSlots, type Type } from '../types/type.ts';
import type { ColumnData } from './column-data.ts';
import { countRows, type RowGroupSlice } from './slices.ts';

const createSlicesEstimator =
  (slices: readonly RowGroupSlice[]): SizeEstimator =>
  (maxBytes, model) => {
    let size = 0;
    for (let i = 0; i < slices.length && size <= maxBytes; i++) {
      const { view, start, end } = slices[i];
      size += createSizeEstimator(view.array, start, end)(maxBytes - size, model);
    }
    return size;
  };

function checkEstimate(estimate: SizeEstimator, maxBytes: number): void {
  if (estimateUpperBound(estimate) > maxBytes) checkMaxBytes(estimate(maxBytes, CANONICAL_SIZE), maxBytes);
}

/** A row group of another type than its column is decoded whole to be converted, so it is checked before that. */
function checkConvertedChunks(slices: readonly RowGroupSlice[], maxBytes: number): void {
  for (const { view } of slices) {
    if (view.rowGroup.type.name === view.type.name) continue;
    for (const { array, length } of view.chunks) checkEstimate(createSizeEstimator(array, 0, length), maxBytes);
  }
}

/** Where every row has one width, no column chunk needs to be parsed. */
function getFixedSize(type: Type, slices: readonly RowGroupSlice[]): number | undefined {
  const valueType = getValueType(type);
  return hasNullSlots(valueType) ? countRows(slices) * (getPhysicalType(valueType)?.byteWidth ?? 1) : undefined;
}

/** The caller's `maxBytes`, validated, or else the column's default. */
export function resolveColumnLimit({ sizeAllowance, isTrusted }: ColumnData, maxBytes: number | undefined): number {
  if (maxBytes !== undefined) return resolveMaxBytes(maxBytes, 0);
  return isTrusted ? Infinity : getDefaultMaxBytes(sizeAllowance);
}

export function checkDecodedSize(type: Type, slices: readonly RowGroupSlice[], maxBytes: number): void {
  if (maxBytes === Infinity) return;
  checkConvertedChunks(slices, maxBytes);
  const fixedSize = getFixedSize(type, slices);
  if (fixedSize === undefined) checkEstimate(createSlicesEstimator(slices), maxBytes);
  else checkMaxBytes(fixedSize, maxBytes);
}

/** An explicit `maxBytes` is checked now, and is then allowed to every read of the column. */
export function applyMaxBytes(data: ColumnData, maxBytes: number | undefined): ColumnData {
  if (maxBytes === undefined) return data;
  checkDecodedSize(data.descriptor.type, data.slices, resolveColumnLimit(data, maxBytes));
  return { ...data, sizeAllowance: Math.max(data.sizeAllowance, maxBytes) };
}

/** Checks that an Array of JS values can hold the rows, within `maxBytes` and the heap. */
export function checkArraySize(type: Type, slices: readonly RowGroupSlice[], maxBytes: number): void {
  const length = countRows(slices);
  if (length > MAX_ARRAY_LENGTH) {
    throw new RangeError(`An Array holds at most ${MAX_ARRAY_LENGTH} of the ${length} rows; use slice or a cursor`);
  }
  if (maxBytes !== Infinity) checkConvertedChunks(slices, maxBytes);
  const estimate = createSlicesEstimator(slices);
  const upperBound = estimateUpperBound(estimate);
  if (upperBound > maxBytes) checkMaxBytes(getFixedSize(type, slices) ?? estimate(maxBytes, CANONICAL_SIZE), maxBytes);
  checkFitsHeap(estimate, upperBound);
}
