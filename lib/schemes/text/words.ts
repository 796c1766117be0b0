import { queryKernels } from '../../addon/query-kernels.ts';
import { scratch, withScratch } from '../../addon/scratch.ts';
import { Span } from '../../addon/span.ts';
import { KERNEL_FAILURE } from '../../addon/text-kernels.ts';
import { textStreamKernels } from '../../addon/text-stream-kernels.ts';
import { getBinaryArguments, getValueBytes, getValueLengths } from '../../arrays/binary.ts';
import { BinaryArray } from '../../arrays/canonical.ts';
import { allocateIndices } from '../../arrays/selection.ts';
import { takeValues } from '../../arrays/take.ts';
import { MAX_ENTRY_BYTES } from '../../encodings/text/joined.ts';
import { allocateRows, getOutputArguments } from '../../encodings/text/padded.ts';
import { WordsArray } from '../../encodings/text/words.ts';
import { NumericKind, numberTypes, viewAsBytes, viewAsTypedArray } from '../../types/numbers.ts';
import { type Compressor, SchemeExclusions } from '../compressor.ts';
import { createIndex } from './contiguous.ts';
import { encodeEntries } from './lz-streams.ts';
import { sampleRows } from './sample.ts';

/** The first read of any row decodes the whole dictionary, so it is bounded. */
const MAX_ENTRIES = 1 << 17;
const MIN_BYTES = 4096;
const SAMPLE_BYTES = 24 << 10;
/** The bytes of the distinct words, as a fraction of those of the sample and of those of the whole text. */
const MAX_SAMPLED_ENTRY_FRACTION = 0.7;
const MAX_ENTRY_FRACTION = 0.25;
/** With its space. Shorter words decode too slowly. */
const MIN_MEAN_WORD_BYTES = 3;
/** The bytes by which the entries are sorted. */
const BALANCED_PREFIX_BYTES = 3;
const COMPACT_PREFIX_BYTES = 7;

interface SplitWords {
  /** In order of first appearance. */
  readonly entries: BinaryArray;
  readonly frequencies: Span;
  readonly codeOffsets: Span;
  readonly codes: Span;
}

/** In scratch memory. Returns undefined if the dictionary or the codes exceed their limits. */
function splitWords(canonical: BinaryArray, maxEntryFraction: number): SplitWords | undefined {
  const byteLength = getValueBytes(canonical).length;
  const maxEntries = Math.min(MAX_ENTRIES, (byteLength >>> 3) + 1);
  const entries = allocateRows(maxEntries, Math.min(MAX_ENTRY_BYTES, Math.floor(byteLength * maxEntryFraction)));
  const workspace = scratch.allocate(4, 9 * maxEntries);
  const codeOffsets = scratch.allocate(4, canonical.length + 1);
  const codes = scratch.allocate(4, Math.floor(byteLength / MIN_MEAN_WORD_BYTES));
  // biome-ignore format: an array and its offset belong together
  const entryCount = textStreamKernels.splitWords(...getBinaryArguments(canonical), maxEntries, ...getOutputArguments(entries),
    workspace.array, workspace.byteOffset, codeOffsets.array, codeOffsets.byteOffset, codes.length, codes.array, codes.byteOffset);
  if (entryCount === KERNEL_FAILURE) return undefined;
  return {
    entries: new BinaryArray(entries.offsets.slice(0, entryCount + 1), entries.data),
    frequencies: workspace.slice(0, entryCount),
    codeOffsets,
    codes: codes.slice(0, codeOffsets.get(canonical.length)),
  };
}

/** Falls as the frequency rises, in four steps for each power of 2. */
function getFrequencyClass(frequency: number): number {
  const leadingZeros = Math.clz32(frequency);
  return 4 * leadingZeros + 3 - (((frequency << leadingZeros) >>> 29) & 3);
}

/** Frequent entries come first, for the entropy coder. Within a class, sorting by a prefix helps to compress the entries. */
function sortEntries({ entries, frequencies }: SplitWords, prefixLength: number): Int32Array {
  const [offsets, counts] = [entries.offsets, frequencies].map((span) => viewAsTypedArray(span, numberTypes.i32));
  const bytes = viewAsBytes(entries.data);
  const keys = scratch.allocate(8, entries.length);
  const keyBytes = viewAsBytes(keys).fill(0);
  const order = allocateIndices(entries.length);
  for (let entry = 0; entry < order.length; entry++) {
    const classIndex = 8 * entry + prefixLength;
    keyBytes[classIndex] = getFrequencyClass(counts[entry]);
    const length = Math.min(offsets[entry + 1] - offsets[entry], prefixLength);
    for (let i = 0; i < length; i++) keyBytes[classIndex - 1 - i] = bytes[offsets[entry] + i];
    order[entry] = entry;
  }
  const workspace = scratch.allocate(8, 2 * order.length);
  queryKernels.sortRowsByWords(
    order.length,
    keys.array,
    keys.byteOffset,
    order,
    0,
    workspace.array,
    workspace.byteOffset,
  );
  return order;
}

/** The index of each code in `order`. */
function renumberCodes(codes: Span, order: Int32Array): Span {
  const ranks = allocateIndices(order.length);
  for (let rank = 0; rank < order.length; rank++) ranks[order[rank]] = rank;
  const renumbered = scratch.allocate(4, codes.length);
  takeValues(Span.of(ranks), codes, renumbered.array, renumbered.byteOffset);
  return renumbered;
}

/** For prose: words that recur, in an order that rarely does. */
export function encodeWords(canonical: BinaryArray, isString: boolean, compressor: Compressor): WordsArray | undefined {
  const byteLength = getValueBytes(canonical).length;
  if (byteLength < MIN_BYTES) return undefined;
  if (!withScratch(() => splitWords(sampleRows(canonical, SAMPLE_BYTES), MAX_SAMPLED_ENTRY_FRACTION))) return undefined;
  const split = splitWords(canonical, MAX_ENTRY_FRACTION);
  if (!split) return undefined;
  const order = sortEntries(split, compressor.level.name === 'compact' ? COMPACT_PREFIX_BYTES : BALANCED_PREFIX_BYTES);
  const codes = renumberCodes(split.codes, order);
  const { distinct, noDivisor, noTrend } = SchemeExclusions;
  return new WordsArray(
    byteLength,
    encodeEntries(split.entries.take({ indices: Span.of(order) }), compressor),
    createIndex(getValueLengths({ offsets: split.codeOffsets }), codes, compressor),
    compressor.compressPhysical(codes, NumericKind.unsigned, distinct | noDivisor | noTrend),
    isString,
  );
}
