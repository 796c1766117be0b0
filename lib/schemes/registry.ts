import { ALPScheme } from './alp.ts';
import { ALPRDScheme } from './alp-rd.ts';
import { BitPackingScheme } from './bit-packing.ts';
import { CascadingCompressor } from './cascading-compressor.ts';
import type { Compressor, LogicalScheme, SchemeVersion } from './compressor.ts';
import { DeltaScheme } from './delta.ts';
import { DictionaryScheme } from './dictionary.ts';
import { DivisorScheme } from './divisor.ts';
import { type Edition, editions, getEditionIds } from './editions.ts';
import { EntropyScheme } from './entropy.ts';
import { FloatBitsScheme } from './float-bits.ts';
import { FloatMultiplesScheme } from './float-multiples.ts';
import { FoRScheme } from './frame-of-reference.ts';
import type { CompressionSettings, Level } from './levels.ts';
import { bitmapScheme } from './nested/bitmap.ts';
import { compositeScheme } from './nested/composite.ts';
import { listScheme, structScheme, variantsScheme } from './nested/containers.ts';
import { forcedDeduplicationScheme, listDeduplicationScheme } from './nested/deduplicate.ts';
import { nullsScheme } from './nested/nulls.ts';
import { createNumericScheme } from './numeric.ts';
import { RunEndScheme } from './run-end.ts';
import { Scheme } from './scheme.ts';
import { SequenceScheme } from './sequence.ts';
import { ShortPackingScheme } from './short-packing.ts';
import { SparseScheme } from './sparse.ts';
import { textSchemes } from './text/registry.ts';
import { TuplesScheme } from './tuples.ts';

/** Every scheme, in the order in which they are tried. */
const SCHEMES: readonly (Scheme | LogicalScheme)[] = [
  // Physical arrays. A low estimate from a scheme that is cheap to estimate spares the later ones their samples.
  SequenceScheme,
  ShortPackingScheme,
  FoRScheme,
  BitPackingScheme,
  SparseScheme,
  RunEndScheme,
  EntropyScheme,
  ALPScheme,
  DivisorScheme,
  DeltaScheme,
  DictionaryScheme,
  TuplesScheme,
  FloatMultiplesScheme,
  FloatBitsScheme,
  ALPRDScheme,
  // Logical types. The last scheme for each type accepts any array.
  createNumericScheme(),
  compositeScheme,
  bitmapScheme,
  ...textSchemes,
  nullsScheme,
  forcedDeduplicationScheme,
  listDeduplicationScheme,
  listScheme,
  structScheme,
  variantsScheme,
];

/** The schemes that the `schemes` option chooses among. */
export const defaultSchemes: readonly Scheme[] = Object.freeze(SCHEMES.filter((scheme) => scheme instanceof Scheme));

/**
 * Each of `numberSchemes` is refined to the newest version that `allowedIds` permits, so neither their order nor their
 * versions matter. `overrides` are tried before the registered schemes.
 */
export function createCompressor(
  allowedIds: ReadonlySet<string>,
  numberSchemes: readonly Scheme[] = defaultSchemes,
  level: Level = 'fast',
  overrides: readonly LogicalScheme[] = [],
): Compressor {
  const schemes = SCHEMES.flatMap((scheme): (SchemeVersion | LogicalScheme)[] => {
    if (!(scheme instanceof Scheme)) return [scheme];
    if (!numberSchemes.some(({ name }) => name === scheme.name)) return [];
    const { version } = scheme.refine(allowedIds);
    // The GPU decoder of release 0.1 reads every 32-bit and 64-bit integer column of this edition, but no dictionary.
    return [scheme === DictionaryScheme && allowedIds === editions.gpu ? { ...version, accepts: 'floats' } : version];
  });
  return new CascadingCompressor([...overrides, ...schemes], allowedIds, level);
}

const defaultCompressors: Record<Level, Map<Edition, Compressor>> = {
  fast: new Map(),
  balanced: new Map(),
  compact: new Map(),
};

/** For the options `edition`, `level` and `schemes`. */
export function getCompressor({ edition, level }: CompressionSettings, schemes?: readonly Scheme[]): Compressor {
  if (schemes !== undefined) {
    if (Array.isArray(schemes) && schemes.every((scheme) => scheme instanceof Scheme)) {
      return createCompressor(getEditionIds(edition), schemes, level);
    }
    throw new TypeError("schemes must be an Array of schemes from 'lanepack/schemes'");
  }
  const cache = defaultCompressors[level];
  if (!cache.has(edition)) cache.set(edition, createCompressor(getEditionIds(edition), defaultSchemes, level));
  return cache.get(edition) as Compressor;
}
