// Reads an appendable file sequentially, and checks that its index lists the same row groups.
import { deepEqual, equal, ok } from 'node:assert/strict';
import { ByteReader, sum } from './byte-reader.js';
import {
  FOOTER,
  ROW_GROUP_HEADER,
  readFooter,
  readFrame,
  readMetadataNode,
  readPlainFrames,
  readRowGroup,
} from './frames.js';
import { readDescriptor } from './types.js';

const [COMMIT, ROOT, NODE, METADATA, COPY] = [6, 7, 8, 9, 10];
const [APPENDABLE, CONVERTING] = [0x41, 0x54];
const SLOT_BYTES = 33;

function createReaderAt(bytes, start, end) {
  const reader = new ByteReader(bytes.subarray(0, end));
  reader.readBytes(start);
  return reader;
}

/** Verifies the frames in `[start, end)`, and combines their checksums. */
function combineChecksums(bytes, start, end) {
  let combined = 0n;
  for (const file = createReaderAt(bytes, start, end); file.remainingBytes > 0;) {
    const checksum = readFrame(file, bytes[file.byteOffset], (reader, entry) => {
      reader.readBytes(reader.remainingBytes);
      return entry.checksum;
    });
    combined = (combined * 16_777_619n + BigInt(checksum)) % 2n ** 32n;
  }
  return Number(combined);
}

function readSlot(bytes, offset) {
  try {
    return readFrame(createReaderAt(bytes, offset, offset + SLOT_BYTES), COMMIT, (reader) => {
      const [tailChecksum, logChecksum] = [reader.readU32(), reader.readU32()];
      const [end, rootOffset] = [reader.readVarint(), reader.readVarint()];
      reader.readBytes(reader.remainingBytes);
      return { tailChecksum, logChecksum, end, rootOffset };
    });
  } catch {
    return undefined;
  }
}

function readSlots(bytes, offset) {
  const [first, second] = [0, SLOT_BYTES].map((start) => readSlot(bytes, offset + start));
  if (first || !second) return [first, second].filter(Boolean);
  const slot = Uint8Array.from(bytes.subarray(offset, offset + SLOT_BYTES));
  const readFlipped = (_, bit) => readSlot(slot.with(bit >> 3, slot[bit >> 3] ^ (1 << (bit & 7))), 0);
  return [...Array.from({ length: 8 * SLOT_BYTES }, readFlipped), second].filter(Boolean);
}

function readRowGroups(file) {
  const rowGroups = [];
  while (file.data[file.byteOffset] === ROW_GROUP_HEADER) rowGroups.push(readRowGroup(file));
  return rowGroups;
}

function readPage(bytes, { height, start, offset, end }) {
  const file = createReaderAt(bytes, height > 0 ? offset : start, end);
  if (height > 0) return readFrame(file, NODE, (reader) => readPointers(bytes, reader, { height, start, offset }));
  if (start === 5) return readPlainFrames(file).rowGroups;
  const rowGroups = readRowGroups(file);
  if (offset > start) readFrame(file, FOOTER, (reader, { size }) => readFooter(reader, size, rowGroups));
  file.expectEnd();
  return rowGroups;
}

/** Returns the row groups of the pages. */
function readPointers(bytes, reader, parent) {
  const rowGroups = [];
  for (let end = parent.start; reader.remainingBytes > 0;) {
    const [height, rowCount] = [reader.readVarint(0, parent.height - 1), reader.readVarint(1)];
    const start = end + reader.readVarint();
    const offset = start + reader.readVarint();
    end = offset + reader.readVarint(1, parent.offset - offset);
    equal(reader.readU32(), combineChecksums(bytes, offset, end));
    const page = readPage(bytes, { height, start, offset, end });
    equal(sum(page.map(({ rows }) => rows.length)), rowCount);
    rowGroups.push(...page);
  }
  return rowGroups;
}

function readMetadata(bytes, root) {
  const size = root.readVarint();
  if (size === 0) return undefined;
  const offset = root.readVarint();
  equal(root.readU32(), combineChecksums(bytes, offset, offset + size));
  const json = readFrame(createReaderAt(bytes, offset, offset + size), METADATA, (reader) =>
    reader.readBytes(reader.remainingBytes),
  );
  return readMetadataNode(JSON.parse(Buffer.from(json).toString()).column);
}

/** The row groups that a sequential reader finds in `[start, end)`, with each copy in the place of its originals. */
function readLog(bytes, start, end) {
  const rowGroups = [];
  for (const file = createReaderAt(bytes, start, end); file.remainingBytes > 0;) {
    const kind = bytes[file.byteOffset];
    if (kind === ROW_GROUP_HEADER) {
      rowGroups.push(readRowGroup(file));
    } else if (kind === COPY) {
      const originals = rowGroups.splice(-readFrame(file, COPY, (reader) => reader.readVarint(1, rowGroups.length)));
      rowGroups.push(readRowGroup(file));
      deepEqual(
        rowGroups.at(-1).rows,
        originals.flatMap(({ rows }) => rows),
      );
    } else {
      readFrame(file, kind, (reader) => reader.readBytes(reader.remainingBytes));
    }
  }
  return rowGroups;
}

export function readAppendableFile(file) {
  const bytes = file.data;
  deepEqual([...file.readBytes(2)], [0x4c, 0x50]);
  const [layout, code] = [file.readByte(), Number(file.readElement(2))];
  ok(layout === APPENDABLE || layout === CONVERTING);
  const slotsOffset = (code % 2048) * 2 ** Math.floor(code / 2048);
  const commits = readSlots(bytes, slotsOffset);
  if (commits.length === 0 && layout === CONVERTING) return readPlainFrames(file);
  const [{ end, rootOffset, tailChecksum, logChecksum }] = commits.sort((a, b) => b.end - a.end);
  ok(end <= bytes.length);
  equal(combineChecksums(bytes, rootOffset, end), tailChecksum);
  equal(combineChecksums(bytes, slotsOffset + 2 * SLOT_BYTES, end), logChecksum);

  const tail = createReaderAt(bytes, rootOffset, end);
  const column = readFrame(tail, ROOT, (root) => ({
    ...readDescriptor(root),
    metadata: readMetadata(bytes, root),
    rowGroups: readPointers(bytes, root, { height: 32, start: 5, offset: rootOffset }),
  }));
  column.rowGroups.push(...readRowGroups(tail));
  tail.expectEnd();
  const plainRowGroups = slotsOffset > 5 ? readPlainFrames(file).rowGroups.filter(({ rows }) => rows.length > 0) : [];
  equal(column.rowGroups.length, plainRowGroups.length + readLog(bytes, slotsOffset + 2 * SLOT_BYTES, end).length);
  return column;
}
