import type { TypedArray } from '../addon/memory-kernels.ts';
import { Span } from '../addon/span.ts';
import { BinaryArray, type CanonicalArray, CanonicalStructArray } from '../arrays/canonical.ts';
import { PrimitiveArray } from '../arrays/physical-array.ts';
import { StringEncoder } from '../arrays/text-encode.ts';
import {
  createDetachedError,
  createRangeError,
  createSizeError,
  createTypeMismatch,
} from '../types/conversion-error.ts';
import {
  getIntegerRange,
  getTypedArrayName,
  isDetached,
  type NumberType,
  numberTypes,
  viewAsTypedArray,
} from '../types/numbers.ts';
import { ArrayBuilder, type BuilderContext, ByteBuilder, OffsetBuilder, TypedArrayBuilder } from './array-builder.ts';

/** A builder that can keep a slot for a null. */
export interface SlotBuilder extends ArrayBuilder {
  pushNullSlot(): void;
}

export abstract class NumberBuilder<A extends TypedArray> extends TypedArrayBuilder<A> implements SlotBuilder {
  /** `values` must be a typed array of the builder's type, so that none needs a check. */
  pushTypedArray(values: TypedArray): void {
    const end = this.length + values.length;
    if (end > this.array.length) this.grow(end);
    this.array.set(values as never, this.length);
    this.length = end;
  }

  pushNullSlot(): void {
    if (this.length === this.array.length) this.grow(0);
    this.length++;
  }

  toCanonical(): CanonicalArray {
    return new PrimitiveArray(this.toSpan());
  }

  /** Takes a bigint for a number, if the conversion is exact. */
  protected convertToNumber(value: unknown, type: string): number {
    if (typeof value !== 'bigint' || !this.context.allowsConversion)
      throw createTypeMismatch(`a number (${type})`, value);
    const number = Number(value);
    if (!Number.isFinite(number) || BigInt(number) !== value) throw createRangeError(value, type);
    return number;
  }
}

export class F64Builder extends NumberBuilder<Float64Array> {
  constructor(context: BuilderContext, capacity: number) {
    super(context, numberTypes.f64, capacity);
  }

  push(value: unknown): void {
    if (this.length === this.array.length) this.grow(0);
    this.array[this.length] = typeof value === 'number' ? value : this.convertToNumber(value, 'f64');
    this.length++;
  }

  override pushAll(values: ArrayLike<unknown>, start: number, end: number): void {
    if (this.length + end - start > this.array.length) this.grow(this.length + end - start);
    const { array } = this;
    const shift = this.length - start;
    let i = start;
    for (; i < end; i++) {
      const value = values[i];
      if (typeof value !== 'number') break;
      array[i + shift] = value;
    }
    this.length = i + shift;
    if (i < end) super.pushAll(values, i, end);
  }
}

/** f16 and f32. */
export class ShortFloatBuilder extends NumberBuilder<Float16Array | Float32Array> {
  private readonly name: string;
  private readonly round: (value: number) => number;

  constructor(context: BuilderContext, capacity: number, type: NumberType) {
    super(context, type as NumberType<Float32Array>, capacity);
    this.name = type.name;
    this.round = type.byteWidth === 4 ? Math.fround : Math.f16round;
  }

  push(value: unknown): void {
    const number = typeof value === 'number' ? value : this.convertToNumber(value, this.name);
    if (this.round(number) !== number && !Number.isNaN(number))
      throw createRangeError(value, `${this.name} without Math.${this.round.name}`);
    if (this.length === this.array.length) this.grow(0);
    this.array[this.length++] = number;
  }
}

/** Integers of up to 32 bits. All are buffered in an Int32Array, so that the store meets one kind of array. */
export class IntBuilder extends NumberBuilder<Int32Array> {
  private readonly min: number;
  private readonly max: number;
  private readonly type: NumberType;

  constructor(context: BuilderContext, capacity: number, type: NumberType) {
    super(context, numberTypes.i32, capacity, type.byteWidth);
    this.type = type;
    ({ min: this.min, max: this.max } = getIntegerRange(type));
  }

  private fits(value: number): boolean {
    return value >= this.min && value <= this.max && Math.floor(value) === value && !Object.is(value, -0);
  }

  push(value: unknown): void {
    const number = typeof value === 'number' ? value : this.convertToNumber(value, this.type.name);
    if (!this.fits(number)) throw createRangeError(value, this.type.name);
    if (this.length === this.array.length) this.grow(0);
    this.array[this.length++] = number;
  }

  override pushAll(values: ArrayLike<unknown>, start: number, end: number): void {
    for (let i = start; i < end; i++) this.push(values[i]);
  }

