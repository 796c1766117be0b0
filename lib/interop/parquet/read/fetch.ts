// Fetches the footer and the column chunks of a file.
import type { ColumnMetaData, RowGroup } from 'hyparquet';
import { createCorruptionError, createUnsupportedError } from '../../../types/errors.ts';
import type { SizeLimit } from '../../../types/max-bytes.ts';
import { addFieldPath } from '../../field-errors.ts';
import { checkRange } from '../../random-access.ts';
import type { Leaf, StoredChunk } from './column-chunk.ts';

/** `read` is only called with a range inside the input, and gives all of that range. */
export interface ParquetInput {
  readonly byteLength: number;
  read(byteOffset: number, byteLength: number): Uint8Array | Promise<Uint8Array>;
}

interface ChunkRange {
  readonly metadata: ColumnMetaData;
  readonly start: number;
  readonly end: number;
}

/** A longer run of adjacent column chunks is split into several reads. */
const MAX_MERGED_BYTES = 64 << 20;

export function fetchRange(input: ParquetInput, byteOffset: number, byteLength: number, name: string) {
  checkRange(input, byteOffset, byteLength, name);
  return input.read(byteOffset, byteLength);
}

function locateChunk(input: ParquetInput, { columns }: RowGroup, { index, path }: Leaf): ChunkRange {
  try {
    if (index >= columns.length)
      throw createCorruptionError(`a row group has ${columns.length} columns, expected at least ${index + 1}`);
    const { meta_data: metadata, file_path: filePath, crypto_metadata: encryption } = columns[index];
    if (encryption || !metadata) throw createUnsupportedError('encrypted Parquet columns');
    if (filePath) throw createUnsupportedError('a Parquet column chunk in another file');
    const offsets = [metadata.dictionary_page_offset, metadata.data_page_offset].map(toInteger);
    const start = Math.min(...offsets.filter((offset) => offset > 0));
    const byteLength = toInteger(metadata.total_compressed_size);
    checkRange(input, start, byteLength, 'a column chunk');
    return { metadata, start, end: start + byteLength };
  } catch (error) {
    throw addFieldPath(error, path);
  }
}

/** hyparquet passes on a Thrift value of any type. The result is NaN unless that is an integer. */
export const toInteger = (value: unknown): number =>
  typeof value === 'bigint' || Number.isInteger(value) ? Number(value) : Number.NaN;

function groupAdjacentRanges(ranges: readonly ChunkRange[]): ChunkRange[][] {
  const groups: ChunkRange[][] = [];
  for (const [index, range] of ranges.entries()) {
    const group = groups.at(-1);
    if (group && range.start === ranges[index - 1].end && range.end - group[0].start <= MAX_MERGED_BYTES)
      group.push(range);
    else groups.push([range]);
  }
  return groups;
}

async function fetchGroup(input: ParquetInput, ranges: readonly ChunkRange[]): Promise<StoredChunk[]> {
  const first = ranges[0].start;
  const bytes = await input.read(first, ranges[ranges.length - 1].end - first);
  return ranges.map(({ metadata, start, end }) => ({ metadata, bytes: bytes.subarray(start - first, end - first) }));
}

/** The column chunks of `leaves`, and no other bytes. Adjacent ones take one read. */
export async function fetchChunks(
  input: ParquetInput,
  rowGroup: RowGroup,
  leaves: readonly Leaf[],
  limit: SizeLimit,
): Promise<StoredChunk[]> {
  const ranges = leaves.map((leaf) => locateChunk(input, rowGroup, leaf));
  for (const { start, end } of ranges) limit.add(end - start);
  return (await Promise.all(groupAdjacentRanges(ranges).map((group) => fetchGroup(input, group)))).flat();
}
