// Scalars: the constants, fill values and references of arrays.
import { allocateSpan } from '../../../addon/allocate.ts';
import { withScratch } from '../../../addon/scratch.ts';
import type { ByteWidth, Span } from '../../../addon/span.ts';
import { findMinMax } from '../../../arrays/min-max.ts';
import { createCorruptionError } from '../../../types/errors.ts';
import { type NumberType, NumericKind, viewAsBytes } from '../../../types/numbers.ts';
import { encodeFixed, encodeMessage, type Message } from './protobuf.ts';

/** The fields of a scalar's message, of which exactly one is set. */
export const ScalarField = {
  null: 1,
  bool: 2,
  signed: 3,
  unsigned: 4,
  f32: 5,
  f64: 6,
  string: 7,
  binary: 8,
  list: 9,
  f16: 10,
} as const;

export const NULL_SCALAR = encodeMessage(0);

export const encodeBool = (value: boolean): number[] => encodeMessage(undefined, Number(value));

export function encodeInteger(value: bigint, numericKind: NumericKind): number[] {
  if (numericKind === NumericKind.unsigned) return encodeMessage(undefined, undefined, undefined, value);
  return encodeMessage(undefined, undefined, (value << 1n) ^ (value >> 63n));
}

/** Truncates `value` to `byteWidth` bytes. */
export const wrapInteger = (value: bigint, byteWidth: ByteWidth, numericKind: NumericKind): bigint =>
  (numericKind === NumericKind.signed ? BigInt.asIntN : BigInt.asUintN)(8 * byteWidth, value);

/** The first value of `span`. */
export function readInteger(span: Span, numericKind: NumericKind): bigint {
  const bits = span.byteWidth === 8 ? span.view.getBigInt64(span.byteOffset, true) : BigInt(span.get(0));
  return wrapInteger(bits, span.byteWidth, numericKind);
}

export const findMaxInteger = (values: Span, numericKind: NumericKind): bigint =>
  withScratch(() => readInteger(findMinMax(values, numericKind).slice(1, 2), numericKind));

export function encodeNumber(span: Span, { byteWidth, numericKind }: NumberType): number[] {
  if (numericKind === NumericKind.float && byteWidth === 2)
    return encodeMessage(...new Array<undefined>(ScalarField.f16 - 1).fill(undefined), span.get(0));
  if (numericKind === NumericKind.float) return encodeFixed(byteWidth === 4 ? ScalarField.f32 : ScalarField.f64, span);
  return encodeInteger(readInteger(span, numericKind), numericKind);
}

const MAX_DECIMAL_BYTES = 32;

/** The unscaled value of a decimal. */
function decodeTwosComplement(bytes: Span): bigint {
  if (bytes.length === 0 || bytes.length > MAX_DECIMAL_BYTES)
    throw createCorruptionError(`a decimal scalar has ${bytes.length} bytes, expected 1 to ${MAX_DECIMAL_BYTES}`);
  const unsigned = viewAsBytes(bytes).reduceRight((value, byte) => (value << 8n) | BigInt(byte), 0n);
  return BigInt.asIntN(8 * bytes.length, unsigned);
}

/** Also decodes the unscaled value of a decimal, and the bits of an f16. */
export function decodeInteger(scalar: Message): bigint {
  if (scalar.has(ScalarField.binary)) return decodeTwosComplement(scalar.getBytes(ScalarField.binary));
  if (scalar.has(ScalarField.f16)) return BigInt(scalar.getVarint(ScalarField.f16));
  if (scalar.has(ScalarField.unsigned)) return BigInt(scalar.getVarint(ScalarField.unsigned));
  if (!scalar.has(ScalarField.signed))
    throw createCorruptionError('an integer scalar has no value, expected protobuf field 3 or 4');
  const zigzag = BigInt(scalar.getVarint(ScalarField.signed));
  return (zigzag >> 1n) ^ -(zigzag & 1n);
}

/** Each value is truncated to the byte width. */
export function createIntegerSpan(byteWidth: ByteWidth, ...values: bigint[]): Span {
  const span = allocateSpan(1, byteWidth * values.length + 8);
  values.forEach((value, i) => {
    span.view.setBigUint64(span.byteOffset + i * byteWidth, value, true);
  });
  return span.reinterpret(byteWidth, values.length);
}

/** A span of one value. A null scalar decodes to zero. */
export function decodeNumber(scalar: Message, { byteWidth, numericKind }: NumberType): Span {
  if (scalar.has(ScalarField.null)) return createIntegerSpan(byteWidth, 0n);
  if (byteWidth === 1 && scalar.has(ScalarField.bool))
    return createIntegerSpan(1, BigInt(scalar.getNumber(ScalarField.bool, 0, 1)));
  if (numericKind !== NumericKind.float || byteWidth === 2) return createIntegerSpan(byteWidth, decodeInteger(scalar));
  const bits = scalar.getBytes(byteWidth === 4 ? ScalarField.f32 : ScalarField.f64);
  if (bits.length !== byteWidth)
    throw createCorruptionError(`a float scalar has ${bits.length} bytes, expected ${byteWidth}`);
  return bits.reinterpret(byteWidth, 1);
}
