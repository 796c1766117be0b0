// Arrays that have a logical type, and so can produce JS values.

import { allocateScratch, scratch, withScratch } from '../addon/scratch.ts';
import type { Allocator, Span } from '../addon/span.ts';
import { EncodedArray, type Encoding } from '../arrays/array.ts';
import type { CanonicalArray } from '../arrays/canonical.ts';
import { concatArrays } from '../arrays/concat.ts';
import type { PhysicalFieldReader } from '../arrays/physical-array.ts';
import {
  type BitmapSelection,
  getIndices,
  getSpacing,
  type IndexSelection,
  rebaseSelection,
} from '../arrays/selection.ts';
import type { SizeEstimator, SizeModel } from '../arrays/size-model.ts';
import { type CompiledPredicate, IS_VALID } from '../predicates/compiled-predicate.ts';
import { allocateBitmap, copyBitRange, fillBits, writeBits } from '../types/bitmaps.ts';
import { createCorruptionError } from '../types/errors.ts';
import { getValueFactory } from '../types/stored-values.ts';
import type { Type } from '../types/type.ts';
import { getPhysicalType } from '../types/type-parts.ts';
import { BATCH_ROWS, type BatchDecoder, getBatchEnd, getValueCopier } from './batch-decoder.ts';

/** Decoding one row alone costs about as much as decoding this many in bulk. */
export const ROWS_PER_DECODE = 128;

/** Filters a child, with the fallback for encodings that have no `filter`. */
export type FilterChild = (child: LogicalArray, selection: BitmapSelection) => LogicalArray;

export abstract class LogicalArray extends EncodedArray<CanonicalArray> {
  /** An array with no nulls may have the inner type of a nullable column. */
  readonly type: Type;
  readonly length: number;

  constructor(type: Type, length: number) {
    super();
    this.type = type;
    this.length = length;
  }

  abstract get(row: number): unknown;

  /** For reading rows in order. The decoder's buffers come from `allocate`. */
  abstract createDecoder(allocate: Allocator): BatchDecoder;

  /** The number of rows that are null or absent. An array without this method has none. */
  countNulls?(start: number, end: number): number;

  /** The selected rows, still encoded. Call `filterArray`, which has the fallback. */
  filter?(selection: BitmapSelection, filterChild: FilterChild): LogicalArray;

  /** `estimateSize` for rows that differ in size. */
  estimateVariableSize?(start: number, end: number, maxBytes: number, model: SizeModel): number;

  /** Writes rows `[start, end)` to `out` from `outIndex`, as JS values that stay valid. */
  readValues(start: number, end: number, out: unknown[], outIndex: number): void {
    const copy = getValueCopier(this.type, end - start);
    withScratch(() => {
      const decoder = this.createDecoder(allocateScratch);
      for (let row = start; row < end;) {
        const batchEnd = getBatchEnd(row, end, BATCH_ROWS);
        decoder.load(row, batchEnd);
        copy(decoder, batchEnd - row, out, outIndex + row - start);
        row = batchEnd;
      }
    });
  }

  /** The decoded size of rows `[start, end)`, which may be empty; see `SizeEstimator`. */
  estimateSize(start: number, end: number, maxBytes: number, model: SizeModel): number {
    const { type } = this;
    const minSize = (end - start) * model.minimum;
    if (start === end || minSize > maxBytes) return minSize;
    if (this.estimateVariableSize) return Math.max(minSize, this.estimateVariableSize(start, end, maxBytes, model));
    const rowSize = (getPhysicalType(type)?.byteWidth ?? 1) + (getValueFactory(type) ? model.boxed : 0);
    return Math.max(minSize, (end - start) * rowSize);
  }

  take(selection: IndexSelection): CanonicalArray {
    const { start, end } = selection;
    if (getSpacing(selection) <= ROWS_PER_DECODE) return this.decode(start, end).take(rebaseSelection(selection));
    const indices = getIndices(selection);
    const rows = new Array<CanonicalArray>(indices.length);
    // In ascending order, so that an array that caches one page expands each page once.
    for (const i of Array.from(indices.keys()).sort((a, b) => indices[a] - indices[b]))
      rows[i] = this.decode(indices[i], indices[i] + 1);
    return concatArrays(rows, this.type);
  }

  /** Decodes a batch at a time, because rows of text can be large. */
  override compare(predicate: CompiledPredicate, start: number, end: number, out: Span): void {
    if (predicate === IS_VALID && !this.countNulls) {
      fillBits(out, end - start, true);
      return;
    }
    const mark = scratch.mark();
    for (let row = start, batchEnd = start; row < end; row = batchEnd) {
      batchEnd = getBatchEnd(row, end, BATCH_ROWS);
      const bits = allocateBitmap(batchEnd - row);
      if (predicate.testValue) this.testValues(predicate.testValue, row, batchEnd, bits);
      else super.compare(predicate, row, batchEnd, bits);
      copyBitRange(bits, 0, batchEnd - row, out, row - start);
      scratch.release(mark);
    }
  }

  private testValues(testValue: (value: unknown) => boolean, start: number, end: number, out: Span): void {
    const values = new Array(end - start);
    this.readValues(start, end, values, 0);
    writeBits(out, end - start, (index) => testValue(values[index]));
  }
}

/** Unlike `estimateSize`, the estimator releases its scratch memory. */
export const createSizeEstimator =
  (array: LogicalArray, start: number, end: number): SizeEstimator =>
  (maxBytes, model) =>
    withScratch(() => array.estimateSize(start, end, maxBytes, model));

export interface FieldReader extends PhysicalFieldReader {
  readArray(name: string, type: Type, length: number): LogicalArray;
  /** A child that has only the rows whose bit is set in the bitmap `present`. */
  readPresentValues(type: Type, valueCount: number, present: LogicalArray): LogicalArray;
  /** Reads a size, and that many bytes of fields. `parse` may be put off until the result is first called. */
  readDeferred<T>(fieldName: string, parse: (reader: PhysicalFieldReader) => T): () => T;
}

export interface LogicalEncoding extends Encoding {
  /** Whether many rows may each decode to a copy of one value of a child. */
  readonly repeatsValues?: boolean;
  /** Returns undefined for a type that this encoding cannot hold. */
  parse(reader: FieldReader, type: Type, length: number): LogicalArray | undefined;
}

export const createChildEncodingError = (name: string, child: LogicalArray, expected: string): Error =>
  createCorruptionError(`the encoding of ${name} is ${child.encoding?.id}, expected ${expected}`);
