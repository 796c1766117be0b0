import { computeKernels } from '../addon/compute-kernels.ts';
import { scratch } from '../addon/scratch.ts';
import type { Span } from '../addon/span.ts';
import type { NumericKind } from '../types/numbers.ts';

/**
 * Writes the minimum and the maximum of `values` to `out`, by default in scratch memory. Floats are in IEEE total order,
 * so a NaN is one of the two. With `extendsOut`, it covers the two values that `out` already has.
 */
export function findMinMax(
  values: Span,
  numericKind: NumericKind,
  out = scratch.allocate(values.byteWidth, 2),
  extendsOut = false,
): Span {
  // biome-ignore format: an array and its offset belong together
  computeKernels.findMinMax(values.byteWidth, numericKind, extendsOut ? 0 : 1, values.length, values.array, values.byteOffset, out.array, out.byteOffset);
  return out;
}
