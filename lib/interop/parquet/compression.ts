/** The values of the option `compression`, with the name that each has in a file. */
export const CODEC_NAMES = {
  snappy: 'SNAPPY',
  zstd: 'ZSTD',
  gzip: 'GZIP',
  brotli: 'BROTLI',
  none: 'UNCOMPRESSED',
} as const;

export type ParquetCompression = keyof typeof CODEC_NAMES;

export const isParquetCompression = (value: unknown): value is ParquetCompression =>
  typeof value === 'string' && Object.hasOwn(CODEC_NAMES, value);

/** Every reader has it. */
export const DEFAULT_COMPRESSION = 'snappy';
