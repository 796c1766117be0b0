// The minimum and the maximum of a column chunk.
import type { SchemaElement } from 'hyparquet';
import { getValueBytes } from '../../../arrays/binary.ts';
import type { BinaryArray } from '../../../arrays/canonical.ts';
import { findMinMax } from '../../../arrays/min-max.ts';
import { countTrue } from '../../../arrays/nulls.ts';
import { type NumberType, NumericKind, numberTypes, viewAsBytes, viewAsTypedArray } from '../../../types/numbers.ts';

import type { PhysicalValues } from './values.ts';

export interface Bound {
  /** As in a PLAIN page, without a length. */
  readonly bytes: Uint8Array;
  /** Whether it is one of the values. */
  readonly isExact: boolean;
}

/** A longer string or binary is shortened to a bound of at most this size. */
const MAX_BOUND_BYTES = 64;

/** Readers disagree on the order of NaN, so with one there are no bounds. A bound of zero covers both of its signs. */
function findNumberBounds(values: BinaryArray, type: NumberType): Uint8Array[] {
  const bounds = findMinMax(getValueBytes(values).reinterpret(type.byteWidth, values.length), type.numericKind);
  if (type.numericKind === NumericKind.float) {
    const floats = viewAsTypedArray(bounds, type) as Float64Array;
    if (floats.some(Number.isNaN)) return [];
    floats.set([floats[0] || -0, floats[1] || 0]);
  }
  return [0, 1].map((index) => viewAsBytes(bounds.slice(index, index + 1)));
}

/** `signBit` is flipped in the first byte, so that 0x80 orders big-endian two's complement integers. */
function findByteBounds(values: BinaryArray, signBit: number): Uint8Array[] {
  const { offsets } = values;
  const data = viewAsBytes(values.data);
  const isLess = (leftRow: number, rightRow: number): boolean => {
    const [left, right] = [offsets.get(leftRow), offsets.get(rightRow)];
    const leftLength = offsets.get(leftRow + 1) - left;
    const rightLength = offsets.get(rightRow + 1) - right;
    for (let i = 0, flip = signBit; i < leftLength && i < rightLength; i++, flip = 0)
      if (data[left + i] !== data[right + i]) return (data[left + i] ^ flip) < (data[right + i] ^ flip);
    return leftLength < rightLength;
  };
  let [minRow, maxRow] = [0, 0];
  for (let row = 1; row < values.length; row++) {
    if (isLess(maxRow, row)) maxRow = row;
    else if (isLess(row, minRow)) minRow = row;
  }
  return [minRow, maxRow].map((row) => data.subarray(offsets.get(row), offsets.get(row + 1)));
}

function getNumberType({ type, converted_type, logical_type }: SchemaElement): NumberType | undefined {
  const isUnsigned = converted_type?.startsWith('UINT');
  if (type === 'INT32') return isUnsigned ? numberTypes.u32 : numberTypes.i32;
  if (type === 'INT64') return isUnsigned ? numberTypes.u64 : numberTypes.i64;
  if (logical_type?.type === 'FLOAT16') return numberTypes.f16;
  return type === 'FLOAT' ? numberTypes.f32 : type === 'DOUBLE' ? numberTypes.f64 : undefined;
}

/** Empty if the values have no order. */
function findExtremes(values: PhysicalValues, element: SchemaElement): Uint8Array[] {
  if (values.length === 0 || element.converted_type === 'INTERVAL') return [];
  if (values.kind === 'bits')
    return [countTrue(values) === values.length, countTrue(values) > 0].map((bit) => Uint8Array.of(+bit));
  const numberType = getNumberType(element);
  if (numberType) return findNumberBounds(values, numberType);
  return findByteBounds(values, element.converted_type === 'DECIMAL' ? 0x80 : 0);
}

const isContinuation = (byte: number): boolean => (byte & 0xc0) === 0x80;

/** A prefix of a long value, whose last byte is incremented for a maximum. Text stays valid UTF-8. */
function shortenBound(bytes: Uint8Array, isText: boolean, isMax: boolean): Uint8Array | undefined {
  const lastValues = isText ? [0x7f, 0xbf] : [0xff];
  for (let end = MAX_BOUND_BYTES; end > 0; end--) {
    if ((isText && isContinuation(bytes[end])) || (isMax && lastValues.includes(bytes[end - 1]))) continue;
    return bytes.subarray(0, end).with(end - 1, bytes[end - 1] + +isMax);
  }
  return undefined;
}

/** A prefix of a fixed-length value or of a document is not a value of its type. */
function toBound(value: Uint8Array, { type, converted_type }: SchemaElement, isMax: boolean): Bound | undefined {
  if (value.length <= MAX_BOUND_BYTES) return { bytes: value.slice(), isExact: true };
  if (type !== 'BYTE_ARRAY' || converted_type === 'JSON' || converted_type === 'BSON') return undefined;
  const bytes = shortenBound(value, converted_type !== undefined, isMax);
  return bytes && { bytes, isExact: false };
}

/** Both bounds or neither, since some readers mishandle one alone. The result does not borrow scratch memory. */
export function findBounds(values: PhysicalValues, element: SchemaElement): Bound[] {
  const bounds = findExtremes(values, element).map((value, index) => toBound(value, element, index === 1));
  return bounds.every((bound) => bound !== undefined) ? bounds : [];
}
