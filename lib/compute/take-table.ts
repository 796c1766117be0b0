// Takes a large share of a column. It is decoded once into tables, and the indices become dictionary codes into them.

import { allocateSpan } from '../addon/allocate.ts';
import { numericKernels } from '../addon/numeric-kernels.ts';
import { withScratch } from '../addon/scratch.ts';
import type { ByteWidth, Span } from '../addon/span.ts';
import { concatArrays } from '../arrays/concat.ts';
import { findMinMax } from '../arrays/min-max.ts';
import { decodeValues, type PhysicalArray, PrimitiveArray } from '../arrays/physical-array.ts';
import type { RowRange } from '../arrays/selection.ts';
import { filterValues } from '../arrays/take.ts';
import { BitmapArray } from '../encodings/bitmap.ts';
import { CachedChild } from '../encodings/cached-child.ts';
import { DictionaryArray } from '../encodings/dictionary.ts';
import type { LogicalArray } from '../encodings/logical-array.ts';
import { MaskedArray } from '../encodings/masked.ts';
import { NullArray, OptionsArray } from '../encodings/nested/options.ts';
import { createNumericArray, NumericArray } from '../encodings/numeric.ts';
import { TextDictionaryArray } from '../encodings/text/dictionary.ts';
import type { TextArray } from '../encodings/text/text-array.ts';
import { allocateBitmap, countSetBits, listSetBits, packBits, unpackBits } from '../types/bitmaps.ts';
import { createDictionaryCodeError } from '../types/errors.ts';
import { ROW_GROUP_BYTES } from '../types/limits.ts';
import { NumericKind, viewAsBytes } from '../types/numbers.ts';
import type { NullableType, OptionalType, Type } from '../types/type.ts';
import { hasNullSlots } from '../types/type-parts.ts';
import { toOwnedArray } from './filter.ts';

export interface ArraySlice<A = LogicalArray> extends RowRange {
  readonly array: A;
}

/** Takes at least one u32 index into the concatenated slices. It retains `indices`, and may allocate scratch memory. */
export type TakeFunction<Result = LogicalArray> = (indices: Span) => Result;

const areAllOf = <A extends LogicalArray>(
  slices: readonly ArraySlice[],
  arrayClass: new (...args: never[]) => A,
): slices is ArraySlice<A>[] => slices.every(({ array }) => array instanceof arrayClass);

/** `writeSlice` fills the table with an element for each row of a slice. */
function createTable<A>(
  slices: readonly ArraySlice<A>[],
  byteWidth: ByteWidth,
  writeSlice: (slice: ArraySlice<A>, out: Span) => void,
): TakeFunction<PhysicalArray> {
  const table = allocateSpan(
    byteWidth,
    slices.reduce((sum, { start, end }) => sum + end - start, 0),
  );
  let row = 0;
  for (const slice of slices) {
    const out = table.slice(row, row + slice.end - slice.start);
    withScratch(() => writeSlice(slice, out));
    row += out.length;
  }
  const entries = new CachedChild(new PrimitiveArray(table));
  return (indices) => new DictionaryArray(entries, new PrimitiveArray(indices));
}

/** A bitmap, or one value for all of its rows. */
type BitmapSlice = ArraySlice<BitmapArray | boolean>;

function createBitmapTake(slices: readonly BitmapSlice[]): TakeFunction<BitmapArray> {
  const takeFlags = createTable(slices, 1, ({ array, start, end }, out) => {
    if (typeof array === 'boolean') viewAsBytes(out).fill(+array);
    else unpackBits(array.decode(start, end).bits, out);
  });
  return (indices) => {
    const bits = allocateBitmap(indices.length, allocateSpan);
    packBits(decodeValues(takeFlags(indices), 0, indices.length), bits);
    return BitmapArray.wrap(indices.length, bits);
  };
}

/** Each row group of the result creates strings for all entries, which must cost less than one for each row. */
const MAX_ENTRIES = 32_768;

function createDictionaryTake(
  slices: readonly ArraySlice<TextDictionaryArray>[],
  type: Type,
): TakeFunction | undefined {
  const dictionaries = [];
  let entryCount = 0;
  let byteLength = 0;
  for (const { array } of slices) {
    const dictionary = array.entries.decode(0, array.entries.length);
    entryCount += dictionary.length;
    byteLength += dictionary.data.length;
    if (entryCount > MAX_ENTRIES || byteLength > ROW_GROUP_BYTES) return undefined;
    dictionaries.push(dictionary);
  }
  const entries = toOwnedArray(concatArrays(dictionaries, type), type) as TextArray;
  const firstCode = Uint32Array.of(0);
  const takeCodes = createTable(slices, 4, ({ array, start, end }, out) => {
    array.codes.read(start, end, out.array, out.byteOffset);
    const maxCode = findMinMax(out, NumericKind.unsigned).get(1) >>> 0;
    if (maxCode >= array.entries.length) throw createDictionaryCodeError(maxCode, array.entries.length);
    numericKernels.applyReferences(
      4,
      0,
      end - start,
      0,
      0,
      firstCode,
      0,
      out.array,
      out.byteOffset,
      out.array,
      out.byteOffset,
    );
    firstCode[0] += array.entries.length;
  });
  return (indices) => new TextDictionaryArray(entries, takeCodes(indices));
}

