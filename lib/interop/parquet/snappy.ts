// hysnappy compiles WebAssembly from bytes, which workerd forbids. There the slower JavaScript codecs are used.

import { snappyCompress } from 'hyparquet-writer/src/snappy.js';
import { snappyCompressor, snappyUncompressor } from 'hysnappy';
import type { Codec } from '../codecs/codec.ts';
import { decodeSnappyBlock } from '../codecs/snappy-block.ts';

function createOrFallBack<F>(createWasmFunction: () => F, fallback: F): F {
  try {
    return createWasmFunction();
  } catch {
    return fallback;
  }
}

let compressor: ((input: Uint8Array) => Uint8Array) | undefined;
let decompressor: Codec | undefined;

export function compressSnappy(input: Uint8Array): Uint8Array {
  compressor ??= createOrFallBack(snappyCompressor, snappyCompress);
  return compressor(input);
}

export const decompressSnappy: Codec = (input, byteLength) => {
  decompressor ??= createOrFallBack(snappyUncompressor, decodeSnappyBlock);
  return decompressor(input, byteLength);
};
