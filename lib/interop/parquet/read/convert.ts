// Converts physical values to the canonical array of their type, and checks that they are values of it.

import { copySpan } from '../../../addon/allocate.ts';
import { scratch } from '../../../addon/scratch.ts';
import type { Span } from '../../../addon/span.ts';
import { getValueBytes } from '../../../arrays/binary.ts';
import { type BinaryArray, BooleanArray, type CanonicalArray } from '../../../arrays/canonical.ts';
import { PrimitiveArray } from '../../../arrays/physical-array.ts';
import { selectRange } from '../../../arrays/selection.ts';
import { allocateBitmap, writeBits } from '../../../types/bitmaps.ts';
import { createCorruptionError } from '../../../types/errors.ts';
import { type NumberType, numberTypes, viewAsBytes, viewAsTypedArray } from '../../../types/numbers.ts';
import { type TimestampType, type TimeType, type Type, t } from '../../../types/type.ts';
import { convertToDates } from '../../arrow/read-numbers.ts';
import { checkUtf8 } from '../../arrow/read-text.ts';
import type { RowGroupBudget } from '../../arrow/reader.ts';
import { takeIntegers } from '../../arrow/selection.ts';
import { checkFixedSize } from '../../fixed-sizes.ts';
import { checkIntegerRange, resizeSignedIntegers } from '../../integers.ts';
import { decodeIntervals } from '../intervals.ts';
import type { Leaf } from './column-chunk.ts';
import { convertDecimals, formatDecimals } from './decimals.ts';
import { convertInt96 } from './int96.ts';
import { getAnnotation, getDecimalParameters, getStoredUnit } from './leaf-types.ts';
import type { Values } from './values.ts';

const getSpan = (values: Values): Span => (values.kind === 'numbers' ? values.values : getValueBytes(values));

const hasNoNulls = (): boolean => false;

function packBooleans(values: Span): BooleanArray {
  const [bytes, bits] = [viewAsBytes(values), allocateBitmap(values.length)];
  writeBits(bits, values.length, (row) => bytes[row] === 1);
  return new BooleanArray(values.length, bits);
}

function narrowIntegers(values: Span, type: NumberType): Span {
  const output = scratch.allocate(type.byteWidth, values.length);
  const [stored, narrowed] = [viewAsTypedArray(values, numberTypes.i32), viewAsTypedArray(output, type) as Int16Array];
  narrowed.set(stored);
  for (let i = 0; i < stored.length; i++) {
    if (narrowed[i] !== stored[i])
      throw createCorruptionError(`a value is ${stored[i]}, expected the range of ${type.name}`);
  }
  return output;
}

/** Overwrites `values`. */
function convertMillisecondsToSeconds(values: Span): void {
  const ticks = viewAsTypedArray(values, numberTypes.i64);
  for (let i = 0; i < ticks.length; i++) {
    if (ticks[i] % 1000n !== 0n)
      throw createCorruptionError(`a time is ${ticks[i]} milliseconds, expected whole seconds`);
    ticks[i] /= 1000n;
  }
}

function convertTimes(values: Values, { element, path }: Leaf, type: TimestampType | TimeType): Span {
  if (values.kind === 'bytes') return convertInt96(getValueBytes(values), type.unit);
  const ticks = resizeSignedIntegers(values.values, 8);
  if (type.unit === 's' && getStoredUnit(element) === 'ms') convertMillisecondsToSeconds(ticks);
  checkIntegerRange(ticks, type, path, hasNoNulls);
  return ticks;
}

function convertNumbers(values: Values, leaf: Leaf, type: Type): Span {
  const span = getSpan(values);
  switch (type.kind) {
    case 'number':
      if (values.kind === 'bytes') return copySpan(span.reinterpret(type.byteWidth, values.length));
      return type.byteWidth < span.byteWidth ? narrowIntegers(span, type) : span;
    case 'timestamp':
    case 'time':
      return convertTimes(values, leaf, type);
    case 'date': {
      const ticks = viewAsTypedArray(convertTimes(values, leaf, t.timestamp('ms')), numberTypes.i64);
      return convertToDates(takeIntegers(ticks, selectRange(0, ticks.length)), leaf.path);
    }
    default:
      checkIntegerRange(span, type, leaf.path, hasNoNulls);
      return span;
  }
}

/** `values` is not empty, and its numbers may be overwritten. `type` is the one that the leaf's Arrow type maps to. */
export function convertValues(values: Values, leaf: Leaf, type: Type, budget: RowGroupBudget): CanonicalArray {
  switch (type.kind) {
    case 'bool':
      return packBooleans(getSpan(values));
    case 'string':
      if (getAnnotation(leaf.element) === 'DECIMAL')
        return formatDecimals(values, getDecimalParameters(leaf.element).scale, budget);
      checkUtf8(values as BinaryArray);
      return values;
    case 'binary':
      if (type.size !== undefined) checkFixedSize(values as BinaryArray, type.size);
      return values;
    case 'decimal':
      return convertDecimals(values, type, budget);
    case 'struct':
      return decodeIntervals(getSpan(values));
    case 'never':
      throw createCorruptionError(`a field of the Null type has ${values.length} values, expected 0`);
    default:
      return new PrimitiveArray(convertNumbers(values, leaf, type));
  }
}
