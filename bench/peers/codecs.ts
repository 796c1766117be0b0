/** The Node codecs, each by its fastest synchronous call and with contexts reused. Import only with `bench.peers`. */
import { compressSync, uncompressSync } from 'lz4-napi';
import { Compressor, Decompressor } from 'zstd-napi';
import { asBuffer } from '../cache.ts';
import type { Codec } from '../harness/codec.ts';

export const lz4 = {
  compress: (values: ArrayBufferView): Buffer => compressSync(asBuffer(values)),
  decompress: (bytes: Uint8Array): Buffer => uncompressSync(bytes),
} satisfies Codec;

export function createZstdCodec(compressionLevel: number) {
  const compressor = new Compressor();
  const decompressor = new Decompressor();
  compressor.setParameters({ compressionLevel });
  return {
    compress: (values: ArrayBufferView): Buffer => compressor.compress(asBuffer(values)),
    decompress: (bytes: Uint8Array): Buffer => decompressor.decompress(bytes),
  } satisfies Codec;
}
