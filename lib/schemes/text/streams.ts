// Chooses among the encodings that store text as streams of integers, for the entropy coder to compress.

import { withScratch } from '../../addon/scratch.ts';
import type { Span } from '../../addon/span.ts';
import { getValueBytes } from '../../arrays/binary.ts';
import { BinaryArray } from '../../arrays/canonical.ts';
import { lzStreams } from '../../encodings/text/lz-streams.ts';
import { template } from '../../encodings/text/template.ts';
import type { TextArray } from '../../encodings/text/text-array.ts';
import { words } from '../../encodings/text/words.ts';
import type { Compressor, LogicalScheme } from '../compressor.ts';
import { createTextChunk } from './bounds.ts';
import { encodeFsst } from './fsst.ts';
import { encodeLzStreams, estimateLzFraction, fitsOnePage, MIN_LZ_STREAMS_BYTES } from './lz-streams.ts';
import { encodeTemplates } from './template.ts';
import { encodeWords } from './words.ts';

// At `balanced`, the estimated size of LZ streams must be below one of these fractions of the text.
const MAX_LZ_FRACTION = 0.3;
/** One page is cached whole, so reading single rows stays fast. */
const MAX_ONE_PAGE_LZ_FRACTION = 0.66;
/** Where FSST would need LZ pages too, which give up much of its speed and are a third larger than the streams. */
const MAX_PAGED_FSST_LZ_FRACTION = 0.5;
const FSST_SAMPLE_BYTES = 64 << 10;
/** Below the fraction at which LZ pages are used, because the symbols of a sample leave more for them to find. */
const MAX_PAGED_CODES_FRACTION = 0.85;

/** Longer rows are lines rather than keys or names, and are seldom read singly. */
const MAX_MEAN_FSST_ROW_BYTES = 80;

/** Whether FSST gives fast reads of short rows. It samples consecutive ones, because LZ pages gain from similar neighbours. */
function suitsFsst(canonical: BinaryArray, compressor: Compressor): boolean {
  const { offsets, data, length } = canonical;
  if (getValueBytes(canonical).length > MAX_MEAN_FSST_ROW_BYTES * length) return false;
  const rowCount = Math.ceil((length * FSST_SAMPLE_BYTES) / getValueBytes(canonical).length);
  const start = (length - rowCount) >>> 1;
  const sample = new BinaryArray(offsets.slice(start, start + rowCount + 1), data);
  return withScratch(() => {
    const codes = encodeFsst(sample, false, compressor)?.codes;
    return !codes || codes.byteLength >= MAX_PAGED_CODES_FRACTION * codes.index.byteLength;
  });
}

/** Uses the first encoding that suits a sample. */
function encodeFirstSuitable(canonical: BinaryArray, isString: boolean, compressor: Compressor): TextArray | undefined {
  const data = getValueBytes(canonical);
  const templates = encodeTemplates(canonical, isString, compressor);
  if (templates || data.length < 2 * MIN_LZ_STREAMS_BYTES) return templates;
  const fraction = estimateLzFraction(data);
  if (fraction >= (fitsOnePage(data) ? MAX_ONE_PAGE_LZ_FRACTION : MAX_LZ_FRACTION)) {
    const array = encodeWords(canonical, isString, compressor);
    if (array || fraction >= MAX_PAGED_FSST_LZ_FRACTION || suitsFsst(canonical, compressor)) return array;
  }
  return encodeLzStreams(canonical, isString, compressor);
}

/** A long page makes `get` far slower, so another encoding is preferred unless it is larger by this factor. */
const LZ_PENALTY = 1.05;

/** About the least that a thorough search of long pages gives. It gains the most over a sample where matches are long. */
function estimateMinLzBytes(data: Span): number {
  const fraction = estimateLzFraction(data);
  return Math.min(0.25 + fraction, 0.7) * fraction * data.length;
}

/** LZ streams take the longest to encode, so they are tried last, and only if they may be the smallest. */
function encodeSmallest(canonical: BinaryArray, isString: boolean, compressor: Compressor): TextArray | undefined {
  const data = getValueBytes(canonical);
  if (data.length < MIN_LZ_STREAMS_BYTES) return undefined;
  let best: TextArray | undefined;
  const getBestByteLength = (): number => best?.byteLength ?? data.length;
  for (const encode of [encodeTemplates, encodeWords, encodeFsst]) {
    // Text that suits templates or words is no smaller with FSST.
    if (best && encode === encodeFsst) break;
    const array = encode(canonical, isString, compressor);
    if (array && array.byteLength < getBestByteLength()) best = array;
  }
  if (best && estimateMinLzBytes(data) > best.byteLength) return best;
  const array = encodeLzStreams(canonical, isString, compressor);
  return (best ? LZ_PENALTY : 1) * array.byteLength < getBestByteLength() ? array : best;
}

/** The streams can take several times the memory of the text, and kernels address them with 31 bits. */
const MAX_BYTES = 128 << 20;

export const textStreamsScheme: LogicalScheme<BinaryArray> = {
  name: 'textstreams',
  encodings: [template, words, lzStreams],
  kinds: ['string', 'binary'],
  minLevel: 'balanced',
  compress(canonical, type, compressor) {
    if (getValueBytes(canonical).length > MAX_BYTES) return undefined;
    const encode = compressor.level.name === 'compact' ? encodeSmallest : encodeFirstSuitable;
    const array = encode(canonical, type.kind === 'string', compressor);
    return array && createTextChunk(array, canonical);
  },
};
