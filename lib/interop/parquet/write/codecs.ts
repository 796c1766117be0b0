import type { CompressionCodec } from 'hyparquet';
import { compressBrotli, compressGzip, compressZstd } from '#platform';
import { compressSnappy } from '../snappy.ts';

type Compress = (input: Uint8Array) => Uint8Array;

const COMPRESSORS: Partial<Record<CompressionCodec, Compress>> = {
  SNAPPY: compressSnappy,
  GZIP: compressGzip,
  BROTLI: compressBrotli,
  ZSTD: compressZstd,
};

export const compressPage = (codec: CompressionCodec, page: Uint8Array): Uint8Array =>
  COMPRESSORS[codec]?.(page) ?? page;
