import { BitwiseOp } from '../addon/compute-kernels.ts';
import { scratch } from '../addon/scratch.ts';
import type { Allocator, Span } from '../addon/span.ts';
import type { SerializedField } from '../arrays/array.ts';
import { CanonicalMaskedArray } from '../arrays/canonical.ts';
import { countTrue, fillNulls } from '../arrays/nulls.ts';
import type { BitmapSelection, IndexSelection } from '../arrays/selection.ts';
import type { SizeModel } from '../arrays/size-model.ts';
import type { SumAccumulator } from '../arrays/sum-accumulator.ts';
import type { CompiledPredicate } from '../predicates/compiled-predicate.ts';
import { combineBits } from '../types/bitmaps.ts';
import { CodegenCache } from '../types/codegen-cache.ts';
import type { NullableType } from '../types/type.ts';
import type { BatchDecoder, GrowableBuffer } from './batch-decoder.ts';
import { type BitmapArray, parseBitmap } from './bitmap.ts';
import { type FilterChild, LogicalArray, type LogicalEncoding } from './logical-array.ts';
import { NumericArray } from './numeric.ts';

const getters = new CodegenCache(
  (validity: GrowableBuffer<Uint8Array>, values: BatchDecoder) => (index: number) =>
    (validity.array[index >>> 3] >>> (index & 7)) & 1 ? values.get(index) : null,
);

/** Row `i` is `values[i]` if its bit of `validity` is set, and otherwise null. */
export class MaskedArray extends LogicalArray {
  declare readonly type: NullableType;
  override readonly encoding = masked;
  readonly validity: BitmapArray;
  readonly values: LogicalArray;

  constructor(type: NullableType, validity: BitmapArray, values: LogicalArray) {
    super(type, values.length);
    this.validity = validity;
    this.values = values;
  }

  get(row: number): unknown {
    return this.validity.get(row) ? this.values.get(row) : null;
  }

  decode(start: number, end: number): CanonicalMaskedArray {
    return new CanonicalMaskedArray(this.validity.decode(start, end), this.values.decode(start, end));
  }

  createDecoder(allocate: Allocator): BatchDecoder {
    const validity = this.validity.createDecoder(allocate);
    const values = this.values.createDecoder(allocate);
    return {
      numbers: values.numbers,
      validity: validity.bitmap,
      get: getters.getFunction(this.type, this.length)(validity.bitmap, values),
      load(start, end) {
        validity.load(start, end);
        values.load(start, end);
      },
    };
  }

  override countNulls(start: number, end: number): number {
    return end - start - countTrue(this.validity.decode(start, end));
  }

  override estimateVariableSize(start: number, end: number, maxBytes: number, model: SizeModel): number {
    return this.values.estimateSize(start, end, maxBytes, model);
  }

  override take(selection: IndexSelection): CanonicalMaskedArray {
    return new CanonicalMaskedArray(this.validity.take(selection), this.values.take(selection));
  }

  override filter(selection: BitmapSelection, filterChild: FilterChild): MaskedArray {
    return new MaskedArray(this.type, this.validity.filter(selection), filterChild(this.values, selection));
  }

  override compare(predicate: CompiledPredicate, start: number, end: number, out: Span): void {
    this.values.compare(predicate, start, end, out);
    combineBits(BitwiseOp.and, end - start, out, this.validity.decode(start, end).bits, out);
  }

  /** Zeroing the nulls among integers is faster than removing them. */
  override sum(accumulator: SumAccumulator, start: number, end: number): void {
    if (accumulator.isFloat || !(this.values instanceof NumericArray)) {
      super.sum(accumulator, start, end);
      return;
    }
    const validity = this.validity.decode(start, end);
    const { physical } = this.values;
    const values = scratch.allocate(physical.byteWidth, end - start);
    physical.read(start, end, values.array, values.byteOffset);
    fillNulls(validity, values.byteWidth, values.array, values.byteOffset);
    accumulator.add(values);
    accumulator.count -= end - start - countTrue(validity);
  }

  protected override listFields(): SerializedField[] {
    return [this.validity, this.values];
  }
}

export const masked: LogicalEncoding = {
  id: 'lanepack.masked',
  tag: 19,
  parse(reader, type, length) {
    if (type.kind !== 'nullable') return undefined;
    const validity = parseBitmap(reader, 'validity', length);
    return new MaskedArray(type, validity, reader.readArray('values', type.inner, length));
  },
};

/** The numbers and the validity bitmap of an array of plain or nullable numbers that has a slot for every row. */
export function splitValidity(array: LogicalArray): { numbers?: NumericArray; validity?: BitmapArray } {
  const isMasked = array instanceof MaskedArray;
  const values = isMasked ? array.values : array;
  return {
    numbers: values instanceof NumericArray ? values : undefined,
    validity: isMasked ? array.validity : undefined,
  };
}
