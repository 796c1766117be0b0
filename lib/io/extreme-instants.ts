// A later row may widen Dates and timestamps to a finer unit, which has a smaller range. Readers convert the row groups
// that were written before that, so the writer keeps the few rows for which the conversion could fail.

import type {
  CanonicalArray,
  CanonicalListArray,
  CanonicalStructArray,
  CanonicalVariantsArray,
} from '../arrays/canonical.ts';
import { getValidity, getValidValues } from '../arrays/nulls.ts';
import type { PrimitiveArray } from '../arrays/physical-array.ts';
import { getSetIndices } from '../arrays/take.ts';
import { type NumberType, numberTypes, viewAsBytes, viewAsTypedArray } from '../types/numbers.ts';
import { containsTimes, getTickLength, getTimeUnit } from '../types/time.ts';
import { getItemType, getPhysicalType, getStorageType, type Type } from '../types/type.ts';

/** An invalid Date, or else the minimum and the maximum where they do not fit 64-bit nanoseconds. */
function findExtremeValues({ values }: PrimitiveArray, type: Type): number[] {
  if (getTimeUnit(type) === 'ns') return [];
  const ticks = viewAsTypedArray(values, getPhysicalType(type) as NumberType);
  const limit = (2n ** 63n - 1n) / getTickLength(type);
  let max = typeof ticks[0] === 'number' ? Number(limit) : limit;
  let min = -max;
  let [minIndex, maxIndex] = [-1, -1];
  for (let index = 0; index < ticks.length; index++) {
    const value = ticks[index];
    if (value >= min && value <= max) continue;
    if (value < min) [min, minIndex] = [value, index];
    else if (value > max) [max, maxIndex] = [value, index];
    else return [index];
  }
  return [minIndex, maxIndex].filter((index) => index >= 0);
}

/** The index of the value number `rank` among the rows that have `tag`. */
function findTaggedRow(tags: Uint8Array, tag: number, rank: number): number {
  let row = -1;
  for (let count = 0; count <= rank; count++) row = tags.indexOf(tag, row + 1);
  return row;
}

/** The indices of the rows that hold the extreme values of each Date or timestamp field. Allocates scratch memory. */
export function findExtremeInstants(array: CanonicalArray, logicalType: Type): number[] {
  if (array.length === 0 || !containsTimes(logicalType)) return [];
  const type = getStorageType(logicalType);
  switch (type.kind) {
    case 'nullable':
    case 'optional': {
      // A nullable without nulls may be just its values.
      const indices = findExtremeInstants(getValidValues(array), type.inner);
      return indices.map((index) => getSetIndices(getValidity(array))[index]);
    }
    case 'repeats':
    case 'lookbacks':
      return findExtremeInstants(array, type.inner);
    case 'list':
    case 'map': {
      const { offsets, items } = array as CanonicalListArray;
      const itemOffsets = viewAsTypedArray(offsets, numberTypes.u32);
      return findExtremeInstants(items, getItemType(type)).map(
        (item) => itemOffsets.findIndex((end) => end > item) - 1,
      );
    }
    case 'struct':
    case 'tuple':
      return (array as CanonicalStructArray).fields.flatMap((field, index) =>
        findExtremeInstants(field, type.types[index]),
      );
    case 'enum':
    case 'union': {
      const { tags, variants } = array as CanonicalVariantsArray;
      return variants.flatMap((variant, tag) =>
        findExtremeInstants(variant, type.types[tag]).map((rank) => findTaggedRow(viewAsBytes(tags), tag, rank)),
      );
    }
    default:
      return findExtremeValues(array as PrimitiveArray, type);
  }
}
