import { toNodeBuffer } from '#platform';
import { allocateUnzeroed, MAX_ZEROED_BYTES } from '../addon/allocate.ts';
import { acquireCommandList, type CommandList, releaseCommandList } from '../addon/command-list.ts';
import type { TypedArray } from '../addon/memory-kernels.ts';
import { scratch } from '../addon/scratch.ts';
import type { ByteWidth, Span } from '../addon/span.ts';
import type { CanonicalArray } from '../arrays/canonical.ts';
import { fillNulls, getSlotValues, getValidity, hasValidity } from '../arrays/nulls.ts';
import { Container } from '../builders/source.ts';
import { splitValidity } from '../encodings/masked.ts';
import type { ColumnChunk } from '../serde/row-group.ts';
import { checkMaxBytes, type SizeLimitOptions } from '../types/max-bytes.ts';
import { getNumberType, getTypedArrayName, type NumberType, NumericKind, numberTypes } from '../types/numbers.ts';
import { DAY_MS } from '../types/time.ts';
import { getPhysicalType, getValueType, type Type } from '../types/type.ts';
import type { ColumnData } from './column-data.ts';
import { resolveColumnLimit } from './decoded-size.ts';
import { countRows, type RowGroupSlice } from './slices.ts';

export interface DecodeOptions<A extends TypedArray = TypedArray> extends SizeLimitOptions {
  /** Receives the values from index 0, and is returned. It must be the column's kind of array, and long enough. */
  into?: A;
  /** Replaces nulls. Without it, a null throws. */
  fill?: number | bigint;
}

export const DECODE_OPTION_NAMES = ['into', 'fill', 'maxBytes'] as const;

/** An output this large exceeds the cache, so reading each cache line before overwriting it would be wasted. */
const MIN_STREAMED_BYTES = 32 << 20;

/** Every kind of date decodes as milliseconds. Rows that are all null, or none at all, decode as numbers of any type. */
export function getDecodedType(type: Type, into: unknown): NumberType {
  const valueType = getValueType(type);
  if (valueType.kind === 'never') return getNumberType(into) ?? numberTypes.f64;
  if (valueType.kind === 'decimal')
    throw new TypeError(`A column of ${type.name} has no typed array; use toArray(), or cast it to t.f64`);
  const physicalType = valueType.kind === 'date32' ? numberTypes.f64 : getPhysicalType(valueType);
  if (!physicalType) throw new TypeError(`A column of ${type.name} has no typed array; use toArray()`);
  return physicalType;
}

/** The kind of array that was compressed, over the whole of `buffer`. */
export function createTypedArray(buffer: ArrayBuffer, type: NumberType, container: Container): TypedArray {
  if (container === Container.buffer && type.name === 'u8') return toNodeBuffer(buffer);
  const arrayClass = container === Container.clampedArray && type.name === 'u8' ? Uint8ClampedArray : type.array;
  return new arrayClass(buffer, 0, buffer.byteLength / type.byteWidth);
}

function checkInto(into: TypedArray, type: NumberType, slices: readonly RowGroupSlice[]): void {
  if (getNumberType(into) !== type) {
    throw new TypeError(
      `into must be a ${type.array.name} for ${type.name} values, not ${getTypedArrayName(into) ?? typeof into}`,
    );
  }
  const length = countRows(slices);
  if (into.length < length) throw new RangeError(`into has a length of ${into.length}, but there are ${length} values`);
  const { buffer, byteOffset } = into;
  const endOffset = byteOffset + length * type.byteWidth;
  const overlapsInto = ({ frame: { bytes } }: ColumnChunk): boolean =>
    bytes.buffer === buffer && bytes.byteOffset < endOffset && byteOffset < bytes.byteOffset + bytes.length;
  if (slices.some(({ view }) => view.chunks.some(overlapsInto)))
    throw new RangeError('into overlaps the compressed bytes');
}

/** `into`, validated, or else a new array that the caller must fill. Only an explicit `maxBytes` applies to `into`. */
export function getOutputArray(data: ColumnData, type: NumberType, { into, maxBytes }: DecodeOptions): TypedArray {
  const { descriptor, slices } = data;
  const byteLength = countRows(slices) * type.byteWidth;
  if (into === undefined || maxBytes !== undefined) checkMaxBytes(byteLength, resolveColumnLimit(data, maxBytes));
  if (into !== undefined) {
    checkInto(into, type, slices);
    return into;
  }
  if (byteLength <= MAX_ZEROED_BYTES && descriptor.container <= Container.typedArray)
    return new type.array(countRows(slices));
  return createTypedArray(allocateUnzeroed(byteLength).buffer, type, descriptor.container);
}

