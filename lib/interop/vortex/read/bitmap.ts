// The reader treats booleans as physical arrays of one byte, so that every encoding of numbers can hold them too.

import { allocateSpan, copySpan } from '../../../addon/allocate.ts';
import { BitwiseOp } from '../../../addon/compute-kernels.ts';
import type { TypedArray } from '../../../addon/memory-kernels.ts';
import { nestedKernels } from '../../../addon/nested-kernels.ts';
import { numericKernels } from '../../../addon/numeric-kernels.ts';
import { withScratch } from '../../../addon/scratch.ts';
import { type HighBits, Span, ZERO } from '../../../addon/span.ts';
import { decodeValues, PhysicalArray } from '../../../arrays/physical-array.ts';
import { BitmapArray } from '../../../encodings/bitmap.ts';
import {
  allocateBitmap,
  borrowBits,
  combineBits,
  countSetBits,
  getBit,
  invertBits,
  unpackBits,
} from '../../../types/bitmaps.ts';
import { ROW_GROUP_ROWS } from '../../../types/limits.ts';
import { DerivedArray } from './integer-ops.ts';

/** A bit per row, lowest first, which reads as a byte of 0 or 1. */
export class Bitmap extends PhysicalArray {
  readonly byteWidth = 1;
  readonly length: number;
  readonly bits: Span;

  constructor(bits: Span, length: number) {
    super();
    this.length = length;
    this.bits = bits;
  }

  /** Any byte other than zero is true. */
  static from(array: PhysicalArray): Bitmap {
    if (array instanceof Bitmap) return array;
    const { length } = array;
    const bits = allocateBitmap(length, allocateSpan);
    for (let start = 0; start < length; start += ROW_GROUP_ROWS) {
      withScratch(() => {
        const bytes = decodeValues(array, start, Math.min(length, start + ROW_GROUP_ROWS));
        const out = bits.slice(start / 8, bits.length);
        nestedKernels.matchTags(bytes.length, 0, bytes.array, bytes.byteOffset, out.array, out.byteOffset);
      });
    }
    invertBits(bits, length, bits);
    return new Bitmap(bits, length);
  }

  read(start: number, end: number, out: TypedArray, byteOffset: number): void {
    withScratch(() => unpackBits(borrowBits(this.bits, start, end), new Span(out, byteOffset, 1, end - start)));
  }

  get(row: number): number {
    return getBit(this.bits, row);
  }

  override slice(start: number, end: number): Bitmap {
    const borrow = (): Span => borrowBits(this.bits, start, end);
    const bits = start % 8 === 0 ? borrow() : withScratch(() => copySpan(borrow()));
    return new Bitmap(bits, end - start);
  }

  countTrue(): number {
    return countSetBits(this.bits, this.length);
  }

  toLogical(): BitmapArray {
    return BitmapArray.wrap(this.length, this.bits);
  }
}

/** A set bit for each row that is not null, or undefined if no row is null. */
export type Validity = Bitmap | undefined;

export function toValidity(array: PhysicalArray): Validity {
  const bitmap = Bitmap.from(array);
  return bitmap.countTrue() < bitmap.length ? bitmap : undefined;
}

export function intersectValidity(a: Validity, b: Validity): Validity {
  if (!a || !b) return a ?? b;
  const bits = allocateBitmap(a.length, allocateSpan);
  combineBits(BitwiseOp.and, a.length, a.bits, b.bits, bits);
  return new Bitmap(bits, a.length);
}

class ZeroFilledArray extends DerivedArray {
  private readonly validity: Bitmap;

  constructor(source: PhysicalArray, validity: Bitmap) {
    super(source);
    this.validity = validity;
  }

  read(start: number, end: number, out: TypedArray, byteOffset: number): void {
    const { bits, length } = this.validity.slice(start, end);
    const { byteWidth } = this;
    this.source.read(start, end, out, byteOffset);
    numericKernels.fillNullsWithValue(byteWidth, length, bits.array, bits.byteOffset, ZERO.array, 0, out, byteOffset);
  }

  override get(row: number, high?: HighBits): number {
    return this.validity.get(row) ? this.source.get(row, high) : ZERO.get(0, high);
  }
}

/** Vortex allows an out-of-range code or size in the slot of a null. */
export const fillNullsWithZero = (array: PhysicalArray, validity: Validity): PhysicalArray =>
  validity ? new ZeroFilledArray(array, validity) : array;
