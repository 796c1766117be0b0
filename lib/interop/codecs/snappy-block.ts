// Snappy's block format, for runtimes that cannot compile WebAssembly. hyparquet's decoder never returns for a literal
// whose length has its top bit set.
import { createCorruptionError } from '../../types/errors.ts';

const LITERAL = 0;
const SHORT_COPY = 1;
/** From this value, the tag of a literal gives the width of its length instead. */
const FIRST_WIDTH_CODE = 60;

/** Throws if `input` is invalid, or if the result would be longer than `maxByteLength`. */
export function decodeSnappyBlock(input: Uint8Array, maxByteLength: number): Uint8Array {
  const output = new Uint8Array(maxByteLength);
  let source = 0;
  let target = 0;
  const skipBytes = (byteLength: number): number => {
    source += byteLength;
    if (source <= input.length) return source - byteLength;
    throw createCorruptionError(`a snappy block has ${input.length} bytes, expected at least ${source}`);
  };
  const readUint = (byteWidth: number): number => {
    let value = 0;
    for (let start = skipBytes(byteWidth), i = source - 1; i >= start; i--) value = 256 * value + input[i];
    return value;
  };
  const append = (from: Uint8Array, start: number, length: number): void => {
    if (target + length > maxByteLength)
      throw createCorruptionError(`a snappy block has ${target + length} bytes of output, expected ${maxByteLength}`);
    for (let i = 0; i < length; i++) output[target++] = from[start + i];
  };

  // The block starts with its decoded size as a varint, which the caller knows.
  while (readUint(1) >= 128);
  while (source < input.length) {
    const kind = input[source] & 3;
    const code = input[source++] >> 2;
    if (kind === LITERAL) {
      const length = 1 + (code < FIRST_WIDTH_CODE ? code : readUint(1 + code - FIRST_WIDTH_CODE));
      append(input, skipBytes(length), length);
      continue;
    }
    const distance = kind === SHORT_COPY ? 256 * (code >> 3) + readUint(1) : readUint(2 * (kind - 1));
    if (distance === 0 || distance > target)
      throw createCorruptionError(`a snappy copy has offset ${distance}, expected 1 to ${target}`);
    append(output, target - distance, kind === SHORT_COPY ? 4 + (code & 7) : 1 + code);
  }
  return output.subarray(0, target);
}