/** A one-element array that holds `fill`, if the type can hold it exactly. */
export function toFillArray(fill: unknown, type: NumberType): TypedArray {
  if (typeof fill !== 'number' && typeof fill !== 'bigint') throw new TypeError('fill must be a number or a bigint');
  const array = new type.array(1);
  const isFloat = type.numericKind === NumericKind.float;
  if (isFloat || Number.isInteger(Number(fill))) {
    (array as Record<number, unknown>)[0] = typeof array[0] === 'bigint' ? BigInt(fill) : Number(fill);
    if (isFloat || BigInt(array[0]) === BigInt(fill)) return array;
  }
  throw new RangeError(`fill is ${fill}, which does not fit ${type.name}`);
}

/** May allocate scratch memory. */
export const countSliceNulls = ({ view, start, end }: RowGroupSlice): number =>
  view.array.countNulls?.(start, end) ?? 0;

function writeDaysAsMilliseconds({ view, byteOffset, length }: Span, out: Float64Array, outIndex: number): void {
  for (let i = 0; i < length; i++) out[outIndex + i] = view.getInt32(byteOffset + 4 * i, true) * DAY_MS;
}

/** For layouts that do not have a slot for each row, and for a date32 whose `out` is wider than its days. */
function writeCanonical(
  canonical: CanonicalArray,
  out: TypedArray,
  byteOffset: number,
  fill: TypedArray | undefined,
): void {
  if (canonical.kind === 'numbers') {
    if (canonical.values.byteWidth === out.BYTES_PER_ELEMENT) canonical.values.writeTo(out, byteOffset);
    else writeDaysAsMilliseconds(canonical.values, out as Float64Array, byteOffset / 8);
  }
  if (!hasValidity(canonical)) return;
  writeCanonical(getSlotValues(canonical), out, byteOffset, fill);
  if (fill) fillNulls(getValidity(canonical), out.BYTES_PER_ELEMENT as ByteWidth, out, byteOffset, fill);
}

/** The slices that go to other threads in one native call. */
const SLICES_PER_THREAD = 16;

function emitSlice(list: CommandList, slice: RowGroupSlice, out: TypedArray, fill: TypedArray | undefined): void {
  const { view, start, end, offset } = slice;
  if (!fill && countSliceNulls(slice) > 0) {
    throw new TypeError('A typed array cannot hold the nulls of this column: give a fill value, or use toArray()');
  }
  const { numbers, validity } = splitValidity(view.array);
  const byteOffset = offset * out.BYTES_PER_ELEMENT;
  if (numbers?.physical.byteWidth !== out.BYTES_PER_ELEMENT) {
    writeCanonical(view.array.decode(start, end), out, byteOffset, fill);
  } else if (validity && fill) {
    numbers.physical.read(start, end, out, byteOffset);
    fillNulls(validity.decode(start, end), numbers.physical.byteWidth, out, byteOffset, fill);
  } else {
    numbers.physical.emitRead(list, start, end, out, byteOffset);
  }
}

/** The operating system has just zeroed the pages of a new array, which leaves them in the cache. */
export const shouldStream = (into: TypedArray | undefined, byteLength: number): boolean =>
  into !== undefined && byteLength >= MIN_STREAMED_BYTES;

export function decodeNumbers(data: ColumnData, options: DecodeOptions): TypedArray {
  const type = getDecodedType(data.descriptor.type, options.into);
  const fill = options.fill === undefined ? undefined : toFillArray(options.fill, type);
  const isStreaming = shouldStream(options.into, countRows(data.slices) * type.byteWidth);
  return decodeSlices(data.slices, getOutputArray(data, type, options), fill, isStreaming);
}

/**
 * Fills and returns `out`, which must have the type and the capacity. `fill` comes from `toFillArray`. With a
 * `threadCount` above 1, threads of the runtime's pool decode some of the slices while this one decodes the others.
 */
export function decodeSlices(
  slices: readonly RowGroupSlice[],
  out: TypedArray,
  fill: TypedArray | undefined,
  isStreaming = false,
  threadCount = 1,
): TypedArray {
  // One thread decodes each row group while its checksum has it in the cache.
  const slicesPerRun = threadCount === 1 ? 1 : SLICES_PER_THREAD * threadCount;
  const mark = scratch.mark();
  const list = acquireCommandList();
  try {
    if (isStreaming) list.streamedOutput = out;
    for (let index = 0; index < slices.length; scratch.release(mark)) {
      const endIndex = Math.min(slices.length, index + slicesPerRun);
      for (; index < endIndex && !list.isFull; index++) {
        emitSlice(list, slices[index], out, fill);
      }
      list.run(threadCount);
    }
  } finally {
    releaseCommandList(list);
    scratch.release(mark);
  }
  return out;
}
