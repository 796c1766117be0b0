// Finds the last flush of an appendable file, in a number of reads that does not depend on how many there were.

import type { Span } from '../../addon/span.ts';
import type { SerializedField } from '../../arrays/array.ts';
import { createCorruptionError } from '../../types/errors.ts';
import type { ByteReader } from '../byte-reader.ts';
import { type ColumnDescriptor, getDescriptorFields, readDescriptor, withMetadata } from '../descriptor.ts';
import { createUint32Field } from '../footer.ts';
import {
  createTruncationError,
  FRAME_HEADER_BYTES,
  Frame,
  FrameKind,
  isOnlyFrame,
  LAYOUT_OFFSET,
  Layout,
  readFrameByteLength,
  readSlotsCode,
  SIGNATURE_BYTES,
} from '../frame.ts';
import { parseMetadata } from '../metadata-codec.ts';
import type { RowGroup } from '../row-group.ts';
import {
  type Commit,
  checkCombinedChecksum,
  createMissingCommitError,
  decodeSlotsOffset,
  findLastCommit,
  SLOTS_BYTES,
} from './commit.ts';
import { FrameCursor } from './frame-cursor.ts';
import { getPointerFields, MAX_HEIGHT, type PagePointer, readPointers } from './page.ts';

/** Yields the byte ranges that it needs. It is resumed with their bytes, or with fewer at the end of the file. */
export type RangeReads<T> = Generator<readonly [offset: number, length: number], T, Uint8Array>;

export interface FrameLocation {
  readonly offset: number;
  readonly byteLength: number;
  readonly checksum: number;
}

export interface Root {
  readonly descriptor: ColumnDescriptor;
  readonly metadataFrame: FrameLocation | undefined;
  readonly pages: readonly PagePointer[];
}

/** An appendable file as of one flush. */
export interface Snapshot extends Root {
  readonly slotsOffset: number;
  readonly slots: Uint8Array;
  readonly commit: Commit;
  readonly keyValueMetadata: Span | undefined;
  /** The row groups after the root, which no page lists yet. They are bytes `[tailOffset, commit.end)`. */
  readonly tail: RowGroup[];
  readonly tailOffset: number;
  readonly tailBytes: Uint8Array;
}

export function getRootFields({ descriptor, metadataFrame: frame, pages }: Root): SerializedField[] {
  const metadataFields = frame ? [frame.byteLength, frame.offset, createUint32Field(frame.checksum)] : [0];
  return [...getDescriptorFields(descriptor), ...metadataFields, ...getPointerFields(pages, SIGNATURE_BYTES)];
}

function readMetadataLocation(reader: ByteReader, rootOffset: number): FrameLocation | undefined {
  const byteLength = reader.readNumber(0, rootOffset, 'metadata frame size');
  if (byteLength === 0) return undefined;
  const offset = reader.readNumber(0, rootOffset - byteLength, 'metadata frame offset');
  return { offset, byteLength, checksum: reader.readInt32('metadata frame checksum') };
}

function readRoot(reader: ByteReader, offset: number): Root {
  const descriptor = readDescriptor(reader);
  const metadataFrame = readMetadataLocation(reader, offset);
  return {
    descriptor,
    metadataFrame,
    pages: readPointers(reader, { height: MAX_HEIGHT, start: SIGNATURE_BYTES, offset }),
  };
}

function* readKeyValueMetadata({ offset, byteLength, checksum }: FrameLocation): RangeReads<Span> {
  const reader = new Frame(yield [offset, byteLength], 0, byteLength, checksum, offset).open(FrameKind.metadata);
  return reader.readBuffer(1, reader.remainingBytes, 'key-value metadata');
}

function* readCommitted(slots: Uint8Array, slotsOffset: number, commit: Commit): RangeReads<Snapshot> {
  const { rootOffset, end } = commit;
  const bytes = yield [rootOffset, end - rootOffset];
  if (bytes.length < end - rootOffset) throw createTruncationError('the data', rootOffset + bytes.length, end);
  const cursor = new FrameCursor({ bytes, baseOffset: rootOffset }, rootOffset, end);
  const root = readRoot(cursor.readFrame().open(FrameKind.root), rootOffset);
  const tailOffset = cursor.offset;
  const tail = cursor.readRowGroups();
  checkCombinedChecksum(cursor.checksum, commit.tailChecksum, rootOffset, end);
  const keyValueMetadata = root.metadataFrame && (yield* readKeyValueMetadata(root.metadataFrame));
  const descriptor = withMetadata(root.descriptor, keyValueMetadata && parseMetadata(keyValueMetadata));
  const tailBytes = bytes.subarray(tailOffset - rootOffset);
  return { ...root, descriptor, slotsOffset, slots, commit, keyValueMetadata, tail, tailOffset, tailBytes };
}

/** Follows the frame sizes from the signature, since arbitrary bytes may follow the last frame. */
function* findPlainByteLength(fileLength: number): RangeReads<number> {
  for (let offset = SIGNATURE_BYTES; offset + FRAME_HEADER_BYTES <= fileLength;) {
    const header = yield [offset, FRAME_HEADER_BYTES];
    offset += readFrameByteLength(header, 0);
    if ((header[0] === FrameKind.footer || isOnlyFrame(header[0])) && offset <= fileLength) return offset;
    if (header[0] !== FrameKind.rowGroupHeader && header[0] !== FrameKind.chunk) break;
  }
  throw createCorruptionError('a file that is being converted for append has 0 footers, expected 1');
}

/**
 * For a `signature` whose layout is not plain. If the conversion of a plain file has not reached its first commit, the
 * result is the size of that plain file.
 */
export function* readSnapshot(signature: Uint8Array, fileLength: number): RangeReads<Snapshot | number> {
  const slotsOffset = decodeSlotsOffset(readSlotsCode(signature));
  const isConverting = signature[LAYOUT_OFFSET] === Layout.converting;
  if (isConverting && slotsOffset + SLOTS_BYTES > fileLength) return yield* findPlainByteLength(fileLength);
  const slots = yield [slotsOffset, SLOTS_BYTES];
  const commit = findLastCommit(slots, slotsOffset);
  if (!commit && isConverting) return yield* findPlainByteLength(fileLength);
  if (!commit) throw createMissingCommitError(slotsOffset);
  // A writer may have extended the file since its size was taken.
  if (commit.end > fileLength && (yield [commit.end - 1, 1]).length === 0)
    throw createTruncationError('the data', fileLength, commit.end);
  return yield* readCommitted(slots, slotsOffset, commit);
}
