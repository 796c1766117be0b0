// Converts between canonical decimals and the fixed-width two's complement integers of other formats. The loops work on
// 32-bit words, lowest first.
import { scratch } from '../addon/scratch.ts';
import { Span } from '../addon/span.ts';
import { type CanonicalArray, CanonicalStructArray } from '../arrays/canonical.ts';
import { findMinMax } from '../arrays/min-max.ts';
import { PrimitiveArray } from '../arrays/physical-array.ts';
import { getDecimalLimit } from '../types/decimal.ts';
import { createCorruptionError } from '../types/errors.ts';
import { getLimbCount } from '../types/limbs.ts';
import { NumericKind, numberTypes, viewAsBytes, viewAsTypedArray } from '../types/numbers.ts';
import type { DecimalType } from '../types/type.ts';

/** How a format stores one unscaled value. */
export interface IntegerLayout {
  /** At least 1. */
  readonly byteWidth: number;
  readonly isBigEndian?: boolean;
}

const allocateWords = (count: number): Int32Array => viewAsTypedArray(scratch.allocate(4, count), numberTypes.i32);

/** Borrows the memory of `span` if it is aligned, and otherwise copies it to scratch memory. */
function viewAsWords(span: Span): Int32Array {
  const count = span.byteLength / 4;
  if ((span.array.byteOffset + span.byteOffset) % 4 === 0)
    return viewAsTypedArray(span.reinterpret(4, count), numberTypes.i32);
  const words = allocateWords(count);
  span.writeTo(words, 0);
  return words;
}

/** Sign-extends each integer of `source` to `stride` words. */
function readWords(source: Span, { byteWidth, isBigEndian }: IntegerLayout, stride: number): Int32Array {
  if (!isBigEndian && byteWidth === 4 * stride) return viewAsWords(source);
  const bytes = viewAsBytes(source);
  const words = allocateWords((bytes.length / byteWidth) * stride);
  const [firstByte, step] = isBigEndian ? [0, 1] : [byteWidth - 1, -1];
  for (let offset = firstByte, base = 0; base < words.length; offset += byteWidth, base += stride) {
    let word = (bytes[offset] << 24) >> 31;
    for (let index = stride - 1; 4 * index >= byteWidth; index--) words[base + index] = word;
    for (let byte = byteWidth - 1, source = offset; byte >= 0; byte--, source += step) {
      word = (word << 8) | bytes[source];
      if ((byte & 3) === 0) words[base + (byte >> 2)] = word;
    }
  }
  return words;
}

/** The words of the largest value of `precision` digits. */
function getMaxWords(precision: number, stride: number): Uint32Array {
  const max = 10n ** BigInt(precision) - 1n;
  return Uint32Array.from({ length: stride }, (_, i) => Number(BigInt.asUintN(32, max >> BigInt(32 * i))));
}

/** The complement of a negative value is its magnitude less one. `max` is odd, so subtracting one borrows nothing. */
function fitsPrecision(words: Int32Array, base: number, max: Uint32Array): boolean {
  const sign = words[base + max.length - 1] >> 31;
  for (let index = max.length - 1; index > 0; index--) {
    const word = (words[base + index] ^ sign) >>> 0;
    if (word !== max[index]) return word < max[index];
  }
  return (words[base] ^ sign) >>> 0 <= max[0] + sign;
}

function createPrecisionError(words: Int32Array, precision: number): Error {
  const unsigned = words.reduceRight((value, word) => (value << 32n) | BigInt(word >>> 0), 0n);
  const value = BigInt.asIntN(32 * words.length, unsigned);
  return createCorruptionError(`a decimal has the unscaled value ${value}, expected at most ${precision} digits`);
}

/** Writes limb `limbIndex` of each value. `carries` has a byte for each value, which it updates for the next limb. */
function extractLimb(words: Int32Array, stride: number, limbIndex: number, carries: Uint8Array): PrimitiveArray {
  const limb = scratch.allocate(8, carries.length);
  const halves = viewAsWords(limb);
  for (let row = 0, index = 2 * limbIndex; row < carries.length; row++, index += stride) {
    const low = (words[index] + carries[row]) | 0;
    const lowCarry = carries[row] & +(low === 0);
    const high = (words[index + 1] + lowCarry) | 0;
    halves[2 * row] = low;
    halves[2 * row + 1] = high;
    carries[row] = (high >>> 31) | (lowCarry & +(high === 0));
  }
  return new PrimitiveArray(limb);
}

/** The integers as i64, if all fit one. They then have no upper limbs, which is the common case for any precision. */
function narrowWords(words: Int32Array, stride: number): Span | undefined {
  const limb = scratch.allocate(8, words.length / stride);
  const halves = viewAsWords(limb);
  let excess = 0;
  for (let half = 0, base = 0; half < halves.length && excess === 0; half += 2, base += stride) {
    const high = words[base + 1];
    halves[half] = words[base];
    halves[half + 1] = high;
    for (let index = 2; index < stride; index++) excess |= words[base + index] ^ (high >> 31);
  }
  return excess === 0 ? limb : undefined;
}

function getBounds(limb: Span): [min: bigint, max: bigint] {
  if (limb.length === 0) return [0n, 0n];
  const { view, byteOffset } = findMinMax(limb, NumericKind.signed);
  return [view.getBigInt64(byteOffset, true), view.getBigInt64(byteOffset + 8, true)];
}

