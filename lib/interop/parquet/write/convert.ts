// Converts numbers to the widths and the units that Parquet has. Results are in scratch memory.
import { computeKernels } from '../../../addon/compute-kernels.ts';
import { scratch } from '../../../addon/scratch.ts';
import type { Span } from '../../../addon/span.ts';
import { type NumberType, NumericKind, numberTypes, viewAsTypedArray } from '../../../types/numbers.ts';

const MAX_SECONDS = (2n ** 63n - 1n) / 1000n;

/** For integers of one or two bytes. */
export function widenToInt32(values: Span, { numericKind }: NumberType): Span {
  const output = scratch.allocate(4, values.length);
  // biome-ignore format: an array and its offset belong together
  computeKernels.castNumbers(values.byteWidth, numericKind, 4, NumericKind.signed, values.length,
    values.array, values.byteOffset, output.array, output.byteOffset);
  return output;
}

/** `path` is the name of the field. */
export function convertSecondsToMilliseconds(values: Span, path: string): Span {
  const output = scratch.allocate(8, values.length);
  values.writeTo(output.array, output.byteOffset);
  const ticks = viewAsTypedArray(output, numberTypes.i64);
  for (let i = 0; i < ticks.length; i++) {
    if (ticks[i] > MAX_SECONDS || ticks[i] < -MAX_SECONDS) {
      throw new RangeError(
        `Field ${JSON.stringify(path)} has ${ticks[i]} seconds, but Parquet's milliseconds hold at most ${MAX_SECONDS}`,
      );
    }
    ticks[i] *= 1000n;
  }
  return output;
}
