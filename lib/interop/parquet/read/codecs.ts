import type { CompressionCodec } from 'hyparquet';
import { decompressBrotli, decompressGzip, decompressZstd } from '#platform';
import { createUnsupportedError } from '../../../types/errors.ts';
import type { Codec } from '../../codecs/codec.ts';
import { decodeLz4Block } from '../../codecs/lz4-block.ts';
import { decompressSnappy } from '../snappy.ts';

const HADOOP_HEADER_BYTES = 8;

const decompressLz4Raw: Codec = (input, maxByteLength) => {
  const output = new Uint8Array(maxByteLength);
  return output.subarray(0, decodeLz4Block(input, output, 0));
};

/** Writers used the deprecated LZ4 codec both for Hadoop's framing and for a raw block. The frame lengths tell which. */
const decompressLz4Hadoop: Codec = (input, maxByteLength) => {
  const view = new DataView(input.buffer, input.byteOffset, input.length);
  const getFrameEnd = (start: number): number => start + HADOOP_HEADER_BYTES + view.getUint32(start + 4);
  let [end, byteLength] = [0, 0];
  for (; end + HADOOP_HEADER_BYTES <= input.length; end = getFrameEnd(end)) byteLength += view.getUint32(end);
  if (end !== input.length || byteLength !== maxByteLength) return decompressLz4Raw(input, maxByteLength);
  const output = new Uint8Array(byteLength);
  let outputEnd = 0;
  for (let start = 0; start < end; start = getFrameEnd(start)) {
    outputEnd = decodeLz4Block(input.subarray(start + HADOOP_HEADER_BYTES, getFrameEnd(start)), output, outputEnd);
  }
  return output.subarray(0, outputEnd);
};

const CODECS: Partial<Record<CompressionCodec, Codec>> = {
  SNAPPY: decompressSnappy,
  GZIP: decompressGzip,
  BROTLI: decompressBrotli,
  ZSTD: decompressZstd,
  LZ4: decompressLz4Hadoop,
  LZ4_RAW: decompressLz4Raw,
};

/** Returns undefined for uncompressed pages. */
export function getCodec(name: CompressionCodec): Codec | undefined {
  if (name === 'UNCOMPRESSED' || CODECS[name]) return CODECS[name];
  throw createUnsupportedError(`Parquet's compression codec ${name}`);
}
