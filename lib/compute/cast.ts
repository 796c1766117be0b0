// Casts between number types. Encoded children are never converted: only decoded values are.

import { allocateSpan } from '../addon/allocate.ts';
import { computeKernels } from '../addon/compute-kernels.ts';
import type { TypedArray } from '../addon/memory-kernels.ts';
import { scratch, withScratch } from '../addon/scratch.ts';
import { type ByteWidth, IGNORED_HIGH_BITS, type Span } from '../addon/span.ts';
import { decodeValues, PhysicalArray } from '../arrays/physical-array.ts';
import type { BitmapSelection } from '../arrays/selection.ts';
import { filterPhysical } from '../encodings/filtered.ts';
import type { LogicalArray } from '../encodings/logical-array.ts';
import { MaskedArray, splitValidity } from '../encodings/masked.ts';
import { createNumericArray, type NumericArray } from '../encodings/numeric.ts';
import { getIntegerLimits } from '../predicates/physical-predicate.ts';
import { type NumberType, NumericKind } from '../types/numbers.ts';
import { type NullableType, type Type, t } from '../types/type.ts';
import { getPhysicalType, getValueType } from '../types/type-parts.ts';
import type { ChunkSlice, ChunkWithStatistics } from './chunk-slice.ts';
import { getBounds } from './prune.ts';

/** Returns false if a value changed. */
function castValues(values: Span, from: NumberType, to: NumberType, out: TypedArray, byteOffset: number): boolean {
  // biome-ignore format: an array and its offset belong together
  return computeKernels.castNumbers(from.byteWidth, from.numericKind, to.byteWidth, to.numericKind, values.length, values.array, values.byteOffset, out, byteOffset);
}

const scalarBuffer = allocateSpan(8, 1);

/** Converts the values of `source` as they are read. */
class CastArray extends PhysicalArray {
  readonly byteWidth: ByteWidth;
  readonly length: number;
  readonly source: PhysicalArray;
  readonly from: NumberType;
  private readonly to: NumberType;

  constructor(source: PhysicalArray, from: NumberType, to: NumberType) {
    super();
    this.byteWidth = to.byteWidth;
    this.length = source.length;
    this.source = source;
    this.from = from;
    this.to = to;
  }

  read(start: number, end: number, out: TypedArray, byteOffset: number): void {
    const mark = scratch.mark();
    castValues(decodeValues(this.source, start, end), this.from, this.to, out, byteOffset);
    scratch.release(mark);
  }

  get(row: number, high = IGNORED_HIGH_BITS): number {
    const value = scalarBuffer.reinterpret(this.from.byteWidth, 1);
    value.set(0, this.source.get(row, high), high);
    castValues(value, this.from, this.to, value.array, value.byteOffset);
    return value.reinterpret(this.byteWidth, 1).get(0, high);
  }

  override filter(selection: BitmapSelection): CastArray {
    return new CastArray(filterPhysical(this.source, selection), this.from, this.to);
  }
}

/** The type holds every integer from the first limit to the second. */
function getExactIntegerLimits(type: NumberType): readonly (number | bigint)[] {
  if (type.numericKind !== NumericKind.float) return getIntegerLimits(type);
  const limit = 2 ** (type.byteWidth === 2 ? 11 : type.byteWidth === 4 ? 24 : 53);
  return [-limit, limit];
}

/** Whether the types or the statistics prove that no value changes. */
function isProvablyLossless(chunk: ChunkWithStatistics | undefined, from: NumberType, to: NumberType): boolean {
  if (from.numericKind === NumericKind.float)
    return to.numericKind === NumericKind.float && to.byteWidth >= from.byteWidth;
  const bounds = chunk?.statistics && getBounds(chunk.statistics, chunk.type);
  const [min, max] = bounds ? [bounds.min, bounds.max] : getIntegerLimits(from);
  const [lowLimit, highLimit] = getExactIntegerLimits(to);
  return (min as number) >= lowLimit && (max as number) <= highLimit;
}

/** Whether `to` holds every value of the slice that is not null. */
export function isLosslessCast({ view, start, end }: ChunkSlice, from: NumberType, to: NumberType): boolean {
  if (isProvablyLossless(view.chunk, from, to)) return true;
  return withScratch(() => {
    const values = view.array.decode(start, end).getValidNumbers();
    const { array, byteOffset } = scratch.allocate(to.byteWidth, end - start);
    return !values || castValues(values, from, to, array, byteOffset);
  });
}

/** An array of plain or nullable numbers, as the numbers of `type`. */
export function castNumericArray(array: LogicalArray, type: Type): LogicalArray {
  const valueType = getValueType(type);
  const { numbers, validity } = splitValidity(array);
  const { physical, physicalType } = numbers as NumericArray;
  // No cast changes a visible value, so a cast of a cast reads the source of the first.
  const { source, from } = physical instanceof CastArray ? physical : { source: physical, from: physicalType };
  const to = getPhysicalType(valueType) as NumberType;
  const values = createNumericArray(valueType, from === to ? source : new CastArray(source, from, to));
  return validity && type !== valueType
    ? new MaskedArray(t.nullable(valueType) as NullableType, validity, values)
    : values;
}
