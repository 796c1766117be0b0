// Encodes the levels and the values of one leaf as pages. Data pages have version 1, which every reader supports.
import type { CompressionCodec, KeyValue, SchemaElement } from 'hyparquet';
import { ByteWriter } from 'hyparquet-writer/src/bytewriter.js';
import { withScratch } from '../../../addon/scratch.ts';
import { compressPage } from './codecs.ts';
import type { SortEntries } from './dictionary-order.ts';
import { encodeHybrid } from './hybrid.ts';
import type { Levels } from './levels.ts';
import { findBounds } from './statistics.ts';
import { type ChunkSummary, type PageSummary, writePageHeader } from './thrift.ts';
import { encodePlain, type PhysicalValues, selectEncoder, type ValueEncoder } from './values.ts';

/** What one leaf has in one row group. */
export interface LeafData {
  readonly element: SchemaElement;
  readonly path: string[];
  readonly levels: Levels;
  readonly values: PhysicalValues;
  readonly metadata: readonly KeyValue[] | undefined;
  /** Set for an ordered dictionary. */
  readonly sortEntries: SortEntries | undefined;
}

/** The usual size of a page before compression. */
const PAGE_BYTES = 1 << 20;

function writeLevels(output: ByteWriter, levels: Uint16Array, maxLevel: number): void {
  if (maxLevel === 0) return;
  withScratch(() => {
    const bytes = encodeHybrid(levels, 32 - Math.clz32(maxLevel));
    output.appendUint32(bytes.length);
    output.appendBytes(bytes);
  });
}

function countValues({ definitionLevels, maxDefinition }: Levels, start: number, end: number): number {
  let count = 0;
  for (let i = start; i < end; i++) count += +(definitionLevels[i] === maxDefinition);
  return count;
}

/** A page ends between two rows. */
function findPageEnd({ definitionLevels, repetitionLevels }: Levels, minEnd: number): number {
  let end = Math.min(minEnd, definitionLevels.length);
  while (end < repetitionLevels.length && repetitionLevels[end] > 0) end++;
  return end;
}

function clear(writer: ByteWriter): ByteWriter {
  [writer.index, writer.offset] = [0, 0];
  return writer;
}

export class ColumnChunkWriter {
  private readonly output: ByteWriter;
  private readonly codec: CompressionCodec;
  private readonly page = new ByteWriter();
  /** How much larger the pages of the current column chunk would be without compression. */
  private savedByteLength = 0;

  constructor(output: ByteWriter, codec: CompressionCodec) {
    this.output = output;
    this.codec = codec;
  }

  write({ element, path, levels, values, metadata, sortEntries }: LeafData): ChunkSummary {
    const { output, codec } = this;
    const hasPrefixes = element.type === 'BYTE_ARRAY';
    const encoder = selectEncoder(values, hasPrefixes, sortEntries);
    const { dictionary } = encoder;
    const byteOffset = output.offset;
    this.savedByteLength = 0;
    if (dictionary) {
      const page = { type: 'DICTIONARY_PAGE', valueCount: dictionary.length, encoding: 'PLAIN' } as const;
      this.writePage(page, encodePlain(dictionary, hasPrefixes));
    }
    const dataOffset = output.offset;
    this.writeDataPages(levels, values.length, encoder);
    const [byteLength, valueCount] = [output.offset - byteOffset, levels.definitionLevels.length];
    // biome-ignore format: related fields on one line
    return {
      element, path, codec, metadata, byteOffset, dataOffset, byteLength, valueCount,
      encodings: dictionary ? ['PLAIN', 'RLE', 'RLE_DICTIONARY'] : ['PLAIN', 'RLE'],
      uncompressedByteLength: byteLength + this.savedByteLength,
      nullCount: valueCount - values.length,
      bounds: findBounds(dictionary ?? values, element),
    };
  }

  private writeDataPages(levels: Levels, valueCount: number, encoder: ValueEncoder): void {
    const { definitionLevels, repetitionLevels } = levels;
    const entryCount = definitionLevels.length;
    const pageEntryCount = Math.ceil(entryCount / Math.max(1, Math.round(encoder.byteLength / PAGE_BYTES)));
    for (let start = 0, valueStart = 0; start < entryCount;) {
      const end = findPageEnd(levels, start + pageEntryCount);
      const valueEnd = end === entryCount ? valueCount : valueStart + countValues(levels, start, end);
      const page = clear(this.page);
      writeLevels(page, repetitionLevels.subarray(start, end), levels.maxRepetition);
      writeLevels(page, definitionLevels.subarray(start, end), levels.maxDefinition);
      withScratch(() => encoder.writeValues(page, valueStart, valueEnd));
      this.writePage({ type: 'DATA_PAGE', valueCount: end - start, encoding: encoder.encoding }, page.getBytes());
      [start, valueStart] = [end, valueEnd];
    }
  }

  private writePage(page: PageSummary, body: Uint8Array): void {
    const compressed = compressPage(this.codec, body);
    writePageHeader(this.output, page, body.length, compressed);
    this.output.appendBytes(compressed);
    this.savedByteLength += body.length - compressed.length;
  }
}
