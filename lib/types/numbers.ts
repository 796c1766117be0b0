import type { TypedArray } from '../addon/memory-kernels.ts';
import type { ByteWidth, Span } from '../addon/span.ts';

/** How elements compare. The numbers are those of the kernels. */
export const NumericKind = { unsigned: 0, signed: 1, float: 2 } as const;
export type NumericKind = (typeof NumericKind)[keyof typeof NumericKind];

export interface NumberType<A extends TypedArray = TypedArray> {
  readonly kind: 'number';
  readonly name: string;
  readonly byteWidth: ByteWidth;
  readonly numericKind: NumericKind;
  readonly array: {
    new (length: number): A;
    new (buffer: ArrayBufferLike, byteOffset: number, length: number): A;
    readonly name: string;
  };
}

const createNumberType = <A extends TypedArray>(
  name: string,
  byteWidth: ByteWidth,
  numericKind: NumericKind,
  array: NumberType<A>['array'],
): NumberType<A> => Object.freeze({ kind: 'number', name, byteWidth, numericKind, array });

export const numberTypes = {
  u8: createNumberType<Uint8Array>('u8', 1, NumericKind.unsigned, Uint8Array),
  u16: createNumberType<Uint16Array>('u16', 2, NumericKind.unsigned, Uint16Array),
  u32: createNumberType<Uint32Array>('u32', 4, NumericKind.unsigned, Uint32Array),
  u64: createNumberType<BigUint64Array>('u64', 8, NumericKind.unsigned, BigUint64Array),
  i8: createNumberType<Int8Array>('i8', 1, NumericKind.signed, Int8Array),
  i16: createNumberType<Int16Array>('i16', 2, NumericKind.signed, Int16Array),
  i32: createNumberType<Int32Array>('i32', 4, NumericKind.signed, Int32Array),
  i64: createNumberType<BigInt64Array>('i64', 8, NumericKind.signed, BigInt64Array),
  f32: createNumberType<Float32Array>('f32', 4, NumericKind.float, Float32Array),
  f64: createNumberType<Float64Array>('f64', 8, NumericKind.float, Float64Array),
  f16: createNumberType<Float16Array>('f16', 2, NumericKind.float, Float16Array),
};

/** How schemes and encodings see the elements. They have no arithmetic for f16, whose bits are integers to them. */
export const getEncodedKind = (type: NumberType): NumericKind =>
  type.byteWidth === 2 && type.numericKind === NumericKind.float ? NumericKind.signed : type.numericKind;

/** For an integer type of up to 32 bits. */
export function getIntegerRange({ numericKind, byteWidth }: NumberType): { min: number; max: number } {
  const min = numericKind === NumericKind.signed ? -(2 ** (8 * byteWidth - 1)) : 0;
  return { min, max: min + 2 ** (8 * byteWidth) - 1 };
}

const byArrayName = new Map<string | undefined, NumberType>([
  ...Object.values(numberTypes).map((type): [string, NumberType] => [type.array.name, type]),
  ['Uint8ClampedArray', numberTypes.u8],
]);

/** The getter behind every typed array's tag. It cannot be spoofed, and recognizes arrays from other realms. */
const tagGetter = Object.getOwnPropertyDescriptor(Object.getPrototypeOf(Int8Array.prototype), Symbol.toStringTag)
  ?.get as (this: unknown) => string | undefined;

export const getTypedArrayName = (value: unknown): string | undefined => tagGetter.call(value);

export const getElementType = (arrayName: string | undefined): NumberType | undefined => byArrayName.get(arrayName);

/** The type of a typed array's elements, or undefined for anything else. */
export const getNumberType = (value: unknown): NumberType | undefined => byArrayName.get(getTypedArrayName(value));

/** A typed array whose buffer was transferred looks empty, but no view can be made of that buffer. */
export function isDetached(array: ArrayLike<unknown>): boolean {
  if (!ArrayBuffer.isView(array) || array.buffer.byteLength > 0) return false;
  try {
    new Uint8Array(array.buffer, 0, 0);
    return false;
  } catch {
    return true;
  }
}

/** A typed array over the same memory. The span must be aligned, as those from the allocators are. */
export const viewAsTypedArray = <A extends TypedArray>(
  { array, byteOffset, length }: Span,
  element: NumberType<A>,
): A => new element.array(array.buffer, array.byteOffset + byteOffset, length);

export const viewAsBytes = (span: Span): Uint8Array =>
  viewAsTypedArray(span.reinterpret(1, span.byteLength), numberTypes.u8);

/** As `subarray`, which would call the constructor of a subclass with arguments that it may not expect. */
export function getSubarray(array: TypedArray, start: number, end: number): TypedArray {
  const element = getNumberType(array) as NumberType;
  return new element.array(
    array.buffer,
    array.byteOffset + start * element.byteWidth,
    Math.min(end, array.length) - start,
  );
}

/** Elements `[start, end)` in a new `arrayClass` of the same element type. `source` may be missing if there are none. */
export function copyTypedArray(
  source: TypedArray | undefined,
  start: number,
  end: number,
  arrayClass: NumberType['array'],
): TypedArray {
  if (start === end || !source) return new arrayClass(0);
  const copy = source.slice(start, end);
  return copy instanceof arrayClass ? copy : new arrayClass((copy as TypedArray).buffer, 0, end - start);
}

/**
 * The same number, at no cost once compiled. Until then it makes a whole one a small integer, without which V8 would
 * box that field in every object of the same shape, the caller's own included.
 */
export const unboxNumber = (value: number): number => (Number.isNaN(value) ? value : Math.max(value));
