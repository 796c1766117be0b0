import { numericKernels } from '../addon/numeric-kernels.ts';
import { scratch } from '../addon/scratch.ts';
import { MultiplesArray, multiples } from '../encodings/multiples.ts';
import { NumericKind } from '../types/numbers.ts';
import { SchemeExclusions, type SchemeInput } from './compressor.ts';
import { estimateTransform, HEADER_BYTES, isCostlierThanRunEnd, type Transform } from './estimate.ts';
import { Scheme } from './scheme.ts';

const { distinct, noDivisor, noMagnitude, noTrend } = SchemeExclusions;

function transformToQuotients(input: SchemeInput): Transform | undefined {
  const { values, length } = input;
  const { byteWidth } = values;
  const { table } = input.stats;
  const terms = scratch.allocate(byteWidth, 2);
  // biome-ignore format: an array and its offset belong together
  const maxQuotient = numericKernels.findDivisor(byteWidth, length, values.array, values.byteOffset,
    table.array, table.byteOffset, terms.array, terms.byteOffset);
  if (maxQuotient === 0) return undefined;
  const isNarrow = byteWidth === 8 && maxQuotient < 2 ** 32 ? 1 : 0;
  const quotients = scratch.allocate(isNarrow ? 4 : byteWidth, length);
  // biome-ignore format: an array and its offset belong together
  numericKernels.divideValues(byteWidth, isNarrow, length, terms.array, terms.byteOffset, values.array, values.byteOffset,
    quotients.array, quotients.byteOffset);
  return {
    // Dividing changes neither the runs nor the distinct values, and the input's own estimates cover those.
    child: input.createChild(quotients, NumericKind.unsigned, input.exclusions | noDivisor | distinct),
    cost: HEADER_BYTES + terms.byteLength,
    createArray: (child) => new MultiplesArray(terms, child),
  };
}

/** For values whose differences share a divisor, as timestamps in whole minutes do. */
export const DivisorScheme = new Scheme([
  {
    name: 'divisor',
    encodings: [multiples],
    decodePenalty: 1.04,
    accepts: 'integers',
    excludedBy: noDivisor | noMagnitude,
    estimationKind: 'transform',
    estimate: (input, maxCost) =>
      isCostlierThanRunEnd(input, maxCost)
        ? undefined
        : estimateTransform(input, maxCost, transformToQuotients, noTrend),
  },
]);
