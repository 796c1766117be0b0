import { scratch } from '../addon/scratch.ts';
import { Span } from '../addon/span.ts';
import { allocateBitmap, copyBitRange } from '../types/bitmaps.ts';
import {
  getItemType,
  getStorageType,
  hasNullSlots,
  type NullableType,
  type OptionalType,
  type Type,
} from '../types/type.ts';
import { getValueBytes } from './binary.ts';
import {
  BinaryArray,
  BooleanArray,
  type CanonicalArray,
  CanonicalListArray,
  CanonicalMaskedArray,
  CanonicalOptionsArray,
  CanonicalStructArray,
  CanonicalVariantsArray,
} from './canonical.ts';
import { getSlotValues, getValidity, getValidValues } from './nulls.ts';
import { PrimitiveArray } from './physical-array.ts';
import { allocateIndices } from './selection.ts';

export const sumLengths = (arrays: readonly { length: number }[]): number =>
  arrays.reduce((total, { length }) => total + length, 0);

function concatSpans(spans: readonly Span[]): Span {
  const out = scratch.allocate(spans[0].byteWidth, sumLengths(spans));
  let { byteOffset } = out;
  for (const span of spans) {
    span.writeTo(out.array, byteOffset);
    byteOffset += span.byteLength;
  }
  return out;
}

function concatBooleans(arrays: readonly BooleanArray[]): BooleanArray {
  const out = allocateBitmap(sumLengths(arrays));
  let row = 0;
  for (const { bits, length } of arrays) {
    copyBitRange(bits, 0, length, out, row);
    row += length;
  }
  return new BooleanArray(row, out);
}

function concatOffsets(arrays: readonly (BinaryArray | CanonicalListArray)[]): Span {
  const out = allocateIndices(sumLengths(arrays) + 1);
  let row = 0;
  out[0] = 0;
  for (const { offsets, length } of arrays) {
    const shift = out[row] - offsets.get(0);
    for (let i = 1; i <= length; i++) out[++row] = offsets.get(i) + shift;
  }
  return Span.of(out);
}

function concatNullables(
  arrays: readonly CanonicalArray[],
  { kind, inner }: NullableType | OptionalType,
): CanonicalArray {
  const validity = concatBooleans(arrays.map(getValidity));
  return kind === 'nullable' && hasNullSlots(inner)
    ? new CanonicalMaskedArray(validity, concatArrays(arrays.map(getSlotValues), inner))
    : new CanonicalOptionsArray(validity, concatArrays(arrays.map(getValidValues), inner));
}

/** Concatenates at least one array of `type`. The result may borrow scratch memory. */
export function concatArrays(arrays: readonly CanonicalArray[], logicalType: Type): CanonicalArray {
  if (arrays.length === 1 || logicalType.kind === 'never') return arrays[0];
  const type = getStorageType(logicalType);
  const mapArrays = <A extends CanonicalArray, Result>(getChild: (array: A) => Result): Result[] =>
    (arrays as readonly A[]).map(getChild);
  switch (type.kind) {
    case 'bool':
      return concatBooleans(arrays as BooleanArray[]);
    case 'string':
    case 'binary':
      return new BinaryArray(
        concatOffsets(arrays as BinaryArray[]),
        concatSpans(mapArrays((array: BinaryArray) => getValueBytes(array))),
      );
    case 'nullable':
    case 'optional':
      return concatNullables(arrays, type);
    case 'repeats':
    case 'lookbacks':
      return concatArrays(arrays, type.inner);
    case 'list':
    case 'map': {
      const items = mapArrays((array: CanonicalListArray) => array.items);
      return new CanonicalListArray(
        concatOffsets(arrays as CanonicalListArray[]),
        concatArrays(items, getItemType(type)),
      );
    }
    case 'struct':
    case 'tuple': {
      const fields = type.types.map((_, i) => mapArrays((array: CanonicalStructArray) => array.fields[i]));
      return new CanonicalStructArray(
        sumLengths(arrays),
        fields.map((field, i) => concatArrays(field, type.types[i])),
      );
    }
    case 'enum':
    case 'union': {
      const tags = concatSpans(mapArrays((array: CanonicalVariantsArray) => array.tags));
      const variants = type.types.map((_, i) => mapArrays((array: CanonicalVariantsArray) => array.variants[i]));
      return new CanonicalVariantsArray(
        tags,
        variants.map((variant, i) => concatArrays(variant, type.types[i])),
      );
    }
    default:
      return new PrimitiveArray(concatSpans(mapArrays((array: PrimitiveArray) => array.values)));
  }
}
