import { type Flag, numericKernels } from '../addon/numeric-kernels.ts';
import { scratch } from '../addon/scratch.ts';
import { AlpArray, alp, alpNarrow } from '../encodings/alp.ts';
import { getPowerOfTen } from '../encodings/alp-range.ts';
import { NumericKind } from '../types/numbers.ts';
import { SchemeExclusions, type SchemeInput } from './compressor.ts';
import { estimateTransform, HEADER_BYTES, isCostlierThanRunEnd, type Transform } from './estimate.ts';
import { estimatePatchBytes, PatchBuffer } from './patches.ts';
import { Scheme } from './scheme.ts';

/** Whether every double of the input, with this many decimal digits, becomes an i32. A NaN bound means no. */
function fitsInt32({ values, stats, compressor }: SchemeInput, digits: number): Flag {
  if (values.byteWidth !== 8 || !compressor.allows(alpNarrow)) return 0;
  const maxMagnitude = Math.max(-stats.min.getDouble(0), stats.max.getDouble(0));
  return maxMagnitude * getPowerOfTen(digits) < 2 ** 31 - 2 ? 1 : 0;
}

function transformToIntegers(input: SchemeInput, isNarrow: Flag, e: number, f: number): Transform | undefined {
  const { values, length } = input;
  const { byteWidth } = values;
  const integers = scratch.allocate(isNarrow ? 4 : byteWidth, length);
  const patches = new PatchBuffer(byteWidth, length - (length >>> 2));
  // biome-ignore format: an array and its offset belong together
  const patchCount = numericKernels.encodeAlp(byteWidth, isNarrow, e, f, length, patches.capacity,
    values.array, values.byteOffset, integers.array, integers.byteOffset,
    patches.rows.array, patches.rows.byteOffset, patches.values.array, patches.values.byteOffset);
  if (patchCount > patches.capacity) return undefined;
  return {
    // The integers have the runs and the distinct values of the floats, and the input's own estimates cover those.
    child: input.createChild(integers, NumericKind.signed, input.exclusions | SchemeExclusions.distinct),
    cost: HEADER_BYTES + estimatePatchBytes(patchCount, length, 8 * byteWidth),
    createArray: (child) =>
      new AlpArray(
        byteWidth,
        e,
        f,
        child,
        patches.compress(input, patchCount, NumericKind.float, SchemeExclusions.noTrend),
      ),
  };
}

/** For floats that are decimals with few digits, or whole numbers. */
export const ALPScheme = new Scheme([
  {
    name: 'alp',
    encodings: [alp],
    decodePenalty: 1,
    accepts: 'floats',
    excludedBy: SchemeExclusions.noMagnitude,
    estimationKind: 'transform',
    estimate(input, maxCost) {
      if (isCostlierThanRunEnd(input, maxCost)) return undefined;
      const { values } = input;
      const exponents = numericKernels.chooseExponents(
        values.byteWidth,
        values.length,
        values.array,
        values.byteOffset,
      );
      if (exponents < 0) return undefined;
      const e = exponents >>> 8;
      const f = exponents & 255;
      const isNarrow = fitsInt32(input, e - f);
      return estimateTransform(input, maxCost, (floats) => transformToIntegers(floats, isNarrow, e, f));
    },
  },
]);
