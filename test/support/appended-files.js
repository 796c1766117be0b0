import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { compress, open } from 'lanepack';
import { createWriter } from 'lanepack/io';
import { memoryKernels } from '../../lib/addon/memory-kernels.ts';
import { createDescribedColumn } from './described-column.js';

const [ROW_GROUP_HEADER, COLUMN_CHUNK, ROOT] = [2, 3, 7];
const SLOT_BYTES = 33;

/** Flushes each of `batches`. An `abort` then leaves the last row groups unindexed, as a killed writer does. */
async function appendAndEnd(path, batches, endMethod) {
  const writer = createWriter(path, { append: true });
  for (const batch of batches) await Promise.all([writer.write(batch), writer.flush()]);
  await writer[endMethod]();
}

/** Small appendable files, which together have every kind of frame and page. None has bytes after its last flush. */
export async function createAppendedSamples() {
  const directory = fs.mkdtempSync(join(tmpdir(), 'lanepack-test-'));
  const createSample = async (initial, sessions, endMethod = 'abort') => {
    const path = join(directory, 'sample.lpk');
    fs.writeFileSync(path, initial);
    for (const batches of sessions) await appendAndEnd(path, batches, endMethod);
    const bytes = new Uint8Array(fs.readFileSync(path));
    return { bytes, rows: open(bytes).toArray() };
  };
  const toBatches = (...ids) => ids.map((id) => [{ id, name: `n${id}` }]);
  try {
    return [
      await createSample(
        '',
        Array.from({ length: 11 }, (_, i) => [[i], [i + 0.5]]),
      ),
      await createSample(compress([{ id: 1 }]), [toBatches(2, 3), toBatches(4, 5)]),
      await createSample(compress([1, 2], { level: 'fast' }), [[[3], [null], [4]]]),
      await createSample(compress([{ id: 1 }], { level: 'fast' }), [toBatches(2, 3)]),
      await createSample(compress([1]), [Array.from({ length: 8 }, (_, i) => [i])], 'close'),
      await createSample(compress([{ id: 1 }], { level: 'compact' }), [toBatches(2)]),
      await createSample('', [[createDescribedColumn([{ id: 1 }])]]),
    ];
  } finally {
    fs.rmSync(directory, { recursive: true });
  }
}

export const getSlotsOffset = ([, , , low, high]) => (low + 256 * (high & 7)) * 2 ** (high >> 3);

/** The `{ start, end, kind }` of each frame of a sample. They are contiguous, since a sample is small. */
export function listFrames(bytes) {
  const frames = [];
  for (let start = 5; start < bytes.length; start = frames.at(-1).end)
    frames.push({
      start,
      end: start + 9 + Buffer.from(bytes.subarray(start, start + 5)).readUInt32LE(1),
      kind: bytes[start],
    });
  return frames;
}

const combineChecksums = (bytes, frames) =>
  frames.reduce((combined, { end }) => (Math.imul(combined, 16_777_619) + bytes.readInt32LE(end - 4)) | 0, 0);

function toInt32Bytes(value) {
  return Buffer.from(Int32Array.of(value).buffer);
}

/** `edited` is the sample `original` with other contents of the same sizes. Returns it with valid checksums. */
export function repairChecksums(original, edited) {
  const [before, after] = [Buffer.from(original), Buffer.from(edited)];
  const slotsOffset = getSlotsOffset(original);
  const isSlot = ({ start }) => start === slotsOffset || start === slotsOffset + SLOT_BYTES;
  const allFrames = listFrames(original);
  const frames = allFrames.filter((frame) => !isSlot(frame));
  const changes = [];
  const recordChange = (run) =>
    changes.push([before, after].map((bytes) => toInt32Bytes(combineChecksums(bytes, run))));
  const finalizeFrame = ({ start, end }) => {
    for (const [stale, checksum] of changes) {
      const offset = stale.equals(checksum) ? -1 : before.subarray(start, end - 4).indexOf(stale);
      if (offset >= 0) after.set(checksum, start + offset);
    }
    after.writeInt32LE(memoryKernels.computeCrc32c(end - start - 4, after, start), end - 4);
  };
  let runStart = 0;
  for (const [index, frame] of frames.entries()) {
    finalizeFrame(frame);
    recordChange([frame]);
    if (frame.kind === ROW_GROUP_HEADER || frame.kind === COLUMN_CHUNK) recordChange(frames.slice(runStart, index + 1));
    else runStart = index + 1;
  }
  recordChange(frames.slice(frames.findLastIndex(({ kind }) => kind === ROOT)));
  recordChange(frames.filter(({ start }) => start > slotsOffset));
  for (const slot of allFrames.filter(isSlot)) finalizeFrame(slot);
  return new Uint8Array(after);
}
