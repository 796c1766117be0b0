// Top-level strings and binaries, which are decoded directly into the output where their size is known beforehand.

import { withScratch } from '../../addon/scratch.ts';
import { Span } from '../../addon/span.ts';
import { decodeValues } from '../../arrays/physical-array.ts';
import { allocateIndices } from '../../arrays/selection.ts';
import { getValueIndices } from '../../arrays/take.ts';
import type { RowGroupSlice } from '../../column/slices.ts';
import { OptionsArray } from '../../encodings/nested/options.ts';
import { TextDictionaryArray } from '../../encodings/text/dictionary.ts';
import { type DeferredText, TextArray } from '../../encodings/text/text-array.ts';
import { createDictionaryCodeError } from '../../types/errors.ts';
import { checkWellFormed } from './write-bytes.ts';
import {
  type ArrayBuffers,
  type BatchState,
  copyBitmap,
  createBuffers,
  markNullSlots,
  type WriteCodes,
  withNulls,
} from './writer.ts';

/** Gives each null an empty slot. */
function expandOffsets(valueOffsets: Int32Array, validity: Uint8Array, out: Int32Array): void {
  out[0] = 0;
  for (let row = 0, valueCount = 0; row < out.length - 1; row++) {
    valueCount += (validity[row >>> 3] >>> (row & 7)) & 1;
    out[row + 1] = valueOffsets[valueCount];
  }
}

interface Nulls {
  readonly nullCount: number;
  readonly validity: Uint8Array;
}

function createTextBuffers(
  text: DeferredText,
  length: number,
  nulls: Nulls | undefined,
  utf8Path: string | undefined,
): ArrayBuffers {
  let offsets: Int32Array;
  function writeValues(output: Uint8Array<ArrayBuffer>, byteOffset: number): void {
    const values = output.subarray(byteOffset, byteOffset + text.byteLength);
    const valueOffsets = nulls ? allocateIndices(length - nulls.nullCount + 1) : offsets;
    text.write({ offsets: Span.of(valueOffsets), data: Span.of(values) });
    if (nulls) expandOffsets(valueOffsets, nulls.validity, offsets);
    if (utf8Path !== undefined) checkWellFormed(values, utf8Path);
  }
  const array = createBuffers(length, [
    // The offsets precede the values, and are filled together with them.
    {
      byteLength: 4 * (length + 1),
      write(output, byteOffset) {
        offsets = new Int32Array(output.buffer, byteOffset, length + 1);
      },
    },
    { byteLength: text.byteLength, write: (...args) => withScratch(() => writeValues(...args)) },
  ]);
  return nulls ? withNulls(array, nulls.validity, nulls.nullCount) : array;
}

/** The text of a slice without its nulls, which is rows `[valueStart, valueEnd)` of `values`. */
function findValues({ view: { array }, start, end }: RowGroupSlice) {
  const options = array instanceof OptionsArray ? array : undefined;
  const [valueStart, valueEnd] = options ? [options.ranks.rank(start), options.ranks.rank(end)] : [start, end];
  return { options, values: options?.values ?? array, valueStart, valueEnd };
}

/** Renumbers the stored u32 `codes` in order of first use, and returns them with the stored code of each new one. */
function renumberCodes(codes: Span, entryCount: number): [codes: Int32Array, usedCodes: Int32Array] {
  const [renumbered, usedCodes] = [allocateIndices(codes.length), allocateIndices(entryCount)];
  codes.writeTo(renumbered, 0);
  const newCodes = allocateIndices(entryCount).fill(-1);
  let usedCount = 0;
  for (let row = 0; row < renumbered.length; row++) {
    const code = renumbered[row];
    if (code >>> 0 >= entryCount) throw createDictionaryCodeError(code, entryCount);
    if (newCodes[code] < 0) {
      usedCodes[usedCount] = code;
      newCodes[code] = usedCount++;
    }
    renumbered[row] = newCodes[code];
  }
  return [renumbered, usedCodes.subarray(0, usedCount)];
}

/** Writes an Arrow dictionary from a stored one, without decoding each row. Undefined for any other encoding. */
export function encodeTextDictionary(
  slice: RowGroupSlice,
  writeCodes: WriteCodes,
  state: BatchState,
): ArrayBuffers | undefined {
  const { options, values, valueStart, valueEnd } = findValues(slice);
  if (!(values instanceof TextDictionaryArray) || values.entries.length > valueEnd - valueStart) return undefined;
  const { entries } = values;
  const [codes, usedCodes] = renumberCodes(decodeValues(values.codes, valueStart, valueEnd), entries.length);
  const slots = options && getValueIndices(options.present.decode(slice.start, slice.end));
  const array = writeCodes(entries.decode(0, entries.length).takeOrFill(usedCodes), codes, slots, state);
  return markNullSlots(array, slots, codes.length);
}

/** Returns undefined for other types, and for text that must be decoded to learn its size. */
export function deferTextColumn(slice: RowGroupSlice, path: string): ArrayBuffers | undefined {
  const { start, end } = slice;
  const { options, values, valueStart, valueEnd } = findValues(slice);
  if (!(values instanceof TextArray)) return undefined;
  const text = valueStart < valueEnd ? values.deferDecode(valueStart, valueEnd) : undefined;
  if (!text?.byteLength) return undefined;
  const nullCount = end - start - (valueEnd - valueStart);
  const nulls =
    options && nullCount > 0 ? { nullCount, validity: copyBitmap(options.present.decode(start, end)) } : undefined;
  return createTextBuffers(text, end - start, nulls, values.isString ? path : undefined);
}
