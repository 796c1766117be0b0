// The codecs of Parquet and Arrow on Node and on the web, with mutated bytes and sizes. Page checksums keep most
// mutations of a whole file from reaching them.
import { readFileSync } from 'node:fs';
import { constants, zstdCompressSync } from 'node:zlib';
import { decompressBuffer } from '../../../lib/interop/codecs/codec.ts';
import { decompressLz4Frames } from '../../../lib/interop/codecs/lz4-frame.ts';
import { decodeSnappyBlock } from '../../../lib/interop/codecs/snappy-block.ts';
import { getCodec } from '../../../lib/interop/parquet/read/codecs.ts';
import { compressPage } from '../../../lib/interop/parquet/write/codecs.ts';
import * as webCodecs from '../../../lib/platform/web/codecs.ts';
import { runtime } from '../../../lib/platform/web/runtime.ts';
import * as webZstd from '../../../lib/platform/web/zstd.ts';
import { SizeLimit } from '../../../lib/types/max-bytes.ts';
import { readZstdModule } from '../../../scripts/zstd-module.ts';
import { createRandom } from '../../support/numbers.js';
import { SHAPES } from '../../support/shapes.js';
import { captureResult } from '../errors.js';

const MAX_BYTES = 1 << 22;

runtime.loadZstdModule = () => new WebAssembly.Module(readZstdModule());

const contents = Object.values(SHAPES).flatMap((generate, seed) =>
  [10, 1500].map((length) => new Uint8Array(generate(Int32Array, length, createRandom(seed)).buffer)),
);
const getCompressor = (name) => (content) => compressPage(name, content);
const compressAll = (compress) => contents.map((content) => ({ content, bytes: compress(content) }));
const compressStreamedZstd = (content) =>
  zstdCompressSync(content, { params: { [constants.ZSTD_c_contentSizeFlag]: 0, [constants.ZSTD_c_checksumFlag]: 1 } });

const zstdSamples = [...compressAll(getCompressor('ZSTD')), ...compressAll(compressStreamedZstd)];

/** The first block of the fixture, whose header has 15 bytes, holds 64 KiB. */
const lz4Frame = readFileSync(new URL('../../arrow/linked-blocks.lz4', import.meta.url));
const lz4Content = decompressLz4Frames(lz4Frame, MAX_BYTES);
const lz4Block = {
  content: lz4Content.subarray(0, 1 << 16),
  bytes: lz4Frame.subarray(19, 19 + lz4Frame.readUInt32LE(15)),
};

function addHadoopHeader({ content, bytes }) {
  const header = Buffer.from(Uint32Array.of(content.length, bytes.length).buffer).swap32();
  return { content, bytes: Buffer.concat([header, bytes]) };
}

const CODECS = [
  ...['SNAPPY', 'GZIP', 'BROTLI'].map((name) => [name, getCodec(name), compressAll(getCompressor(name))]),
  ['ZSTD', getCodec('ZSTD'), zstdSamples],
  ['LZ4_RAW', getCodec('LZ4_RAW'), [lz4Block]],
  ['LZ4', getCodec('LZ4'), [lz4Block, addHadoopHeader(lz4Block)]],
  ['LZ4 frames', decompressLz4Frames, [{ content: lz4Content, bytes: lz4Frame }]],
  ['SNAPPY in JavaScript', decodeSnappyBlock, compressAll(getCompressor('SNAPPY'))],
  ['web GZIP', webCodecs.decompressGzip, compressAll(getCompressor('GZIP'))],
  ['web ZSTD', webZstd.decompressZstd, zstdSamples],
];
Error.stackTraceLimit = 0;
let decodedCount = 0;

export async function runCase(rng) {
  const [name, codec, samples] = rng.pickRandom(CODECS);
  const decode = async (bytes, byteLength) =>
    (await captureResult(name, () => decompressBuffer(codec, bytes, byteLength, new SizeLimit(MAX_BYTES)))).value;
  const { content, bytes } = rng.pickRandom(samples);
  const wrongLength = rng.mutateNumber(content.length);
  if (wrongLength !== content.length && (await decode(bytes, wrongLength)))
    throw new Error(`${name} decodes ${content.length} bytes as ${wrongLength}`);

  const mutated = Uint8Array.from(rng.oneIn(8) ? bytes.subarray(0, rng.randomInt(bytes.length)) : bytes);
  for (let count = rng.pickRandom([1, 1, 2, 3]); count > 0; count--) rng.mutateBytes(mutated);
  const result = await decode(mutated, content.length);
  const other = rng.pickRandom(samples);
  if (!Buffer.from(other.content).equals((await decode(other.bytes, other.content.length)) ?? Buffer.of()))
    throw new Error(`${name} fails on valid input after corrupt input`);
  if (!result) return;
  if (!Buffer.from(result).equals((await decode(mutated, content.length)) ?? Buffer.of()))
    throw new Error(`The result of ${name} depends on an earlier call`);
  decodedCount++;
}

export const finish = () => `${decodedCount} corrupted buffers were decoded`;
