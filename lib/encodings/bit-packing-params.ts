import { allocateSpan } from '../addon/allocate.ts';
import type { Flag } from '../addon/numeric-kernels.ts';
import { type ByteWidth, Span, ZERO } from '../addon/span.ts';
import type { LazyBuffer } from '../arrays/array.ts';

/** What to add to packed values: one reference for all rows, or one for each block. */
export interface References {
  readonly perBlock: Flag;
  readonly span: Span;
}

export const NO_REFERENCES: References = { perBlock: 0, span: ZERO };

/** How to pack some values. */
export interface BitPackingParams {
  readonly references: References;
  /** The bits in a value, or WIDTH_PER_BLOCK. */
  readonly bitWidth: number;
  /** With a width per block: the byte offset at which each block starts, and the end of the last. */
  readonly offsets: Span;
  readonly packedBytes: number;
  /** How many values do not fit, or an upper bound. */
  readonly outlierCount: number;
}

/** Packed bytes, or values that are packed only when they are written or read. `estimate` does neither. */
export interface PackedBuffer extends LazyBuffer {
  readonly byteWidth: ByteWidth;
}

export function materializeBuffer(buffer: PackedBuffer): Span {
  if (buffer instanceof Span) return buffer;
  const span = allocateSpan(buffer.byteWidth, buffer.byteLength / buffer.byteWidth);
  buffer.writeTo(span.array, span.byteOffset);
  return span;
}
