import { deepEqual, equal, ok } from 'node:assert/strict';
import { readArray } from './arrays.js';
import { ByteReader, crc32c, generateArray } from './byte-reader.js';
import { readSmallFrame } from './small-frame.js';
import { checkStatistics } from './statistics.js';
import { isRecord, readDescriptor, readType } from './types.js';

export const [SINGLE_FRAME, ROW_GROUP_HEADER, COLUMN_CHUNK, FOOTER, SMALL_FRAME] = [1, 2, 3, 4, 5];

const getChunkTypes = (type) => (isRecord(type) ? type.types : [type]);

/** Verifies the next frame and returns the result of `read`, which must consume all of its contents. */
export function readFrame(file, kind, read) {
  const start = file.byteOffset;
  equal(file.readByte(), kind);
  const contents = new ByteReader(file.readBytes(file.readU32()));
  const checksum = crc32c(file.data.subarray(start, file.byteOffset));
  equal(file.readU32(), checksum);
  const frameEntry = { size: file.byteOffset - start, checksum };
  const result = read(contents, frameEntry);
  contents.expectEnd();
  return result;
}

function readSingleFrame(reader) {
  const [descriptor, length] = [readDescriptor(reader), reader.readVarint(0, 65_536)];
  ok(!isRecord(descriptor.type), 'a single frame cannot hold a record');
  return { ...descriptor, rowGroups: [{ type: descriptor.type, rows: readArray(reader, length, descriptor.type) }] };
}

/** Decodes `chunks[index]` after the fields that it refers to. `depth` is the number of references that led to it. */
function decodeChunk(chunks, index, length, depth = 0) {
  ok(depth <= 2, 'references are more than two deep');
  const { type, contents } = chunks[index];
  const references = new Set();
  const reader = new ByteReader(contents);
  reader.getField = (fieldIndex) => {
    references.add(fieldIndex);
    return decodeChunk(chunks, fieldIndex, length, depth + 1);
  };
  reader.pageRanges = [];
  const rows = readArray(reader, length, type);
  reader.expectEnd();
  return { ...chunks[index], rows, references, pageRanges: reader.pageRanges };
}

function readHeaderMetadata(reader) {
  const bytes = reader.readBytes(reader.readVarint());
  const column = bytes.length > 0 && JSON.parse(Buffer.from(bytes).toString()).column;
  if (column) readMetadataNode(column);
  return bytes;
}

export function readRowGroup(file) {
  const header = readFrame(file, ROW_GROUP_HEADER, (reader, frameEntry) => ({
    ...readDescriptor(reader),
    length: reader.readVarint(1, 65_536),
    keyValueMetadata: reader.remainingBytes > 0 ? readHeaderMetadata(reader) : undefined,
    frameEntry,
  }));
  const frames = getChunkTypes(header.type).map((type) =>
    readFrame(file, COLUMN_CHUNK, (reader, frameEntry) => ({
      type,
      frameEntry,
      contents: reader.readBytes(reader.remainingBytes),
    })),
  );
  const chunks = frames.map((_, index) => decodeChunk(frames, index, header.length));
  const rows = isRecord(header.type)
    ? generateArray(header.length, (i) => chunks.map((chunk) => chunk.rows[i]))
    : chunks[0].rows;
  return { ...header, chunks, rows };
}

function checkEntry(reader, rowGroup, types) {
  const readFrameEntry = () => ({ size: reader.readVarint(), checksum: reader.readU32() });
  equal(reader.readVarint(), rowGroup.length);
  deepEqual(types[reader.readVarint()], rowGroup.type);
  deepEqual(readFrameEntry(), rowGroup.frameEntry);
  for (const chunk of rowGroup.chunks) {
    deepEqual(readFrameEntry(), chunk.frameEntry);
    checkStatistics(reader.readSizedBytes(), chunk);
  }
}

export function readMetadataNode([entries, children, ...dictionary]) {
  ok(entries.every((entry) => entry.length === 2 && entry.every((part) => typeof part === 'string')));
  ok(dictionary.length === 0 || (dictionary.length === 2 && typeof dictionary[1] === 'boolean'));
  return {
    entries: new Map(entries),
    children: new Map(children.map(([name, child]) => [name, readMetadataNode(child)])),
    dictionary: dictionary[0]?.map((key) => Buffer.from(key, 'base64')),
    isOrdered: dictionary[1],
  };
}

export function readFooter(reader, size, rowGroups) {
  const descriptor = readDescriptor(reader);
  const types = [descriptor.type, ...generateArray(reader.readVarint(), () => readType(reader))];
  equal(reader.readVarint(), rowGroups.length);
  for (const rowGroup of rowGroups) checkEntry(reader, rowGroup, types);
  const keyValueMetadata = reader.remainingBytes > 4 ? reader.readBytes(reader.readVarint(1)) : undefined;
  equal(reader.readU32(), size);
  const column = keyValueMetadata && JSON.parse(Buffer.from(keyValueMetadata).toString()).column;
  return { ...descriptor, rowGroups, keyValueMetadata, metadata: column && readMetadataNode(column) };
}

function readRowGroups(file) {
  const rowGroups = [];
  while (file.data[file.byteOffset] === ROW_GROUP_HEADER) rowGroups.push(readRowGroup(file));
  ok(rowGroups.slice(0, -1).every(({ keyValueMetadata }) => keyValueMetadata?.length !== 0));
  return readFrame(file, FOOTER, (reader, { size }) => readFooter(reader, size, rowGroups));
}

/** Reads the frames of a plain file, which follow the signature. */
export function readPlainFrames(file) {
  const kind = file.data[file.byteOffset];
  const readOnlyFrame = { [SINGLE_FRAME]: readSingleFrame, [SMALL_FRAME]: readSmallFrame }[kind];
  return readOnlyFrame ? readFrame(file, kind, readOnlyFrame) : readRowGroups(file);
}
