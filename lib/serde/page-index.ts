// What the footer records of a column chunk with pages, so that the rest of it can be fetched and verified without them.

import { memoryKernels } from '../addon/memory-kernels.ts';
import { Span } from '../addon/span.ts';
import { EncodedArray, type Encoding, type SerializedField } from '../arrays/array.ts';
import { PageData } from '../arrays/page-data.ts';
import { createCorruptionError } from '../types/errors.ts';
import { getValueType, type Type } from '../types/type.ts';
import { createReader } from './byte-reader.ts';
import { toBytes } from './byte-writer.ts';
import { FRAME_HEADER_BYTES, FRAMING_BYTES } from './frame.ts';
import type { ColumnChunk } from './row-group.ts';
import type { WritableChunk } from './writable-chunk.ts';

/** Bytes of a column chunk that are not pages, and the size of the pages that follow them. */
export interface Segment {
  /** In the file. */
  readonly byteOffset: number;
  readonly byteLength: number;
  readonly checksum: number;
  readonly pagesByteLength: number;
}

const MIN_INDEXED_BYTES = 64 << 10;
/** Keeps the index within the space that a writer reserves for the statistics of a column chunk. */
const MAX_SEGMENTS = 8;

const hasPages = (field: SerializedField): boolean =>
  field instanceof PageData || (field instanceof EncodedArray && field.serializedFields.some(hasPages));

/** The same bytes, with the pages as fields of their own. A tag is also a varint, since all are below 128. */
const exposePages = (field: SerializedField): SerializedField[] =>
  field instanceof EncodedArray && hasPages(field)
    ? [(field.encoding as Encoding).tag, ...field.serializedFields.flatMap(exposePages)]
    : [field];

function describeSegment(fields: readonly SerializedField[], pagesByteLength: number): number[] {
  const bytes = toBytes(fields);
  return [bytes.length, memoryKernels.computeCrc32c(bytes.length, bytes, 0) >>> 0, pagesByteLength];
}

/** The index takes the place of the lower bound, which a type that has lists in it never has. */
export function addPageIndex(chunk: WritableChunk): WritableChunk {
  if (chunk.array.byteLength < MIN_INDEXED_BYTES || !hasPages(chunk.array)) return chunk;
  const fields = exposePages(chunk.array);
  const segments: number[][] = [];
  let start = 0;
  for (const [index, field] of fields.entries()) {
    if (!(field instanceof PageData)) continue;
    segments.push(describeSegment(fields.slice(start, index), field.byteLength));
    start = index + 1;
  }
  if (start < fields.length) segments.push(describeSegment(fields.slice(start), 0));
  return { ...chunk, min: segments.length > MAX_SEGMENTS ? undefined : Span.of(toBytes(segments.flat())) };
}

const CONTAINER_KINDS: readonly Type['kind'][] = ['list', 'map', 'struct', 'tuple', 'enum', 'union'];

/** Undefined if the footer has no page index for the column chunk, which is not fetched yet. */
export function readPageIndex({ type, statistics, frame }: ColumnChunk): Segment[] | undefined {
  if (!statistics?.min.length || !CONTAINER_KINDS.includes(getValueType(type).kind)) return undefined;
  const reader = createReader(statistics.min);
  const segments: Segment[] = [];
  let offset = 0;
  while (reader.remainingBytes > 0 && segments.length < MAX_SEGMENTS) {
    const byteLength = reader.readNumber(1, frame.byteLength, 'segment size');
    const checksum = reader.readNumber(0, 2 ** 32 - 1, 'segment checksum') | 0;
    const pagesByteLength = reader.readNumber(0, frame.byteLength, 'size of the pages');
    segments.push({
      byteOffset: frame.byteOffset + FRAME_HEADER_BYTES + offset,
      byteLength,
      checksum,
      pagesByteLength,
    });
    offset += byteLength + pagesByteLength;
  }
  reader.expectEnd('a page index');
  if (offset === frame.byteLength - FRAMING_BYTES) return segments;
  throw createCorruptionError(`a page index covers ${offset} bytes, expected ${frame.byteLength - FRAMING_BYTES}`);
}
