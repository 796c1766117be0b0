// Splits a column chunk into pages, verifies their checksums and decompresses them.
import type { DataReader, Encoding, PageType } from 'hyparquet';
import { Encodings, PageTypes } from 'hyparquet/src/constants.js';
import { deserializeTCompactProtocol } from 'hyparquet/src/thrift.js';
import { computeCrc32 } from '#platform';
import { createCorruptionError, createUnsupportedError } from '../../../types/errors.ts';
import type { SizeLimit } from '../../../types/max-bytes.ts';
import { type Codec, decompressBuffer } from '../../codecs/codec.ts';
import { createReader, sliceBytes, slicePrefixed } from './bytes.ts';
import { checkThriftStruct } from './thrift.ts';

export interface Levels {
  readonly definition: number;
  readonly repetition: number;
}

export interface Page {
  readonly isDictionary: boolean;
  /** Including nulls. */
  readonly count: number;
  readonly encoding: Encoding;
  readonly repetitionLevels: Uint8Array;
  readonly definitionLevels: Uint8Array;
  readonly values: Uint8Array;
}

const NO_LEVELS = new Uint8Array(0);

type Decompress = (bytes: Uint8Array, byteLength: number) => Uint8Array;

function checkCount(name: string, count: number): number {
  if (Number.isInteger(count) && count >= 0) return count;
  throw createCorruptionError(`${name} of a page is ${count}, expected 0 or more`);
}

/** A struct of parquet.thrift, by its field ids. hyparquet's function that names them loads most of its modules. */
type Struct = ReturnType<typeof deserializeTCompactProtocol>;

function readHeader(reader: DataReader): Struct {
  checkThriftStruct(reader);
  return deserializeTCompactProtocol(reader);
}

function verifyChecksum(crc: unknown, type: PageType, body: Uint8Array): void {
  if (typeof crc !== 'number' || (computeCrc32(body) | 0) === crc) return;
  const [actual, expected] = [computeCrc32(body), crc >>> 0].map((checksum) => `0x${checksum.toString(16)}`);
  throw createCorruptionError(`the checksum of a ${type} is ${actual}, expected ${expected}`);
}

function splitDictionaryPage({ field_1: count, field_2: encodingId }: Struct, values: Uint8Array): Page {
  const encoding = Encodings[encodingId] === 'PLAIN_DICTIONARY' ? 'PLAIN' : Encodings[encodingId];
  return { isDictionary: true, count, encoding, repetitionLevels: NO_LEVELS, definitionLevels: NO_LEVELS, values };
}

function splitDataPage(header: Struct, bytes: Uint8Array, maxLevels: Levels): Page {
  const { field_1: count, field_2: encodingId, field_3: definitionEncodingId, field_4: repetitionEncodingId } = header;
  let values = bytes;
  const readLevels = (maxLevel: number, encoding: Encoding): Uint8Array => {
    if (maxLevel === 0) return NO_LEVELS;
    if (encoding !== 'RLE') throw createUnsupportedError(`Parquet's level encoding ${encoding}`);
    const levels = slicePrefixed(values, 'the level data');
    values = values.subarray(4 + levels.length);
    return levels;
  };
  const repetitionLevels = readLevels(maxLevels.repetition, Encodings[repetitionEncodingId]);
  const definitionLevels = readLevels(maxLevels.definition, Encodings[definitionEncodingId]);
  return { isDictionary: false, count, encoding: Encodings[encodingId], repetitionLevels, definitionLevels, values };
}

/** Its levels are not compressed. `byteLength` includes them. */
function splitDataPageV2(header: Struct, body: Uint8Array, byteLength: number, decompress: Decompress): Page {
  const { field_1: count, field_4: encodingId, field_5: definitionBytes, field_6: repetitionBytes } = header;
  const { field_7: isCompressed = true } = header;
  const repetitionLevels = sliceBytes(body, 0, repetitionBytes, 'the level data');
  const definitionLevels = sliceBytes(body, repetitionLevels.length, definitionBytes, 'the level data');
  const start = repetitionLevels.length + definitionLevels.length;
  const values = isCompressed ? decompress(body.subarray(start), byteLength - start) : body.subarray(start);
  return { isDictionary: false, count, encoding: Encodings[encodingId], repetitionLevels, definitionLevels, values };
}

function splitPage(header: Struct, type: PageType, body: Uint8Array, maxLevels: Levels, decompress: Decompress): Page {
  const { field_2: byteLength, field_5: v1, field_7: dictionary, field_8: v2 } = header;
  if (type === 'DICTIONARY_PAGE' && dictionary) return splitDictionaryPage(dictionary, decompress(body, byteLength));
  if (type === 'DATA_PAGE' && v1) return splitDataPage(v1, decompress(body, byteLength), maxLevels);
  if (type === 'DATA_PAGE_V2' && v2) return splitDataPageV2(v2, body, byteLength, decompress);
  throw createCorruptionError(`a page of type ${type} has no header of that type, expected one`);
}

export function* readPages(
  chunk: Uint8Array,
  codec: Codec | undefined,
  maxLevels: Levels,
  limit: SizeLimit,
): Generator<Page> {
  // Some writers store nothing for empty data, which is not a valid compressed stream.
  const decompress: Decompress = (bytes, byteLength) => {
    if (checkCount('the uncompressed size', byteLength) === 0) return bytes.subarray(0, 0);
    return codec ? decompressBuffer(codec, bytes, byteLength, limit) : bytes;
  };
  for (const reader = createReader(chunk); reader.offset < chunk.length;) {
    const header = readHeader(reader);
    const { field_1: typeId, field_3: byteLength, field_4: crc } = header;
    const type = PageTypes[typeId];
    const body = sliceBytes(chunk, reader.offset, checkCount('the compressed size', byteLength), 'a page');
    reader.offset += body.length;
    verifyChecksum(crc, type, body);
    if (type === 'INDEX_PAGE') continue;
    const page = splitPage(header, type, body, maxLevels, decompress);
    checkCount('the value count', page.count);
    yield page;
  }
}
