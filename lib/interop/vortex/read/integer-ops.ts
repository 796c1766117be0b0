// Lazy arithmetic on physical arrays. The operands stay compressed until rows are read.

import { allocateSpan } from '../../../addon/allocate.ts';
import { computeKernels } from '../../../addon/compute-kernels.ts';
import { foreignKernels } from '../../../addon/foreign-kernels.ts';
import type { TypedArray } from '../../../addon/memory-kernels.ts';
import { withScratch } from '../../../addon/scratch.ts';
import { type ByteWidth, type HighBits, IGNORED_HIGH_BITS, Span } from '../../../addon/span.ts';
import { textKernels } from '../../../addon/text-kernels.ts';
import { sumLengths } from '../../../arrays/concat.ts';
import { decodeValues, PhysicalArray, PrimitiveArray } from '../../../arrays/physical-array.ts';
import { CachedChild } from '../../../encodings/cached-child.ts';
import { ConstantArray, constant } from '../../../encodings/constant.ts';
import { DictionaryArray } from '../../../encodings/dictionary.ts';
import { FrameOfReferenceArray } from '../../../encodings/frame-of-reference.ts';
import { MultiplesArray } from '../../../encodings/multiples.ts';
import { SequenceArray } from '../../../encodings/sequence.ts';
import { createCorruptionError } from '../../../types/errors.ts';
import { NumericKind } from '../../../types/numbers.ts';
import { createIntegerSpan, findMaxInteger } from '../format/scalar.ts';

const elementBuffer = Span.of(new Uint8Array(new ArrayBuffer(8)));

/** An array that is computed from `source` whenever it is read. */
export abstract class DerivedArray extends PhysicalArray {
  readonly byteWidth: ByteWidth;
  readonly length: number;
  protected readonly source: PhysicalArray;

  constructor(source: PhysicalArray, byteWidth = source.byteWidth, length = source.length) {
    super();
    this.byteWidth = byteWidth;
    this.length = length;
    this.source = source;
  }

  get(row: number, high?: HighBits): number {
    withScratch(() => this.read(row, row + 1, elementBuffer.array, 0));
    return elementBuffer.reinterpret(this.byteWidth, 1).get(0, high);
  }
}

class ResizedArray extends DerivedArray {
  private readonly numericKind: NumericKind;

  constructor(source: PhysicalArray, byteWidth: ByteWidth, isSigned: boolean) {
    super(source, byteWidth);
    this.numericKind = isSigned ? NumericKind.signed : NumericKind.unsigned;
  }

  read(start: number, end: number, out: TypedArray, byteOffset: number): void {
    const { byteWidth, numericKind } = this;
    withScratch(() => {
      const values = decodeValues(this.source, start, end);
      // biome-ignore format: an array and its offset belong together
      const isValid = computeKernels.castNumbers(values.byteWidth, numericKind, byteWidth, numericKind, values.length,
        values.array, values.byteOffset, out, byteOffset);
      if (isValid) return;
      throw createCorruptionError(
        `an index is ${findMaxInteger(values, numericKind)}, expected below ${256 ** byteWidth}`,
      );
    });
  }

  override get(row: number, high?: HighBits): number {
    const isZeroExtension =
      this.byteWidth === 4 && this.source.byteWidth < 4 && this.numericKind === NumericKind.unsigned;
    return isZeroExtension ? this.source.get(row) : super.get(row, high);
  }
}

/** Widens or narrows integers. Narrowing is for indices: reading one that does not fit throws. */
export const resizeIntegers = (array: PhysicalArray, byteWidth: ByteWidth, isSigned = false): PhysicalArray =>
  array.byteWidth === byteWidth ? array : new ResizedArray(array, byteWidth, isSigned);

/** Decodes 0, 1, 2, 3 to 0, -1, 1, -2. */
export class ZigZagArray extends DerivedArray {
  read(start: number, end: number, out: TypedArray, byteOffset: number): void {
    this.source.read(start, end, out, byteOffset);
    foreignKernels.decodeZigzag(this.byteWidth, end - start, out, byteOffset);
  }

  override get(row: number, high = IGNORED_HIGH_BITS): number {
    const low = this.source.get(row, high);
    const sign = -(low & 1);
    if (this.byteWidth < 8) return ((low >>> 1) ^ sign) & (-1 >>> (32 - 8 * this.byteWidth));
    const carry = high[1] << 31;
    high[1] = (high[1] >>> 1) ^ sign;
    return ((low >>> 1) | carry) ^ sign;
  }
}

class SumArray extends DerivedArray {
  private readonly addends: PhysicalArray;

  constructor(source: PhysicalArray, addends: PhysicalArray) {
    super(source);
    this.addends = addends;
  }

  read(start: number, end: number, out: TypedArray, byteOffset: number): void {
    this.source.read(start, end, out, byteOffset);
    withScratch(() => {
      const addends = decodeValues(this.addends, start, end);
      foreignKernels.addIntegers(this.byteWidth, end - start, addends.array, addends.byteOffset, out, byteOffset);
    });
  }
}

/** Adds row by row. `addends` may be narrower than `array`, and are sign-extended if `isSigned`. */
export function addArrays(array: PhysicalArray, addends: PhysicalArray, isSigned = false): PhysicalArray {
  const isZero = addends.encoding === constant && addends.byteWidth < 8 && addends.get(0) === 0;
  return isZero ? array : new SumArray(array, resizeIntegers(addends, array.byteWidth, isSigned));
}

export const addScalar = (array: PhysicalArray, addend: number): PhysicalArray =>
  addend === 0
    ? array
    : new FrameOfReferenceArray(new PrimitiveArray(createIntegerSpan(array.byteWidth, BigInt(addend))), 0, array);

export const multiplyScalar = (array: PhysicalArray, factor: number): PhysicalArray =>
  factor === 1 ? array : new MultiplesArray(createIntegerSpan(array.byteWidth, 0n, BigInt(factor)), array);

class LengthsArray extends DerivedArray {
  read(start: number, end: number, out: TypedArray, byteOffset: number): void {
    withScratch(() => {
      const offsets = decodeValues(this.source, start, end + 1);
      textKernels.convertOffsetsToLengths(end - start, offsets.array, offsets.byteOffset, out, byteOffset);
    });
  }
}

/** The differences between adjacent u32 offsets. A negative one wraps around, and fails a later bounds check. */
export const offsetsToLengths = (offsets: PhysicalArray): PhysicalArray =>
  new LengthsArray(offsets, 4, offsets.length - 1);

/** Row `i` is `i * step`, as u32. */
export const createSequence = (length: number, step = 1): PhysicalArray =>
  new SequenceArray(createIntegerSpan(4, 0n, BigInt(step)), length);

export const createConstant = (byteWidth: ByteWidth, value: number, length: number): ConstantArray =>
  new ConstantArray(createIntegerSpan(byteWidth, BigInt(value)), length);

export const takeLazily = (array: PhysicalArray, indices: PhysicalArray): PhysicalArray =>
  new DictionaryArray(new CachedChild(array), indices);

/** An uncompressed copy, which outlives scratch memory. No array may be empty. */
export function concatPhysical(arrays: readonly PhysicalArray[]): PrimitiveArray {
  const out = allocateSpan(arrays[0].byteWidth, sumLengths(arrays));
  let { byteOffset } = out;
  for (const array of arrays) {
    withScratch(() => array.read(0, array.length, out.array, byteOffset));
    byteOffset += array.length * array.byteWidth;
  }
  return new PrimitiveArray(out);
}
