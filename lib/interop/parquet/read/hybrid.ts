// Parquet's RLE and bit-packing hybrid. hyparquet's decoder checks no run length, and is wrong for wide values.

import { Span } from '../../../addon/span.ts';
import { createReader } from '../../../serde/byte-reader.ts';
import { createCorruptionError } from '../../../types/errors.ts';

type Output = Uint16Array | Int32Array;

/** A value of up to this width lies within the 32 bits from its first byte. */
const MAX_WORD_BIT_WIDTH = 25;
/** Up to this length, a loop is faster than `fill`. */
const SHORT_RUN_LENGTH = 64;

/** Reads a value of any width, and no byte after it. */
function readBits(view: DataView, byteOffset: number, skippedBits: number, bitWidth: number): number {
  let value = view.getUint8(byteOffset) >>> skippedBits;
  for (let bitCount = 8 - skippedBits; bitCount < bitWidth; bitCount += 8)
    value |= view.getUint8(++byteOffset) << bitCount;
  return value;
}

function unpackBits(view: DataView, start: number, bitWidth: number, output: Output, first: number, end: number): void {
  const mask = -1 >>> (32 - bitWidth);
  const lastWordOffset = bitWidth > MAX_WORD_BIT_WIDTH ? -1 : view.byteLength - 4;
  for (let i = first, offset = start, bit = 0; i < end; i++) {
    const word = offset <= lastWordOffset ? view.getInt32(offset, true) >> bit : readBits(view, offset, bit, bitWidth);
    output[i] = word & mask;
    offset += (bit + bitWidth) >>> 3;
    bit = (bit + bitWidth) & 7;
  }
}

function fillRun(output: Output, value: number, start: number, end: number): void {
  if (end - start > SHORT_RUN_LENGTH) output.fill(value, start, end);
  else for (let i = start; i < end; i++) output[i] = value;
}

/** Fills `output`. */
export function decodeHybrid(input: Uint8Array, bitWidth: number, output: Output): void {
  if (bitWidth > 32) throw createCorruptionError(`an RLE bit width is ${bitWidth}, expected at most 32`);
  if (bitWidth === 0) return void output.fill(0);
  const span = Span.of(input);
  const reader = createReader(span);
  for (let index = 0; index < output.length;) {
    if (reader.byteOffset >= input.length)
      throw createCorruptionError(`RLE data has ${index} values, expected ${output.length}`);
    const header = reader.readNumber(0, 2 ** 32 - 1, 'run header');
    const isPacked = (header & 1) === 1;
    const end = Math.min(output.length, index + (header >>> 1) * (isPacked ? 8 : 1));
    const start = reader.byteOffset;
    reader.byteOffset += Math.ceil((bitWidth * (isPacked ? end - index : 1)) / 8);
    if (reader.byteOffset > input.length)
      throw createCorruptionError(`an RLE run ends at byte ${reader.byteOffset}, expected at most ${input.length}`);
    if (isPacked) unpackBits(span.view, start, bitWidth, output, index, end);
    else fillRun(output, readBits(span.view, start, 0, bitWidth), index, end);
    index = end;
  }
}
