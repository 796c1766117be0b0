import { scratch } from '../../addon/scratch.ts';
import type { Span } from '../../addon/span.ts';
import { LZ_PADDING_BYTES, LZ_PAGE_BYTES, textKernels } from '../../addon/text-kernels.ts';
import { getValueBytes, getValueLengths } from '../../arrays/binary.ts';
import type { BinaryArray } from '../../arrays/canonical.ts';
import type { PhysicalArray } from '../../arrays/physical-array.ts';
import type { ContiguousTextArray } from '../../encodings/text/contiguous.ts';
import { countPages, LzArray, lz } from '../../encodings/text/lz.ts';
import { OffsetIndex } from '../../encodings/text/offset-index.ts';
import { VarBinArray } from '../../encodings/text/varbin.ts';
import { NumericKind } from '../../types/numbers.ts';
import { type Compressor, type LogicalScheme, SchemeExclusions } from '../compressor.ts';
import { createTextChunk } from './bounds.ts';

const MIN_LZ_BYTES = 64;
/** LZ makes reading one row several times slower, so its pages must be smaller than this fraction of the bytes. */
const MAX_LZ_FRACTION = 0.875;
const PAGES_PER_SAMPLE = 16;

/** For integers that follow no trend. */
export const compressUnordered = (values: Span, compressor: Compressor): PhysicalArray =>
  compressor.compressPhysical(values, NumericKind.unsigned, SchemeExclusions.noTrend | SchemeExclusions.noDivisor);

export const createIndex = (lengths: Span, data: Span, compressor: Compressor): OffsetIndex =>
  new OffsetIndex(compressUnordered(lengths, compressor), data.length);

/** Returns the compressed size. */
function compressPage(data: Span, page: number, out: Span, outOffset: number): number {
  const start = page * LZ_PAGE_BYTES;
  const byteLength = Math.min(LZ_PAGE_BYTES, data.length - start);
  return textKernels.compressLzPage(
    byteLength,
    data.array,
    data.byteOffset + start,
    out.array,
    out.byteOffset + outOffset,
  );
}

function sampleCompresses(data: Span): boolean {
  const fullPages = Math.floor(data.length / LZ_PAGE_BYTES);
  if (fullPages < 3) return true;
  const out = scratch.allocate(1, LZ_PAGE_BYTES + LZ_PADDING_BYTES);
  const sampleCount = Math.min(Math.ceil(fullPages / PAGES_PER_SAMPLE), 8);
  let byteLength = 0;
  for (let i = 0; i < sampleCount; i++)
    byteLength += compressPage(data, Math.floor(((i + 0.5) * fullPages) / sampleCount), out, 0);
  return byteLength < sampleCount * LZ_PAGE_BYTES * MAX_LZ_FRACTION;
}

function compressPages(data: Span, compressor: Compressor): VarBinArray | undefined {
  if (data.length < MIN_LZ_BYTES || !compressor.allows(lz) || !sampleCompresses(data)) return undefined;
  const maxByteLength = Math.floor(data.length * MAX_LZ_FRACTION);
  const pageSizes = scratch.allocate(4, countPages(data.length));
  const out = scratch.allocate(1, maxByteLength + LZ_PAGE_BYTES + LZ_PADDING_BYTES);
  let byteLength = 0;
  for (let page = 0; page < pageSizes.length; page++) {
    const pageSize = compressPage(data, page, out, byteLength);
    pageSizes.view.setUint32(pageSizes.byteOffset + 4 * page, pageSize, true);
    byteLength += pageSize;
    if (byteLength > maxByteLength) return undefined;
  }
  const pages = out.slice(0, byteLength);
  return new VarBinArray(createIndex(pageSizes, pages, compressor), pages, false);
}

/** Rows as their lengths and their bytes, which go into LZ pages if that saves enough. */
export function encodeContiguous(
  lengths: Span,
  data: Span,
  isString: boolean,
  compressor: Compressor,
): ContiguousTextArray {
  const index = createIndex(lengths, data, compressor);
  const pages = compressPages(data, compressor);
  return pages ? new LzArray(index, pages, isString) : new VarBinArray(index, data, isString);
}

export const contiguousTextScheme: LogicalScheme<BinaryArray> = {
  name: 'contiguoustext',
  encodings: [],
  kinds: ['string', 'binary'],
  compress(canonical, type, compressor) {
    const array = encodeContiguous(
      getValueLengths(canonical),
      getValueBytes(canonical),
      type.kind === 'string',
      compressor,
    );
    return createTextChunk(array, canonical);
  },
};
