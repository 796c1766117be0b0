// Imports scalars as arrays of one row.
import { NO_BYTES, Span } from '../../../addon/span.ts';
import { ConstantArray } from '../../../encodings/constant.ts';
import { getDecimalLimit } from '../../../types/decimal.ts';
import { createCorruptionError } from '../../../types/errors.ts';
import { splitLimbs } from '../../../types/limbs.ts';
import type { DecimalType } from '../../../types/type.ts';
import { stripNullable } from '../../../types/type-parts.ts';
import { type DType, getValueKind } from '../format/dtype.ts';
import { Message, readRepeatedField } from '../format/protobuf.ts';
import { createIntegerSpan, decodeInteger, decodeNumber, NULL_SCALAR, ScalarField } from '../format/scalar.ts';
import { Bitmap, type Validity } from './bitmap.ts';
import { ImportedArray, type ImportedValues } from './imported-array.ts';
import { createConstant, createSequence } from './integer-ops.ts';
import { ListValues, StructValues } from './nested-values.ts';
import { importPhysical, NumericValues } from './numeric-values.ts';
import { createVarBin, TextValues } from './text-values.ts';

export const parseScalar = (bytes: Span): Message => new Message(bytes, 'a scalar');

const NULL_MESSAGE = parseScalar(Span.of(Uint8Array.from(NULL_SCALAR)));

function checkSize({ size }: DType, actual: number): void {
  if (size !== undefined && actual !== size)
    throw createCorruptionError(`a scalar of a fixed size has ${actual} items, expected ${size}`);
}

const readElements = (scalar: Message): Message[] =>
  readRepeatedField(scalar.getBytes(ScalarField.list), 'a list scalar').map(parseScalar);

/** A UUID is a list of bytes. */
function readBytes(scalar: Message, dtype: DType, isString: boolean): Span {
  const bytes =
    dtype.size !== undefined && scalar.has(ScalarField.list)
      ? Span.of(Uint8Array.from(readElements(scalar), (element) => Number(decodeInteger(element))))
      : scalar.getBytes(isString ? ScalarField.string : ScalarField.binary);
  checkSize(dtype, bytes.length);
  return bytes;
}

function importWideDecimal(unscaled: bigint, { type, children }: DType): ImportedValues {
  const decimal = stripNullable(type) as DecimalType;
  if (unscaled >= getDecimalLimit(decimal) || -unscaled >= getDecimalLimit(decimal))
    throw createCorruptionError(
      `a decimal scalar has the unscaled value ${unscaled}, expected at most ${decimal.precision} digits`,
    );
  const limbs = splitLimbs(unscaled, children.length).map((limb) => new ConstantArray(createIntegerSpan(8, limb), 1));
  return new StructValues(
    limbs.map((limb) => importPhysical(limb)),
    1,
  );
}

/** The slot of a null holds zero or an empty value. */
function importScalarValue(scalar: Message, dtype: DType): ImportedValues {
  const { ptype, children } = dtype;
  if (ptype) return new NumericValues(new ConstantArray(decodeNumber(scalar, ptype), 1));
  const kind = getValueKind(dtype);
  const isNull = scalar.has(ScalarField.null);
  if (kind === 'decimal') return importWideDecimal(isNull ? 0n : decodeInteger(scalar), dtype);
  if (kind === 'string' || kind === 'binary') {
    const bytes = isNull ? NO_BYTES : readBytes(scalar, dtype, kind === 'string');
    return new TextValues(createVarBin(createSequence(2, bytes.length), bytes, kind === 'string'));
  }
  const elements = isNull ? [] : readElements(scalar);
  if (kind === 'list' || kind === 'map') {
    if (!isNull) checkSize(dtype, elements.length);
    const items = elements.map((element) => importScalar(element, children[0]));
    const child = items.length > 0 ? ImportedArray.concat(items) : createPlaceholder(children[0]);
    return new ListValues(createSequence(2, items.length), child);
  }
  if (isNull) return new StructValues(children.map(createPlaceholder), 1);
  if (elements.length !== children.length)
    throw createCorruptionError(`a struct scalar has ${elements.length} fields, expected ${children.length}`);
  const fields = children.map((child, i) => importScalar(elements[i], child));
  return new StructValues(fields, 1);
}

/** An array of one row that no visible row references. */
export const createPlaceholder = (dtype: DType): ImportedArray =>
  new ImportedArray(importScalarValue(NULL_MESSAGE, dtype));

export const getScalarValidity = (scalar: Message, length: number): Validity =>
  scalar.has(ScalarField.null) ? Bitmap.from(createConstant(1, 0, length)) : undefined;

export const importScalar = (scalar: Message, dtype: DType): ImportedArray =>
  new ImportedArray(importScalarValue(scalar, dtype), getScalarValidity(scalar, 1));
