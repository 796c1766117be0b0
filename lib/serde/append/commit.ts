// The two commit slots of an appendable file, which say where its last flush ends.

import { Span } from '../../addon/span.ts';
import { createCorruptionError, LanepackError } from '../../types/errors.ts';
import { ByteWriter } from '../byte-writer.ts';
import { FRAMING_BYTES, Frame, FrameKind, writeFrame } from '../frame.ts';

export interface Commit {
  /** The offset after the last committed frame. */
  readonly end: number;
  readonly rootOffset: number;
  /** The combined checksum of the frames from the root to `end`. */
  readonly tailChecksum: number;
  /** The combined checksum of the frames from the slots to `end`, for a sequential reader. */
  readonly logChecksum: number;
}

/** Two checksums, and two varints with padding. */
const COMMIT_BYTES = 24;
export const SLOT_BYTES = FRAMING_BYTES + COMMIT_BYTES;
export const SLOT_INDICES = [0, 1] as const;
export const SLOTS_BYTES = 2 * SLOT_BYTES;

const MANTISSA_LIMIT = 2 ** 11;
const MAX_EXPONENT = 31;

/** The signature has 16 bits for the offset of the slots, so that offset is a floating-point number. */
export const decodeSlotsOffset = (code: number): number =>
  (code % MANTISSA_LIMIT) * 2 ** Math.floor(code / MANTISSA_LIMIT);

/** The code of the lowest offset that is at least `minOffset`. */
export function encodeSlotsOffset(minOffset: number): number {
  for (let exponent = 0; exponent <= MAX_EXPONENT; exponent++) {
    const mantissa = Math.ceil(minOffset / 2 ** exponent);
    if (mantissa < MANTISSA_LIMIT) return exponent * MANTISSA_LIMIT + mantissa;
  }
  throw new RangeError(`The file has ${minOffset} bytes, but append takes at most ${decodeSlotsOffset(0xffff)}`);
}

/** Adds a frame's checksum to the combined checksum of those before it, which starts at 0 and depends on their order. */
export const combineChecksums = (combined: number, checksum: number): number =>
  (Math.imul(combined, 16_777_619) + checksum) | 0;

export function checkCombinedChecksum(actual: number, expected: number, start: number, end: number): void {
  if (actual === expected) return;
  throw createCorruptionError(
    `the combined checksum of bytes ${start} to ${end} is ${actual >>> 0}, expected ${expected >>> 0}`,
  );
}

export function serializeSlot({ end, rootOffset, tailChecksum, logChecksum }: Commit): Uint8Array {
  const contents = new ByteWriter(new Uint8Array(COMMIT_BYTES), 0);
  contents.writeUint32(tailChecksum);
  contents.writeUint32(logChecksum);
  contents.writeVarint(end);
  contents.writeVarint(rootOffset);
  const slot = new ByteWriter(new Uint8Array(SLOT_BYTES), 0);
  writeFrame(slot, FrameKind.commit, [Span.of(contents.array)]);
  return slot.array;
}

/** Undefined if the slot is torn or damaged. `slots` are the bytes at `slotsOffset` of the file. */
export function parseSlot(slots: Uint8Array, slotsOffset: number, slotIndex: number): Commit | undefined {
  try {
    const reader = new Frame(slots, slotIndex * SLOT_BYTES, SLOT_BYTES).open(FrameKind.commit);
    const [tailChecksum, logChecksum] = [reader.readInt32('tail checksum'), reader.readInt32('log checksum')];
    const end = reader.readNumber(0, Number.MAX_SAFE_INTEGER, 'commit end');
    const rootOffset = reader.readNumber(slotsOffset + SLOTS_BYTES, end - FRAMING_BYTES, 'root offset');
    return { end, rootOffset, tailChecksum, logChecksum };
  } catch (error) {
    if (error instanceof LanepackError) return undefined;
    throw error;
  }
}

export const findInvalidSlot = (slots: Uint8Array, slotsOffset: number): number | undefined =>
  SLOT_INDICES.find((slotIndex) => !parseSlot(slots, slotsOffset, slotIndex));

export function checkSlots(slots: Uint8Array, slotsOffset: number): void {
  const slotIndex = findInvalidSlot(slots, slotsOffset);
  if (slotIndex === undefined) return;
  throw createCorruptionError(
    `the commit slot at byte ${slotsOffset + slotIndex * SLOT_BYTES} is torn or damaged, expected a valid frame; the next append repairs it`,
  );
}

/** The first slot, if flipping one bit makes it valid. The checksum allows at most one such bit. */
function correctFirstSlot(slots: Uint8Array, slotsOffset: number): Commit | undefined {
  for (let bit = 0; bit < 8 * SLOT_BYTES; bit++) {
    const commit = parseSlot(slots.with(bit >> 3, slots[bit >> 3] ^ (1 << (bit & 7))), slotsOffset, 0);
    if (commit) return commit;
  }
  return undefined;
}

/**
 * Undefined if neither slot is valid. After a power loss only the first may have the last flush, so a flipped bit in it
 * is corrected. That is safe if it was torn instead, because a flush syncs its frames before it writes a slot.
 */
export function findLastCommit(slots: Uint8Array, slotsOffset: number): Commit | undefined {
  const second = parseSlot(slots, slotsOffset, 1);
  const first = parseSlot(slots, slotsOffset, 0) ?? (second && correctFirstSlot(slots, slotsOffset));
  return first && second && second.end > first.end ? second : (first ?? second);
}

export const createMissingCommitError = (slotsOffset: number): Error =>
  createCorruptionError(
    `0 commit slots at byte ${slotsOffset} are valid, expected at least 1; the data is truncated or damaged`,
  );
