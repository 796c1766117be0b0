// A vector of strings has 16 bytes for each: its length, and then either up to 12 bytes padded with zeros, or its first
// 4 bytes and a pointer. That is `duckdb_string_t` of the C API.
import type { Vector } from '@duckdb/node-bindings';
import { isUtf8 } from '#platform';
import { scratch } from '../../addon/scratch.ts';
import type { Span } from '../../addon/span.ts';
import type { BinaryArray } from '../../arrays/canonical.ts';
import { createCorruptionError } from '../../types/errors.ts';
import { numberTypes, viewAsBytes, viewAsTypedArray } from '../../types/numbers.ts';
import { duckdb } from './bindings.ts';
import { copyToScratch, copyToVector, type VectorSlots, type VectorWriter } from './vector.ts';

const MAX_INLINE_BYTES = 12;

/** Three words for each length, which keep that many bytes. */
const INLINE_MASKS = new Int32Array(
  Uint8Array.from({ length: 13 * 12 }, (_, i) => (i % 12 < Math.floor(i / 12) ? 255 : 0)).buffer,
);

/**
 * Copies all of `data` to memory that the vector owns, as if it were one string, and returns its address as two words.
 * That replaces a call of the addon for each long string.
 */
function storeData(vector: Vector, data: Uint8Array): readonly [low: number, high: number] {
  duckdb.vector_assign_string_element_len(vector, 0, data);
  const { buffer, byteOffset } = duckdb.vector_get_data(vector, 16);
  const element = new DataView(buffer, byteOffset, 16);
  const storedLength = element.getUint32(0, true);
  if (storedLength !== data.length)
    throw new Error(`DuckDB stored ${storedLength} bytes of text, expected ${data.length}`);
  return [element.getUint32(8, true), element.getUint32(12, true)];
}

/** Returns the greatest length. No string of `isText` may start inside a character. */
function checkOffsets(offsets: Int32Array, data: Uint8Array, isText: boolean): number {
  let maxLength = 0;
  for (let row = 1, firstOffset = offsets[0], start = 0; row < offsets.length; row++) {
    const length = offsets[row] - firstOffset - start;
    if (length < 0 || (isText && length > 0 && (data[start] & 0xc0) === 0x80)) {
      throw createCorruptionError(
        `a string spans bytes ${start} to ${start + length}, expected a range of whole characters`,
      );
    }
    maxLength = Math.max(maxLength, length);
    start += length;
  }
  return maxLength;
}

/** `data` starts at `offsets[0]`, and has MAX_INLINE_BYTES of padding. */
function createElements(
  offsets: Int32Array,
  data: Span,
  [addressLow, addressHigh]: readonly number[],
  slots: VectorSlots,
): Span {
  const elements = scratch.allocate(4, 4 * slots.length);
  const words = viewAsTypedArray(elements, numberTypes.i32);
  const { view, byteOffset } = data;
  const [validity, firstOffset, masks] = [slots.validity && viewAsBytes(slots.validity.bits), offsets[0], INLINE_MASKS];
  for (let index = 0, row = 0, start = 0; index < words.length; index += 4) {
    row += validity ? (validity[index >>> 5] >>> ((index >>> 2) & 7)) & 1 : 1;
    const length = offsets[row] - firstOffset - start;
    words[index] = length;
    if (length <= MAX_INLINE_BYTES) {
      words[index + 1] = view.getInt32(byteOffset + start, true) & masks[3 * length];
      words[index + 2] = view.getInt32(byteOffset + start + 4, true) & masks[3 * length + 1];
      words[index + 3] = view.getInt32(byteOffset + start + 8, true) & masks[3 * length + 2];
    } else {
      words[index + 1] = view.getInt32(byteOffset + start, true);
      words[index + 2] = addressLow + start;
      words[index + 3] = addressHigh + Number(addressLow + start >= 2 ** 32);
    }
    start += length;
  }
  return elements;
}

/** Works on copies, because the bytes that `values` borrows may change after they are checked. */
function writeStrings(vector: Vector, values: BinaryArray, slots: VectorSlots, isText: boolean, path: string): void {
  const offsets = viewAsTypedArray(copyToScratch(values.offsets), numberTypes.i32);
  const [start, end] = [offsets[0], offsets[values.length]];
  if (start < 0 || end < start || end > values.data.length) {
    throw createCorruptionError(
      `strings span bytes ${start} to ${end}, expected a range within ${values.data.length} bytes`,
    );
  }
  const padded = scratch.allocate(1, end - start + MAX_INLINE_BYTES);
  values.data.slice(start, end).writeTo(padded.array, padded.byteOffset);
  const data = viewAsBytes(padded.slice(0, end - start));
  if (isText && !isUtf8(data)) {
    throw new TypeError(`Field ${JSON.stringify(path)} has a lone surrogate, which DuckDB's VARCHAR cannot hold`);
  }
  const address = checkOffsets(offsets, data, isText) > MAX_INLINE_BYTES ? storeData(vector, data) : [0, 0];
  copyToVector(vector, createElements(offsets, padded, address, slots));
}

export function createStringWriter(isText: boolean, path: string): VectorWriter {
  return {
    logicalType: duckdb.create_logical_type(isText ? duckdb.Type.VARCHAR : duckdb.Type.BLOB),
    write: (vector, values, slots) => writeStrings(vector, values as BinaryArray, slots, isText, path),
  };
}
