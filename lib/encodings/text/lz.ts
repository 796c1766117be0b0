import { allocateSpan } from '../../addon/allocate.ts';
import { scratch } from '../../addon/scratch.ts';
import type { Span } from '../../addon/span.ts';
import { LZ_PADDING_BYTES, LZ_PAGE_BYTES, textKernels } from '../../addon/text-kernels.ts';
import type { SerializedField } from '../../arrays/array.ts';
import { createCorruptionError } from '../../types/errors.ts';
import { createChildEncodingError, type LogicalEncoding } from '../logical-array.ts';
import { ContiguousTextArray, parseOffsetIndex } from './contiguous.ts';
import type { OffsetIndex } from './offset-index.ts';
import { BYTE_ROWS, createTextEncoding, LZ_PAGES } from './text-array.ts';
import { VarBinArray, varbin } from './varbin.ts';

/** A token of 3 bytes copies at most 63. */
const MAX_EXPANSION = 21;

export const countPages = (byteLength: number): number => Math.ceil(byteLength / LZ_PAGE_BYTES);

const getPageStart = (byte: number): number => byte - (byte % LZ_PAGE_BYTES);

/** The bytes in pages that are each compressed alone. A row may continue from one page to the next. */
export class LzArray extends ContiguousTextArray {
  override readonly encoding = lz;
  private readonly pages: VarBinArray;
  /** Bytes `[cacheStart, cacheEnd)`, from the start of a page, for rows that are read one by one. */
  private cache: Span | undefined = undefined;
  private cacheStart = -1;
  private cacheEnd = -1;

  constructor(index: OffsetIndex, pages: VarBinArray, isString: boolean) {
    super(index, isString);
    this.pages = pages;
  }

  protected readBytes(startByte: number, endByte: number): Span {
    return this.decompress(
      startByte,
      endByte,
      scratch.allocate(1, endByte - getPageStart(startByte) + LZ_PADDING_BYTES),
    );
  }

  protected peekBytes(startByte: number, endByte: number): Span {
    const pageStart = getPageStart(startByte);
    const pageEnd = Math.min(pageStart + LZ_PAGE_BYTES, this.index.byteLength);
    if (endByte > pageEnd)
      return this.decompress(startByte, endByte, allocateSpan(1, endByte - pageStart + LZ_PADDING_BYTES));
    this.cache ??= allocateSpan(1, Math.min(LZ_PAGE_BYTES, this.index.byteLength) + LZ_PADDING_BYTES);
    if (pageStart !== this.cacheStart || endByte > this.cacheEnd) {
      // A second read from a page suggests that more will follow.
      const cacheEnd = pageStart === this.cacheStart ? pageEnd : endByte;
      this.cacheStart = -1;
      this.decompress(pageStart, cacheEnd, this.cache);
      this.cacheStart = pageStart;
      this.cacheEnd = cacheEnd;
    }
    return this.cache.slice(startByte - pageStart, endByte - pageStart);
  }

  /** Fills `out` from the start of the first page. */
  private decompress(startByte: number, endByte: number, out: Span): Span {
    const firstByte = getPageStart(startByte);
    for (let pageStart = firstByte; pageStart < endByte; pageStart += LZ_PAGE_BYTES) {
      const page = pageStart / LZ_PAGE_BYTES;
      const { length, array, byteOffset } = this.pages.getRowBytes(page);
      const expected = Math.min(LZ_PAGE_BYTES, endByte - pageStart);
      if (
        !textKernels.decompressLzPage(
          length,
          array,
          byteOffset,
          expected,
          out.array,
          out.byteOffset + pageStart - firstByte,
        )
      ) {
        throw createCorruptionError(
          `LZ page ${page} has ${length} bytes that do not decompress to the expected ${expected}`,
        );
      }
    }
    return out.slice(startByte - firstByte, endByte - firstByte);
  }

  protected override listFields(): SerializedField[] {
    return [this.index.byteLength, this.index.lengths, this.pages];
  }
}

export const lz: LogicalEncoding = createTextEncoding(
  { id: 'lanepack.lz', tag: 67 },
  [BYTE_ROWS],
  (reader, type, length) => {
    const index = parseOffsetIndex(reader, length, 1);
    const pages = reader.readArray('pages', LZ_PAGES, countPages(index.byteLength));
    if (!(pages instanceof VarBinArray)) throw createChildEncodingError('LZ pages', pages, varbin.id);
    const maxByteLength = MAX_EXPANSION * pages.data.length;
    if (index.byteLength <= maxByteLength) return new LzArray(index, pages, type.kind === 'string');
    throw createCorruptionError(`the size of LZ text is ${index.byteLength} bytes, expected at most ${maxByteLength}`);
  },
);
