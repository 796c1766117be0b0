// The values of a column chunk, and their encodings.

import type { Encoding } from 'hyparquet';
import type { ByteWriter } from 'hyparquet-writer/src/bytewriter.js';
import { scratch } from '../../../addon/scratch.ts';
import type { Span } from '../../../addon/span.ts';
import { getTakenByteLength, getValueBytes } from '../../../arrays/binary.ts';
import type { BinaryArray, BooleanArray } from '../../../arrays/canonical.ts';
import { splitFixedWidthRows } from '../../../schemes/text/byte-rows.ts';
import { findDistinctValues, mayHaveDuplicates } from '../../../schemes/text/distinct.ts';
import { allocateBitmap, copyBitRange } from '../../../types/bitmaps.ts';
import { numberTypes, viewAsBytes, viewAsTypedArray } from '../../../types/numbers.ts';
import { copyRange } from '../copy-range.ts';
import type { SortEntries } from './dictionary-order.ts';
import { encodeHybrid, MAX_HYBRID_BIT_WIDTH } from './hybrid.ts';

/** The non-null values of a leaf. Except for booleans, a row is the bytes of a value of the physical type. */
export type PhysicalValues = BinaryArray | BooleanArray;

export interface ValueEncoder {
  readonly encoding: Encoding;
  /** About the size of all values in this encoding. */
  readonly byteLength: number;
  /** The entries of the dictionary page, if there is one. */
  readonly dictionary?: BinaryArray;
  writeValues(output: ByteWriter, start: number, end: number): void;
}

const LENGTH_PREFIX_BYTES = 4;
/** About what a dictionary page adds to the page headers and the footer. */
const DICTIONARY_OVERHEAD_BYTES = 24;
const MAX_DICTIONARY_ENTRIES = 2 ** MAX_HYBRID_BIT_WIDTH;

/** Splits `data` into values of `byteWidth` bytes. */
export const splitFixedWidth = (data: Span, byteWidth: number = data.byteWidth): BinaryArray =>
  splitFixedWidthRows(data, byteWidth, data.byteLength / byteWidth);

function addLengthPrefixes(values: BinaryArray, start: number, end: number): Span {
  const output = scratch.allocate(1, getValueBytes(values, start, end).length + LENGTH_PREFIX_BYTES * (end - start));
  const [source, target] = [viewAsBytes(values.data), viewAsBytes(output)];
  const { view, byteOffset } = output;
  for (let row = start, targetOffset = 0, offset = values.offsets.get(start); row < end; row++) {
    const length = values.offsets.get(row + 1) - offset;
    view.setUint32(byteOffset + targetOffset, length, true);
    copyRange(source, offset, length, target, targetOffset + LENGTH_PREFIX_BYTES);
    targetOffset += LENGTH_PREFIX_BYTES + length;
    offset += length;
  }
  return output;
}

export const encodePlain = (values: BinaryArray, hasPrefixes: boolean, start = 0, end = values.length): Uint8Array =>
  viewAsBytes(hasPrefixes ? addLengthPrefixes(values, start, end) : getValueBytes(values, start, end));

/** The bits after the last value are cleared, since they may belong to other rows. */
function encodeBooleans({ bits }: BooleanArray, start: number, end: number): Uint8Array {
  const count = end - start;
  const output = allocateBitmap(count);
  copyBitRange(bits, start, end, output, 0);
  const bytes = viewAsBytes(output).subarray(0, (count + 7) >>> 3);
  if (count & 7) bytes[count >>> 3] &= (1 << (count & 7)) - 1;
  return bytes;
}

/** Moves entry `order[i]` to index `i`. */
function reorderEntries(entries: BinaryArray, codes: Int32Array, order: Int32Array | undefined): BinaryArray {
  if (!order) return entries;
  const newCodes = new Int32Array(order.length);
  for (const [newCode, code] of order.entries()) newCodes[code] = newCode;
  for (let row = 0; row < codes.length; row++) codes[row] = newCodes[codes[row]];
  return entries.takeOrFill(order);
}

/** Without `sortEntries`, undefined unless the dictionary and its codes are smaller than `plainByteLength`. */
function createDictionaryEncoder(
  values: BinaryArray,
  prefixBytes: number,
  plainByteLength: number,
  sortEntries: SortEntries | undefined,
): ValueEncoder | undefined {
  if (values.length === 0) return undefined;
  const distinct = sortEntries || mayHaveDuplicates(values) ? findDistinctValues(values) : undefined;
  if (!distinct || distinct.firstRows.length > MAX_DICTIONARY_ENTRIES) return void sortEntries?.(undefined);
  const { firstRows } = distinct;
  const bitWidth = Math.max(1, 32 - Math.clz32(firstRows.length - 1));
  const byteLength = (bitWidth * values.length) / 8;
  const dictionaryByteLength = getTakenByteLength(values, firstRows) + prefixBytes * firstRows.length;
  if (!sortEntries && byteLength + dictionaryByteLength + DICTIONARY_OVERHEAD_BYTES >= plainByteLength)
    return undefined;
  const codes = viewAsTypedArray(distinct.codes, numberTypes.i32);
  const entries = values.take({ indices: firstRows });
  return {
    encoding: 'RLE_DICTIONARY',
    byteLength,
    dictionary: reorderEntries(entries, codes, sortEntries?.(entries)),
    writeValues(output, start, end) {
      output.appendUint8(bitWidth);
      output.appendBytes(encodeHybrid(codes.subarray(start, end), bitWidth));
    },
  };
}

/** `hasPrefixes` is true for BYTE_ARRAY, whose values each follow their length. */
export function selectEncoder(values: PhysicalValues, hasPrefixes: boolean, sortEntries?: SortEntries): ValueEncoder {
  if (values.kind === 'bits') {
    return {
      encoding: 'PLAIN',
      byteLength: values.length / 8,
      writeValues: (output, start, end) => output.appendBytes(encodeBooleans(values, start, end)),
    };
  }
  const prefixBytes = hasPrefixes ? LENGTH_PREFIX_BYTES : 0;
  const byteLength = getValueBytes(values).length + prefixBytes * values.length;
  return (
    createDictionaryEncoder(values, prefixBytes, byteLength, sortEntries) ?? {
      encoding: 'PLAIN',
      byteLength,
      writeValues: (output, start, end) => output.appendBytes(encodePlain(values, hasPrefixes, start, end)),
    }
  );
}
