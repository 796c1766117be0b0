import { findMinMax } from '../arrays/min-max.ts';
import type { PhysicalArray, PrimitiveArray } from '../arrays/physical-array.ts';
import { createNumericArray } from '../encodings/numeric.ts';
import { getEncodedKind } from '../types/numbers.ts';
import { getPhysicalType } from '../types/type-parts.ts';
import { type LogicalScheme, SchemeInput } from './compressor.ts';

export type PhysicalEncoder = (input: SchemeInput) => PhysicalArray;

/** A type that has a physical type is its physical values. By default the schemes for those compete to encode them. */
export const createNumericScheme = (
  encode: PhysicalEncoder = (input) => input.compressor.selectScheme(input).encode(),
): LogicalScheme<PrimitiveArray> => ({
  name: 'numeric',
  encodings: [],
  kinds: ['number', 'date', 'date32', 'timestamp', 'time', 'duration', 'decimal'],
  compress({ values }, type, compressor) {
    const physicalType = getPhysicalType(type);
    if (!physicalType) return undefined;
    const { numericKind } = physicalType;
    const input = new SchemeInput(compressor, values, getEncodedKind(physicalType));
    const array = createNumericArray(type, encode(input));
    if (input.numericKind === numericKind) return { array, nullCount: 0, min: input.stats.min, max: input.stats.max };
    const bounds = findMinMax(values, numericKind);
    return { array, nullCount: 0, min: bounds.slice(0, 1), max: bounds.slice(1, 2) };
  },
});
