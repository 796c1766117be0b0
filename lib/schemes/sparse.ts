import { numericKernels } from '../addon/numeric-kernels.ts';
import { scratch } from '../addon/scratch.ts';
import { ZERO } from '../addon/span.ts';
import type { References } from '../encodings/bit-packing-params.ts';
import { ConstantArray } from '../encodings/constant.ts';
import { SparseArray, sparse } from '../encodings/sparse.ts';
import { SchemeExclusions } from './compressor.ts';
import { ENTRY_PENALTY_BYTES, encodeOutliers, estimatePatchBytes } from './patches.ts';
import { Scheme } from './scheme.ts';

/** For arrays in which most rows have one value. The others are few, so it encodes them to find the cost. */
export const SparseScheme = new Scheme([
  {
    name: 'sparse',
    encodings: [sparse],
    decodePenalty: 1,
    accepts: 'numbers',
    excludedBy: SchemeExclusions.noRuns,
    estimationKind: 'nested',
    estimate(input, maxCost) {
      const { values, length } = input;
      const { runCount } = input.stats;
      // With this many runs, a majority value is unlikely.
      if (runCount > 0.75 * length) return undefined;
      const fill = scratch.allocate(values.byteWidth, 1);
      // biome-ignore format: an array and its offset belong together
      const outlierCount = numericKernels.findMajority(values.byteWidth, length, values.array, values.byteOffset,
        fill.array, fill.byteOffset);
      // With more outliers than runs, the outliers come in runs themselves.
      if (outlierCount * 2 > length || outlierCount > runCount || estimatePatchBytes(outlierCount, length, 0) > maxCost)
        return undefined;
      const references: References = { perBlock: 0, span: fill };
      const patches = encodeOutliers(
        input,
        { references, bitWidth: 0, offsets: ZERO, packedBytes: 0, outlierCount },
        0,
      );
      const array = new SparseArray(new ConstantArray(fill, length), patches);
      return {
        cost: array.byteLength + outlierCount * ENTRY_PENALTY_BYTES * input.compressor.level.decodeCostWeight,
        encode: () => array,
      };
    },
  },
]);
