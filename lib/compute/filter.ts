import type { CanonicalArray } from '../arrays/canonical.ts';
import type { BitmapSelection } from '../arrays/selection.ts';
import { copyArray } from '../encodings/copy.ts';
import type { LogicalArray } from '../encodings/logical-array.ts';
import { options } from '../encodings/nested/options.ts';
import { createNumericArray } from '../encodings/numeric.ts';
import { createCompressor } from '../schemes/registry.ts';
import type { Type } from '../types/type.ts';
import { getPhysicalType, stripLayout } from '../types/type-parts.ts';

/** Stores values as they are, which costs little more than a copy. */
const passthroughCompressor = createCompressor(new Set([options.id]), []);

/** An array that holds a copy of `canonical`, which has at least one row. May allocate scratch memory. */
export function toOwnedArray(canonical: CanonicalArray, layoutType: Type): LogicalArray {
  const type = stripLayout(layoutType);
  const isNumeric = canonical.kind === 'numbers' && getPhysicalType(type);
  return copyArray(
    isNumeric ? createNumericArray(type, canonical) : passthroughCompressor.compress(canonical, type).array,
    type,
  );
}

/** The selected rows: still encoded if the encoding can filter, and otherwise copied. May allocate scratch memory. */
export function filterArray(array: LogicalArray, selection: BitmapSelection): LogicalArray {
  return array.filter?.(selection, filterArray) ?? toOwnedArray(array.take(selection.toIndices()), array.type);
}
