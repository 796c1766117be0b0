// The pages of `lanepack.lzstreams`. A page expands to whole rows, each followed by a terminator.

import { scratch, withScratch } from '../../addon/scratch.ts';
import type { Allocator, Span } from '../../addon/span.ts';
import { type LzStreamsArgs, textStreamKernels } from '../../addon/text-stream-kernels.ts';
import { BinaryArray } from '../../arrays/canonical.ts';
import type { PhysicalArray } from '../../arrays/physical-array.ts';
import { createCorruptionError } from '../../types/errors.ts';
import { allocatePadded, getOutputArguments } from './padded.ts';

/** A page that expands to more has only one row, and is not the history of the others. */
export const MAX_SHARED_PAGE_BYTES = 1 << 20;

/** A sequence appends literals and then a match. The first three streams have an element for each sequence. */
export interface LzStreams<Stream> {
  readonly literalLengths: Stream;
  readonly matchLengths: Stream;
  readonly distances: Stream;
  readonly literals: Stream;
}

export const STREAM_NAMES = ['literalLengths', 'matchLengths', 'distances', 'literals'] as const;

/** The ranges of rows, sequences and literals that a page has. */
export interface LzPage {
  readonly startRow: number;
  readonly endRow: number;
  readonly startSequence: number;
  readonly endSequence: number;
  readonly startLiteral: number;
  readonly endLiteral: number;
  readonly textBytes: number;
  /** With the terminators and escapes. */
  readonly expandedBytes: number;
}

// biome-ignore format: the counts belong together
export function appendPage(
  pages: LzPage[], rowCount: number, textBytes: number, expandedBytes: number, sequenceCount: number, literalCount: number,
): LzPage {
  const last = pages.at(-1);
  const [startRow, startSequence, startLiteral] = [last?.endRow ?? 0, last?.endSequence ?? 0, last?.endLiteral ?? 0];
  const page = {
    startRow, endRow: startRow + rowCount,
    startSequence, endSequence: startSequence + sequenceCount,
    startLiteral, endLiteral: startLiteral + literalCount,
    textBytes, expandedBytes,
  };
  pages.push(page);
  return page;
}

/** The bytes before each later page from which its matches can copy: the first page, unless that is too long. */
export const getHistoryBytes = ([first]: readonly LzPage[]): number =>
  first && first.expandedBytes <= MAX_SHARED_PAGE_BYTES ? first.expandedBytes : 0;

export const allocateLzStreams = (sequenceCount: number, literalCount: number): LzStreams<Span> => ({
  literalLengths: scratch.allocate(1, sequenceCount),
  matchLengths: scratch.allocate(1, sequenceCount),
  distances: scratch.allocate(4, sequenceCount),
  literals: allocatePadded(literalCount),
});

/** The streams as kernel arguments, from one sequence and one literal on. */
// biome-ignore format: an array and its offset belong together
export const getLzArguments = (
  { literalLengths, matchLengths, distances, literals }: LzStreams<Span>, sequence = 0, literal = 0,
): LzStreamsArgs => [
  literalLengths.array, literalLengths.byteOffset + sequence, matchLengths.array, matchLengths.byteOffset + sequence,
  distances.array, distances.byteOffset + 4 * sequence, literals.array, literals.byteOffset + literal,
];

export interface LzParts {
  /** At least the length of each row. */
  readonly maxLength: number;
  readonly pages: readonly LzPage[];
  readonly streams: LzStreams<PhysicalArray>;
}

/** Decodes any of `readablePages`, and keeps the history and the rows of the last page that it read. */
export class LzPageReader {
  private readonly parts: LzParts;
  /** The history, and then the last page that was expanded. */
  private readonly window: Span;
  private readonly output: BinaryArray;
  private hasHistory = false;
  private lastPage: LzPage | undefined = undefined;

  constructor(parts: LzParts, readablePages: readonly LzPage[], allocate: Allocator) {
    let [rowCount, pageBytes, windowBytes] = [0, 0, 0];
    for (const page of readablePages) {
      rowCount = Math.max(rowCount, page.endRow - page.startRow);
      pageBytes = Math.max(pageBytes, page.textBytes);
      windowBytes = Math.max(windowBytes, getPageOffset(parts, page) + page.expandedBytes);
    }
    this.parts = parts;
    this.window = allocatePadded(windowBytes, allocate);
    this.output = new BinaryArray(allocate(4, rowCount + 1), allocatePadded(pageBytes, allocate));
  }

  /** The rows count from the first of the page, and are valid until the next call. Rows past the page's are unspecified. */
  readPage(page: LzPage): BinaryArray {
    if (page === this.lastPage) return this.output;
    this.lastPage = undefined;
    const byteOffset = getPageOffset(this.parts, page);
    const isFirst = page.startRow === 0;
    if (!this.hasHistory && (isFirst || byteOffset > 0)) {
      this.expandPage(this.parts.pages[0], 0);
      this.hasHistory = getHistoryBytes(this.parts.pages) > 0;
    }
    if (!isFirst) this.expandPage(page, byteOffset);
    this.splitRows(page, this.window.slice(byteOffset, byteOffset + page.expandedBytes));
    this.lastPage = page;
    return this.output;
  }

  private expandPage(page: LzPage, historyBytes: number): void {
    const { startSequence, endSequence, startLiteral, endLiteral, expandedBytes } = page;
    const [sequenceCount, literalCount] = [endSequence - startSequence, endLiteral - startLiteral];
    const isValid = withScratch(() => {
      const out = allocateLzStreams(sequenceCount, literalCount);
      for (const name of STREAM_NAMES) {
        const start = name === 'literals' ? startLiteral : startSequence;
        const { length, array, byteOffset } = out[name];
        if (length > 0) this.parts.streams[name].read(start, start + length, array, byteOffset);
      }
      // biome-ignore format: an array and its offset belong together
      return textStreamKernels.expandLzSequences(sequenceCount, literalCount, ...getLzArguments(out),
        historyBytes + expandedBytes, this.window.array, this.window.byteOffset, historyBytes);
    });
    if (isValid) return;
    throw createCorruptionError(
      `the LZ page at row ${page.startRow} has ${sequenceCount} sequences and ${literalCount} literals that do not expand to the expected ${expandedBytes} bytes`,
    );
  }

  private splitRows({ startRow, endRow, textBytes }: LzPage, text: Span): void {
    const { maxLength } = this.parts;
    const out = getOutputArguments({ offsets: this.output.offsets, data: this.output.data.slice(0, textBytes) });
    if (
      textStreamKernels.splitTerminatedRows(
        text.length,
        text.array,
        text.byteOffset,
        endRow - startRow,
        maxLength,
        ...out,
      )
    )
      return;
    throw createCorruptionError(
      `the LZ page at row ${startRow} has other rows than the expected ${endRow - startRow}, of ${textBytes} bytes in all and at most ${maxLength} each`,
    );
  }
}

/** Where a page starts in the window. */
const getPageOffset = ({ pages }: LzParts, page: LzPage): number => (page.startRow === 0 ? 0 : getHistoryBytes(pages));
