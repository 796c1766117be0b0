import type { TypedArray } from '../../addon/memory-kernels.ts';
import { numericKernels } from '../../addon/numeric-kernels.ts';
import { scratch } from '../../addon/scratch.ts';
import { Span } from '../../addon/span.ts';
import { BooleanArray, type CanonicalArray } from '../../arrays/canonical.ts';
import { concatArrays } from '../../arrays/concat.ts';
import { countTrue } from '../../arrays/nulls.ts';
import { PrimitiveArray } from '../../arrays/physical-array.ts';
import {
  allocateIndices,
  getIndices,
  type IndexSelection,
  type RangeSelection,
  selectIndicesIn,
} from '../../arrays/selection.ts';
import { getSetIndices, getValueIndices } from '../../arrays/take.ts';
import { allocateBitmap } from '../../types/bitmaps.ts';
import { createCorruptionError } from '../../types/errors.ts';
import { getNumberType, type NumberType, numberTypes, viewAsTypedArray } from '../../types/numbers.ts';
import type { Type } from '../../types/type.ts';

export type RowSelection = RangeSelection | IndexSelection;

/** `rows` comes from the input, and is validated. */
export function selectUntrustedIndices(rows: Int32Array | Float64Array): IndexSelection {
  const indices = allocateIndices(rows.length);
  let end = 0;
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i];
    if (row < 0 || row >= 2 ** 31)
      throw createCorruptionError(`a dictionary code or an offset is ${row}, expected 0 to ${2 ** 31 - 1}`);
    indices[i] = row;
    if (row >= end) end = row + 1;
  }
  return selectIndicesIn(0, end, Span.of(indices));
}

export const getRow = (rows: RowSelection, i: number): number =>
  rows.kind === 'range' ? rows.start + i : rows.indices.get(i);

export function checkBounds({ end }: RowSelection, length: number): void {
  if (!(end <= length))
    throw createCorruptionError(`an array or a buffer has ${length} elements, expected at least ${end}`);
}

/** The selected rows whose bit is set. */
export function filterSelection(rows: RowSelection, bits: BooleanArray): RowSelection {
  if (countTrue(bits) === rows.count) return rows;
  const indices = getSetIndices(bits);
  for (let i = 0; i < indices.length; i++) indices[i] = getRow(rows, indices[i]);
  return selectIndicesIn(0, rows.end, Span.of(indices));
}

export function takeBits(bitmap: TypedArray, bitOffset: number, rows: RowSelection): BooleanArray {
  checkBounds(rows, 8 * bitmap.byteLength - bitOffset);
  if (rows.kind === 'indices') {
    const indices = getIndices(rows);
    const source = new BooleanArray(bitOffset + rows.end, Span.of(bitmap));
    return source.takeOrFill(bitOffset === 0 ? indices : indices.map((row) => bitOffset + row));
  }
  const bits = allocateBitmap(rows.count);
  const first = bitOffset + rows.start;
  numericKernels.copyBits(first & 7, rows.count, bitmap, first >>> 3, bits.array, bits.byteOffset);
  return new BooleanArray(rows.count, bits);
}

/** `inner` has a bit for each set bit of `outer`. A row's bit is set where both are. */
export const intersectBits = (outer: BooleanArray, inner: BooleanArray): BooleanArray =>
  inner.length === outer.length ? inner : (inner.takeOrFill(getValueIndices(outer)) as BooleanArray);

export function takeNumbers(elements: TypedArray, rows: RowSelection): PrimitiveArray {
  checkBounds(rows, elements.length);
  const all = new PrimitiveArray(Span.of(elements));
  return rows.kind === 'range' ? all.slice(rows.start, rows.end) : all.take(rows);
}

/** The bytes of values that have `byteWidth` bytes each, whatever the element type of `values`. */
export function takeFixedWidthRows(values: TypedArray, byteWidth: number, rows: RowSelection): Span {
  const bytes = Span.of(values).reinterpret(1, values.byteLength);
  if (byteWidth > 0) checkBounds(rows, Math.floor(bytes.length / byteWidth));
  if (rows.kind === 'range') return bytes.slice(byteWidth * rows.start, byteWidth * rows.end);
  const taken = scratch.allocate(1, byteWidth * rows.count);
  const [indices, source, target] = [getIndices(rows), bytes.view, taken.view];
  for (let i = 0, to = taken.byteOffset; i < indices.length; i++) {
    let from = byteWidth * indices[i];
    const end = from + byteWidth;
    for (; from + 4 <= end; from += 4, to += 4) target.setInt32(to, source.getInt32(from, true), true);
    for (; from < end; from++, to++) target.setUint8(to, source.getUint8(from));
  }
  return taken;
}

export const allocateDoubles = (length: number): Float64Array =>
  viewAsTypedArray(scratch.allocate(8, length), numberTypes.f64);

/** Integers of any width as doubles, in scratch memory. Those above 2^53 are rounded. */
export function takeIntegers(integers: TypedArray, rows: RowSelection): Float64Array {
  const { values } = takeNumbers(integers, rows);
  const output = allocateDoubles(rows.count);
  if (values.byteWidth < 8) output.set(viewAsTypedArray(values, getNumberType(integers) as NumberType) as Int32Array);
  else {
    const halves = viewAsTypedArray(values.reinterpret(4, 2 * rows.count), numberTypes.i32);
    for (let i = 0; i < output.length; i++) output[i] = halves[2 * i + 1] * 2 ** 32 + (halves[2 * i] >>> 0);
  }
  return output;
}

/** Row `i` of the selection is row `rows[i]` of chunk `chunkIndices[i]`. */
export class ChunkedSelection {
  /** For each chunk, its selected rows in order of occurrence. */
  readonly selections: RowSelection[];
  private readonly positions: Int32Array;

  constructor(chunkCount: number, chunkIndices: Int32Array, rows: Float64Array) {
    const next = new Int32Array(chunkCount + 1);
    for (const chunkIndex of chunkIndices) next[chunkIndex + 1]++;
    for (let chunkIndex = 0; chunkIndex < chunkCount; chunkIndex++) next[chunkIndex + 1] += next[chunkIndex];
    const starts = next.slice();
    const sorted = new Float64Array(rows.length);
    this.positions = chunkIndices.map((chunkIndex) => next[chunkIndex]++);
    for (let i = 0; i < rows.length; i++) sorted[this.positions[i]] = rows[i];
    this.selections = Array.from({ length: chunkCount }, (_, i) =>
      selectUntrustedIndices(sorted.subarray(starts[i], starts[i + 1])),
    );
  }

  /** Reads from each chunk, and restores the order of the selection. */
  take<F extends CanonicalArray>(type: Type, read: (chunkIndex: number, rows: RowSelection) => F): F {
    const canonicals = this.selections.map((rows, chunkIndex) => read(chunkIndex, rows));
    return concatArrays(canonicals, type).takeOrFill(this.positions) as F;
  }
}
