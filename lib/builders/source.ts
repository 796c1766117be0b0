import { formatValue, isNodeBuffer } from '#platform';
import type { TypedArray } from '../addon/memory-kernels.ts';
import { Span } from '../addon/span.ts';
import { BooleanArray, type CanonicalArray, CanonicalMaskedArray } from '../arrays/canonical.ts';
import { PrimitiveArray } from '../arrays/physical-array.ts';
import { createDetachedError } from '../types/conversion-error.ts';
import { ROW_GROUP_ROWS } from '../types/limits.ts';
import type { ColumnMetadata } from '../types/metadata.ts';
import { getNumberType, getSubarray, getTypedArrayName, isDetached, type NumberType } from '../types/numbers.ts';
import { getArrayElementType } from '../types/stored-values.ts';
import { checkType, type Type, t } from '../types/type.ts';
import { getValueType, hasWrapper } from '../types/type-parts.ts';
import type { TypeOrigin } from './array-builder.ts';
import { convertRows } from './builder-pool.ts';
import { inferType } from './infer.ts';

/** The class of the input array, which `decompress` returns. The values are stored in files. */
export const Container = { array: 0, typedArray: 1, clampedArray: 2, buffer: 3 } as const;
export type Container = (typeof Container)[keyof typeof Container];

/** `decompress` gives a typed array only if nothing else was written. */
export const joinContainers = (a: Container, b: Container): Container =>
  a === b ? a : (Math.min(a, b, Container.typedArray) as Container);

/** The caller's values, split into row groups. */
export interface Source {
  readonly type: Type;
  readonly container: Container;
  readonly length: number;
  readonly metadata?: ColumnMetadata;
  /** The row group that starts at this row. It may borrow the values and scratch memory, and is valid until the next is read. */
  readRowGroup(start: number): CanonicalArray;
}

export function createSource(values: unknown, declared: Type | undefined, validity: Uint8Array | undefined): Source {
  if (declared !== undefined) checkType(declared, 'type');
  const element = getNumberType(values);
  if (element) return createTypedArraySource(values as TypedArray, element, declared ?? element, validity);
  if (!Array.isArray(values))
    throw new TypeError(`The values must be a typed array or an Array, not ${formatValue(values)}`);
  if (validity !== undefined) throw new TypeError('validity requires a typed array; in an Array, use null');
  return declared
    ? createArraySource(values, declared, 'declared')
    : createArraySource(values, inferType(values), 'inferred');
}

export function createArraySource(values: readonly unknown[], type: Type, origin: TypeOrigin): Source {
  const { length } = values;
  return {
    type,
    container: Container.array,
    length,
    readRowGroup: (start) =>
      convertRows(type, origin, start, values, start, Math.min(length, start + ROW_GROUP_ROWS)).toCanonical(),
  };
}

/** Whether a typed array's elements are already the canonical form of this type. */
export const isStoredUnconverted = (type: Type, element: NumberType): boolean =>
  getArrayElementType(getValueType(type)) === element &&
  getValueType(type).kind !== 'time' &&
  !hasWrapper(type, 'optional');

function createTypedArraySource(
  array: TypedArray,
  element: NumberType,
  declared: Type,
  validity: Uint8Array | undefined,
): Source {
  const { length } = array;
  if (length === 0 && isDetached(array)) throw new TypeError(createDetachedError().reason);
  const valueType = getValueType(declared);
  if (!getArrayElementType(valueType)) {
    throw new TypeError(`A typed array cannot hold ${declared.name}; pass an Array`);
  }
  if (validity !== undefined) checkValidity(validity, length);
  const type = validity ? t.nullable(declared) : declared;
  const isCanonical = isStoredUnconverted(type, element);
  const span = Span.of(array);
  return {
    type,
    container: isCanonical ? getContainer(array) : Container.typedArray,
    length,
    readRowGroup(start) {
      const rows = Math.min(ROW_GROUP_ROWS, length - start);
      if (!isCanonical)
        return convertRows(type, 'declared', start, applyValidity(array, validity, start, rows), 0, rows).toCanonical();
      const values: CanonicalArray = new PrimitiveArray(span.slice(start, start + rows));
      if (!validity) return values;
      const bits = new Span(validity, start / 8, 1, (rows + 7) >>> 3);
      return new CanonicalMaskedArray(new BooleanArray(rows, bits), values);
    },
  };
}

/** The value in a null slot need not fit the declared type. */
function applyValidity(
  array: TypedArray,
  validity: Uint8Array | undefined,
  start: number,
  length: number,
): ArrayLike<unknown> {
  if (!validity) return getSubarray(array, start, start + length);
  const rows = new Array(length);
  for (let i = 0; i < length; i++)
    rows[i] = (validity[start / 8 + (i >>> 3)] >>> (i & 7)) & 1 ? array[start + i] : null;
  return rows;
}

function checkValidity(validity: Uint8Array, rows: number): void {
  if (getTypedArrayName(validity) !== 'Uint8Array') throw new TypeError('validity must be a Uint8Array, a bit per row');
  const expectedByteLength = Math.ceil(rows / 8);
  if (validity.length < expectedByteLength) {
    throw new RangeError(`validity has ${validity.length} bytes, but ${rows} rows need ${expectedByteLength}`);
  }
}

function getContainer(array: TypedArray): Container {
  if (array.BYTES_PER_ELEMENT > 1) return Container.typedArray;
  if (isNodeBuffer(array)) return Container.buffer;
  return getTypedArrayName(array) === 'Uint8ClampedArray' ? Container.clampedArray : Container.typedArray;
}
