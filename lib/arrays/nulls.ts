// Canonical nullables and optionals, in either of their two layouts.

import type { TypedArray } from '../addon/memory-kernels.ts';
import { numericKernels } from '../addon/numeric-kernels.ts';
import { scratch } from '../addon/scratch.ts';
import { type ByteWidth, type Span, ZERO } from '../addon/span.ts';
import { allocateBitmap, countSetBits, fillBits } from '../types/bitmaps.ts';
import {
  BooleanArray,
  type CanonicalArray,
  type CanonicalMaskedArray,
  type CanonicalOptionsArray,
} from './canonical.ts';
import { PrimitiveArray } from './physical-array.ts';
import { filterValues, getSetIndices, getValueIndices } from './take.ts';

export const countTrue = ({ length, bits }: BooleanArray): number => countSetBits(bits, length);

/** In scratch memory. */
export function createConstantBitmap(length: number, bit: 0 | 1): BooleanArray {
  const bits = allocateBitmap(length);
  fillBits(bits, length, bit === 1);
  return new BooleanArray(length, bits);
}

export const hasValidity = (array: CanonicalArray): array is CanonicalMaskedArray | CanonicalOptionsArray =>
  array.kind === 'masked' || array.kind === 'options';

/** A set bit for each row that has a value. */
export function getValidity(array: CanonicalArray): BooleanArray {
  if (array.kind === 'masked') return array.validity;
  return array.kind === 'options' ? array.present : createConstantBitmap(array.length, 1);
}

/** The values whose bit is set, in scratch memory. */
export function selectPresent({ bits }: BooleanArray, values: Span): Span {
  const out = scratch.allocate(values.byteWidth, values.length);
  return out.slice(0, filterValues(values, bits, values.length, out.array, out.byteOffset));
}

/** The values without the nulls. */
export function getValidValues(array: CanonicalArray): CanonicalArray {
  if (array.kind !== 'masked') return array.kind === 'options' ? array.values : array;
  const { values, validity } = array;
  if (values.kind === 'numbers') return new PrimitiveArray(selectPresent(validity, values.values));
  return values.takeOrFill(getSetIndices(validity));
}

/** The values with a slot for each null. */
export function getSlotValues(array: CanonicalArray): CanonicalArray {
  if (array.kind === 'options') return array.values.takeOrFill(getValueIndices(array.present));
  return array.kind === 'masked' ? array.values : array;
}

/** Overwrites each null among the numbers in `out` with the first element of `fill`, by default zero. */
export function fillNulls(
  { bits, length }: BooleanArray,
  byteWidth: ByteWidth,
  out: TypedArray,
  byteOffset: number,
  fill = ZERO.array,
): void {
  numericKernels.fillNullsWithValue(byteWidth, length, bits.array, bits.byteOffset, fill, 0, out, byteOffset);
}

/** The number of rows that are null or absent. */
export function countNulls(array: CanonicalArray): number {
  if (array.kind === 'masked') return array.length - countTrue(array.validity);
  return array.kind === 'options' ? array.length - array.values.length + countNulls(array.values) : 0;
}
