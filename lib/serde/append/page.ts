// The index of an appendable file is a tree of pages. A page is a node, a footer, or row groups that describe themselves.

import type { SerializedField } from '../../arrays/array.ts';
import { createCorruptionError } from '../../types/errors.ts';
import type { ByteReader } from '../byte-reader.ts';
import { createUint32Field, FooterReader } from '../footer.ts';
import { Frame, FrameKind, isOnlyFrame, SIGNATURE_BYTES } from '../frame.ts';
import { readOnlyFrame } from '../only-frame.ts';
import type { RowGroup } from '../row-group.ts';
import { checkCombinedChecksum } from './commit.ts';
import { type FileWindow, FrameCursor } from './frame-cursor.ts';

/** The page is bytes `[offset, end)` of the file, and the row groups that it lists are within `[start, end)`. */
export interface PagePointer {
  /** 0 unless the page is a node, which is higher than its children. */
  readonly height: number;
  readonly rowCount: number;
  readonly start: number;
  readonly offset: number;
  readonly end: number;
  /** The combined checksum of the page's frames. */
  readonly checksum: number;
}

export const MAX_HEIGHT = 32;

export const sumRowCounts = (pointers: readonly PagePointer[]): number =>
  pointers.reduce((sum, { rowCount }) => sum + rowCount, 0);

/** Each offset is stored as its distance from the previous one, and the first from `parentStart`. */
export function getPointerFields(pointers: readonly PagePointer[], parentStart: number): SerializedField[] {
  return pointers.flatMap(({ height, rowCount, start, offset, end, checksum }, i) => {
    const gap = start - (pointers[i - 1]?.end ?? parentStart);
    return [height, rowCount, gap, offset - start, end - offset, createUint32Field(checksum)];
  });
}

/** Reads to the end of `reader`. Pages are disjoint and precede their parent, so no traversal visits one twice. */
export function readPointers(
  reader: ByteReader,
  parent: Pick<PagePointer, 'height' | 'start' | 'offset'>,
): PagePointer[] {
  const pointers: PagePointer[] = [];
  for (let end = parent.start; reader.remainingBytes > 0;) {
    const height = reader.readNumber(0, parent.height - 1, 'page height');
    const rowCount = reader.readNumber(1, Number.MAX_SAFE_INTEGER, 'page row count');
    const start = end + reader.readNumber(0, parent.offset - end, 'gap before a page');
    const offset = start + reader.readNumber(0, parent.offset - start, 'size of the row groups of a page');
    end = offset + reader.readNumber(1, parent.offset - offset, 'page size');
    pointers.push({ height, rowCount, start, offset, end, checksum: reader.readInt32('page checksum') });
  }
  return pointers;
}

const getFrame = ({ bytes, baseOffset }: FileWindow, { offset, end, checksum }: PagePointer): Frame =>
  new Frame(bytes, offset - baseOffset, end - offset, checksum, baseOffset);

export function checkPageRowCount({ offset, rowCount }: PagePointer, actual: number): void {
  if (actual !== rowCount)
    throw createCorruptionError(`the page at byte ${offset} has ${actual} rows, expected ${rowCount}`);
}

export function readNode(window: FileWindow, pointer: PagePointer): PagePointer[] {
  const children = readPointers(getFrame(window, pointer).open(FrameKind.node), pointer);
  checkPageRowCount(pointer, sumRowCounts(children));
  return children;
}

/** Where the window of a page must start: a single or small frame is read together with the signature. */
export const getWindowOffset = ({ offset }: PagePointer): number => (offset === SIGNATURE_BYTES ? 0 : offset);

/**
 * Opens a page of height 0. The row groups of a footer are located in `file`, which may be empty, and any others borrow
 * the window.
 */
export function readLeaf(window: FileWindow, pointer: PagePointer, file: Uint8Array): FooterReader | RowGroup[] {
  const { start, offset, end, checksum } = pointer;
  const kind = window.bytes[offset - window.baseOffset];
  if (kind === FrameKind.footer)
    return new FooterReader(getFrame(window, pointer).open(FrameKind.footer), file, offset, start);
  if (offset === SIGNATURE_BYTES && isOnlyFrame(kind)) {
    getFrame(window, pointer).open(kind as FrameKind);
    return readOnlyFrame(window.bytes.subarray(0, end)).rowGroups;
  }
  const cursor = new FrameCursor(window, offset, end);
  const rowGroups = cursor.readRowGroups();
  checkCombinedChecksum(cursor.checksum, checksum, offset, end);
  return rowGroups;
}
