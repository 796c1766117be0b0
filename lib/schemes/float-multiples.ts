import { numericKernels } from '../addon/numeric-kernels.ts';
import { scratch } from '../addon/scratch.ts';
import type { Span } from '../addon/span.ts';
import { FloatMultiplesArray, floatMultiples } from '../encodings/float-multiples.ts';
import { type NumberType, NumericKind, numberTypes, viewAsTypedArray } from '../types/numbers.ts';
import { SchemeExclusions, type SchemeInput } from './compressor.ts';
import { estimateTransform, HEADER_BYTES, type Transform } from './estimate.ts';
import { findFloatBase } from './float-base.ts';
import { Scheme } from './scheme.ts';

/** Decimals compress to well under this fraction of their raw size, and have no need of corrections. */
const MIN_COST_FRACTION = 0.3;

const { distinct, noDivisor, noMagnitude, noTrend } = SchemeExclusions;

function transformToMultipliers(input: SchemeInput, base: Span): Transform {
  const { values, length } = input;
  const multipliers = scratch.allocate(4, length);
  const corrections = scratch.allocate(values.byteWidth, length);
  // biome-ignore format: an array and its offset belong together
  numericKernels.encodeFloatMultiples(values.byteWidth, length, base.array, base.byteOffset, values.array, values.byteOffset,
    multipliers.array, multipliers.byteOffset, corrections.array, corrections.byteOffset);
  const correctionEstimate = input.compressor.selectScheme(
    input.createChild(corrections, NumericKind.signed, noTrend | noDivisor),
  );
  return {
    child: input.createChild(multipliers, NumericKind.signed, input.exclusions | distinct),
    cost: HEADER_BYTES + base.byteLength + correctionEstimate.cost,
    createArray: (child) => new FloatMultiplesArray(base, child, correctionEstimate.encode()),
  };
}

/** For floats that were computed as an integer times a constant, such as sensor counts, thirds or `n * 0.1`. */
export const FloatMultiplesScheme = new Scheme([
  {
    name: 'floatmultiples',
    encodings: [floatMultiples],
    minLevel: 'balanced',
    decodePenalty: 1.1,
    accepts: 'floats',
    excludedBy: noMagnitude,
    estimationKind: 'transform',
    estimate(input, maxCost) {
      const { values } = input;
      const baseValue = maxCost < values.byteLength * MIN_COST_FRACTION ? undefined : findFloatBase(values);
      if (baseValue === undefined) return undefined;
      const base = scratch.allocate(values.byteWidth, 1);
      viewAsTypedArray(base, values.byteWidth === 8 ? numberTypes.f64 : (numberTypes.f32 as NumberType))[0] = baseValue;
      return estimateTransform(input, maxCost, (floats) => transformToMultipliers(floats, base));
    },
  },
]);
