import type { TypedArray } from '../addon/memory-kernels.ts';
import { type Allocator, Span } from '../addon/span.ts';
import { BooleanArray, type CanonicalArray } from '../arrays/canonical.ts';
import { packBits } from '../types/bitmaps.ts';
import { ConversionError } from '../types/conversion-error.ts';
import { MAX_ROW_BYTES, ROW_GROUP_BYTES } from '../types/limits.ts';
import { type NumberType, numberTypes, viewAsTypedArray } from '../types/numbers.ts';

/**
 * Where the type came from. A declared type also takes what converts to it without loss, such as a bigint for a number.
 * A sampled one takes only what inference would have given it for. An inferred one has already met every key.
 */
export type TypeOrigin = 'declared' | 'sampled' | 'inferred';

/** What the builders of one row group share. */
export class BuilderContext {
  /** The canonical size so far: a value's width, 4 for an offset, and 1 for a flag, a tag or a code unit of text. */
  byteLength = 0;
  readonly allocate: Allocator;
  readonly origin: TypeOrigin;

  constructor(allocate: Allocator, origin: TypeOrigin) {
    this.allocate = allocate;
    this.origin = origin;
  }

  get allowsConversion(): boolean {
    return this.origin === 'declared';
  }

  /** Call it before allocating. */
  addBytes(bytes: number): void {
    this.byteLength += bytes;
    if (this.byteLength > ROW_GROUP_BYTES + MAX_ROW_BYTES)
      throw new ConversionError(`a row holds at most ${MAX_ROW_BYTES >> 20} MiB`, RangeError);
  }
}

/** Copies the values at one path in the rows into canonical arrays. */
export abstract class ArrayBuilder {
  /** Grows only when a push succeeds, so after a throw it tells which value did not fit. */
  length = 0;
  readonly fixedBytes: number;

  /** The caller of `push` counts `fixedBytes`; the builder counts the variable part. */
  constructor(fixedBytes: number) {
    this.fixedBytes = fixedBytes;
  }

  /** Throws a ConversionError, after which the builder is invalid until `truncate`. */
  abstract push(value: unknown): void;

  pushAll(values: ArrayLike<unknown>, start: number, end: number): void {
    for (let i = start; i < end; i++) this.push(values[i]);
  }

  /** Removes the values from index `length` on, and the partial state of a failed push. */
  truncate(length: number): void {
    this.length = length;
  }

  /** The result shares the builder's memory. */
  abstract toCanonical(): CanonicalArray;
}

/**
 * A builder with an element of a typed array for each value. Each subclass stores for itself, to keep V8's code simple.
 */
export abstract class TypedArrayBuilder<A extends TypedArray> extends ArrayBuilder {
  array: A;
  protected readonly context: BuilderContext;
  private readonly element: NumberType<A>;

  constructor(
    context: BuilderContext,
    element: NumberType<A>,
    capacity: number,
    fixedBytes: number = element.byteWidth,
  ) {
    super(fixedBytes);
    this.context = context;
    this.element = element;
    this.array = viewAsTypedArray(context.allocate(element.byteWidth, capacity), element);
  }

  protected grow(capacity: number): void {
    const { array, element } = this;
    this.array = viewAsTypedArray(
      this.context.allocate(element.byteWidth, Math.max(capacity, 2 * array.length, 16)),
      element,
    );
    Span.of(array).writeTo(this.array, 0);
  }

  protected toSpan(length = this.length): Span {
    return new Span(this.array, 0, this.element.byteWidth, length);
  }
}

/** Up to this many, a loop is faster than a call to the addon. */
const MAX_LOOP_PACKED_FLAGS = 32;

function packFewFlags(flags: Uint8Array, length: number, { array, byteOffset }: Span): void {
  let bits = 0;
  for (let row = 0; row < length; row++) bits |= flags[row] << row;
  for (let i = 0; 8 * i < length; i++) (array as Uint8Array)[byteOffset + i] = bits >>> (8 * i);
}

/** A builder with a flag or a tag for each value. */
export abstract class ByteBuilder extends TypedArrayBuilder<Uint8Array> {
  constructor(context: BuilderContext, capacity: number, otherBytes = 0) {
    super(context, numberTypes.u8, capacity, 1 + otherBytes);
  }

  protected pushByte(byte: number): void {
    if (this.length === this.array.length) this.grow(0);
    this.array[this.length++] = byte;
  }

  /** Packs flags of 0 and 1. */
  protected toBitmap(): BooleanArray {
    const { array: flags, length } = this;
    const bits = this.context.allocate(1, (length + 7) >>> 3);
    if (length > MAX_LOOP_PACKED_FLAGS) packBits(this.toSpan(), bits);
    else packFewFlags(flags, length, bits);
    return new BooleanArray(length, bits);
  }
}

/** A builder whose values each cover a range of something else. */
export abstract class OffsetBuilder extends TypedArrayBuilder<Uint32Array> {
  constructor(context: BuilderContext, capacity: number) {
    super(context, numberTypes.u32, capacity + 1);
    this.array[0] = 0;
  }

  protected get end(): number {
    return this.array[this.length];
  }

  protected pushEnd(end: number): void {
    if (this.length + 1 === this.array.length) this.grow(0);
    this.array[++this.length] = end;
  }

  protected getOffsets(): Span {
    return this.toSpan(this.length + 1);
  }
}
