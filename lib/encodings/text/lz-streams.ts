import { allocateSpan } from '../../addon/allocate.ts';
import { allocateScratch, scratch, withScratch } from '../../addon/scratch.ts';
import { getMaxLzSequences } from '../../addon/text-stream-kernels.ts';
import type { SerializedField } from '../../arrays/array.ts';
import { getValueBytes, MAX_TEXT_BYTES } from '../../arrays/binary.ts';
import { BinaryArray } from '../../arrays/canonical.ts';
import { copyBytes, decodeString } from '../../arrays/text-decode.ts';
import type { FieldReader, LogicalEncoding } from '../logical-array.ts';
import {
  appendPage,
  type LzPage,
  LzPageReader,
  type LzParts,
  MAX_SHARED_PAGE_BYTES,
  STREAM_NAMES,
} from './lz-pages.ts';
import { type BatchVisitor, BYTE_ROWS, createTextEncoding, TextArray, type TextValue } from './text-array.ts';

const isShared = ({ expandedBytes }: LzPage): boolean => expandedBytes <= MAX_SHARED_PAGE_BYTES;

const sumTextBytes = (pages: readonly LzPage[]): number => pages.reduce((sum, page) => sum + page.textBytes, 0);

/** The rows in long LZ77 pages, whose literals, lengths and distances are child arrays. */
export class LzStreamsArray extends TextArray {
  override readonly encoding = lzStreams;
  private readonly parts: LzParts;
  private readonly textByteLength: number;
  /** For reads of a part of the rows. It is only weakly cached, so that the column stays compressed. */
  private cachedReader: WeakRef<LzPageReader> | undefined = undefined;

  constructor(length: number, parts: LzParts, isString: boolean) {
    super(length, isString);
    this.parts = parts;
    this.textByteLength = sumTextBytes(parts.pages);
  }

  get(row: number): TextValue {
    return withScratch(() => {
      const page = this.parts.pages[this.findPage(row)];
      const bytes = getValueBytes(this.readPage(page), row - page.startRow, row - page.startRow + 1);
      return this.isString ? decodeString(bytes) : copyBytes(bytes);
    });
  }

  decode(start: number, end: number): BinaryArray {
    // Measuring the last of several pages would evict the first from the cache, so it is counted whole.
    const [first, ...others] = this.getPages(start, end);
    const capacity = this.getTextByteLength(start, Math.min(end, first.endRow)) + sumTextBytes(others);
    const out = { offsets: scratch.allocate(4, end - start + 1), data: scratch.allocate(1, capacity) };
    return new BinaryArray(out.offsets, out.data.slice(0, this.copyRows(start, end, out)));
  }

  /** A batch is the rows that lie in one page. */
  protected override visitBatches(start: number, end: number, visit: BatchVisitor): void {
    withScratch(() => {
      const pages = this.getPages(start, end);
      const reader = end - start === this.length ? new LzPageReader(this.parts, pages, allocateScratch) : undefined;
      for (const page of pages)
        withScratch(() => visit(slicePage(reader?.readPage(page) ?? this.readPage(page), page, start, end)));
    });
  }

  override getTextUpperBound(rowCount: number): number {
    return Math.min(this.textByteLength, rowCount * this.parts.maxLength);
  }

  override getStoredByteLength(start: number, end: number): number | undefined {
    return end - start === this.length ? this.textByteLength : undefined;
  }

  protected override getTextByteLength(start: number, end: number): number {
    let byteLength = 0;
    for (const page of this.getPages(start, end)) {
      const isWhole = start <= page.startRow && page.endRow <= end;
      byteLength += isWhole ? page.textBytes : getValueBytes(slicePage(this.readPage(page), page, start, end)).length;
    }
    return byteLength;
  }

  /** The index of the last page that starts at or before `row`. */
  private findPage(row: number): number {
    const { pages } = this.parts;
    let index = 0;
    for (let step = 1 << (31 - Math.clz32(pages.length)); step > 0; step >>= 1)
      if (index + step < pages.length && pages[index + step].startRow <= row) index += step;
    return index;
  }

  /** At least one, even for an empty range. */
  private getPages(start: number, end: number): LzPage[] {
    return this.parts.pages.slice(this.findPage(start), this.findPage(Math.max(start, end - 1)) + 1);
  }

  /** A page that is too long for the cache is decoded to scratch memory. */
  private readPage(page: LzPage): BinaryArray {
    const { parts } = this;
    if (!isShared(page)) return new LzPageReader(parts, [page], allocateScratch).readPage(page);
    let reader = this.cachedReader?.deref();
    if (!reader) {
      reader = new LzPageReader(parts, parts.pages.filter(isShared), allocateSpan);
      this.cachedReader = new WeakRef(reader);
    }
    return reader.readPage(page);
  }

  protected override listFields(): SerializedField[] {
    const { maxLength, pages, streams } = this.parts;
    const fields: SerializedField[] = [maxLength];
    for (const page of pages) {
      const rowCount = page.endRow - page.startRow;
      fields.push(rowCount, page.textBytes, page.expandedBytes - page.textBytes - rowCount);
      fields.push(page.endSequence - page.startSequence, page.endLiteral - page.startLiteral);
    }
    return [...fields, ...STREAM_NAMES.map((name) => streams[name])];
  }
}

/** Those of the decoded rows of a page that lie in `[start, end)`. */
function slicePage(
  { offsets, data }: BinaryArray,
  { startRow, endRow }: LzPage,
  start: number,
  end: number,
): BinaryArray {
  return new BinaryArray(offsets.slice(Math.max(start - startRow, 0), Math.min(end, endRow) - startRow + 1), data);
}

function parsePages(reader: FieldReader, length: number): LzPage[] {
  const pages: LzPage[] = [];
  for (let row = 0, totalBytes = 0; row === 0 || row < length;) {
    const readCount = (min: number, max: number, name: string): number =>
      reader.readNumber(min, max, `number of ${name} in an LZ page`);
    const rowCount = readCount(1, length - row, 'rows');
    const maxBytes =
      Math.min(MAX_TEXT_BYTES - totalBytes, rowCount > 1 ? MAX_SHARED_PAGE_BYTES : MAX_TEXT_BYTES) - rowCount;
    const textBytes = readCount(0, maxBytes, 'bytes');
    const byteLength = textBytes + rowCount + readCount(0, Math.min(textBytes, maxBytes - textBytes), 'escapes');
    const sequenceCount = readCount(1, getMaxLzSequences(byteLength), 'sequences');
    row = appendPage(
      pages,
      rowCount,
      textBytes,
      byteLength,
      sequenceCount,
      readCount(row === 0 ? 1 : 0, byteLength, 'literals'),
    ).endRow;
    totalBytes += byteLength;
  }
  return pages;
}

export const lzStreams: LogicalEncoding = createTextEncoding(
  { id: 'lanepack.lzstreams', tag: 70 },
  [BYTE_ROWS],
  (reader, type, length) => {
    const maxLength = reader.readNumber(0, MAX_TEXT_BYTES, 'maximum row length');
    const pages = parsePages(reader, length);
    const { endSequence, endLiteral } = pages[pages.length - 1];
    const streams = {
      literalLengths: reader.readPhysicalArray('literal lengths', 1, endSequence),
      matchLengths: reader.readPhysicalArray('match lengths', 1, endSequence),
      distances: reader.readPhysicalArray('distances', 4, endSequence),
      literals: reader.readPhysicalArray('literals', 1, endLiteral),
    };
    return new LzStreamsArray(length, { maxLength, pages, streams }, type.kind === 'string');
  },
);
