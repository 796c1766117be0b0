// Vectors, such as embeddings, are read a few at a time, and compress little better in long arrays than in short ones.

import { memoryKernels } from '../addon/memory-kernels.ts';
import { scratch, withScratch } from '../addon/scratch.ts';
import type { CanonicalListArray } from '../arrays/canonical.ts';
import { PageData } from '../arrays/page-data.ts';
import { BLOCK_ROWS, type PhysicalArray } from '../arrays/physical-array.ts';
import { PagedArray, pages } from '../encodings/pages.ts';
// biome-ignore lint/style/noRestrictedImports: a page is serialized for its checksum, and this module imports no scheme
import { ByteWriter } from '../serde/byte-writer.ts';
import { NumericKind } from '../types/numbers.ts';
import type { Type } from '../types/type.ts';
import { type Compressor, SchemeInput, type SelectedEstimate } from './compressor.ts';
import type { Level } from './levels.ts';

/** A point read of a vector of 384 floats fetches about six times its size. */
const PAGE_LENGTH = 2 * BLOCK_ROWS;
const PAGE_TABLE_ENTRY_BYTES = 8;

const MIN_MEAN_LIST_LENGTH = 64;
/** A shorter array is quicker to fetch whole. */
const MIN_PAGE_COUNT = 64;
const MIN_BYTES_PER_ITEM = 1;
const SAMPLE_PAGE_COUNT = 8;

/** The most that pages may take, as a multiple of the estimate for one long array. */
const MAX_SIZE_RATIOS: Record<Level, number> = { fast: 1.05, balanced: 1.05, compact: 1.01 };

export const areVectors = ({ length, items }: CanonicalListArray, itemType: Type, compressor: Compressor): boolean =>
  items.length >= Math.max(MIN_PAGE_COUNT * PAGE_LENGTH, MIN_MEAN_LIST_LENGTH * length) &&
  itemType.kind === 'number' &&
  itemType.numericKind === NumericKind.float &&
  compressor.allows(pages);

/** Selecting schemes for each page would take several times as long as encoding it, so all use those of `estimate`. */
function encodePage(input: SchemeInput, estimate: SelectedEstimate, index: number, pageLength: number): PhysicalArray {
  const values = input.values.slice(index * pageLength, Math.min(input.length, (index + 1) * pageLength));
  const page = new SchemeInput(input.compressor, values, input.numericKind);
  page.isPage = true;
  return estimate.encodeFull(page);
}

/** No page is larger than its raw encoding. */
export function encodePages(input: SchemeInput, estimate: SelectedEstimate, pageLength = PAGE_LENGTH): PagedArray {
  const { values, length } = input;
  const pageCount = Math.ceil(length / pageLength);
  const table = scratch.allocate(4, 2 * pageCount);
  const data = scratch.allocate(1, values.byteLength + pageCount);
  const tableWriter = new ByteWriter(table.array as Uint8Array, table.byteOffset);
  const writer = new ByteWriter(data.array as Uint8Array, data.byteOffset);
  for (let index = 0; index < pageCount; index++) {
    const start = writer.byteOffset;
    withScratch(() => writer.writeField(encodePage(input, estimate, index, pageLength)));
    tableWriter.writeUint32(writer.byteOffset - data.byteOffset);
    tableWriter.writeUint32(memoryKernels.computeCrc32c(writer.byteOffset - start, writer.array, start));
  }
  const pageData = new PageData(data.slice(0, writer.byteOffset - data.byteOffset));
  return new PagedArray(values.byteWidth, length, pageLength, table, pageData);
}

function estimatePagedSize(input: SchemeInput, estimate: SelectedEstimate): number {
  const pageCount = Math.floor(input.length / PAGE_LENGTH);
  let byteLength = 0;
  for (let i = 0; i < SAMPLE_PAGE_COUNT; i++) {
    const index = Math.floor(((i + 0.5) / SAMPLE_PAGE_COUNT) * pageCount);
    byteLength +=
      PAGE_TABLE_ENTRY_BYTES + withScratch(() => encodePage(input, estimate, index, PAGE_LENGTH).byteLength);
  }
  return (byteLength * input.length) / (SAMPLE_PAGE_COUNT * PAGE_LENGTH);
}

const suitsPages = (input: SchemeInput, estimate: SelectedEstimate): boolean =>
  estimate.cost >= MIN_BYTES_PER_ITEM * input.length &&
  estimatePagedSize(input, estimate) <= estimate.cost * MAX_SIZE_RATIOS[input.compressor.level.name];

/** The items of vectors, in pages unless those would be much larger. */
export function encodeVectorItems(input: SchemeInput): PhysicalArray {
  const estimate = input.compressor.selectScheme(input);
  return suitsPages(input, estimate) ? encodePages(input, estimate) : estimate.encode();
}
