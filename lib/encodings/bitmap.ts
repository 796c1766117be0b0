import type { TypedArray } from '../addon/memory-kernels.ts';
import { numericKernels } from '../addon/numeric-kernels.ts';
import { scratch } from '../addon/scratch.ts';
import type { Allocator, Span } from '../addon/span.ts';
import type { Encoding, SerializedField } from '../arrays/array.ts';
import { BooleanArray } from '../arrays/canonical.ts';
import { decodeValues, type PhysicalArray, PrimitiveArray, raw } from '../arrays/physical-array.ts';
import { type BitmapSelection, getIndices, type IndexSelection } from '../arrays/selection.ts';
import { allocateBitmap, extractBits, getBitmapByteLength } from '../types/bitmaps.ts';
import { numberTypes } from '../types/numbers.ts';
import { t } from '../types/type.ts';
import { type BatchDecoder, GrowableBuffer } from './batch-decoder.ts';
import { constant } from './constant.ts';
import { createChildEncodingError, type FieldReader, LogicalArray, type LogicalEncoding } from './logical-array.ts';

/** A table lookup, because V8 would turn a comparison into a boolean with a branch. */
const BOOLEANS = [false, true];

export interface BitmapDecoder extends BatchDecoder<boolean> {
  readonly bitmap: GrowableBuffer<Uint8Array>;
}

/** Booleans as a bitmap, lowest bit first, whose bytes are encoded like any other u8. */
export class BitmapArray extends LogicalArray {
  override readonly encoding: Encoding;
  private readonly bytes: PhysicalArray;

  constructor(length: number, bytes: PhysicalArray) {
    super(t.bool, length);
    this.encoding = bytes.encoding === raw || bytes.encoding === constant ? bits : bitsCompressed;
    this.bytes = bytes;
  }

  /** Borrows `bitmap`. */
  static wrap(length: number, bitmap: Span): BitmapArray {
    return new BitmapArray(length, new PrimitiveArray(bitmap));
  }

  get(row: number): boolean {
    return BOOLEANS[(this.bytes.get(row >>> 3) >>> (row & 7)) & 1];
  }

  /** Row `start` becomes the lowest bit at `byteOffset`. The unused bits of the last byte are cleared. */
  read(start: number, end: number, out: TypedArray, byteOffset: number): void {
    const mark = scratch.mark();
    const bytes = decodeValues(this.bytes, start >>> 3, (end + 7) >>> 3);
    numericKernels.copyBits(start & 7, end - start, bytes.array, bytes.byteOffset, out, byteOffset);
    scratch.release(mark);
  }

  decode(start: number, end: number): BooleanArray {
    const bitmap = allocateBitmap(end - start);
    this.read(start, end, bitmap.array, bitmap.byteOffset);
    return new BooleanArray(end - start, bitmap);
  }

  createDecoder(allocate: Allocator): BitmapDecoder {
    const bitmap = new GrowableBuffer(numberTypes.u8, allocate);
    return {
      bitmap,
      get: (index) => BOOLEANS[(bitmap.array[index >>> 3] >>> (index & 7)) & 1],
      load: (start, end) => this.read(start, end, bitmap.reserve(getBitmapByteLength(end - start)), 0),
    };
  }

  override take(selection: IndexSelection): BooleanArray {
    return this.decode(0, selection.end).takeOrFill(getIndices(selection));
  }

  override filter({ start, end, bits, count }: BitmapSelection): BitmapArray {
    return BitmapArray.wrap(count, extractBits(this.decode(start, end).bits, bits, end - start, count));
  }

  protected override listFields(): SerializedField[] {
    return [this.bytes];
  }
}

const parse: LogicalEncoding['parse'] = (reader, type, length) =>
  type.kind === 'bool'
    ? new BitmapArray(length, reader.readPhysicalArray('bytes', 1, getBitmapByteLength(length)))
    : undefined;

/** The bytes are raw or constant. */
export const bits: LogicalEncoding = { id: 'lanepack.bits', tag: 17, parse };
export const bitsCompressed: LogicalEncoding = { id: 'lanepack.bits.compressed', tag: 18, parse };

export function parseBitmap(reader: FieldReader, name: string, length: number): BitmapArray {
  const bitmap = reader.readArray(name, t.bool, length);
  if (bitmap instanceof BitmapArray) return bitmap;
  throw createChildEncodingError(name, bitmap, bits.id);
}
