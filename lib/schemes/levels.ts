import { formatValue } from '#platform';
import type { Edition } from './editions.ts';

/** In ascending order of effort, which is also that of their numbers in files. */
export const LEVEL_NAMES = ['fast', 'balanced', 'compact'] as const;
export type Level = (typeof LEVEL_NAMES)[number];

/** How hard the compressor tries. A scheme keeps the tuning that only it needs in a table keyed by `name`. */
export interface LevelSettings {
  readonly name: Level;
  /** The fraction of each scheme's `decodePenalty` above 1 that applies: the price of decoding time. */
  readonly decodeCostWeight: number;
  /** The most blocks in the sample from which a transform is estimated. */
  readonly maxSampleBlocks: number;
  /** Below this many physical arrays, only the schemes that are `free` or a `leaf` are estimated. */
  readonly maxNestedDepth: number;
  /** Once an estimate is this small, no costly scheme is tried. A child of half this size stays raw, and is read in place. */
  readonly negligibleBytes: number;
  /** Nor is one tried for a child below this fraction of its parent's size. */
  readonly negligibleFraction: number;
  /** If an array exceeds the second-lowest estimate times this, that scheme is tried too. */
  readonly maxEstimateError: number;
}

export const LEVELS: Readonly<Record<Level, LevelSettings>> = {
  fast: {
    name: 'fast',
    decodeCostWeight: 1,
    maxSampleBlocks: 3,
    maxNestedDepth: 4,
    negligibleBytes: 128,
    negligibleFraction: 1 / 50,
    maxEstimateError: 1.15,
  },
  balanced: {
    name: 'balanced',
    decodeCostWeight: 1,
    maxSampleBlocks: 3,
    maxNestedDepth: 4,
    negligibleBytes: 128,
    negligibleFraction: 1 / 50,
    maxEstimateError: 1.15,
  },
  compact: {
    name: 'compact',
    decodeCostWeight: 0.15,
    maxSampleBlocks: 4,
    maxNestedDepth: 5,
    negligibleBytes: 32,
    negligibleFraction: 1 / 200,
    maxEstimateError: 1,
  },
};

export const isAtLeast = (level: Level, minLevel: Level): boolean =>
  LEVEL_NAMES.indexOf(level) >= LEVEL_NAMES.indexOf(minLevel);

/** What a column remembers of its options, so that its slices are compressed in the same way. */
export interface CompressionSettings {
  readonly edition: Edition;
  readonly level: Level;
}

export const DEFAULT_SETTINGS: CompressionSettings = { edition: 'latest', level: 'balanced' };

/** Applies the defaults. The other editions have only encodings of the `fast` level, and so only that level. */
export function resolveSettings({
  edition = 'latest',
  level = DEFAULT_SETTINGS.level,
}: Partial<CompressionSettings>): CompressionSettings {
  if (!LEVEL_NAMES.includes(level))
    throw new RangeError(`There is no level ${formatValue(level)}; the levels are ${LEVEL_NAMES.join(', ')}`);
  return { edition, level: edition === 'latest' ? level : 'fast' };
}
