import { BitwiseOp } from '../../addon/compute-kernels.ts';
import { numericKernels } from '../../addon/numeric-kernels.ts';
import { scratch } from '../../addon/scratch.ts';
import {
  BooleanArray,
  type CanonicalArray,
  type CanonicalMaskedArray,
  type CanonicalOptionsArray,
} from '../../arrays/canonical.ts';
import { countTrue, getSlotValues, getValidity, getValidValues, hasValidity } from '../../arrays/nulls.ts';
import { PrimitiveArray } from '../../arrays/physical-array.ts';
import { getValueIndices } from '../../arrays/take.ts';
import { MaskedArray } from '../../encodings/masked.ts';
import { NullArray, OptionsArray, options } from '../../encodings/nested/options.ts';
import { allocateBitmap, combineBits } from '../../types/bitmaps.ts';
import type { NullableType, OptionalType } from '../../types/type.ts';
import { hasNullSlots } from '../../types/type-parts.ts';
import type { LogicalScheme } from '../compressor.ts';
import { compressBitmap } from './bitmap.ts';

/** A slot for each row, with nothing left of what lay under the nulls. */
export function fillNullSlots(
  canonical: CanonicalMaskedArray | CanonicalOptionsArray,
  { bits, length }: BooleanArray,
): CanonicalArray {
  const slots = getSlotValues(canonical);
  if (slots.kind === 'bits') {
    const filled = allocateBitmap(length);
    combineBits(BitwiseOp.and, length, slots.bits, bits, filled);
    return new BooleanArray(length, filled);
  }
  if (slots.kind !== 'numbers') throw new TypeError(`Nulls have no slots in a canonical array of kind ${slots.kind}`);
  const { byteWidth, array, byteOffset } = slots.values;
  const filled = scratch.allocate(byteWidth, length);
  // biome-ignore format: an array and its offset belong together
  numericKernels.forwardFillNulls(byteWidth, length, bits.array, bits.byteOffset, array, byteOffset,
    filled.array, filled.byteOffset);
  return new PrimitiveArray(filled);
}

/** Numbers and booleans get a slot for each null, as does every type in an edition that lacks `lanepack.options`. */
export const nullsScheme: LogicalScheme<CanonicalArray, NullableType | OptionalType> = {
  name: 'nulls',
  encodings: [],
  kinds: ['nullable', 'optional'],
  compress(canonical, type, compressor) {
    if (!hasValidity(canonical)) return compressor.compress(canonical, type.inner);
    const validity = getValidity(canonical);
    const nullCount = canonical.length - countTrue(validity);
    if (nullCount === 0 && type.kind === 'nullable') return compressor.compress(canonical.values, type.inner);
    const hasSlots = type.kind === 'nullable' && hasNullSlots(type.inner);
    const isAllNull = nullCount === canonical.length;
    if (isAllNull && !hasSlots) return { array: new NullArray(type, nullCount), nullCount };
    if (type.kind === 'nullable' && (hasSlots || !compressor.allows(options))) {
      const slots = hasSlots
        ? fillNullSlots(canonical, validity)
        : getValidValues(canonical).takeOrFill(getValueIndices(validity));
      const { array: values, min, max } = compressor.compress(slots, type.inner);
      const array = new MaskedArray(type, compressBitmap(validity, compressor), values);
      return isAllNull ? { array, nullCount } : { array, nullCount, min, max };
    }
    const values = compressor.compress(getValidValues(canonical), type.inner);
    const array = new OptionsArray(type, compressBitmap(validity, compressor), values.array);
    return { array, nullCount: nullCount + values.nullCount, min: values.min, max: values.max };
  },
};
