import { numericKernels } from '../addon/numeric-kernels.ts';
import { scratch } from '../addon/scratch.ts';
import { RunEndArray, runEnd } from '../encodings/run-end.ts';
import { NumericKind } from '../types/numbers.ts';
import { SchemeExclusions } from './compressor.ts';
import { HEADER_BYTES } from './estimate.ts';
import { ENTRY_PENALTY_BYTES, estimateIndexBits, SORTED_INDEX_EXCLUSIONS } from './patches.ts';
import { Scheme } from './scheme.ts';

/** For long runs, each of which costs one value and one end. The runs are few, so it estimates all of them. */
export const RunEndScheme = new Scheme([
  {
    name: 'runend',
    encodings: [runEnd],
    decodePenalty: 1,
    accepts: 'numbers',
    excludedBy: SchemeExclusions.noRuns,
    estimationKind: 'nested',
    estimate(input, maxCost) {
      const { values, length, compressor } = input;
      const { runCount } = input.stats;
      const ownCost = HEADER_BYTES + runCount * ENTRY_PENALTY_BYTES * input.compressor.level.decodeCostWeight;
      // The ends of equally long runs cost nothing, so only half of their usual cost counts against trying.
      if (runCount * 2 > length || ownCost + (runCount * estimateIndexBits(runCount, length)) / 16 > maxCost)
        return undefined;
      const ends = scratch.allocate(4, runCount);
      const runValues = scratch.allocate(values.byteWidth, runCount);
      // biome-ignore format: an array and its offset belong together
      const foundCount = numericKernels.findRuns(values.byteWidth, length, runCount, values.array, values.byteOffset,
        ends.array, ends.byteOffset, runValues.array, runValues.byteOffset);
      if (foundCount !== runCount) return undefined;
      const endsInput = input.createChild(ends, NumericKind.unsigned, SORTED_INDEX_EXCLUSIONS);
      const endsEstimate = compressor.selectScheme(endsInput, maxCost);
      if (ownCost + endsEstimate.cost > maxCost) return undefined;
      const valuesInput = input.createChild(runValues, input.numericKind, input.exclusions | SchemeExclusions.noRuns);
      const valuesEstimate = compressor.selectScheme(valuesInput, maxCost);
      return {
        cost: ownCost + endsEstimate.cost + valuesEstimate.cost,
        encode: () => new RunEndArray(length, endsEstimate.encode(), valuesEstimate.encode()),
      };
    },
  },
]);
