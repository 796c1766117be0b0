import { createCorruptionError } from '../types/errors.ts';
import type { Type } from '../types/type.ts';
import { getCommittedByteLength, readSnapshotInMemory, readSnapshotRowGroups } from './append/read.ts';
import type { Snapshot } from './append/snapshot.ts';
import { createTrailingBytesError, readInt32At } from './byte-reader.ts';
import { type FileMetadata, FooterReader } from './footer.ts';
import {
  checkSignature,
  createTruncationError,
  FRAME_HEADER_BYTES,
  FRAMING_BYTES,
  Frame,
  FrameKind,
  hasAppendSignature,
  isOnlyFrame,
  readFrameByteLength,
  SIGNATURE_BYTES,
} from './frame.ts';
import { readOnlyFrame } from './only-frame.ts';
import type { RowGroup } from './row-group.ts';

/** The bytes at each end of a file that locate its single frame or its footer. */
export const PREFIX_BYTES = SIGNATURE_BYTES + FRAME_HEADER_BYTES;
export const SUFFIX_BYTES = 8;

/** Also validates `prefix`, the start of a plain file of `fileLength` bytes. */
export function isSingleFrameFile(prefix: Uint8Array, fileLength: number): boolean {
  checkSignature(prefix);
  const hasFrame = fileLength >= SIGNATURE_BYTES + FRAMING_BYTES;
  if (hasFrame && !isOnlyFrame(prefix[SIGNATURE_BYTES])) return false;
  const expected = SIGNATURE_BYTES + (hasFrame ? readFrameByteLength(prefix, SIGNATURE_BYTES) : FRAMING_BYTES);
  if (fileLength < expected) throw createTruncationError('the data', fileLength, expected);
  if (fileLength > expected) throw createTrailingBytesError('the data', fileLength - expected);
  return true;
}

const createMissingFooterError = (footerLength: number, expected: string): Error =>
  createCorruptionError(
    `the footer size is ${footerLength}, expected ${expected}; the data is truncated, damaged, or followed by trailing bytes`,
  );

/** The footer size that `suffix`, the end of a file of `fileLength` bytes, records. */
export function readFooterByteLength(suffix: Uint8Array, fileLength: number): number {
  const footerLength = readInt32At(suffix, suffix.length - SUFFIX_BYTES) >>> 0;
  if (footerLength >= FRAMING_BYTES && footerLength <= fileLength - SIGNATURE_BYTES) return footerLength;
  throw createMissingFooterError(footerLength, `${FRAMING_BYTES} to ${fileLength - SIGNATURE_BYTES}`);
}

/** Checks that a frame of `footerLength` bytes starts at `byteOffset`. */
export function checkFooterHeader(bytes: Uint8Array, byteOffset: number, footerLength: number): void {
  const frameLength = readFrameByteLength(bytes, byteOffset);
  if (frameLength !== footerLength) throw createMissingFooterError(footerLength, `${frameLength}`);
}

function openFooter(bytes: Uint8Array): FooterReader {
  const footerLength = readFooterByteLength(bytes, bytes.length);
  const footerOffset = bytes.length - footerLength;
  checkFooterHeader(bytes, footerOffset, footerLength);
  return new FooterReader(new Frame(bytes, footerOffset, footerLength).open(FrameKind.footer), bytes, footerOffset);
}

/**
 * As `readFileMetadata`, but it calls `onRowGroup` for each row group, and yields after each. `type` is the type of the
 * column.
 */
export function* visitRowGroups(
  file: Uint8Array,
  onRowGroup: (rowGroup: RowGroup, type: Type) => unknown,
): Generator<void, Omit<FileMetadata, 'rowGroups'>, void> {
  const snapshot = hasAppendSignature(file) ? yield* readSnapshotInMemory(file) : file.length;
  const end = typeof snapshot === 'number' ? snapshot : getCommittedByteLength(snapshot);
  const bytes = end < file.length ? file.subarray(0, end) : file;
  const [source, rowGroups] = openRowGroups(bytes, snapshot);
  for (const rowGroup of rowGroups) yield void onRowGroup(rowGroup, source.descriptor.type);
  return { descriptor: source.descriptor, keyValueMetadata: source.keyValueMetadata, bytes };
}

/** The first element is complete once the row groups have been iterated. */
function openRowGroups(
  bytes: Uint8Array,
  snapshot: Snapshot | number,
): [Pick<FileMetadata, 'descriptor' | 'keyValueMetadata'>, Iterable<RowGroup>] {
  if (typeof snapshot !== 'number') return [snapshot, readSnapshotRowGroups(bytes, snapshot)];
  if (!isSingleFrameFile(bytes, bytes.length)) {
    const footer = openFooter(bytes);
    return [footer, footer];
  }
  const file = readOnlyFrame(bytes);
  return [file, file.rowGroups];
}

/** Verifies the single frame, unless this process has just written it, or else only the footer. The row groups borrow `bytes`. */
export function readFileMetadata(bytes: Uint8Array, isJustWritten = false): FileMetadata {
  if (!hasAppendSignature(bytes) && isSingleFrameFile(bytes, bytes.length)) return readOnlyFrame(bytes, isJustWritten);
  const rowGroups: RowGroup[] = [];
  for (const steps = visitRowGroups(bytes, (rowGroup) => rowGroups.push(rowGroup)); ;) {
    const { done, value } = steps.next();
    if (done)
      return { descriptor: value.descriptor, rowGroups, bytes: value.bytes, keyValueMetadata: value.keyValueMetadata };
  }
}
