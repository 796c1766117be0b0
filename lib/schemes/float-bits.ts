import { frameOfReferenceV2 } from '../encodings/frame-of-reference.ts';
import { NumericKind } from '../types/numbers.ts';
import { SchemeExclusions, SchemeInput } from './compressor.ts';
import { Scheme } from './scheme.ts';

/** Decimals compress to well under this fraction of their raw size, and their bits would not do better. */
const MIN_COST_FRACTION = 0.4;

/**
 * Compresses the bits of floats as integers, which needs no array of its own. For reals that change smoothly, and for
 * doubles that were once floats. Only editions with references per block allow it: Vortex packs nothing but integers.
 */
export const FloatBitsScheme = new Scheme([
  {
    name: 'floatbits',
    encodings: [frameOfReferenceV2],
    decodePenalty: 1,
    accepts: 'floats',
    excludedBy: SchemeExclusions.noMagnitude,
    estimationKind: 'nested',
    estimate({ compressor, values, exclusions, depth }, maxCost) {
      if (maxCost < values.byteLength * MIN_COST_FRACTION) return undefined;
      const integers = new SchemeInput(
        compressor,
        values,
        NumericKind.signed,
        exclusions | SchemeExclusions.distinct,
        depth,
      );
      return compressor.selectScheme(integers, maxCost);
    },
  },
]);
