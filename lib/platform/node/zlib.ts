// The codecs and the checksum that other formats use.
const getZlib = () => process.getBuiltinModule('node:zlib');

export const computeCrc32 = (bytes: Uint8Array): number => getZlib().crc32(bytes);

/** Brotli's default quality is hundreds of times slower than this one. */
const BROTLI_QUALITY = 5;

export const compressGzip = (input: Uint8Array): Uint8Array => getZlib().gzipSync(input);

export const compressBrotli = (input: Uint8Array): Uint8Array =>
  getZlib().brotliCompressSync(input, { params: { [getZlib().constants.BROTLI_PARAM_QUALITY]: BROTLI_QUALITY } });

export const compressZstd = (input: Uint8Array): Uint8Array => getZlib().zstdCompressSync(input);

/** Each throws if the data is corrupt, or if the result would exceed `maxByteLength`. */
export const decompressGzip = (input: Uint8Array, maxByteLength: number): Uint8Array =>
  getZlib().gunzipSync(input, { maxOutputLength: Math.max(maxByteLength, 1) });

export const decompressBrotli = (input: Uint8Array, maxByteLength: number): Uint8Array =>
  getZlib().brotliDecompressSync(input, { maxOutputLength: Math.max(maxByteLength, 1) });

export const decompressZstd = (input: Uint8Array, maxByteLength: number): Uint8Array =>
  getZlib().zstdDecompressSync(input, { maxOutputLength: Math.max(maxByteLength, 1) });

/** For the bytes that the build embeds, which are trusted. */
export const decompressOwnZstd = (input: Uint8Array): Uint8Array<ArrayBuffer> => getZlib().zstdDecompressSync(input);
