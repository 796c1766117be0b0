// The rows that an operation applies to: a range, a list of indices, or a bitmap.

import { allocateSpan } from '../addon/allocate.ts';
import { allocateScratch } from '../addon/scratch.ts';
import { Span } from '../addon/span.ts';
import { allocateBitmap, copyBitRange, depositBits, fillBits, listSetBits } from '../types/bitmaps.ts';
import { numberTypes, viewAsBytes, viewAsTypedArray } from '../types/numbers.ts';
import { RankSelect } from './rank-select.ts';

export interface RowRange {
  readonly start: number;
  readonly end: number;
}

interface BaseSelection extends RowRange {
  /** The number of selected rows. All lie in `[start, end)`. */
  readonly count: number;
}

export interface RangeSelection extends BaseSelection {
  readonly kind: 'range';
}

/** The indices may be in any order, and may repeat. */
export interface IndexSelection extends BaseSelection {
  readonly kind: 'indices';
  /** u32. */
  readonly indices: Span;
}

export type Selection = RangeSelection | IndexSelection | BitmapSelection;

export const selectRange = (start: number, end: number): RangeSelection => ({
  kind: 'range',
  start,
  end,
  count: end - start,
});

/** Every index must lie in `[start, end)`. */
export const selectIndicesIn = (start: number, end: number, indices: Span): IndexSelection => ({
  kind: 'indices',
  start,
  end,
  count: indices.length,
  indices,
});

/** `indices` must not be empty. */
export function selectIndices(indices: Int32Array): IndexSelection {
  let min = indices[0];
  let max = indices[0];
  for (let i = 1; i < indices.length; i++) {
    min = Math.min(min, indices[i]);
    max = Math.max(max, indices[i]);
  }
  return selectIndicesIn(min, max + 1, Span.of(indices));
}

/** In scratch memory, by default. */
export const allocateIndices = (length: number, allocate = allocateScratch): Int32Array =>
  viewAsTypedArray(allocate(4, length), numberTypes.i32);

export const getIndices = ({ indices }: IndexSelection): Int32Array => viewAsTypedArray(indices, numberTypes.i32);

/** The same rows, counted from `selection.start`. May allocate scratch memory. */
export function rebaseSelection(selection: IndexSelection): IndexSelection {
  const { start, end, count } = selection;
  if (start === 0) return selection;
  const indices = getIndices(selection);
  const rebased = allocateIndices(count);
  for (let i = 0; i < count; i++) rebased[i] = indices[i] - start;
  return selectIndicesIn(0, end - start, Span.of(rebased));
}

/** The mean distance between selected rows. */
export const getSpacing = ({ start, end, count }: Selection): number => (end - start) / count;

/** Rows that lie further apart than this are taken by index. Closer ones are filtered whenever they are read. */
const SPARSE_SPACING = 24;

/** Bit `i` selects row `start + i`. At least one is set, and the bits must outlive the selection unchanged. */
export class BitmapSelection implements BaseSelection {
  readonly kind = 'bitmap';
  readonly start: number;
  readonly end: number;
  readonly count: number;
  readonly bits: Span;
  private rankSelect: RankSelect | undefined = undefined;
  private cachedIndices: IndexSelection | undefined = undefined;

  constructor(start: number, end: number, bits: Span, count: number) {
    this.start = start;
    this.end = end;
    this.count = count;
    this.bits = bits;
  }

  get isSparse(): boolean {
    return getSpacing(this) > SPARSE_SPACING;
  }

  /** The row that has `rank` selected rows before it. */
  findRow(rank: number): number {
    this.rankSelect ??= new RankSelect(viewAsBytes(this.bits), this.end - this.start);
    return this.start + this.rankSelect.select(rank);
  }

  /** Composes two filters: `this` selects among the rows that `source` selected. May allocate scratch memory. */
  compose(source: BitmapSelection): BitmapSelection {
    const length = source.end - source.start;
    const padded = allocateBitmap(source.count);
    const bits = allocateBitmap(length, allocateSpan);
    fillBits(padded, source.count, false);
    copyBitRange(this.bits, 0, this.end - this.start, padded, this.start);
    depositBits(source.bits, length, padded, source.count, bits);
    return new BitmapSelection(source.start, source.end, bits, this.count);
  }

  /** May allocate scratch memory. A sparse result is cached for the other fields of a record. */
  toIndices(): IndexSelection {
    if (this.cachedIndices) return this.cachedIndices;
    const { start, end, count, isSparse } = this;
    const indices = listSetBits(this.bits, end - start, count, start, isSparse ? allocateSpan : allocateScratch);
    const selection = selectIndicesIn(indices.get(0), indices.get(count - 1) + 1, indices);
    if (isSparse) this.cachedIndices = selection;
    return selection;
  }
}
