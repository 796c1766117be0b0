// The order of the writes and syncs that keeps an appendable file readable after a crash at any moment.

import type { LockedFile } from '#platform';
import {
  type Commit,
  decodeSlotsOffset,
  parseSlot,
  SLOT_BYTES,
  SLOT_INDICES,
  serializeSlot,
} from '../../serde/append/commit.ts';
import type { FileWindow } from '../../serde/append/frame-cursor.ts';
import type { Snapshot } from '../../serde/append/snapshot.ts';
import { createAppendSignature, LAYOUT_OFFSET, Layout } from '../../serde/frame.ts';

/**
 * A program that takes the size of a file and then reads that many bytes, as `readFile` does, may find a commit that is
 * newer than the size. So the file is kept longer than its data, by twice the last flush within these limits.
 */
const MIN_RESERVED_BYTES = 64 << 10;
const MAX_RESERVED_BYTES = 64 << 20;

/** Calls must not overlap. After one has failed, only `close` may follow. */
export class LogFile {
  private readonly file: LockedFile;
  private readonly slotsCode: number;
  private byteLength: number;
  /** The end of the newest commit that a slot may hold. Undefined while the file has not been changed. */
  private committedEnd: number | undefined = undefined;
  /** Stays true after a failure, which may leave a slot invalid. */
  private isWritingSlots = false;

  constructor(file: LockedFile, slotsCode: number) {
    this.file = file;
    this.slotsCode = slotsCode;
    this.byteLength = file.byteLength;
  }

  /** Changes only the signature of the plain file in bytes `[0, plainEnd)`. `root` is the data of the first commit. */
  async convert(plainEnd: number, root: FileWindow, commit: Commit): Promise<void> {
    await this.writeLayout(Layout.converting);
    await this.file.sync();
    await this.truncate(plainEnd);
    const codeOffset = LAYOUT_OFFSET + 1;
    await this.file.write(createAppendSignature(Layout.converting, this.slotsCode).subarray(codeOffset), codeOffset);
    await this.write(root);
    await this.commit(commit);
    await this.writeLayout(Layout.appendable);
  }

  /** Completes what a writer left unfinished, so that both slots are valid before the next commit overwrites one. */
  async repair({ slots, slotsOffset, commit }: Snapshot, layout: number): Promise<void> {
    const getSlotEnd = (index: number): number => parseSlot(slots, slotsOffset, index)?.end ?? 0;
    // An invalid slot goes first, so that the only valid one is not overwritten.
    const staleIndices = SLOT_INDICES.filter((index) => getSlotEnd(index) !== commit.end).sort(
      (a, b) => getSlotEnd(a) - getSlotEnd(b),
    );
    // A killed writer may not have synced its last slot.
    if (staleIndices.length > 0 || layout === Layout.converting) await this.file.sync();
    for (const index of staleIndices) {
      await this.writeSlot(index, commit);
      await this.file.sync();
    }
    if (layout === Layout.converting) await this.writeLayout(Layout.appendable);
    this.committedEnd = commit.end;
    await this.removeUncommitted(commit.end);
    await this.reserve(commit.end);
  }

  async write({ bytes, baseOffset }: FileWindow): Promise<void> {
    this.byteLength = Math.max(this.byteLength, baseOffset + bytes.length);
    await this.file.write(bytes, baseOffset);
  }

  /** At every moment one slot is valid on the disk. The second is synced before the first is next overwritten. */
  async commit(commit: Commit): Promise<void> {
    await this.reserve(commit.end);
    await this.file.sync();
    this.committedEnd = commit.end;
    this.isWritingSlots = true;
    await this.writeSlot(0, commit);
    await this.file.sync();
    await Promise.all([this.writeSlot(1, commit), this.file.checkLinked()]);
    this.isWritingSlots = false;
  }

  /** Removes what no commit covers, and releases the lock. */
  async close(): Promise<void> {
    try {
      if (this.committedEnd === undefined || this.isWritingSlots) return;
      await this.removeUncommitted(this.committedEnd);
      await this.file.sync();
    } finally {
      await this.file.close();
    }
  }

  /** One byte cannot be torn. */
  private writeLayout(layout: number): Promise<void> {
    return this.file.write(Uint8Array.of(layout), LAYOUT_OFFSET);
  }

  private writeSlot(slotIndex: number, commit: Commit): Promise<void> {
    return this.file.write(serializeSlot(commit), decodeSlotsOffset(this.slotsCode) + slotIndex * SLOT_BYTES);
  }

  /** Readers take an invalid slot as damage if the file ends with its commit, so the slots are synced first. */
  private async removeUncommitted(end: number): Promise<void> {
    if (this.byteLength > end) await this.file.sync();
    await this.truncate(end);
  }

  private async truncate(byteLength: number): Promise<void> {
    if (this.byteLength > byteLength) await this.file.setByteLength(byteLength);
    this.byteLength = byteLength;
  }

  private async reserve(end: number): Promise<void> {
    const flushBytes = end - (this.committedEnd ?? end);
    const reservedBytes = Math.min(Math.max(2 * flushBytes, MIN_RESERVED_BYTES), MAX_RESERVED_BYTES);
    if (this.byteLength >= end + reservedBytes) return;
    this.byteLength = end + 2 * reservedBytes;
    // A limit on the file size must fail only the write that reaches it. One byte shows that the file is not closed.
    await this.file
      .setByteLength(this.byteLength)
      .catch(() => this.file.setByteLength(end + 1))
      .catch(() => {});
  }
}
