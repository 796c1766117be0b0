import { numericKernels } from '../../addon/numeric-kernels.ts';
import type { BooleanArray } from '../../arrays/canonical.ts';
import { BitmapArray, bitsCompressed } from '../../encodings/bitmap.ts';
import { ConstantArray } from '../../encodings/constant.ts';
import { allocateBitmap, countSetBits } from '../../types/bitmaps.ts';
import { NumericKind } from '../../types/numbers.ts';
import { type Compressor, type LogicalScheme, SchemeExclusions } from '../compressor.ts';

export function compressBitmap({ bits, length }: BooleanArray, compressor: Compressor): BitmapArray {
  // The copy clears the bits past the last row.
  const bytes = allocateBitmap(length);
  numericKernels.copyBits(0, length, bits.array, bits.byteOffset, bytes.array, bytes.byteOffset);
  const trueCount = countSetBits(bytes, length);
  if (trueCount === 0 || trueCount === length)
    return new BitmapArray(length, new ConstantArray(bytes.slice(0, 1), bytes.length));
  if (!compressor.allows(bitsCompressed)) return BitmapArray.wrap(length, bytes);
  return new BitmapArray(
    length,
    compressor.compressPhysical(bytes, NumericKind.unsigned, SchemeExclusions.noMagnitude),
  );
}

export const bitmapScheme: LogicalScheme<BooleanArray> = {
  name: 'bitmap',
  encodings: [],
  kinds: ['bool'],
  compress: (canonical, _type, compressor) => ({ array: compressBitmap(canonical, compressor), nullCount: 0 }),
};
