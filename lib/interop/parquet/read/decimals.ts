// Converts the unscaled integers of a DECIMAL: little-endian in INT32 and INT64, and big-endian in byte arrays.
import { encodeLatin1 } from '#platform';
import { scratch } from '../../../addon/scratch.ts';
import { Span } from '../../../addon/span.ts';
import { getValueBytes } from '../../../arrays/binary.ts';
import { BinaryArray, type CanonicalArray } from '../../../arrays/canonical.ts';
import { allocateIndices } from '../../../arrays/selection.ts';
import { formatDecimal } from '../../../types/decimal.ts';
import { createCorruptionError } from '../../../types/errors.ts';
import { getLimbCount } from '../../../types/limbs.ts';
import { viewAsBytes } from '../../../types/numbers.ts';
import type { DecimalType } from '../../../types/type.ts';
import type { RowGroupBudget } from '../../arrow/reader.ts';
import { decodeDecimals, type IntegerLayout } from '../../decimals.ts';
import { copyRange } from '../copy-range.ts';
import type { Values } from './values.ts';

/** Enough for a precision of 1,000 digits. */
const MAX_DECIMAL_BYTES = 512;

function getMaxByteLength({ length, offsets }: BinaryArray): number {
  let max = 1;
  for (let row = 0; row < length; row++) max = Math.max(max, offsets.get(row + 1) - offsets.get(row));
  if (max <= MAX_DECIMAL_BYTES) return max;
  throw createCorruptionError(`a decimal has ${max} bytes, expected at most ${MAX_DECIMAL_BYTES}`);
}

function signExtend(values: BinaryArray, byteWidth: number, budget: RowGroupBudget): Span {
  const { length, offsets } = values;
  if (getValueBytes(values).length === byteWidth * length) return getValueBytes(values);
  budget.add(byteWidth * length);
  const output = scratch.allocate(1, byteWidth * length);
  const [source, target] = [viewAsBytes(values.data), viewAsBytes(output)];
  for (let row = 0; row < length; row++) {
    const [start, end] = [offsets.get(row), offsets.get(row + 1)];
    const targetStart = (row + 1) * byteWidth - (end - start);
    target.fill(start < end && source[start] >= 0x80 ? 0xff : 0, row * byteWidth, targetStart);
    copyRange(source, start, end - start, target, targetStart);
  }
  return output;
}

function getIntegers(values: Values, budget: RowGroupBudget): [bytes: Span, layout: IntegerLayout] {
  if (values.kind === 'numbers')
    return [values.values.reinterpret(1, values.values.byteLength), { byteWidth: values.byteWidth }];
  const byteWidth = getMaxByteLength(values);
  return [signExtend(values, byteWidth, budget), { byteWidth, isBigEndian: true }];
}

export function convertDecimals(values: Values, type: DecimalType, budget: RowGroupBudget): CanonicalArray {
  budget.add(8 * getLimbCount(type) * values.length);
  return decodeDecimals(...getIntegers(values, budget), type);
}

/** For a precision that no decimal type holds. */
export function formatDecimals(values: Values, scale: number, budget: RowGroupBudget): BinaryArray {
  const [integers, { byteWidth, isBigEndian }] = getIntegers(values, budget);
  // A byte holds fewer than three digits.
  budget.add((3 * byteWidth + scale + 3) * values.length);
  const offsets = allocateIndices(values.length + 1).fill(0);
  const texts = Array.from({ length: values.length }, (_, row) => {
    const bytes = viewAsBytes(integers.slice(row * byteWidth, (row + 1) * byteWidth));
    const unsigned = BigInt(`0x${(isBigEndian ? bytes : bytes.toReversed()).toHex()}`);
    const text = formatDecimal(BigInt.asIntN(8 * byteWidth, unsigned), scale);
    offsets[row + 1] = offsets[row] + text.length;
    return text;
  });
  return new BinaryArray(Span.of(offsets), Span.of(encodeLatin1(texts.join(''))));
}
