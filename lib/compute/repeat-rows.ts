// Repeats rows by index instead of copying them, since a few large values could otherwise fill the memory.

import { allocateSpan } from '../addon/allocate.ts';
import { Span } from '../addon/span.ts';
import type { CanonicalArray } from '../arrays/canonical.ts';
import { PrimitiveArray } from '../arrays/physical-array.ts';
import {
  allocateIndices,
  type BitmapSelection,
  getIndices,
  type IndexSelection,
  selectIndices,
} from '../arrays/selection.ts';
import type { SizeModel } from '../arrays/size-model.ts';
import type { BatchDecoder } from '../encodings/batch-decoder.ts';
import { BitmapArray } from '../encodings/bitmap.ts';
import { LogicalArray } from '../encodings/logical-array.ts';
import { OptionsArray } from '../encodings/nested/options.ts';
import { StructArray } from '../encodings/nested/struct.ts';
import { TextDictionaryArray } from '../encodings/text/dictionary.ts';
import { TextArray } from '../encodings/text/text-array.ts';
import { allocateBitmap, writeBits } from '../types/bitmaps.ts';
import type { StructType } from '../types/type.ts';
import { toOwnedArray } from './filter.ts';

/** Row `i` is the list or the map `values[codes[i]]`. */
class RepeatedListArray extends LogicalArray {
  private readonly values: LogicalArray;
  private readonly codes: Int32Array;

  constructor(values: LogicalArray, codes: Int32Array) {
    super(values.type, codes.length);
    this.values = values;
    this.codes = codes;
  }

  get(row: number): unknown {
    return this.values.get(this.codes[row]);
  }

  decode(start: number, end: number): CanonicalArray {
    return this.values.take(selectIndices(this.codes.subarray(start, end)));
  }

  private takeCodes(selection: IndexSelection): Int32Array {
    return getIndices(selection).map((row) => this.codes[row]);
  }

  override take(selection: IndexSelection): CanonicalArray {
    return this.values.take(selectIndices(this.takeCodes(selection)));
  }

  override filter(selection: BitmapSelection): RepeatedListArray {
    return new RepeatedListArray(this.values, this.takeCodes(selection.toIndices()));
  }

  createDecoder(): BatchDecoder {
    let firstRow = 0;
    return {
      load(start) {
        firstRow = start;
      },
      get: (index) => this.get(firstRow + index),
    };
  }

  override estimateVariableSize(start: number, end: number, maxBytes: number, model: SizeModel): number {
    const sizes = new Map<number, number>();
    const estimateValue = (code: number): number => this.values.estimateSize(code, code + 1, maxBytes, model);
    let size = 0;
    for (let row = start; row < end && size <= maxBytes; row++)
      size += sizes.getOrInsertComputed(this.codes[row], estimateValue);
    return size;
  }
}

function repeatOptions({ type, ranks, values }: OptionsArray, codes: Int32Array): LogicalArray {
  const bits = allocateBitmap(codes.length, allocateSpan);
  writeBits(bits, codes.length, (row) => Boolean(ranks.get(codes[row])));
  const presentCodes = codes.filter((code) => ranks.get(code));
  const valueCodes = allocateIndices(presentCodes.length, allocateSpan);
  valueCodes.set(presentCodes.map((code) => ranks.rank(code)));
  return new OptionsArray(type, BitmapArray.wrap(codes.length, bits), repeatRows(values, valueCodes));
}

/**
 * Row `i` of the result is `values[codes[i]]`. `values` is a result of `toOwnedArray`, and each of its rows has a code.
 * The result retains both. May allocate scratch memory.
 */
export function repeatRows(values: LogicalArray, codes: Int32Array): LogicalArray {
  const { type } = values;
  if (values instanceof TextArray) return new TextDictionaryArray(values, new PrimitiveArray(Span.of(codes)));
  if (values instanceof OptionsArray) return repeatOptions(values, codes);
  if (values instanceof StructArray)
    return new StructArray(
      type as StructType,
      codes.length,
      values.fields.map((field) => repeatRows(field, codes)),
    );
  if (type.kind === 'list' || type.kind === 'map') return new RepeatedListArray(values, codes);
  return toOwnedArray(values.take(selectIndices(codes)), type);
}
