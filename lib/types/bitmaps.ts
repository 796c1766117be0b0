// A bitmap is a Span of bytes with a bit per row, lowest first. Bits past the last row may hold anything.

import { allocateSpan } from '../addon/allocate.ts';
import { BitwiseOp, computeKernels } from '../addon/compute-kernels.ts';
import { nestedKernels } from '../addon/nested-kernels.ts';
import { numericKernels } from '../addon/numeric-kernels.ts';
import { allocateScratch } from '../addon/scratch.ts';
import { type Allocator, type Span, ZERO } from '../addon/span.ts';
import { viewAsBytes } from './numbers.ts';

export const getBitmapByteLength = (rowCount: number): number => (rowCount + 7) >>> 3;

export const allocateBitmap = (rowCount: number, allocate: Allocator = allocateScratch): Span =>
  allocate(1, getBitmapByteLength(rowCount));

export const countSetBits = (bits: Span, rowCount: number): number =>
  numericKernels.countSetBits(rowCount, bits.array, bits.byteOffset);

export const getBit = ({ view, byteOffset }: Span, row: number): number =>
  (view.getUint8(byteOffset + (row >>> 3)) >>> (row & 7)) & 1;

export function fillBits({ array, byteOffset }: Span, rowCount: number, set: boolean): void {
  (array as Uint8Array).fill(set ? 255 : 0, byteOffset, byteOffset + getBitmapByteLength(rowCount));
}

export function combineBits(operator: BitwiseOp, rowCount: number, a: Span, b: Span, out: Span): void {
  computeKernels.combineBits(
    operator,
    rowCount,
    a.array,
    a.byteOffset,
    b.array,
    b.byteOffset,
    out.array,
    out.byteOffset,
  );
}

export const invertBits = (bits: Span, rowCount: number, out: Span): void =>
  combineBits(BitwiseOp.not, rowCount, bits, bits, out);

/** Copies bits `[start, end)` to `position`, and keeps the bits before that. */
export function copyBitRange(source: Span, start: number, end: number, target: Span, position: number): void {
  computeKernels.copyBitRange(start, end, position, source.array, source.byteOffset, target.array, target.byteOffset);
}

/** Bits `[start, end)`: in scratch memory, or where they lie if they start on a byte. */
export function borrowBits(bits: Span, start: number, end: number): Span {
  if (start % 8 === 0) return bits.slice(start >>> 3, getBitmapByteLength(end));
  const copy = allocateBitmap(end - start);
  copyBitRange(bits, start, end, copy, 0);
  return copy;
}

/** The nth of the `selectedCount` set bits of the selector takes the nth bit of `source`. */
export function depositBits(selector: Span, rowCount: number, source: Span, selectedCount: number, out: Span): void {
  computeKernels.depositBits(
    rowCount,
    selectedCount,
    selector.array,
    selector.byteOffset,
    source.array,
    source.byteOffset,
    out.array,
    out.byteOffset,
  );
}

/** The inverse of `depositBits`: the bits of `source` in the `count` rows that `selector` sets. It outlives scratch memory. */
export function extractBits(source: Span, selector: Span, rowCount: number, count: number): Span {
  const out = allocateBitmap(count, allocateSpan);
  // biome-ignore format: an array and its offset belong together
  computeKernels.extractBits(rowCount, count, selector.array, selector.byteOffset, source.array, source.byteOffset,
    out.array, out.byteOffset);
  return out;
}

/** `base` plus the position of each of the `count` set bits, as u32. */
export function listSetBits(
  bits: Span,
  rowCount: number,
  count: number,
  base: number,
  allocate = allocateScratch,
): Span {
  const positions = allocate(4, count);
  computeKernels.listSetBits(rowCount, count, base, bits.array, bits.byteOffset, positions.array, positions.byteOffset);
  return positions;
}

/** Writes 0 or 1 to each byte of `out`, from the bit of its row. */
export function unpackBits(bits: Span, out: Span): void {
  viewAsBytes(out).fill(1);
  numericKernels.fillNullsWithValue(
    1,
    out.length,
    bits.array,
    bits.byteOffset,
    ZERO.array,
    0,
    out.array,
    out.byteOffset,
  );
}

/** The inverse of `unpackBits`. */
export function packBits({ length, array, byteOffset }: Span, out: Span): void {
  nestedKernels.matchTags(length, 1, array, byteOffset, out.array, out.byteOffset);
}

export function writeBits({ view, byteOffset }: Span, rowCount: number, isSet: (row: number) => boolean): void {
  for (let first = 0; first < rowCount; first += 8) {
    let byte = 0;
    for (let row = first; row < first + 8 && row < rowCount; row++) byte |= +isSet(row) << (row & 7);
    view.setUint8(byteOffset + (first >>> 3), byte);
  }
}
