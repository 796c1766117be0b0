import type { TypedArray } from '../addon/memory-kernels.ts';
import { Container } from '../builders/source.ts';
import { verifyUnlistedInMemory } from '../serde/append/read.ts';
import { hasAppendSignature } from '../serde/frame.ts';
import { isSingleFrameFile } from '../serde/read.ts';
import { hasSmallFrame, readSmallFrame } from '../serde/small-frame/read.ts';
import { readSmallValues } from '../serde/small-frame/values.ts';
import { measureFile, writeFile } from '../serde/write.ts';
import { haveSameValues } from '../types/compare-types.ts';
import { createDetachedError } from '../types/conversion-error.ts';
import { getJsTypeOfType, JsType } from '../types/js-type.ts';
import { getTypedArrayName, isDetached, type NumberType, numberTypes } from '../types/numbers.ts';
import { readOptions } from '../types/options.ts';
import { getArrayElementType } from '../types/stored-values.ts';
import { checkType, type Infer, isType, type Type } from '../types/type.ts';
import { getValueType } from '../types/type-parts.ts';
import { Column, type TypedColumn } from './column.ts';
import { type ColumnData, readColumnData } from './column-data.ts';
import { runJob } from './compression-job.ts';
import { DECODE_OPTION_NAMES, type DecodeOptions, decodeNumbers, toFillArray } from './decode.ts';
import { applyMaxBytes } from './decoded-size.ts';
import { widenToDeclaredType } from './narrow.ts';
import {
  COMPRESS_OPTION_NAMES,
  type CompressOptions,
  type Input,
  OPEN_OPTION_NAMES,
  type OpenOptions,
} from './options.ts';

export function compress<T extends Type = Type>(
  values: NoInfer<Input<T>>,
  options?: CompressOptions<T>,
): Uint8Array<ArrayBuffer> {
  return runJob(values, readOptions('compress', options, COMPRESS_OPTION_NAMES), writeFile);
}

/** The size that `compress` would return. It chooses the encodings, but bit-packs and keeps nothing. */
export function estimate<T extends Type = Type>(values: NoInfer<Input<T>>, options?: CompressOptions<T>): number {
  return runJob(values, readOptions('estimate', options, COMPRESS_OPTION_NAMES), measureFile);
}

/** Borrows the bytes, and decodes nothing. */
export function open<T extends Type = Type>(bytes: Uint8Array, options?: OpenOptions<T>): TypedColumn<T>;
export function open(bytes: Uint8Array, options?: OpenOptions): Column {
  return openWith(readColumnData, bytes, readOptions('open', options, OPEN_OPTION_NAMES));
}

/** The checks of `open`, around the reader of any format. */
export function openWith(read: (bytes: Uint8Array) => ColumnData, bytes: Uint8Array, options: OpenOptions): Column {
  if (getTypedArrayName(bytes) !== 'Uint8Array') throw new TypeError('The bytes must be a Uint8Array or a Buffer');
  if (bytes.length === 0 && isDetached(bytes)) throw new TypeError(createDetachedError().reason);
  return applyOpenOptions(read(bytes), options);
}

export function applyOpenOptions(data: ColumnData, { type, maxBytes }: OpenOptions): Column {
  if (type === undefined) return new Column(applyMaxBytes(data, maxBytes));
  checkType(type, 'type');
  const storedType = data.descriptor.type;
  // An empty Array is one of any type.
  if (storedType.kind === 'never' && data.slices.length === 0) return new Column(data).cast(type);
  if (!haveSameValues(type, storedType)) throw new TypeError(`The bytes hold ${storedType.name}, not ${type.name}`);
  return new Column(widenToDeclaredType(applyMaxBytes(data, maxBytes), type));
}

function toFilledArray(column: Column, { fill, maxBytes }: DecodeOptions): unknown[] {
  const valueType = getValueType(column.type);
  const isDate = getJsTypeOfType(valueType) === JsType.date;
  const physicalType = valueType.kind === 'never' || isDate ? numberTypes.f64 : getArrayElementType(valueType);
  if (!physicalType) throw new TypeError(`fill requires numbers, Dates and timestamps, not ${column.type.name}`);
  const [number] = toFillArray(fill, physicalType);
  return column.toArray({ maxBytes }).map((value) => value ?? (isDate ? new Date(number as number) : number));
}

/** Numbers come back in the kind of array that they went in as, which the type does not say. */
export type Decompressed<T> = Type extends T
  ? TypedArray | unknown[]
  :
      | Infer<T>[]
      | (T extends NumberType<infer A> ? A : [NonNullable<Infer<T>>] extends [number | bigint] ? TypedArray : never);

export const DECOMPRESS_OPTION_NAMES = ['type', ...DECODE_OPTION_NAMES] as const;

export function decompress<A extends TypedArray>(
  bytes: Uint8Array,
  options: OpenOptions & DecodeOptions<A> & { into: A },
): A;
export function decompress<T extends Type = Type>(
  bytes: Uint8Array,
  options?: OpenOptions<T> & DecodeOptions,
): Decompressed<T>;
export function decompress(bytes: Uint8Array, options?: OpenOptions & DecodeOptions): TypedArray | unknown[] {
  const validOptions = readOptions('decompress', options, DECOMPRESS_OPTION_NAMES);
  const smallValues = decompressSmallFrame(bytes, validOptions);
  if (smallValues) return smallValues;
  const column = openWith(readColumnData, bytes, validOptions);
  if (hasAppendSignature(bytes)) for (const _ of verifyUnlistedInMemory(bytes, false));
  for (const { view } of Column.getData(column).slices) view.rowGroup.verifyHeader();
  return materializeValues(column, validOptions);
}

/** Undefined unless `bytes` are a small frame that needs no Column. Its values never exceed the default `maxBytes`. */
function decompressSmallFrame(
  bytes: Uint8Array,
  { type, into, fill, maxBytes }: OpenOptions & DecodeOptions,
): TypedArray | unknown[] | undefined {
  if (into !== undefined || fill !== undefined || maxBytes !== undefined) return undefined;
  if (getTypedArrayName(bytes) !== 'Uint8Array' || !hasSmallFrame(bytes)) return undefined;
  if (hasAppendSignature(bytes) || !isSingleFrameFile(bytes, bytes.length)) return undefined;
  const frame = readSmallFrame(bytes);
  return type === undefined || (isType(type) && type.name === frame.descriptor.type.name)
    ? readSmallValues(frame)
    : undefined;
}

export const returnsArray = (column: Column, into: TypedArray | undefined): boolean =>
  Column.getData(column).descriptor.container === Container.array && !into;

/** The values in the kind of array that was compressed, or in `into`. */
export function materializeValues(column: Column, options: DecodeOptions): TypedArray | unknown[] {
  if (!returnsArray(column, options.into)) return decodeNumbers(Column.getData(column), options);
  return options.fill === undefined ? column.toArray({ maxBytes: options.maxBytes }) : toFilledArray(column, options);
}
