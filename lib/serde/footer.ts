// The last frame of a file: the column's descriptor, the types of its row groups, and each row group's frames.

import { Span } from '../addon/span.ts';
import type { SerializedField } from '../arrays/array.ts';
import { createCorruptionError } from '../types/errors.ts';
import { ROW_GROUP_ROWS } from '../types/limits.ts';
import { getChunkTypes, type Type } from '../types/type.ts';
import type { ByteReader } from './byte-reader.ts';
import { ByteWriter } from './byte-writer.ts';
import { type ColumnDescriptor, getDescriptorFields, readDescriptor, withMetadata } from './descriptor.ts';
import { Frame, getFrameByteLength, SIGNATURE_BYTES } from './frame.ts';
import { parseMetadata } from './metadata-codec.ts';
import { ColumnChunk, RowGroup } from './row-group.ts';
import { readType, serializeType } from './type-codec.ts';

/** What the footer records of a row group that has been written. */
export interface RowGroupEntry {
  readonly type: Type;
  readonly length: number;
  /** Serialized: the size and checksum of its header, then the size, checksum and statistics of each column chunk. */
  readonly metadata: Uint8Array;
}

export const createUint32Field = (value: number): SerializedField => ({
  byteLength: 4,
  writeTo: (out, byteOffset) => new ByteWriter(out as Uint8Array, byteOffset).writeUint32(value),
});

export function getFooterFields(
  descriptor: ColumnDescriptor,
  entries: readonly RowGroupEntry[],
  keyValueMetadata?: Uint8Array,
): SerializedField[] {
  const otherTypes = new Map(entries.map(({ type }) => [type.name, type]));
  otherTypes.delete(descriptor.type.name);
  const typeIndices = new Map([descriptor.type.name, ...otherTypes.keys()].map((name, i) => [name, i]));
  const fields = getDescriptorFields(descriptor);
  fields.push(otherTypes.size);
  for (const type of otherTypes.values()) fields.push(serializeType(type));
  fields.push(entries.length);
  for (const { type, length, metadata } of entries)
    fields.push(length, typeIndices.get(type.name) ?? 0, Span.of(metadata));
  if (keyValueMetadata?.length) fields.push(keyValueMetadata.length, Span.of(keyValueMetadata));
  // The frame ends with its own size, so that it can be found from the end of the file.
  fields.push(createUint32Field(getFrameByteLength(fields) + 4));
  return fields;
}

export interface FileMetadata {
  readonly descriptor: ColumnDescriptor;
  readonly rowGroups: RowGroup[];
  /** The file, without what follows its last flush. */
  readonly bytes: Uint8Array;
  readonly keyValueMetadata?: Span;
}

/** Reads the row groups of a footer in order. */
export class FooterReader {
  /** `finish` adds its metadata. */
  descriptor: ColumnDescriptor;
  /** `finish` reads it. No value depends on it. */
  keyValueMetadata: Span | undefined = undefined;
  readonly rowGroupCount: number;
  /** The offset of the next row group in the file. */
  fileOffset: number;
  readonly reader: ByteReader;
  private readonly types: Type[];
  private readonly file: Uint8Array;
  private readonly footerOffset: number;

  /** `reader` has the contents of the footer frame, which starts at `footerOffset` of `file`. */
  constructor(reader: ByteReader, file: Uint8Array, footerOffset: number, firstRowGroupOffset = SIGNATURE_BYTES) {
    this.fileOffset = firstRowGroupOffset;
    this.reader = reader;
    this.file = file;
    this.footerOffset = footerOffset;
    this.descriptor = readDescriptor(reader);
    this.types = [this.descriptor.type];
    const typeCount = reader.readNumber(0, reader.remainingBytes, 'row group type count');
    for (let i = 0; i < typeCount; i++) this.types.push(readType(reader));
    this.rowGroupCount = reader.readNumber(0, reader.remainingBytes, 'row group count');
  }

  readRowGroup(): RowGroup {
    const { reader, types } = this;
    const length = reader.readNumber(1, ROW_GROUP_ROWS, 'row count');
    const type = types[reader.readNumber(0, types.length - 1, 'row group type index')];
    const header = this.readFrame();
    const chunks = getChunkTypes(type).map(
      (chunkType) => new ColumnChunk(chunkType, length, this.readFrame(), reader.readSizedBuffer('chunk statistics')),
    );
    return new RowGroup(type, length, chunks, header);
  }

  /** Reads every row group, and then calls `finish`. */
  *[Symbol.iterator](): Generator<RowGroup> {
    for (let i = 0; i < this.rowGroupCount; i++) yield this.readRowGroup();
    this.finish();
  }

  /** Reads what follows the last row group. */
  finish(): void {
    const { reader, fileOffset, footerOffset } = this;
    const metadataLength = reader.remainingBytes > 4 ? reader.readNumber(1, reader.end, 'key-value metadata size') : 0;
    const keyValueMetadata =
      metadataLength > 0 ? reader.readBuffer(1, metadataLength, 'key-value metadata') : undefined;
    reader.skip(4, 'footer size');
    reader.expectEnd('the footer');
    if (keyValueMetadata) this.descriptor = withMetadata(this.descriptor, parseMetadata(keyValueMetadata));
    this.keyValueMetadata = keyValueMetadata;
    if (fileOffset === footerOffset) return;
    throw createCorruptionError(
      `the row groups that the footer lists end at byte ${fileOffset}, expected ${footerOffset}`,
    );
  }

  private readFrame(): Frame {
    const { reader, fileOffset } = this;
    const byteLength = reader.readNumber(0, this.footerOffset - fileOffset, 'frame size');
    this.fileOffset += byteLength;
    return new Frame(this.file, fileOffset, byteLength, reader.readInt32('frame checksum'));
  }
}
