// Decodes the values of one page, without a JS value per row.
import type { Encoding, ParquetType } from 'hyparquet';
import { alpDecode } from 'hyparquet/src/alp.js';
import { allocateSpan } from '../../../addon/allocate.ts';
import { withScratch } from '../../../addon/scratch.ts';
import { type ByteWidth, Span } from '../../../addon/span.ts';
import { takeBinaryValuesInto } from '../../../arrays/binary.ts';
import { BinaryArray } from '../../../arrays/canonical.ts';
import { PrimitiveArray } from '../../../arrays/physical-array.ts';
import { allocateIndices } from '../../../arrays/selection.ts';
import { createCorruptionError, createUnsupportedError } from '../../../types/errors.ts';
import type { SizeLimit } from '../../../types/max-bytes.ts';
import { numberTypes } from '../../../types/numbers.ts';
import { checkRange } from '../../random-access.ts';
import { allocateArray } from './allocate.ts';
import { createReader, sliceBytes, slicePrefixed } from './bytes.ts';
import { decodeDeltaByteArrays, decodeDeltas } from './delta.ts';
import { decodeHybrid } from './hybrid.ts';

export interface PhysicalType {
  readonly name: ParquetType;
  /** 1 for BOOLEAN, which is decoded to bytes, and 0 for BYTE_ARRAY. */
  readonly byteWidth: number;
}

/** Values of a physical type, at any alignment. An INT96 and both kinds of byte array are rows of bytes. */
export type Values = PrimitiveArray | BinaryArray;

const LENGTH_PREFIX_BYTES = 4;

function wrapFixedWidth(bytes: Uint8Array, { name, byteWidth }: PhysicalType, limit: SizeLimit): Values {
  const count = bytes.length / byteWidth;
  if (name !== 'FIXED_LEN_BYTE_ARRAY' && name !== 'INT96')
    return new PrimitiveArray(new Span(bytes, 0, byteWidth as ByteWidth, count));
  const offsets = allocateArray(numberTypes.i32, count + 1, limit);
  for (let i = 0; i <= count; i++) offsets[i] = i * byteWidth;
  return new BinaryArray(Span.of(offsets), Span.of(bytes));
}

/** Treats the page as rows that alternate between a length and a value, and takes every second one. */
function decodePlainByteArrays(page: Uint8Array, count: number, limit: SizeLimit): BinaryArray {
  checkRange(page, 0, LENGTH_PREFIX_BYTES * count, 'the PLAIN data');
  const data = Span.of(page);
  const { view } = data;
  const [offsets, indices] = [allocateIndices(2 * count + 1), allocateIndices(count)];
  let capacity = page.length - LENGTH_PREFIX_BYTES * count;
  let end = 0;
  for (let i = 0; i < count; i++) {
    const length = view.getUint32(end, true);
    if (length > capacity)
      throw createCorruptionError(`a PLAIN value has ${length} bytes, expected at most ${capacity}`);
    offsets[2 * i] = end;
    offsets[2 * i + 1] = end + LENGTH_PREFIX_BYTES;
    indices[i] = 2 * i + 1;
    end += LENGTH_PREFIX_BYTES + length;
    capacity -= length;
  }
  offsets[2 * count] = end;
  limit.add(end);
  const values = new BinaryArray(allocateSpan(4, count + 1), allocateSpan(1, end - LENGTH_PREFIX_BYTES * count));
  takeBinaryValuesInto({ offsets: Span.of(offsets), data }, Span.of(indices), values);
  return values;
}

function decodePlain(page: Uint8Array, count: number, type: PhysicalType, limit: SizeLimit): Values {
  const { name, byteWidth } = type;
  if (name === 'BYTE_ARRAY') return withScratch(() => decodePlainByteArrays(page, count, limit));
  const data = sliceBytes(page, 0, name === 'BOOLEAN' ? Math.ceil(count / 8) : count * byteWidth, 'the PLAIN data');
  if (name !== 'BOOLEAN') return wrapFixedWidth(data, type, limit);
  const bytes = allocateArray(numberTypes.u8, count, limit);
  for (let i = 0; i < count; i++) bytes[i] = (data[i >>> 3] >>> (i & 7)) & 1;
  return new PrimitiveArray(Span.of(bytes));
}

function decodeRleBooleans(page: Uint8Array, count: number, limit: SizeLimit): Values {
  const [bits, bytes] = [allocateArray(numberTypes.u16, count, limit), allocateArray(numberTypes.u8, count, limit)];
  decodeHybrid(slicePrefixed(page, 'the RLE data'), 1, bits);
  bytes.set(bits);
  return new PrimitiveArray(Span.of(bytes));
}

function checkFixedWidth(values: BinaryArray, byteWidth: number): BinaryArray {
  for (let row = 0; row < values.length; row++) {
    const length = values.offsets.get(row + 1) - values.offsets.get(row);
    if (length !== byteWidth)
      throw createCorruptionError(`a fixed-length value has ${length} bytes, expected ${byteWidth}`);
  }
  return values;
}

function decodeByteStreamSplit(page: Uint8Array, count: number, type: PhysicalType, limit: SizeLimit): Values {
  const { byteWidth } = type;
  const streams = sliceBytes(page, 0, count * byteWidth, 'the BYTE_STREAM_SPLIT data');
  const bytes = allocateArray(numberTypes.u8, streams.length, limit);
  for (let stream = 0; stream < byteWidth; stream++) {
    for (let i = 0; i < count; i++) bytes[i * byteWidth + stream] = streams[stream * count + i];
  }
  return wrapFixedWidth(bytes, type, limit);
}

/** Decodes `count` values in any encoding but a dictionary's. The result may borrow `page`. */
export function decodeValues(
  page: Uint8Array,
  count: number,
  encoding: Encoding,
  type: PhysicalType,
  limit: SizeLimit,
): Values {
  const { name, byteWidth } = type;
  if (encoding === 'PLAIN' || count === 0) return decodePlain(page, count, type, limit);
  if (encoding === 'BYTE_STREAM_SPLIT' && name !== 'BYTE_ARRAY' && name !== 'BOOLEAN')
    return decodeByteStreamSplit(page, count, type, limit);
  switch (`${encoding} ${name}`) {
    case 'RLE BOOLEAN':
      return decodeRleBooleans(page, count, limit);
    case 'DELTA_BINARY_PACKED INT32':
      return new PrimitiveArray(
        Span.of(decodeDeltas(createReader(page), allocateArray(numberTypes.i32, count, limit))),
      );
    case 'DELTA_BINARY_PACKED INT64':
      return new PrimitiveArray(
        Span.of(decodeDeltas(createReader(page), allocateArray(numberTypes.i64, count, limit))),
      );
    case 'DELTA_LENGTH_BYTE_ARRAY BYTE_ARRAY':
      return decodeDeltaByteArrays(page, count, false, limit);
    case 'DELTA_BYTE_ARRAY BYTE_ARRAY':
      return decodeDeltaByteArrays(page, count, true, limit);
    case 'DELTA_BYTE_ARRAY FIXED_LEN_BYTE_ARRAY':
      return checkFixedWidth(decodeDeltaByteArrays(page, count, true, limit), byteWidth);
    case 'ALP FLOAT':
    case 'ALP DOUBLE':
      limit.add(count * byteWidth);
      return new PrimitiveArray(Span.of(alpDecode(createReader(page), count, name) as Float64Array));
    default:
      throw createUnsupportedError(`Parquet's encoding ${encoding} for the type ${name}`);
  }
}