function createMaskedTake(slices: readonly ArraySlice[], type: NullableType): TakeFunction | undefined {
  const masked = slices.map(({ array }) => (array instanceof MaskedArray ? array : undefined));
  const takeValues = createTableTake(
    slices.map((slice, i) => ({ ...slice, array: masked[i]?.values ?? slice.array })),
    type.inner,
  );
  if (!takeValues || !masked.some(Boolean)) return takeValues;
  const takeValidity = createBitmapTake(slices.map((slice, i) => ({ ...slice, array: masked[i]?.validity ?? true })));
  return (indices) => new MaskedArray(type, takeValidity(indices), takeValues(indices));
}

/** The bitmap of the rows that have a value, and those values. */
function splitOptions(slice: ArraySlice, type: Type): { present: BitmapSlice; values?: ArraySlice } {
  const { array, start, end } = slice;
  const hasBitmap = array.type.kind === type.kind;
  if (!(hasBitmap && array instanceof OptionsArray)) {
    const isPresent = !(hasBitmap && array instanceof NullArray);
    return { present: { ...slice, array: isPresent }, values: isPresent ? slice : undefined };
  }
  const values = { array: array.values, start: array.ranks.rank(start), end: array.ranks.rank(end) };
  return { present: { ...slice, array: array.present }, values: values.start < values.end ? values : undefined };
}

/** Numbers the present rows across all slices. The elements of other rows are unspecified. */
function createValueIndexTable(slices: readonly BitmapSlice[]): TakeFunction<PhysicalArray> {
  let next = 0;
  return createTable(slices, 4, ({ array, start, end }, { view, byteOffset, length }) => {
    if (array === false) return;
    const bits = array === true ? undefined : array.decode(start, end).bits;
    const rows = bits && listSetBits(bits, length, countSetBits(bits, length), 0);
    for (let i = 0; i < (rows?.length ?? length); i++)
      view.setInt32(byteOffset + 4 * (rows ? rows.get(i) : i), next++, true);
  });
}

function createOptionsTake(slices: readonly ArraySlice[], type: NullableType | OptionalType): TakeFunction | undefined {
  const splits = slices.map((slice) => splitOptions(slice, type));
  const bitmaps = splits.map(({ present }) => present);
  const values = splits.flatMap((split) => split.values ?? []);
  const takeValues = values.length > 0 ? createTableTake(values, type.inner) : undefined;
  if (!takeValues) return undefined;
  const takePresent = createBitmapTake(bitmaps);
  const takeValueIndices = createValueIndexTable(bitmaps);
  return (indices) => {
    const { length } = indices;
    const present = takePresent(indices);
    const { bits } = present.decode(0, length);
    const valueIndices = allocateSpan(4, countSetBits(bits, length));
    if (valueIndices.length === 0) return new NullArray(type, length);
    filterValues(
      decodeValues(takeValueIndices(indices), 0, length),
      bits,
      valueIndices.length,
      valueIndices.array,
      valueIndices.byteOffset,
    );
    return new OptionsArray(type, present, takeValues(valueIndices));
  };
}

/** Undefined unless all slices are numbers, booleans or small dictionaries. May allocate scratch memory. */
export function createTableTake(slices: readonly ArraySlice[], type: Type): TakeFunction | undefined {
  if (type.kind === 'nullable' && hasNullSlots(type.inner)) return createMaskedTake(slices, type);
  if (type.kind === 'nullable' || type.kind === 'optional') return createOptionsTake(slices, type);
  if (areAllOf(slices, TextDictionaryArray) && !('inner' in type)) return createDictionaryTake(slices, type);
  if (areAllOf(slices, BitmapArray)) return createBitmapTake(slices);
  if (!areAllOf(slices, NumericArray)) return undefined;
  const first = slices[0].array;
  const takeNumbers = createTable(slices, first.physicalType.byteWidth, ({ array, start, end }, out) =>
    array.physical.read(start, end, out.array, out.byteOffset),
  );
  return (indices) => createNumericArray(first.type, takeNumbers(indices));
}
