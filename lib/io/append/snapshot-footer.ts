// Reads the index of an appendable file from a source, a page at a time.

import type { Span } from '../../addon/span.ts';
import { runSteps } from '../../async/steps.ts';
import {
  checkPageRowCount,
  getWindowOffset,
  type PagePointer,
  readLeaf,
  readNode,
  sumRowCounts,
} from '../../serde/append/page.ts';
import { type RangeReads, readSnapshot, type Snapshot } from '../../serde/append/snapshot.ts';
import { verifyUnlistedBytes } from '../../serde/append/unlisted.ts';
import type { ColumnDescriptor } from '../../serde/descriptor.ts';
import { checkFetchedBytes } from '../fetch-limit.ts';
import { RowGroupIndex, type RowGroupRange } from '../row-group-index.ts';
import type { CheckedSource } from '../source.ts';

/** The children of a node, or the row groups of a leaf. */
type Page = PagePointer[] | RowGroupIndex;

const PREFETCHED_PAGES = 8;

async function fetchRanges<T>(source: CheckedSource, reads: RangeReads<T>, maxBytes: number | undefined): Promise<T> {
  let step = reads.next();
  while (!step.done) {
    const [offset, length] = step.value;
    checkFetchedBytes('The footer', length, maxBytes);
    step = reads.next(await source.readAvailable(offset, length));
  }
  return step.value;
}

/** As `readSnapshot`. */
export const fetchSnapshot = (
  source: CheckedSource,
  signature: Uint8Array,
  maxBytes: number | undefined,
): Promise<Snapshot | number> => fetchRanges(source, readSnapshot(signature, source.byteLength), maxBytes);

/** The pages that hold any of rows `[start, end)`, each with the index of its first row. */
function* findPages(pointers: readonly PagePointer[], start: number, end: number): Generator<[PagePointer, number]> {
  let firstRow = 0;
  for (const pointer of pointers) {
    if (Math.max(start, firstRow) < Math.min(end, firstRow + pointer.rowCount)) yield [pointer, firstRow];
    firstRow += pointer.rowCount;
  }
}

/** The `Footer` of an appendable file. It keeps the pages that it has fetched. */
export class SnapshotFooter {
  readonly descriptor: ColumnDescriptor;
  readonly rowCount: number;
  readonly keyValueMetadata: Span | undefined;
  private readonly source: CheckedSource;
  private readonly maxBytes: number | undefined;
  private readonly snapshot: Snapshot;
  private readonly tail: RowGroupIndex;
  private readonly cache = new Map<PagePointer, Promise<Page>>();

  constructor(source: CheckedSource, snapshot: Snapshot, maxBytes: number | undefined) {
    this.source = source;
    this.maxBytes = maxBytes;
    this.descriptor = snapshot.descriptor;
    this.keyValueMetadata = snapshot.keyValueMetadata;
    this.snapshot = snapshot;
    this.tail = RowGroupIndex.fromRowGroups(snapshot.tail);
    this.rowCount = sumRowCounts(snapshot.pages) + this.tail.rowCount;
  }

  async *findRowGroups(start: number, end: number, isBlocking = false): AsyncGenerator<RowGroupRange> {
    const source = isBlocking ? this.source.toBlocking() : this.source;
    for await (const ranges of this.findInPages(source, this.snapshot.pages, start, end)) yield* ranges;
    const tailStart = this.rowCount - this.tail.rowCount;
    yield* this.tail.findRowGroups(start - tailStart, end - tailStart);
  }

  verifyUnlistedBytes(isStrict: boolean): Promise<void> {
    const { source, snapshot, maxBytes } = this;
    return fetchRanges(source, verifyUnlistedBytes(snapshot, source.byteLength, isStrict), maxBytes);
  }

  private async *findInPages(
    source: CheckedSource,
    pointers: readonly PagePointer[],
    start: number,
    end: number,
  ): AsyncGenerator<Iterable<RowGroupRange>> {
    const found = [...findPages(pointers, start, end)];
    for (const [i, [, firstRow]] of found.entries()) {
      const [loading] = found.slice(i, i + PREFETCHED_PAGES).map(([next]) => this.loadPage(source, next));
      const page = await loading;
      if (Array.isArray(page)) yield* this.findInPages(source, page, start - firstRow, end - firstRow);
      else yield page.findRowGroups(start - firstRow, end - firstRow);
    }
  }

  /** A failed read is not cached, so a later call tries it again. */
  private loadPage(source: CheckedSource, pointer: PagePointer): Promise<Page> {
    return this.cache.getOrInsertComputed(pointer, () => {
      const page = this.fetchPage(source, pointer);
      page.catch(() => this.cache.delete(pointer));
      return page;
    });
  }

  private async fetchPage(source: CheckedSource, pointer: PagePointer): Promise<Page> {
    const baseOffset = getWindowOffset(pointer);
    checkFetchedBytes('The footer', pointer.end - baseOffset, this.maxBytes);
    const window = { bytes: await source.read(baseOffset, pointer.end - baseOffset), baseOffset };
    if (pointer.height > 0) return readNode(window, pointer);
    const leaf = readLeaf(window, pointer, new Uint8Array(0));
    const index = Array.isArray(leaf)
      ? RowGroupIndex.fromRowGroups(leaf)
      : await runSteps(RowGroupIndex.fromFooter(leaf));
    checkPageRowCount(pointer, index.rowCount);
    return index;
  }
}
