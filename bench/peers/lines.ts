/** zstd on newline-delimited text. Import only with `bench.peers`. */
import { isAscii } from 'node:buffer';
import { createZstdCodec } from './codecs.ts';
import type { RowCodec } from './rows.ts';

/** Latin-1 is the faster decoder, and gives the same string for ASCII. */
const decodeText = (bytes: Buffer): string => bytes.toString(isAscii(bytes) ? 'latin1' : 'utf8');

/** The rows are strings without newlines. */
export function createLinesZstdCodec(level: number): RowCodec {
  const codec = createZstdCodec(level);
  return {
    compress: (lines) => codec.compress(Buffer.from(lines.join('\n'))),
    decompress: (bytes) => decodeText(codec.decompress(bytes)).split('\n'),
  };
}

/** Decompression parses all lines in one call, as a JSON array. */
export function createNdjsonZstdCodec(level: number): RowCodec {
  const codec = createZstdCodec(level);
  return {
    compress: (rows) => codec.compress(Buffer.from(rows.map((row) => JSON.stringify(row)).join('\n'))),
    decompress: (bytes) => JSON.parse(`[${decodeText(codec.decompress(bytes)).replaceAll('\n', ',')}]`),
  };
}
