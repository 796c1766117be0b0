// Buffers of ids and rows, which outlive scratch memory.
import type { Span } from '../addon/span.ts';
import { allocateZeroed } from '../encodings/batch-decoder.ts';

/** `span` if it has `length` elements, and otherwise a longer copy that ends in zeros. */
export function growSpan(span: Span, length: number, maxLength = Infinity): Span {
  if (length <= span.length) return span;
  const grown = allocateZeroed(span.byteWidth, Math.min(Math.max(length, 2 * span.length), maxLength));
  span.writeTo(grown.array, 0);
  return grown;
}

/** The integers from `start` up to `end`. */
export function listIntegers(start: number, end: number): Int32Array {
  const integers = new Int32Array(end - start);
  for (let i = 0; i < integers.length; i++) integers[i] = start + i;
  return integers;
}

/** For each element of a permutation, its index. */
export function invertPermutation(order: Int32Array): Int32Array {
  const ranks = new Int32Array(order.length);
  for (let rank = 0; rank < order.length; rank++) ranks[order[rank]] = rank;
  return ranks;
}
