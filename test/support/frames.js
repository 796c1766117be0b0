import { LanepackError } from 'lanepack';
import { memoryKernels } from '../../lib/addon/memory-kernels.ts';

const FOOTER_KIND = 4;

export const encodeVarint = (value) =>
  value < 128 ? [value] : [(value % 128) + 128, ...encodeVarint(Math.floor(value / 128))];

/** Returns the size and checksum of `frame`, as the footer lists them. */
const encodeFooterEntry = (frame) => Buffer.concat([Buffer.from(encodeVarint(frame.length)), frame.subarray(-4)]);

/** Updates the size and checksum of `frame` to match its contents. */
function finalizeFrame(frame) {
  frame.writeUInt32LE(frame.length - 9, 1);
  if (frame[0] === FOOTER_KIND && frame.length >= 13) frame.writeUInt32LE(frame.length, frame.length - 8);
  frame.writeInt32LE(memoryKernels.computeCrc32c(frame.length - 4, frame, 0), frame.length - 4);
  return frame;
}

function applyEdits(buffer, edits, baseOffset = 0) {
  const applicableEdits = edits.filter(({ start }) => start >= baseOffset && start < baseOffset + buffer.length);
  const applyEdit = (result, { start, end, bytes }) =>
    Buffer.concat([result.subarray(0, start - baseOffset), Buffer.from(bytes), result.subarray(end - baseOffset)]);
  return applicableEdits.sort((a, b) => b.start - a.start).reduce(applyEdit, Buffer.from(buffer));
}

function updateFooterEntries(footer, changes) {
  const edits = changes.map(([stale, bytes]) => {
    const start = footer.indexOf(stale);
    return { start, end: start + stale.length, bytes };
  });
  return applyEdits(footer, edits);
}

/**
 * Returns a copy of `file` with each `{ start, end, bytes }` of `edits` applied, and with valid sizes and checksums.
 */
export function replaceBytes(file, edits) {
  const buffer = Buffer.from(file);
  const [parts, changes] = [[buffer.subarray(0, 5)], []];
  let byteOffset = 5;
  while (byteOffset + 9 <= buffer.length && byteOffset + 9 + buffer.readUInt32LE(byteOffset + 1) <= buffer.length) {
    const original = buffer.subarray(byteOffset, byteOffset + 9 + buffer.readUInt32LE(byteOffset + 1));
    const edited = applyEdits(original, edits, byteOffset);
    const frame = finalizeFrame(original[0] === FOOTER_KIND ? updateFooterEntries(edited, changes) : edited);
    if (!frame.equals(original)) changes.push([encodeFooterEntry(original), encodeFooterEntry(frame)]);
    parts.push(frame);
    byteOffset += original.length;
  }
  return new Uint8Array(Buffer.concat([...parts, buffer.subarray(byteOffset)]));
}

/** Recomputes, in place, the checksum of each frame and its footer entry. Returns `bytes`. */
export function recomputeChecksums(bytes) {
  bytes.set(replaceBytes(bytes, []));
  return bytes;
}

export function getOutcome(read) {
  try {
    read();
    return 'no error';
  } catch (error) {
    return error instanceof LanepackError ? error.code : error;
  }
}
