// The codecs and the checksum that other formats use. The web's own CompressionStream is asynchronous.
import { gunzipSync, gzipSync } from 'fflate';

const CRC32_POLYNOMIAL = 0xedb88320;

let crcTable: Int32Array | undefined;

function computeCrcEntry(byte: number): number {
  let crc = byte;
  for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? CRC32_POLYNOMIAL : 0);
  return crc;
}

export function computeCrc32(bytes: Uint8Array): number {
  crcTable ??= Int32Array.from({ length: 256 }, (_, byte) => computeCrcEntry(byte));
  const table = crcTable;
  let crc = -1;
  for (let index = 0; index < bytes.length; index++) crc = table[(crc ^ bytes[index]) & 255] ^ (crc >>> 8);
  return ~crc >>> 0;
}

/** Without a time in the header, so that equal input gives equal bytes. */
export const compressGzip = (input: Uint8Array): Uint8Array => gzipSync(input, { mtime: 0 });

/** fflate verifies no checksum, and drops what does not fit `out`. The trailer's checksum detects both. */
export function decompressGzip(input: Uint8Array, maxByteLength: number): Uint8Array {
  const output = gunzipSync(input, { out: new Uint8Array(maxByteLength) });
  const expected = new DataView(input.buffer, input.byteOffset, input.length).getUint32(input.length - 8, true);
  const actual = computeCrc32(output);
  if (actual === expected) return output;
  throw new Error(`the gzip checksum is 0x${actual.toString(16)}, expected 0x${expected.toString(16)}`);
}

function rejectCodec(action: string): never {
  throw Object.assign(new Error(`lanepack can ${action} only in Node`), { code: 'ERR_UNSUPPORTED' });
}

export const compressBrotli = (): never => rejectCodec('compress with brotli');
export const decompressBrotli = (): never => rejectCodec('decompress brotli');
export const compressZstd = (): never => rejectCodec('compress with zstd');
