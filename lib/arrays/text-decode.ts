import { Span } from '../addon/span.ts';
import { textKernels } from '../addon/text-kernels.ts';
import { createCorruptionError } from '../types/errors.ts';
import type { BinaryArray } from './canonical.ts';

/**
 * Rows are substrings of a string of up to this many bytes, which hides the cost of the native call. V8 retains the whole
 * of it for as long as any substring of 13 characters or more.
 */
const ASCII_CHUNK_BYTES = 32 << 10;
/** One character beyond ASCII makes a whole chunk slower to decode, and may double its size in memory. */
const MIXED_CHUNK_BYTES = 2 << 10;
/** The garbage collector never copies a larger string. It copies a smaller one twice, in pauses of up to 1 ms per MB. */
const MIN_UNMOVED_BYTES = 128 << 10;
const CHUNK_ROWS = 512;
const unitEnds = new Int32Array(CHUNK_ROWS);
const unitEndsSpan = new Span(unitEnds, 0, 4, CHUNK_ROWS, new DataView(unitEnds.buffer));

function createEncodingError(bytes: Span): Error {
  const prefix = copyBytes(bytes, 0, Math.min(bytes.length, 32)).toHex();
  return createCorruptionError(`the bytes of a string are ${prefix}${bytes.length > 32 ? '...' : ''}, expected WTF-8`);
}

export function decodeString(bytes: Span): string {
  const value = textKernels.decodeString(bytes.length, bytes.array, bytes.byteOffset);
  if (value === undefined) throw createEncodingError(bytes);
  return value;
}

/** Up to here a loop is faster than a call, and V8 keeps the array on its heap. */
const MAX_LOOP_COPY_BYTES = 32;

/** Bytes `[start, end)` of a span, in a plain Uint8Array with a buffer of its own. */
export function copyBytes(bytes: Span, start = 0, end = bytes.length): Uint8Array {
  const { array, byteOffset } = bytes;
  // An array that was transferred away is empty: the loop would read zeros from it, where a view throws.
  if (end - start > MAX_LOOP_COPY_BYTES || !(array instanceof Uint8Array) || array.length === 0)
    return new Uint8Array(array.buffer, array.byteOffset + byteOffset + start, end - start).slice();
  const copy = new Uint8Array(end - start);
  for (let i = 0; i < copy.length; i++) copy[i] = array[byteOffset + start + i];
  return copy;
}

export const getBinaryValue = ({ offsets, data }: BinaryArray, row: number): Uint8Array =>
  copyBytes(data, offsets.get(row), offsets.get(row + 1));

export function readBinaries(canonical: BinaryArray, out: unknown[], outIndex: number): void {
  for (let row = 0; row < canonical.length; row++) out[outIndex + row] = getBinaryValue(canonical, row);
}

export function readStrings({ length, offsets, data }: BinaryArray, out: unknown[], outIndex: number): void {
  for (let row = 0, maxBytes = ASCII_CHUNK_BYTES; row < length;) {
    const rowCount = chooseChunkRows(offsets, row, Math.min(CHUNK_ROWS, length - row), maxBytes);
    const [firstByte, endByte] = [offsets.get(row), offsets.get(row + rowCount)];
    // biome-ignore format: an array and its offset belong together
    const joined = textKernels.decodeStringRows(rowCount, offsets.array, offsets.byteOffset + 4 * row,
      data.length, data.array, data.byteOffset, unitEnds, 0);
    if (joined === undefined) throw createEncodingError(data.slice(firstByte, endByte));
    const isAscii = joined.length === endByte - firstByte;
    const ends = isAscii ? offsets.slice(row + 1, row + 1 + rowCount) : unitEndsSpan.slice(0, rowCount);
    splitChunk(joined, ends, isAscii ? firstByte : 0, out, outIndex + row);
    maxBytes = isAscii ? Math.min(2 * maxBytes, ASCII_CHUNK_BYTES) : MIXED_CHUNK_BYTES;
    row += rowCount;
  }
}

/** Long rows of ASCII make a chunk of more than `MIN_UNMOVED_BYTES`. */
function chooseChunkRows(offsets: Span, start: number, maxRowCount: number, maxBytes: number): number {
  const hasLongRows = offsets.get(start + maxRowCount) - offsets.get(start) > MIN_UNMOVED_BYTES;
  const limit = hasLongRows && maxBytes === ASCII_CHUNK_BYTES ? 2 * MIN_UNMOVED_BYTES : maxBytes;
  return countChunkRows(offsets, start, maxRowCount, limit);
}

/** A number of rows from `start` that fit `maxBytes`, or 1. */
function countChunkRows(offsets: Span, start: number, maxRowCount: number, maxBytes: number): number {
  let rowCount = maxRowCount;
  while (rowCount > 1) {
    const byteLength = offsets.get(start + rowCount) - offsets.get(start);
    if (byteLength <= maxBytes) break;
    rowCount = Math.max(((rowCount * maxBytes) / byteLength) | 0, 1);
  }
  return rowCount;
}

/** Row `i` ends at `ends[i] - firstUnit`. */
function splitChunk(joined: string, ends: Span, firstUnit: number, out: unknown[], outIndex: number): void {
  const { view, byteOffset, length } = ends;
  for (let row = 0, from = 0; row < length; row++) {
    const to = view.getInt32(byteOffset + 4 * row, true) - firstUnit;
    out[outIndex + row] = joined.substring(from, to);
    from = to;
  }
}
