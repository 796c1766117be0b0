import { ByteReader, generateArray } from './byte-reader.js';

const ORDER = [0, 4, 2, 6, 1, 5, 3, 7];

/** Reads `vectorCount` vectors of `R` bytes, and returns a function from a lane and a slot to the packed field. */
function readLanes(reader, vectorCount, R, byteWidth, width) {
  const L = R / byteWidth;
  const rows = generateArray(vectorCount, () => generateArray(L, () => reader.readElement(byteWidth)));
  const streams = generateArray(L, (l) =>
    rows.reduceRight((stream, row) => (stream << BigInt(8 * byteWidth)) | row[l], 0n),
  );
  return (l, r) => BigInt.asUintN(width, streams[l] >> BigInt(r * width));
}

/** Returns the 1,024 fields of a block. The bit width follows from the length of `bytes`. */
export function unpackBlock(bytes, byteWidth) {
  const [width, L] = [bytes.length / 128, 128 / byteWidth];
  const field = readLanes(new ByteReader(bytes), width, 128, byteWidth, width);
  return generateArray(1024, (j) => field(j % L, 8 * ORDER[((j % 128) - (j % L)) >> 4] + (j >> 7)));
}

export function readShortPacked(reader, n, byteWidth, width) {
  const R = n * width >= 12_288 ? 64 : 16;
  const L = R / byteWidth;
  const field = readLanes(reader, Math.ceil((Math.ceil(n / L) * width) / (8 * byteWidth)), R, byteWidth, width);
  return generateArray(n, (i) => field(i % L, Math.floor(i / L)));
}