function createLimbs(limbs: readonly PrimitiveArray[]): CanonicalArray {
  return limbs.length === 1 ? limbs[0] : new CanonicalStructArray(limbs[0].length, limbs);
}

/** Undefined unless every integer fits both an i64 and the precision. */
function decodeNarrowDecimals(words: Int32Array, stride: number, type: DecimalType): CanonicalArray | undefined {
  const lowest = narrowWords(words, stride);
  if (!lowest || getBounds(lowest).some((bound) => (bound < 0n ? -bound : bound) >= getDecimalLimit(type)))
    return undefined;
  const limbs = [new PrimitiveArray(lowest)];
  while (limbs.length < getLimbCount(type))
    limbs.push(new PrimitiveArray(Span.of(allocateWords(2 * lowest.length).fill(0)).reinterpret(8, lowest.length)));
  return createLimbs(limbs);
}

/**
 * The canonical array, in scratch memory, of the integers that fill `source`. It throws a corruption error for one that
 * has more than `precision` digits, unless `isNull` returns true for its row.
 */
export function decodeDecimals(
  source: Span,
  layout: IntegerLayout,
  type: DecimalType,
  isNull?: (row: number) => boolean,
): CanonicalArray {
  const rowCount = source.byteLength / layout.byteWidth;
  const { precision } = type;
  const limbCount = getLimbCount(type);
  const stride = Math.max(2 * limbCount, Math.ceil(layout.byteWidth / 4));
  const words = readWords(source, layout, stride);
  const narrow = decodeNarrowDecimals(words, stride, type);
  if (narrow) return narrow;
  const max = getMaxWords(precision, stride);
  for (let row = 0; row < rowCount; row++) {
    if (!fitsPrecision(words, row * stride, max) && !isNull?.(row))
      throw createPrecisionError(words.subarray(row * stride, (row + 1) * stride), precision);
  }
  const carries = viewAsBytes(scratch.allocate(1, rowCount)).fill(0);
  return createLimbs(Array.from({ length: limbCount }, (_, index) => extractLimb(words, stride, index, carries)));
}

/** The inverse of `narrowWords`. */
function widenWords(halves: Int32Array, words: Int32Array, stride: number): void {
  for (let half = 0, base = 0; half < halves.length; half += 2, base += stride) {
    const high = halves[half + 1];
    words[base] = halves[half];
    words[base + 1] = high;
    for (let index = 2; index < stride; index++) words[base + index] = high >> 31;
  }
}

/** Whether only the lowest limb of each value can be other than zero. */
export const fitsOneLimb = (limbs: readonly PrimitiveArray[]): boolean =>
  limbs.slice(1).every(({ values }) => getBounds(values).every((bound) => bound === 0n));

/** Writes words `index` and `index + 1` of each value. `signs` has the sign of the sum of the lower limbs, 0 or -1. */
function insertLimb(halves: Int32Array, signs: Int8Array, words: Int32Array, stride: number, index: number): void {
  for (let row = 0; row < signs.length; row++, index += stride) {
    const low = halves[2 * row];
    const high = halves[2 * row + 1];
    const lowBorrow = signs[row] & -(low === 0);
    words[index] = low + signs[row];
    words[index + 1] = high + lowBorrow;
    signs[row] = (high >> 31) | (lowBorrow & -(high === 0));
  }
}

function joinLimbs(limbs: readonly PrimitiveArray[], words: Int32Array, stride: number): void {
  const signs = viewAsTypedArray(scratch.allocate(1, limbs[0].length), numberTypes.i8).fill(0);
  for (const [index, { values }] of limbs.entries()) insertLimb(viewAsWords(values), signs, words, stride, 2 * index);
  for (let index = 2 * limbs.length; index < stride; index++)
    for (let row = 0; row < signs.length; row++) words[row * stride + index] = signs[row];
}

/** Truncates each integer of `stride` words to the layout. */
function writeWords(words: Int32Array, stride: number, { byteWidth, isBigEndian }: IntegerLayout, out: Span): void {
  const bytes = viewAsBytes(out);
  const [firstByte, step] = isBigEndian ? [byteWidth - 1, -1] : [0, 1];
  for (let offset = firstByte, base = 0; base < words.length; offset += byteWidth, base += stride) {
    for (let byte = 0, target = offset; byte < byteWidth; byte++, target += step)
      bytes[target] = words[base + (byte >> 2)] >> (8 * (byte & 3));
  }
}

/** The inverse of `decodeDecimals`. `out` has `layout.byteWidth` bytes for each row, enough for the precision. */
export function encodeDecimals(array: CanonicalArray, layout: IntegerLayout, out: Span): void {
  const limbs = (array.kind === 'struct' ? array.fields : [array]) as readonly PrimitiveArray[];
  const stride = 2 * Math.max(limbs.length, Math.ceil(layout.byteWidth / 8));
  const isAligned = (out.array.byteOffset + out.byteOffset) % 4 === 0;
  const isDirect = isAligned && !layout.isBigEndian && layout.byteWidth === 4 * stride;
  const words = isDirect ? viewAsWords(out) : allocateWords(stride * array.length);
  if (fitsOneLimb(limbs)) widenWords(viewAsWords(limbs[0].values), words, stride);
  else joinLimbs(limbs, words, stride);
  if (!isDirect) writeWords(words, stride, layout, out);
}
