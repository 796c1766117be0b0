// Divides rows into the pages of `lanepack.lzstreams`, and finds their sequences.

import { scratch, withScratch } from '../../addon/scratch.ts';
import type { Span } from '../../addon/span.ts';
import { KERNEL_FAILURE } from '../../addon/text-kernels.ts';
import { getMaxLzSequences, textStreamKernels } from '../../addon/text-stream-kernels.ts';
import { getBinaryArguments, getValueBytes } from '../../arrays/binary.ts';
import { BinaryArray } from '../../arrays/canonical.ts';
import {
  allocateLzStreams,
  appendPage,
  getHistoryBytes,
  getLzArguments,
  type LzPage,
  type LzStreams,
} from '../../encodings/text/lz-pages.ts';
import { allocatePadded } from '../../encodings/text/padded.ts';
import { viewAsBytes } from '../../types/numbers.ts';

export interface SearchSettings {
  /** The first page is the history of the others, so reading one row decodes it once, and then the row's own page. */
  readonly firstPageBytes: number;
  readonly pageBytes: number;
  readonly maxHashBits: number;
  readonly chainDepth: number;
}

const MAX_CHAIN_BITS = 20;

/** The rows of each page: as many as fit with their terminators, and at least one. */
function splitPages({ offsets, data, length }: BinaryArray, settings: SearchSettings): BinaryArray[] {
  const pages: BinaryArray[] = [];
  for (let start = 0, end = 1; start < length; start = end++) {
    const limit = offsets.get(start) + start + (start === 0 ? settings.firstPageBytes : settings.pageBytes);
    for (let step = 1 << (31 - Math.clz32(length)); step > 0; step >>= 1)
      if (end + step <= length && offsets.get(end + step) + end + step <= limit) end += step;
    pages.push(new BinaryArray(offsets.slice(start, end + 1), data));
  }
  return pages;
}

/** Finds the sequences of pages that follow the same history. Everything is in scratch memory. */
class PageSearch {
  readonly pages: LzPage[] = [];
  private readonly streams: LzStreams<Span>;
  private readonly window: Span;
  private readonly parameters: [chainDepth: number, hashBits: number, chainBits: number];
  private readonly tables: Span;
  /** The hash tables as the history left them. */
  private readonly savedTables: Span;

  constructor(streams: LzStreams<Span>, windowBytes: number, settings: SearchSettings) {
    const { maxHashBits, chainDepth } = settings;
    const positionBits = 32 - Math.clz32(windowBytes);
    const hashBits = Math.min(maxHashBits, Math.max(positionBits - 2, 1));
    const chainBits = chainDepth === 0 ? 0 : Math.min(positionBits, MAX_CHAIN_BITS);
    this.streams = streams;
    this.window = allocatePadded(windowBytes);
    this.parameters = [chainDepth, hashBits, chainBits];
    this.tables = scratch.allocate(4, (2 << hashBits) + (1 << chainBits));
    this.savedTables = scratch.allocate(4, 2 << hashBits);
  }

  /** Returns false if the rows need more than `maxEscapes`. */
  addPage(rows: BinaryArray, maxEscapes: number): boolean {
    const { window, pages, tables } = this;
    const historyBytes = getHistoryBytes(pages);
    const textBytes = getValueBytes(rows).length;
    // biome-ignore format: an array and its offset belong together
    const byteLength = textStreamKernels.terminateRows(...getBinaryArguments(rows),
      textBytes + rows.length + maxEscapes, window.array, window.byteOffset + historyBytes);
    if (byteLength === KERNEL_FAILURE) return false;
    this.resetTables(historyBytes);
    const last = pages.at(-1);
    const counts = scratch.allocate(4, 2);
    // biome-ignore format: an array and its offset belong together
    textStreamKernels.findLzSequences(historyBytes + byteLength, window.array, window.byteOffset, historyBytes,
      ...this.parameters, tables.array, tables.byteOffset,
      ...getLzArguments(this.streams, last?.endSequence, last?.endLiteral), counts.array, counts.byteOffset);
    appendPage(pages, rows.length, textBytes, byteLength, counts.get(0), counts.get(1));
    return true;
  }

  private resetTables(historyBytes: number): void {
    const { savedTables } = this;
    const hashTables = this.tables.slice(0, savedTables.length);
    if (historyBytes === 0) viewAsBytes(hashTables).fill(0);
    else if (this.pages.length === 1) hashTables.writeTo(savedTables.array, savedTables.byteOffset);
    else savedTables.writeTo(hashTables.array, hashTables.byteOffset);
  }
}

export interface LzSequences {
  readonly pages: readonly LzPage[];
  /** Longer than the pages need. */
  readonly streams: LzStreams<Span>;
}

function searchPages(pages: BinaryArray[], escapesPerByte: number, settings: SearchSettings): LzSequences | undefined {
  const capacities = pages.map((rows) => (1 + escapesPerByte) * getValueBytes(rows).length + rows.length);
  const streams = allocateLzStreams(
    capacities.reduce((sum, capacity) => sum + getMaxLzSequences(capacity), 0),
    capacities.reduce((sum, capacity) => sum + capacity),
  );
  return withScratch(() => {
    const windowBytes = capacities[0] + capacities.slice(1).reduce((a, b) => Math.max(a, b), 0);
    const search = new PageSearch(streams, windowBytes, settings);
    const isComplete = pages.every((rows) => search.addPage(rows, escapesPerByte * getValueBytes(rows).length));
    return isComplete ? { pages: search.pages, streams } : undefined;
  });
}

/** In scratch memory. Only binaries have bytes that need an escape, so the first attempt reserves no memory for any. */
export function findSequences(canonical: BinaryArray, settings: SearchSettings): LzSequences {
  const pages = splitPages(canonical, settings);
  const mark = scratch.mark();
  const sequences = searchPages(pages, 0, settings);
  if (sequences) return sequences;
  scratch.release(mark);
  return searchPages(pages, 1, settings) as LzSequences;
}
