import { withScratch } from '../../addon/scratch.ts';
import type { Span } from '../../addon/span.ts';
import { getValueBytes, getValueLengths } from '../../arrays/binary.ts';
import type { BinaryArray } from '../../arrays/canonical.ts';
import { findMinMax } from '../../arrays/min-max.ts';
import { LzStreamsArray } from '../../encodings/text/lz-streams.ts';
import type { TextArray } from '../../encodings/text/text-array.ts';
import { NumericKind } from '../../types/numbers.ts';
import type { Compressor } from '../compressor.ts';
import { splitFixedWidthRows } from './byte-rows.ts';
import { encodeContiguous } from './contiguous.ts';
import { encodeLiterals, encodeSequenceStream } from './lz-entropy.ts';
import { findSequences, type SearchSettings } from './lz-search.ts';

const BALANCED_SEARCH: SearchSettings = {
  firstPageBytes: 128 << 10,
  pageBytes: 128 << 10,
  maxHashBits: 14,
  chainDepth: 0,
};
const COMPACT_SEARCH: SearchSettings = {
  firstPageBytes: 512 << 10,
  pageBytes: 256 << 10,
  maxHashBits: 17,
  chainDepth: 32,
};

/** At `balanced`, for text so short that the search takes less time than compressing the streams does. */
const SHORT_TEXT_SEARCH: SearchSettings = { ...BALANCED_SEARCH, chainDepth: 4 };
const MAX_SHORT_TEXT_BYTES = 32 << 10;

/** At `balanced`, for text that would take two pages. Reading a row can need both anyway, and one page is cached whole. */
const ONE_PAGE_SEARCH: SearchSettings = { ...BALANCED_SEARCH, firstPageBytes: 256 << 10 };

/** The mean costs after entropy coding. */
const BYTES_PER_SEQUENCE = 3;
const BYTES_PER_LITERAL = 0.7;
const MIN_SAMPLE_BYTES = 8 << 10;
const MAX_SAMPLE_BYTES = 32 << 10;

function getSearchSettings(canonical: BinaryArray, { level }: Compressor): SearchSettings {
  if (level.name === 'compact') return COMPACT_SEARCH;
  const byteLength = getValueBytes(canonical).length;
  if (byteLength <= MAX_SHORT_TEXT_BYTES) return SHORT_TEXT_SEARCH;
  return byteLength + canonical.length <= ONE_PAGE_SEARCH.firstPageBytes ? ONE_PAGE_SEARCH : BALANCED_SEARCH;
}

/** The size of the streams as a fraction of `data`, from a sample. Whole pages do somewhat better. */
export function estimateLzFraction(data: Span): number {
  const sampleLength = Math.min(Math.max(data.length >>> 4, MIN_SAMPLE_BYTES), MAX_SAMPLE_BYTES, data.length);
  const start = (data.length - sampleLength) >>> 1;
  const [{ endSequence, endLiteral }] = withScratch(
    () =>
      findSequences(splitFixedWidthRows(data.slice(start, start + sampleLength), sampleLength, 1), BALANCED_SEARCH)
        .pages,
  );
  return (BYTES_PER_SEQUENCE * endSequence + BYTES_PER_LITERAL * endLiteral) / sampleLength;
}

export const fitsOnePage = (data: Span): boolean => data.length <= BALANCED_SEARCH.pageBytes;

export function encodeLzStreams(canonical: BinaryArray, isString: boolean, compressor: Compressor): LzStreamsArray {
  const { pages, streams } = findSequences(canonical, getSearchSettings(canonical, compressor));
  const { endSequence, endLiteral } = pages[pages.length - 1];
  const children = {
    literalLengths: encodeSequenceStream(streams.literalLengths.slice(0, endSequence), compressor),
    matchLengths: encodeSequenceStream(streams.matchLengths.slice(0, endSequence), compressor),
    distances: encodeSequenceStream(streams.distances.slice(0, endSequence), compressor),
    literals: encodeLiterals(streams.literals.slice(0, endLiteral), compressor),
  };
  const maxLength = findMinMax(getValueLengths(canonical), NumericKind.unsigned).get(1);
  return new LzStreamsArray(canonical.length, { maxLength, pages, streams: children }, isString);
}

/** Below this size, the headers of the streams cost more than they save. */
export const MIN_LZ_STREAMS_BYTES = 1024;

/** For the entries of a dictionary that is always decoded whole. */
export const encodeEntries = (entries: BinaryArray, compressor: Compressor): TextArray =>
  getValueBytes(entries).length < MIN_LZ_STREAMS_BYTES
    ? encodeContiguous(getValueLengths(entries), getValueBytes(entries), false, compressor)
    : encodeLzStreams(entries, false, compressor);
