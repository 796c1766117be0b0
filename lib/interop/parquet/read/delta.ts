// The encodings DELTA_BINARY_PACKED, DELTA_LENGTH_BYTE_ARRAY and DELTA_BYTE_ARRAY.
import type { DataReader } from 'hyparquet';
import { deltaBinaryUnpack } from 'hyparquet/src/delta.js';
import { readVarInt } from 'hyparquet/src/thrift.js';
import { Span } from '../../../addon/span.ts';
import { checkTextBytes } from '../../../arrays/binary.ts';
import { BinaryArray } from '../../../arrays/canonical.ts';
import { createCorruptionError } from '../../../types/errors.ts';
import type { SizeLimit } from '../../../types/max-bytes.ts';
import { numberTypes } from '../../../types/numbers.ts';
import { copyRange } from '../copy-range.ts';
import { allocateArray } from './allocate.ts';
import { createReader, sliceBytes } from './bytes.ts';
import { skipVarint } from './thrift.ts';

/** `reader` is at the first value. */
function checkBlocks(reader: DataReader, count: number, miniblockCount: number, miniblockSize: number): void {
  skipVarint(reader);
  for (let remaining = count - 1; remaining > 0;) {
    skipVarint(reader);
    const widthsOffset = reader.offset;
    reader.offset += miniblockCount;
    for (let i = 0; i < miniblockCount && remaining > 0; i++, remaining -= miniblockSize) {
      const bitWidth = reader.view.getUint8(widthsOffset + i);
      if (bitWidth > 64) throw createCorruptionError(`a delta bit width is ${bitWidth}, expected at most 64`);
      reader.offset += (miniblockSize * bitWidth) / 8;
    }
  }
}

/** Fills `output`. It validates the headers first, because hyparquet loops and allocates by their numbers. */
export function decodeDeltas<A extends Int32Array | BigInt64Array>(reader: DataReader, output: A): A {
  const header = { ...reader };
  const [blockSize, miniblockCount, count] = [readVarInt(header), readVarInt(header), readVarInt(header)];
  if (count !== output.length)
    throw createCorruptionError(`a delta header has ${count} values, expected ${output.length}`);
  if (!(miniblockCount > 0 && blockSize > 0 && blockSize % (32 * miniblockCount) === 0)) {
    throw createCorruptionError(
      `a delta block has ${blockSize} values in ${miniblockCount} miniblocks, expected a multiple of 32 in each`,
    );
  }
  checkBlocks(header, count, miniblockCount, blockSize / miniblockCount);
  deltaBinaryUnpack(reader, count, output);
  return output;
}

/** Without prefixes this is DELTA_LENGTH_BYTE_ARRAY. */
export function decodeDeltaByteArrays(
  page: Uint8Array,
  count: number,
  hasPrefixes: boolean,
  limit: SizeLimit,
): BinaryArray {
  const reader = createReader(page);
  const prefixLengths = allocateArray(numberTypes.i32, count, limit).fill(0);
  if (hasPrefixes) decodeDeltas(reader, prefixLengths);
  const suffixLengths = decodeDeltas(reader, allocateArray(numberTypes.i32, count, limit));
  const offsets = allocateArray(numberTypes.i32, count + 1, limit).fill(0, 0, 1);
  let suffixByteLength = 0;
  for (let i = 0, previousLength = 0; i < count; i++) {
    const prefixLength = prefixLengths[i] >>> 0;
    if (prefixLength > previousLength)
      throw createCorruptionError(`a prefix has ${prefixLength} bytes, expected at most ${previousLength}`);
    suffixByteLength += suffixLengths[i] >>> 0;
    previousLength = prefixLength + (suffixLengths[i] >>> 0);
    offsets[i + 1] = checkTextBytes(offsets[i] + previousLength);
  }
  const suffixes = sliceBytes(page, reader.offset, suffixByteLength, 'the delta-encoded data');
  if (!hasPrefixes) return new BinaryArray(Span.of(offsets), Span.of(suffixes));
  const bytes = allocateArray(numberTypes.u8, offsets[count], limit);
  for (let i = 0, start = 0; i < count; start += suffixLengths[i++]) {
    if (i > 0) copyRange(bytes, offsets[i - 1], prefixLengths[i], bytes, offsets[i]);
    copyRange(suffixes, start, suffixLengths[i], bytes, offsets[i] + prefixLengths[i]);
  }
  return new BinaryArray(Span.of(offsets), Span.of(bytes));
}
