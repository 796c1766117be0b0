// Verifies the bytes of an appendable file that no row depends on, and that a reader of rows therefore never fetches.

import { createCorruptionError } from '../../types/errors.ts';
import { type FrameKind, SIGNATURE_BYTES } from '../frame.ts';
import { checkSlots, SLOTS_BYTES } from './commit.ts';
import { FrameCursor } from './frame-cursor.ts';
import { type PagePointer, readNode } from './page.ts';
import type { RangeReads, Snapshot } from './snapshot.ts';

/** `bytes` are at `offset` of the file, between the frames of a converted file and its slots. */
export function checkPadding(bytes: Uint8Array, offset: number): void {
  const index = bytes.findIndex((byte) => byte !== 0);
  if (index >= 0) throw createCorruptionError(`the padding at byte ${offset + index} is ${bytes[index]}, expected 0`);
}

function* verifyFrames(start: number, end: number, mayBePadded = false): RangeReads<void> {
  if (start >= end) return;
  const bytes = yield [start, end - start];
  for (const cursor = new FrameCursor({ bytes, baseOffset: start }, start, end); !cursor.isDone;) {
    const index = cursor.offset - start;
    if (mayBePadded && bytes[index] === 0) return checkPadding(bytes.subarray(index), cursor.offset);
    cursor.readFrame().open(bytes[index] as FrameKind);
  }
}

function* verifyGap(start: number, end: number, slotsOffset: number): RangeReads<void> {
  yield* verifyFrames(start, Math.min(end, slotsOffset), true);
  yield* verifyFrames(Math.max(start, slotsOffset + SLOTS_BYTES), end);
}

/** Verifies the gap before each leaf from `offset` on, and returns the end of the last leaf. */
function* verifyGaps(pointers: readonly PagePointer[], offset: number, slotsOffset: number): RangeReads<number> {
  for (const pointer of pointers) {
    if (pointer.height > 0) {
      const window = { bytes: yield [pointer.offset, pointer.end - pointer.offset], baseOffset: pointer.offset };
      offset = yield* verifyGaps(readNode(window, pointer), offset, slotsOffset);
    } else {
      yield* verifyGap(offset, pointer.start, slotsOffset);
      offset = pointer.end;
    }
  }
  return offset;
}

/**
 * Verifies the slots, the padding, and the frames that later ones have superseded. A file that is longer than its
 * commit was not closed, so a crash may have torn a slot. Only `isStrict` rejects that.
 */
export function* verifyUnlistedBytes(snapshot: Snapshot, fileLength: number, isStrict: boolean): RangeReads<void> {
  const { slots, slotsOffset, pages, commit } = snapshot;
  if (isStrict || fileLength === commit.end) checkSlots(slots, slotsOffset);
  yield* verifyGap(yield* verifyGaps(pages, SIGNATURE_BYTES, slotsOffset), commit.rootOffset, slotsOffset);
}
