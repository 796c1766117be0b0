import { scratch } from '../addon/scratch.ts';
import type { Span } from '../addon/span.ts';
import { tupleKernels } from '../addon/tuple-kernels.ts';
import { countTuples, getMaxTupleShift, TuplesArray, tuples } from '../encodings/tuples.ts';
import { NumericKind } from '../types/numbers.ts';
import { type CostEstimate, SchemeExclusions, type SchemeInput } from './compressor.ts';
import {
  buildDictionary,
  estimateCodedBits,
  estimateDistinct,
  MAX_ENTRIES,
  orderByFrequency,
} from './distinct-values.ts';
import { HEADER_BYTES } from './estimate.ts';
import { Scheme } from './scheme.ts';

const { distinct, noDivisor, noMagnitude, noTrend, noTuples } = SchemeExclusions;
const CHILD_EXCLUSIONS = distinct | noDivisor | noTrend;

const MIN_ROWS = 4096;
/** Values that cost more than this form too many distinct tuples. */
const MAX_BITS_PER_ROW = 7;
const MIN_BITS_PER_ROW = 0.25;
const MIN_TUPLES_PER_ENTRY = 4;
/** Doubling a tuple multiplies the entries, so it is tried only while this many tuples share each. */
const MIN_TUPLES_PER_DOUBLED_ENTRY = 16;
/** An entry's values are rarer than the average one, and cost this many more bits. */
const ENTRY_PENALTY_BITS = 5;

/** A sample must promise this fraction of the best cost, because the dictionary takes long to build. */
const MAX_SAMPLED_COST_FRACTION = 0.95;

interface TupleCandidate {
  readonly shift: number;
  readonly keys: Span;
  readonly entryCount: number;
  readonly cost: number;
}

function sampleTuples({ values, length, stats }: SchemeInput, shift: number, bitsPerRow: number): TupleCandidate {
  const keys = scratch.allocate(8, countTuples(length, shift));
  // biome-ignore format: an array and its offset belong together
  tupleKernels.packTuples(values.byteWidth, shift, length, stats.table.array, stats.table.byteOffset,
    values.array, values.byteOffset, keys.array, keys.byteOffset);
  const { entryCount, entropy } = estimateDistinct(keys, true);
  const entryBits = Math.min(stats.rangeWidth, bitsPerRow + ENTRY_PENALTY_BITS) * (1 << shift);
  return { shift, keys, entryCount, cost: (keys.length * estimateCodedBits(entropy) + entryCount * entryBits) / 8 };
}

/** Tries longer tuples for as long as they cost less. */
function chooseTuples(input: SchemeInput, bitsPerRow: number): TupleCandidate | undefined {
  const maxShift = getMaxTupleShift(input.values.byteWidth);
  let best: TupleCandidate | undefined;
  for (let shift = 1; shift <= maxShift && input.stats.rangeWidth << shift <= 64; shift++) {
    const candidate = sampleTuples(input, shift, bitsPerRow);
    if (best && candidate.cost >= best.cost) break;
    best = candidate;
    if (best.entryCount * MIN_TUPLES_PER_DOUBLED_ENTRY > best.keys.length) break;
  }
  return best;
}

/** A sample says too little about thousands of entries, so this builds the dictionary. */
function estimateTuples(input: SchemeInput, candidate: TupleCandidate, maxCost: number): CostEstimate | undefined {
  const { shift, keys, entryCount } = candidate;
  const { compressor, values, length, stats } = input;
  const maxEntries = Math.min(MAX_ENTRIES, Math.floor(keys.length / MIN_TUPLES_PER_ENTRY));
  const sorted = buildDictionary(input.createChild(keys, NumericKind.unsigned, 0), entryCount, maxEntries);
  const dictionary = sorted && orderByFrequency(sorted, maxCost);
  if (!dictionary) return undefined;
  const entryKeys = dictionary.entries;
  const entryValues = scratch.allocate(values.byteWidth, entryKeys.length << shift);
  // biome-ignore format: an array and its offset belong together
  tupleKernels.unpackTuples(values.byteWidth, shift, entryKeys.length, stats.table.array, stats.table.byteOffset,
    entryKeys.array, entryKeys.byteOffset, entryValues.array, entryValues.byteOffset);
  const entries = compressor.selectScheme(
    input.createChild(entryValues, input.numericKind, CHILD_EXCLUSIONS | noTuples),
  );
  const codes = compressor.selectScheme(input.createChild(dictionary.codes, NumericKind.unsigned, CHILD_EXCLUSIONS));
  return {
    cost: HEADER_BYTES + entries.cost + codes.cost,
    encode: () => new TuplesArray(length, shift, entries.encode(), codes.encode()),
  };
}

/** For small integers that depend on their neighbours, or that are so skewed that one bit for each is too much. */
export const TuplesScheme = new Scheme([
  {
    name: 'tuples',
    encodings: [tuples],
    minLevel: 'compact',
    decodePenalty: 1.02,
    accepts: 'integers',
    excludedBy: noMagnitude | noTuples,
    estimationKind: 'nested',
    estimate(input, maxCost) {
      const bitsPerRow = Math.min((8 * maxCost) / input.length, input.stats.rangeWidth);
      if (input.length < MIN_ROWS || bitsPerRow > MAX_BITS_PER_ROW || bitsPerRow < MIN_BITS_PER_ROW) return undefined;
      const candidate = chooseTuples(input, bitsPerRow);
      return candidate && candidate.cost < maxCost * MAX_SAMPLED_COST_FRACTION
        ? estimateTuples(input, candidate, maxCost)
        : undefined;
    },
  },
]);