  override toCanonical(): CanonicalArray {
    const { length, type } = this;
    if (type.byteWidth === 4) return super.toCanonical();
    const values = this.context.allocate(type.byteWidth, length);
    (viewAsTypedArray(values, type) as Uint16Array).set(this.array.subarray(0, length));
    return new PrimitiveArray(values);
  }
}

export class BigintBuilder extends NumberBuilder<BigInt64Array> {
  private readonly name: string;
  private readonly signed: boolean;

  constructor(context: BuilderContext, capacity: number, name: string, signed: boolean) {
    super(context, numberTypes.i64, capacity);
    this.name = name;
    this.signed = signed;
  }

  push(value: unknown): void {
    const bigint = typeof value === 'bigint' ? value : this.convertToBigint(value);
    if ((this.signed ? BigInt.asIntN(64, bigint) : BigInt.asUintN(64, bigint)) !== bigint)
      throw createRangeError(value, this.name);
    if (this.length === this.array.length) this.grow(0);
    this.array[this.length++] = bigint;
  }

  override pushAll(values: ArrayLike<unknown>, start: number, end: number): void {
    for (let i = start; i < end; i++) this.push(values[i]);
  }

  protected convertToBigint(value: unknown): bigint {
    if (typeof value !== 'number' || !this.context.allowsConversion)
      throw createTypeMismatch(`a bigint (${this.name})`, value);
    if (!Number.isInteger(value) || Object.is(value, -0)) throw createRangeError(value, this.name);
    return BigInt(value);
  }
}

export class BoolBuilder extends ByteBuilder implements SlotBuilder {
  /** Comparisons, since `typeof` and `+value` would each branch on a value that cannot be predicted. */
  push(value: unknown): void {
    const bit = Number(value === true);
    if ((bit | Number(value === false)) === 0) throw createTypeMismatch('a boolean', value);
    if (this.length === this.array.length) this.grow(0);
    this.array[this.length++] = bit;
  }

  override pushAll(values: ArrayLike<unknown>, start: number, end: number): void {
    for (let i = start; i < end; i++) this.push(values[i]);
  }

  pushNullSlot(): void {
    this.pushByte(0);
  }

  toCanonical(): CanonicalArray {
    return this.toBitmap();
  }
}

export class StringBuilder extends ArrayBuilder {
  private readonly encoder: StringEncoder;
  private readonly context: BuilderContext;

  constructor(context: BuilderContext, capacity: number) {
    super(4);
    this.context = context;
    this.encoder = new StringEncoder(context.allocate, capacity);
  }

  push(value: unknown): void {
    if (typeof value !== 'string') throw createTypeMismatch('a string', value);
    const units = value.length;
    this.context.addBytes(units);
    this.encoder.add(value, units);
    this.length++;
  }

  override pushAll(values: ArrayLike<unknown>, start: number, end: number): void {
    for (let i = start; i < end; i++) this.push(values[i]);
  }

  override truncate(length: number): void {
    this.length = length;
    this.encoder.truncate(length);
  }

  toCanonical(): CanonicalArray {
    return this.encoder.toCanonical();
  }
}

export class BinaryBuilder extends OffsetBuilder {
  private data: Uint8Array = new Uint8Array(0);
  private readonly size: number | undefined;

  constructor(context: BuilderContext, capacity: number, size: number | undefined) {
    super(context, capacity);
    this.size = size;
  }

  push(value: unknown): void {
    if (getTypedArrayName(value) !== 'Uint8Array') throw createTypeMismatch('a Uint8Array', value);
    const bytes = value as Uint8Array;
    const { end, data, size } = this;
    if (size !== undefined && bytes.length !== size) throw createSizeError(bytes, size);
    this.context.addBytes(bytes.length);
    if (end + bytes.length > data.length) {
      this.data = viewAsTypedArray(
        this.context.allocate(1, Math.max(end + bytes.length, 2 * end, 256)),
        numberTypes.u8,
      );
      this.data.set(data.subarray(0, end));
    }
    if (bytes.length > 0) this.data.set(bytes, end);
    else if (isDetached(bytes)) throw createDetachedError();
    this.pushEnd(end + bytes.length);
  }

  toCanonical(): CanonicalArray {
    return new BinaryArray(this.getOffsets(), new Span(this.data, 0, 1, this.end));
  }
}

export class NeverBuilder extends ArrayBuilder {
  push(value: unknown): void {
    throw createTypeMismatch('no value', value);
  }

  toCanonical(): CanonicalArray {
    return new CanonicalStructArray(0, []);
  }
}
