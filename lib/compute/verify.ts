// Checks a column chunk against its checksum, and its values against the statistics that pruning trusts.

import { formatValue } from '#platform';
import { withScratch } from '../addon/scratch.ts';
import { findMinMax } from '../arrays/min-max.ts';
import type { LogicalArray } from '../encodings/logical-array.ts';
import { compilePredicate } from '../predicates/compile.ts';
import { createKeyGetter } from '../predicates/keys.ts';
import { createComparison } from '../predicates/predicate.ts';
import type { ColumnChunk } from '../serde/row-group.ts';
import { allocateBitmap, countSetBits } from '../types/bitmaps.ts';
import { createCorruptionError } from '../types/errors.ts';
import type { NumberType } from '../types/numbers.ts';
import type { Type } from '../types/type.ts';
import { getPhysicalType, getValueType } from '../types/type-parts.ts';
import { findExtreme } from './min-max.ts';
import { type Bounds, getBounds, isAboveBounds, readNumber } from './prune.ts';

const createStatisticError = (name: string, actual: unknown, expected: unknown): Error =>
  createCorruptionError(
    `the ${name} of a column chunk in the footer is ${formatValue(actual)}, expected ${formatValue(expected)}`,
  );

/** The bounds of numbers are exact, because `min` and `max` return them. */
function verifyNumberBounds(array: LogicalArray, { min, max }: Bounds, type: NumberType): void {
  const values = array.decode(0, array.length).getValidNumbers();
  if (!values) return;
  const bounds = findMinMax(values, type.numericKind);
  const expectedMin = readNumber(bounds, type);
  const expectedMax = readNumber(bounds.slice(1, 2), type);
  if (!Object.is(min, expectedMin)) throw createStatisticError('minimum', min, expectedMin);
  if (!Object.is(max, expectedMax)) throw createStatisticError('maximum', max, expectedMax);
}

function hasMatch(array: LogicalArray, type: Type, operator: '<' | '>', value: unknown): boolean {
  const bits = allocateBitmap(array.length);
  array.compare(compilePredicate(createComparison(type, operator, value), type), 0, array.length, bits);
  return countSetBits(bits, array.length) > 0;
}

/** The upper bound is a prefix. Few characters are above this one, and those would not be compared by their bytes. */
const HIGH_CHARACTER = '\ucfff';

function verifyKeyBounds(array: LogicalArray, bounds: Bounds, type: Type): void {
  const isString = getValueType(type).kind === 'string';
  if (isString && !hasMatch(array, type, '<', bounds.min) && !hasMatch(array, type, '>', bounds.max + HIGH_CHARACTER))
    return;
  const slices = [{ view: { array, chunk: undefined }, start: 0, end: array.length, offset: 0 }];
  const min = findExtreme(type, slices, 'min');
  const max = findExtreme(type, slices, 'max');
  if (min === null) return;
  const [minKey, maxKey] = [min, max].map(createKeyGetter(type));
  if (minKey < bounds.min) throw createStatisticError('minimum', bounds.min, minKey);
  if (isAboveBounds(maxKey, bounds)) throw createStatisticError('maximum', bounds.max, maxKey);
}

export function verifyChunk(chunk: ColumnChunk): void {
  const array = chunk.reparse();
  const { statistics, type, length } = chunk;
  if (!statistics) return;
  withScratch(() => {
    const nullCount = array.countNulls?.(0, length) ?? 0;
    if (statistics.nullCount !== nullCount) throw createStatisticError('null count', statistics.nullCount, nullCount);
    const bounds = getBounds(statistics, type);
    const physicalType = getPhysicalType(getValueType(type));
    if (bounds && physicalType) verifyNumberBounds(array, bounds, physicalType);
    else if (bounds) verifyKeyBounds(array, bounds, type);
  });
}
