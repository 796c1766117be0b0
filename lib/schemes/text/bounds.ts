import { scratch } from '../../addon/scratch.ts';
import type { Span } from '../../addon/span.ts';
import { textKernels } from '../../addon/text-kernels.ts';
import { getBinaryArguments } from '../../arrays/binary.ts';
import type { BinaryArray } from '../../arrays/canonical.ts';
import type { TextArray } from '../../encodings/text/text-array.ts';
import type { CompressedChunk } from '../compressor.ts';

const BOUND_BYTES = 16;
/** From the characters that start with this byte on, UTF-8 and UTF-16 sort differently. */
const FIRST_MISORDERED_BYTE = 0xed;

/** Whole characters only, without the zero padding. */
function trimBound(padded: Span): Span {
  let length = 0;
  while (length < BOUND_BYTES) {
    const leadByte = padded.get(length);
    const next = length + (leadByte < 0xc0 ? 1 : leadByte < 0xe0 ? 2 : 3);
    if (leadByte >= FIRST_MISORDERED_BYTE || next > BOUND_BYTES) break;
    length = next;
  }
  while (length > 0 && padded.get(length - 1) === 0) length--;
  return padded.slice(0, length);
}

/**
 * Prefixes of the least and the greatest row, of at most 16 bytes, in scratch memory. No row is below `min`, and every
 * row is below `max` or starts with it. Both hold in byte order and, for strings, in JS order once they are decoded.
 */
export function findTextBounds(canonical: BinaryArray): { min: Span; max: Span } {
  const bounds = scratch.allocate(1, 2 * BOUND_BYTES);
  textKernels.findStringBounds(...getBinaryArguments(canonical), bounds.array, bounds.byteOffset);
  return { min: trimBound(bounds.slice(0, BOUND_BYTES)), max: trimBound(bounds.slice(BOUND_BYTES, 2 * BOUND_BYTES)) };
}

export function createTextChunk(array: TextArray, canonical: BinaryArray): CompressedChunk {
  const { min, max } = findTextBounds(canonical);
  return { array, nullCount: 0, min, max };
}
