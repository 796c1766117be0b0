// Parquet stores no value for a null, and has one kind of missing value where lanepack has two.

import type { BooleanArray, CanonicalArray } from '../../../arrays/canonical.ts';
import { countTrue, getValidity, getValidValues, hasValidity } from '../../../arrays/nulls.ts';
import { PrimitiveArray } from '../../../arrays/physical-array.ts';
import { getBit } from '../../../types/bitmaps.ts';
import { intersectBits } from '../../arrow/selection.ts';
import { encodeHybrid } from './hybrid.ts';

/** A set bit for each row that is neither null nor absent, and the values of those rows. */
export function splitNulls(array: CanonicalArray): { validity: BooleanArray; values: CanonicalArray } {
  const validity = getValidity(array);
  if (!hasValidity(array)) return { validity, values: array };
  const numbers = array.kind === 'masked' && array.values.kind === 'numbers' && array.getValidNumbers();
  const values = numbers ? new PrimitiveArray(numbers) : getValidValues(array);
  if (!hasValidity(values)) return { validity, values };
  const inner = splitNulls(values);
  return { validity: intersectBits(validity, inner.validity), values: inner.values };
}

/**
 * For an optional array of a nullable type: a bit for each row without a value, set if the row is absent, as hybrid runs
 * in base64. Undefined if no row is absent.
 */
export function encodeAbsence(array: CanonicalArray, validity: BooleanArray): string | undefined {
  const present = getValidity(array);
  if (countTrue(present) === array.length) return undefined;
  const flags = new Uint8Array(array.length - countTrue(validity));
  for (let row = 0, count = 0; row < array.length; row++)
    if (!getBit(validity.bits, row)) flags[count++] = 1 - getBit(present.bits, row);
  return encodeHybrid(flags, 1).toBase64();
}
