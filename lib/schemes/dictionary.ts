import { CachedChild } from '../encodings/cached-child.ts';
import { DictionaryArray, dictionary } from '../encodings/dictionary.ts';
import { NumericKind } from '../types/numbers.ts';
import { SchemeExclusions, type SchemeInput, type SelectedEstimate } from './compressor.ts';
import {
  buildDictionary,
  type Dictionary,
  estimateCodedBits,
  estimateDistinct,
  MAX_ENTRIES,
  orderByFrequency,
} from './distinct-values.ts';
import { canCodeEntropy } from './entropy.ts';
import { HEADER_BYTES } from './estimate.ts';
import type { Level } from './levels.ts';
import { Scheme } from './scheme.ts';

/** Entries must be sorted, and decoded before any row can be read. */
const ENTRY_PENALTY_BITS = 4;

/** The price of the time that building and decoding entropy-coded codes takes. */
const ENTROPY_PENALTIES: Record<Level, number> = { fast: 1, balanced: 1.15, compact: 1 };

const { distinct, noDictionary, noDivisor, noMagnitude, noTrend, noTuples } = SchemeExclusions;

/** Reordering must promise this fraction of the cost in sorted order, since sorted codes compare faster. */
const MAX_REORDERED_FRACTIONS: Record<Level, number> = { fast: 0.95, balanced: 0.95, compact: 0.995 };

/** The children of a dictionary, and what they would cost. */
class DictionaryEstimate {
  readonly cost: number;
  private readonly entries: SelectedEstimate;
  private readonly codes: SelectedEstimate;

  constructor(input: SchemeInput, { entries, codes }: Dictionary, codeExclusions: number) {
    const { compressor } = input;
    this.entries = compressor.selectScheme(input.createChild(entries, input.numericKind, distinct));
    this.codes = compressor.selectScheme(
      input.createChild(codes, NumericKind.unsigned, codeExclusions | distinct | noDivisor),
    );
    this.cost = this.entries.cost + this.codes.cost;
  }

  encode(): DictionaryArray {
    return new DictionaryArray(new CachedChild(this.entries.encode()), this.codes.encode());
  }
}

function encodeDictionary(input: SchemeInput, dictionary: Dictionary, reorderedCost = Infinity): DictionaryArray {
  const sorted = new DictionaryEstimate(input, dictionary, input.exclusions);
  const maxCost = sorted.cost * MAX_REORDERED_FRACTIONS[input.compressor.level.name];
  const byFrequency = reorderedCost < maxCost && orderByFrequency(dictionary, maxCost);
  // The order of the entries makes no difference to a dictionary of tuples.
  const reordered = byFrequency && new DictionaryEstimate(input, byFrequency, input.exclusions | noTrend | noTuples);
  return (reordered && reordered.cost < maxCost ? reordered : sorted).encode();
}

/** For a few distinct values that are spread thinly over their range. Only a sample is hashed until it is selected. */
export const DictionaryScheme = new Scheme([
  {
    name: 'dictionary',
    encodings: [dictionary],
    decodePenalty: 1.08,
    accepts: 'numbers',
    excludedBy: noDictionary | noMagnitude,
    estimationKind: 'nested',
    estimate(input, maxCost) {
      const { values, length } = input;
      if (maxCost <= length / 8) return undefined;
      const codesEntropy = canCodeEntropy(input);
      const { entryCount, entropy: sampleEntropy } = estimateDistinct(values, codesEntropy);
      const maxEntries = Math.min(MAX_ENTRIES, length >>> 1);
      if (entryCount > maxEntries) return undefined;
      const entropy = Math.log2(Math.max(2, entryCount));
      // Codes take whole bits, unless the rare ones become patches.
      const codeBits = Math.min(Math.ceil(entropy), entropy + 0.5);
      const entryBits =
        input.numericKind === NumericKind.float ? (8 * maxCost) / length : input.stats.rangeWidth - entropy + 2.5;
      const sortedCost = 12 * HEADER_BYTES + (length * codeBits + entryCount * (entryBits + ENTRY_PENALTY_BITS)) / 8;
      const unsortedEntryBits = entryBits + entropy + ENTRY_PENALTY_BITS;
      const reorderedCost = codesEntropy
        ? (12 * HEADER_BYTES + (length * estimateCodedBits(sampleEntropy) + entryCount * unsortedEntryBits) / 8) *
          ENTROPY_PENALTIES[input.compressor.level.name]
        : undefined;
      return {
        cost: Math.min(sortedCost, reorderedCost ?? Infinity),
        encode() {
          const built = buildDictionary(input, entryCount, maxEntries);
          return built && encodeDictionary(input, built, reorderedCost);
        },
      };
    },
  },
]);
