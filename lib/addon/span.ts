import { memoryKernels, type TypedArray } from './memory-kernels.ts';

/** The size of one element. Encodings treat every number, signed or floating-point, as an unsigned integer of this size. */
export type ByteWidth = 1 | 2 | 4 | 8;

/**
 * Lets `get` return a 64-bit element without allocating a bigint: it returns the low half as a signed 32-bit integer,
 * and writes the high half to index 1 of this caller-owned array. A narrower element is zero-extended, and writes nothing.
 */
export type HighBits = Int32Array;

export const createHighBits = (): HighBits => new Int32Array(new ArrayBuffer(8));

/** The default output, for callers that read narrower elements or need only the low half. */
export const IGNORED_HIGH_BITS = createHighBits();

/** `length` elements from byte `byteOffset` of a typed array, at any alignment. Far cheaper to make than a subarray. */
export class Span {
  readonly array: TypedArray;
  readonly byteOffset: number;
  readonly byteWidth: ByteWidth;
  readonly length: number;
  private arrayView: DataView | undefined;

  constructor(
    array: TypedArray,
    byteOffset: number,
    byteWidth: ByteWidth,
    length: number,
    arrayView: DataView | undefined = undefined,
  ) {
    this.array = array;
    this.byteOffset = byteOffset;
    this.byteWidth = byteWidth;
    this.length = length;
    this.arrayView = arrayView;
  }

  static of(array: TypedArray): Span {
    return new Span(array, 0, array.BYTES_PER_ELEMENT as ByteWidth, array.length);
  }

  get byteLength(): number {
    return this.length * this.byteWidth;
  }

  /** Covers the whole of `array`, so add `byteOffset` to every offset. */
  get view(): DataView {
    this.arrayView ??= new DataView(this.array.buffer, this.array.byteOffset, this.array.byteLength);
    return this.arrayView;
  }

  slice(start: number, end: number): Span {
    return new Span(this.array, this.byteOffset + start * this.byteWidth, this.byteWidth, end - start, this.arrayView);
  }

  /** Other elements in the same memory, from `skipBytes` into this span. */
  reinterpret(byteWidth: ByteWidth, length: number, skipBytes = 0): Span {
    return new Span(this.array, this.byteOffset + skipBytes, byteWidth, length, this.arrayView);
  }

  /** The bits of one element; see `HighBits`. */
  get(index: number, high: HighBits = IGNORED_HIGH_BITS): number {
    const { view, byteWidth } = this;
    const byteOffset = this.byteOffset + index * byteWidth;
    if (byteWidth === 4) return view.getInt32(byteOffset, true);
    if (byteWidth === 2) return view.getUint16(byteOffset, true);
    if (byteWidth === 1) return view.getUint8(byteOffset);
    high[1] = view.getInt32(byteOffset + 4, true);
    return view.getInt32(byteOffset, true);
  }

  /** The inverse of `get`. */
  set(index: number, low: number, high: HighBits): void {
    const { view, byteWidth } = this;
    const byteOffset = this.byteOffset + index * byteWidth;
    if (byteWidth >= 4) view.setInt32(byteOffset, low, true);
    else if (byteWidth === 2) view.setUint16(byteOffset, low, true);
    else view.setUint8(byteOffset, low);
    if (byteWidth === 8) view.setInt32(byteOffset + 4, high[1], true);
  }

  getDouble(i: number): number {
    return this.view.getFloat64(this.byteOffset + 8 * i, true);
  }

  writeTo(out: TypedArray, byteOffset: number): void {
    memoryKernels.copyBytes(this.byteLength, this.array, this.byteOffset, out, byteOffset);
  }
}

/** Returns aligned memory for this many elements. */
export type Allocator = (byteWidth: ByteWidth, length: number) => Span;

/** Reads as a zero element of any size. */
export const ZERO = new Span(new Uint8Array(new ArrayBuffer(8)), 0, 8, 1);

export const NO_BYTES = ZERO.reinterpret(1, 0);
