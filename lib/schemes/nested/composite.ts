import { copySpan } from '../../addon/allocate.ts';
import { scratch } from '../../addon/scratch.ts';
import type { Span } from '../../addon/span.ts';
import type { CanonicalStructArray } from '../../arrays/canonical.ts';
import { findMinMax } from '../../arrays/min-max.ts';
import type { PrimitiveArray } from '../../arrays/physical-array.ts';
import { CompositeArray } from '../../encodings/nested/composite.ts';
import type { ProductType } from '../../encodings/nested/row-assembler.ts';
import { StructArray } from '../../encodings/nested/struct.ts';
import { getKeyLimbCount } from '../../types/limbs.ts';
import { NumericKind, numberTypes, viewAsTypedArray } from '../../types/numbers.ts';
import { getStorageType } from '../../types/type.ts';
import type { LogicalScheme } from '../compressor.ts';

/** Whether row `a` is less than row `b`. */
function isLess(limbs: readonly BigInt64Array[], a: number, b: number): boolean {
  let index = limbs.length - 1;
  while (index > 0 && limbs[index][a] === limbs[index][b]) index--;
  return limbs[index][a] < limbs[index][b];
}

function toSpan(limbs: readonly bigint[]): Span {
  const span = scratch.allocate(8, limbs.length);
  viewAsTypedArray(span, numberTypes.i64).set(limbs);
  return span;
}

/** The limbs of the least and of the greatest row. */
function findBounds(limbArrays: readonly PrimitiveArray[]): bigint[][] {
  const ranges = limbArrays.map(({ values }) =>
    viewAsTypedArray(findMinMax(values, NumericKind.signed), numberTypes.i64),
  );
  // Most values fit their lowest limb.
  if (ranges.filter(([min, max]) => min !== max).length <= 1)
    return [0, 1].map((side) => ranges.map((range) => range[side]));
  // A canonical array may borrow bytes at any alignment.
  const limbs = limbArrays.map(({ values }) => viewAsTypedArray(copySpan(values), numberTypes.i64));
  let [minRow, maxRow] = [0, 0];
  for (let row = 1; row < limbs[0].length; row++) {
    if (isLess(limbs, row, minRow)) minRow = row;
    else if (isLess(limbs, maxRow, row)) maxRow = row;
  }
  return [minRow, maxRow].map((row) => limbs.map((limb) => limb[row]));
}

/** Wide decimals and ZonedDateTimes are the fields of their storage type. */
export const compositeScheme: LogicalScheme<CanonicalStructArray> = {
  name: 'composite',
  encodings: [],
  kinds: ['decimal', 'zonedDateTime'],
  compress({ length, fields }, type, compressor) {
    const storageType = getStorageType(type) as ProductType;
    const children = fields.map((field, i) => compressor.compress(field, storageType.types[i]).array);
    const array = new CompositeArray(type, new StructArray(storageType, length, children));
    const [min, max] = findBounds(fields.slice(0, getKeyLimbCount(type)) as PrimitiveArray[]).map(toSpan);
    return { array, nullCount: 0, min, max };
  },
};
