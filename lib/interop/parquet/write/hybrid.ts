// Parquet's RLE and bit-packing hybrid. hyparquet-writer's encoder makes a call and a capacity check for each byte.
import { scratch } from '../../../addon/scratch.ts';
import { ByteWriter } from '../../../serde/byte-writer.ts';
import { viewAsBytes } from '../../../types/numbers.ts';

type Values = Uint8Array | Uint16Array | Int32Array;

const GROUP_LENGTH = 8;
/** A shorter run saves too little to pay for the decoder's switch between the two forms. */
const MIN_RUN_LENGTH = 16;
const MAX_HEADER_BYTES = 5;

/** With up to 7 pending bits, a value of this width fits a 32-bit word. */
export const MAX_HYBRID_BIT_WIDTH = 24;

/** Pads the last group with zeros. Each store writes a whole word, so 4 bytes after the groups must be writable. */
function writeGroups(
  writer: ByteWriter,
  view: DataView,
  values: Values,
  start: number,
  end: number,
  bitWidth: number,
): void {
  if (start === end) return;
  const groupCount = Math.ceil((end - start) / GROUP_LENGTH);
  writer.writeVarint(2 * groupCount + 1);
  let { byteOffset } = writer;
  writer.byteOffset += groupCount * bitWidth;
  for (let i = start, word = 0, bitCount = 0; i < end; i++) {
    word |= values[i] << bitCount;
    view.setInt32(byteOffset, word, true);
    bitCount += bitWidth;
    byteOffset += bitCount >>> 3;
    word >>>= bitCount & ~7;
    bitCount &= 7;
  }
  for (byteOffset++; byteOffset < writer.byteOffset; byteOffset++) view.setUint8(byteOffset, 0);
}

/** The values have at most `bitWidth` bits. The result is in scratch memory. */
export function encodeHybrid(values: Values, bitWidth: number): Uint8Array {
  const { length } = values;
  const output = viewAsBytes(
    scratch.allocate(1, (Math.ceil(length / GROUP_LENGTH) + 2) * (bitWidth + MAX_HEADER_BYTES)),
  );
  const writer = new ByteWriter(output, 0);
  const view = new DataView(output.buffer, output.byteOffset, output.length);
  let packedStart = 0;
  for (let start = 0; start < length;) {
    const value = values[start];
    let end = start + 1;
    while (end < length && values[end] === value) end++;
    if (end - start < MIN_RUN_LENGTH && end < length) {
      start += GROUP_LENGTH;
      continue;
    }
    writeGroups(writer, view, values, packedStart, start, bitWidth);
    writer.writeVarint(2 * (end - start));
    for (let shift = 0; shift < bitWidth; shift += 8) writer.writeByte(value >>> shift);
    packedStart = start = end;
  }
  writeGroups(writer, view, values, packedStart, length, bitWidth);
  return output.subarray(0, writer.byteOffset);
}
