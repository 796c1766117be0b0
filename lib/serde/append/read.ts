// Reads an appendable file that is in memory.

import { hasAppendSignature } from '../frame.ts';
import type { RowGroup } from '../row-group.ts';
import { findInvalidSlot } from './commit.ts';
import { checkPageRowCount, type PagePointer, readLeaf, readNode } from './page.ts';
import { type RangeReads, readSnapshot, type Snapshot } from './snapshot.ts';
import { verifyUnlistedBytes } from './unlisted.ts';

/** Yields after each range. */
function* readInMemory<T>(bytes: Uint8Array, reads: RangeReads<T>): Generator<void, T, void> {
  let step = reads.next();
  for (; !step.done; yield) step = reads.next(bytes.subarray(step.value[0], step.value[0] + step.value[1]));
  return step.value;
}

/** As `readSnapshot`. */
export const readSnapshotInMemory = (bytes: Uint8Array): Generator<void, Snapshot | number, void> =>
  readInMemory(bytes, readSnapshot(bytes, bytes.length));

/** As `verifyUnlistedBytes`. A plain file has none. */
export function* verifyUnlistedInMemory(bytes: Uint8Array, isStrict: boolean): Generator<void, void, void> {
  const snapshot = hasAppendSignature(bytes) ? yield* readSnapshotInMemory(bytes) : 0;
  if (typeof snapshot !== 'number') yield* readInMemory(bytes, verifyUnlistedBytes(snapshot, bytes.length, isStrict));
}

/** The size of the file without its uncommitted tail. One byte of that stays to show that a slot may be torn. */
export const getCommittedByteLength = ({ commit, slots, slotsOffset }: Snapshot): number =>
  commit.end + (findInvalidSlot(slots, slotsOffset) === undefined ? 0 : 1);

function* readPage(bytes: Uint8Array, pointer: PagePointer): Generator<RowGroup> {
  const window = { bytes, baseOffset: 0 };
  if (pointer.height > 0) {
    for (const child of readNode(window, pointer)) yield* readPage(bytes, child);
    return;
  }
  let rowCount = 0;
  for (const rowGroup of readLeaf(window, pointer, bytes)) {
    rowCount += rowGroup.length;
    yield rowGroup;
  }
  checkPageRowCount(pointer, rowCount);
}

/** The row groups borrow `bytes`. */
export function* readSnapshotRowGroups(bytes: Uint8Array, { pages, tail }: Snapshot): Generator<RowGroup> {
  for (const pointer of pages) yield* readPage(bytes, pointer);
  yield* tail;
}
