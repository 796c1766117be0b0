import type { TypedArray } from '../addon/memory-kernels.ts';
import { scratch } from '../addon/scratch.ts';
import { type ByteWidth, type HighBits, type Span, ZERO } from '../addon/span.ts';
import type { SerializedField } from '../arrays/array.ts';
import { PageData, type PageSource } from '../arrays/page-data.ts';
import { PhysicalArray, type PhysicalEncoding } from '../arrays/physical-array.ts';
import { createCorruptionError } from '../types/errors.ts';
import { ROW_GROUP_ROWS } from '../types/limits.ts';
import { ConstantArray } from './constant.ts';
import { parsePage } from './page-parser.ts';

/**
 * Rows in pages that are each an array with a checksum, so that a file reader can fetch and verify one alone. `table`
 * has two u32 for each page: where it ends in `data`, and its checksum.
 */
export class PagedArray extends PhysicalArray {
  override readonly encoding = pages;
  readonly byteWidth: ByteWidth;
  readonly length: number;
  private readonly pageLength: number;
  private readonly table: Span;
  private readonly data: PageSource;
  /** Only the last page is kept, since the objects of all would slow every garbage collection. */
  private cachedPage: PhysicalArray | undefined = undefined;
  private cachedIndex = -1;

  constructor(byteWidth: ByteWidth, length: number, pageLength: number, table: Span, data: PageSource) {
    super();
    this.byteWidth = byteWidth;
    this.length = length;
    this.pageLength = pageLength;
    this.table = table;
    this.data = data;
  }

  read(start: number, end: number, out: TypedArray, byteOffset: number): void {
    const { pageLength, byteWidth } = this;
    const mark = scratch.mark();
    for (let row = start; row < end;) {
      const index = Math.floor(row / pageLength);
      const firstRow = index * pageLength;
      const pageEnd = Math.min(end, firstRow + pageLength);
      this.getPage(index).read(row - firstRow, pageEnd - firstRow, out, byteOffset + (row - start) * byteWidth);
      scratch.release(mark);
      row = pageEnd;
    }
  }

  get(row: number, high?: HighBits): number {
    return this.getPage(Math.floor(row / this.pageLength)).get(row % this.pageLength, high);
  }

  /** A page that is not fetched yet reads as zeros. Its source has recorded that, and the caller reads again. */
  private getPage(index: number): PhysicalArray {
    if (index === this.cachedIndex) return this.cachedPage as PhysicalArray;
    const { table, data, byteWidth, pageLength } = this;
    const start = index > 0 ? table.get(2 * index - 2) : 0;
    const end = table.get(2 * index);
    if (start < 0 || end <= start || end > data.byteLength) {
      throw createCorruptionError(
        `a page has bytes ${start >>> 0} to ${end >>> 0}, expected ascending offsets up to ${data.byteLength}`,
      );
    }
    const bytes = data.getPage(start, end, table.get(2 * index + 1));
    const length = Math.min(pageLength, this.length - index * pageLength);
    if (!bytes) return new ConstantArray(ZERO.reinterpret(byteWidth, 1), length);
    this.cachedPage = parsePage(bytes, byteWidth, length);
    this.cachedIndex = index;
    return this.cachedPage;
  }

  protected override listFields(): SerializedField[] {
    return [this.pageLength, this.table, this.data.byteLength, this.data];
  }
}

export const pages: PhysicalEncoding = {
  id: 'lanepack.pages',
  tag: 22,
  parse(reader, byteWidth, length) {
    const pageLength = reader.readNumber(1, ROW_GROUP_ROWS, 'page length');
    const table = reader.readBuffer(4, 2 * Math.ceil(length / pageLength), 'page table');
    const byteLength = reader.readNumber(1, 2 ** 31 - 1, 'size of the pages');
    const data = reader.readPages?.(byteLength) ?? new PageData(reader.readBuffer(1, byteLength, 'pages'));
    return new PagedArray(byteWidth, length, pageLength, table, data);
  },
};
