import { memoryKernels } from '../addon/memory-kernels.ts';
import { Span } from '../addon/span.ts';
import type { PageSource } from '../arrays/page-data.ts';
import { ByteReader } from '../serde/byte-reader.ts';
import { toBytes } from '../serde/byte-writer.ts';
import { Frame } from '../serde/frame.ts';
import type { Segment } from '../serde/page-index.ts';
import { createCorruptionError } from '../types/errors.ts';
import { coalesceRanges, forEachConcurrently } from './fetch.ts';
import { addFileName, type CheckedSource } from './source.ts';

/** Bytes of a file, and the checksum that the footer or a verified page table has for them. */
type CheckedRange = Pick<Segment, 'byteOffset' | 'byteLength' | 'checksum'>;

function verifyRange(bytes: Span, { byteOffset, byteLength, checksum: expected }: CheckedRange): void {
  const actual = memoryKernels.computeCrc32c(byteLength, bytes.array, bytes.byteOffset);
  if (actual === expected) return;
  throw createCorruptionError(
    `the file has changed since it was opened, or is damaged: the checksum of bytes ${byteOffset} to ${byteOffset + byteLength} is ${actual >>> 0}, expected ${expected >>> 0}`,
  );
}

/** Fetches and verifies each range, and adds it to `fetched` under its offset. */
function fetchRanges(source: CheckedSource, ranges: CheckedRange[], fetched: Map<number, Span>): Promise<void> {
  return forEachConcurrently(coalesceRanges(ranges), async (run) => {
    const [{ byteOffset: offset }, last] = [run[0], run[run.length - 1]];
    const bytes = await source.read(offset, last.byteOffset + last.byteLength - offset);
    for (const range of run) {
      const span = new Span(bytes, range.byteOffset - offset, 1, range.byteLength);
      verifyRange(span, range);
      fetched.set(range.byteOffset, span);
    }
  }).catch((error) => {
    throw source.name ? addFileName(source.name, error) : error;
  });
}

/** The frame of a column chunk with only some of its pages. It records the others that are read. */
export class PartialFrame extends Frame {
  private readonly source: CheckedSource;
  private readonly segments: readonly Segment[];
  private readonly pages = new Map<number, Span>();
  private readonly missingPages = new Map<number, CheckedRange>();

  /** `bytes` are the segments, one after another. */
  private constructor(source: CheckedSource, segments: readonly Segment[], bytes: Uint8Array) {
    super(bytes, 0, bytes.length);
    this.source = source;
    this.segments = segments;
  }

  /** Fetches everything but the pages. */
  static async fetch(source: CheckedSource, segments: readonly Segment[]): Promise<PartialFrame> {
    const fetched = new Map<number, Span>();
    await fetchRanges(source, [...segments], fetched);
    return new PartialFrame(
      source,
      segments,
      toBytes(segments.map(({ byteOffset }) => fetched.get(byteOffset) as Span)),
    );
  }

  /** If so, whatever was read from the column chunk must be discarded. */
  get hasMissingPages(): boolean {
    return this.missingPages.size > 0;
  }

  async fetchMissingPages(): Promise<void> {
    await fetchRanges(this.source, [...this.missingPages.values()], this.pages);
    this.missingPages.clear();
  }

  override open(): ByteReader {
    const reader = new ByteReader(this.bytes, 0, this.bytes.length);
    const segments = this.segments.values();
    let segmentEnd = 0;
    reader.readPages = (byteLength) => {
      const segment = segments.next().value;
      segmentEnd += segment?.byteLength ?? 0;
      if (segment?.pagesByteLength === byteLength && segmentEnd === reader.byteOffset)
        return this.createPageSource(segment.byteOffset + segment.byteLength, byteLength);
      throw createCorruptionError(`a column chunk has ${byteLength} bytes of pages, expected those of its page index`);
    };
    return reader;
  }

  private createPageSource(fileOffset: number, byteLength: number): PageSource {
    return {
      byteLength,
      getPage: (start, end, checksum) => {
        const byteOffset = fileOffset + start;
        const page = this.pages.get(byteOffset);
        if (!page) this.missingPages.set(byteOffset, { byteOffset, byteLength: end - start, checksum });
        return page;
      },
      writeTo() {
        throw new TypeError('A column chunk that lacks some pages must be decoded before it is serialized');
      },
    };
  }
}
