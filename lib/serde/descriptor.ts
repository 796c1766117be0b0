import type { Span } from '../addon/span.ts';
import type { SerializedField } from '../arrays/array.ts';
import { Container } from '../builders/source.ts';
import { EDITION_NAMES, getGpuPhysicalType } from '../schemes/editions.ts';
import { type CompressionSettings, LEVEL_NAMES } from '../schemes/levels.ts';
import { createCorruptionError } from '../types/errors.ts';
import { ROW_GROUP_ROWS } from '../types/limits.ts';
import { adaptMetadata, type ColumnMetadata } from '../types/metadata.ts';
import { getArrayElementType } from '../types/stored-values.ts';
import type { Type } from '../types/type.ts';
import { getValueType } from '../types/type-parts.ts';
import { ByteReader } from './byte-reader.ts';
import { toBytes } from './byte-writer.ts';
import { readType, serializeType } from './type-codec.ts';

/** What a column is, apart from its rows. */
export interface ColumnDescriptor extends CompressionSettings {
  readonly type: Type;
  readonly container: Container;
  /** It is not serialized with the rest, but as key-value metadata. */
  readonly metadata?: ColumnMetadata;
}

export const withMetadata = (descriptor: ColumnDescriptor, metadata: ColumnMetadata | undefined): ColumnDescriptor =>
  metadata === descriptor.metadata ? descriptor : { ...descriptor, metadata };

/** The descriptor under another type, with the metadata that still applies. */
export const withType = (descriptor: ColumnDescriptor, type: Type): ColumnDescriptor =>
  withMetadata({ ...descriptor, type }, adaptMetadata(descriptor, type));

export const getDescriptorFlags = ({ container, edition, level }: ColumnDescriptor): number =>
  container + 4 * EDITION_NAMES.indexOf(edition) + 32 * LEVEL_NAMES.indexOf(level);

export function getDescriptorFields(descriptor: ColumnDescriptor): SerializedField[] {
  if (descriptor.edition === 'gpu') getGpuPhysicalType(descriptor.type);
  return [getDescriptorFlags(descriptor), serializeType(descriptor.type)];
}

export const readDescriptor = (reader: ByteReader): ColumnDescriptor =>
  createDescriptor(reader.readByte('descriptor flags'), readType(reader));

export interface RowGroupHeader {
  readonly descriptor: ColumnDescriptor;
  readonly rowCount: number;
  /** Undefined if it is that of the previous row group, and empty if it is that of the footer, which follows. */
  readonly keyValueMetadata: Span | undefined;
}

export function readRowGroupHeader(reader: ByteReader): RowGroupHeader {
  const descriptor = readDescriptor(reader);
  const rowCount = reader.readNumber(1, ROW_GROUP_ROWS, 'row count');
  const keyValueMetadata = reader.remainingBytes > 0 ? reader.readSizedBuffer('key-value metadata') : undefined;
  reader.expectEnd('a row group header');
  return { descriptor, rowCount, keyValueMetadata };
}

export function createDescriptor(flags: number, type: Type): ColumnDescriptor {
  // No value depends on the edition or the level, so one that a later release adds does not prevent a file from opening.
  const edition = EDITION_NAMES[(flags >>> 2) & 7] ?? 'latest';
  const level = LEVEL_NAMES[flags >>> 5] ?? 'compact';
  const container = (flags & 3) as Container;
  if (container === Container.array || getArrayElementType(getValueType(type)))
    return { type, container, edition, level };
  throw createCorruptionError(`the element type of a typed array is ${type.name}, expected a number type`);
}

export const serializeDescriptor = (descriptor: ColumnDescriptor): Uint8Array =>
  toBytes(getDescriptorFields(descriptor));

export const deserializeDescriptor = (bytes: Uint8Array): ColumnDescriptor =>
  readDescriptor(new ByteReader(bytes, 0, bytes.length));
