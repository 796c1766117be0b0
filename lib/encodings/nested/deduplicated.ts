import type { TypedArray } from '../../addon/memory-kernels.ts';
import { scratch, withScratch } from '../../addon/scratch.ts';
import { type Allocator, Span } from '../../addon/span.ts';
import type { SerializedField } from '../../arrays/array.ts';
import type { CanonicalArray } from '../../arrays/canonical.ts';
import { countNulls } from '../../arrays/nulls.ts';
import { PrimitiveArray } from '../../arrays/physical-array.ts';
import { RankCursor, type RankSelect } from '../../arrays/rank-select.ts';
import { allocateIndices, getIndices, getSpacing, type IndexSelection, selectIndices } from '../../arrays/selection.ts';
import type { SizeModel } from '../../arrays/size-model.ts';
import type { CompiledPredicate } from '../../predicates/compiled-predicate.ts';
import { allocateBitmap, packBits, unpackBits } from '../../types/bitmaps.ts';
import { CodegenCache } from '../../types/codegen-cache.ts';
import { createCorruptionError } from '../../types/errors.ts';
import { ROW_GROUP_ROWS } from '../../types/limits.ts';
import { numberTypes, viewAsTypedArray } from '../../types/numbers.ts';
import type { Type } from '../../types/type.ts';
import { getPhysicalType, getValueType, stripLayout } from '../../types/type-parts.ts';
import { type BatchDecoder, createElementGetter, GrowableBuffer } from '../batch-decoder.ts';
import type { BitmapArray } from '../bitmap.ts';
import { LogicalArray, ROWS_PER_DECODE } from '../logical-array.ts';
import { createRankSelect } from './children.ts';

const getters = new CodegenCache(
  (valueIndices: GrowableBuffer<Int32Array>, values: BatchDecoder) => (index: number) =>
    values.get(valueIndices.array[index]),
);

function fillAscending(indices: Int32Array): Int32Array {
  for (let i = 0; i < indices.length; i++) indices[i] = i;
  return indices;
}

/** Returns the highest count. */
function countUses(valueIndices: Int32Array, useCounts: Int32Array): number {
  let maxCount = 0;
  for (let i = 0; i < valueIndices.length; i++) maxCount = Math.max(maxCount, ++useCounts[valueIndices[i]]);
  return maxCount;
}

/** An upper bound above this is refined, since a few such row groups would exceed the default `maxBytes`. */
const MAX_COARSE_BOUND = 256 << 20;

/** What Repeats and Lookbacks share: a set bit of `isNew` stores a value, and a clear one repeats a stored value. */
export abstract class DeduplicatedArray extends LogicalArray {
  protected readonly isNew: BitmapArray;
  protected readonly values: LogicalArray;
  private cachedRanks: RankSelect | undefined = undefined;

  constructor(type: Type, isNew: BitmapArray, values: LogicalArray) {
    super(type, isNew.length);
    this.isNew = isNew;
    this.values = values;
  }

  protected get ranks(): RankSelect {
    this.cachedRanks ??= createRankSelect('isNew', this.isNew, this.values.length);
    return this.cachedRanks;
  }

  /** The index in `values` of a row's value. */
  protected abstract getValueIndex(row: number): number;

  /** The lowest index in `values` that rows from `start` on may refer to. `rank` values are stored before `start`. */
  protected abstract getFirstValueIndex(start: number, rank: number): number;

  /** Writes an element for each row, given one for each value from the first value index to the rank of `end`. */
  protected abstract expand(
    start: number,
    end: number,
    rank: number,
    elements: Span,
    out: TypedArray,
    byteOffset: number,
  ): void;

  /** The values that rows `[start, end)` may refer to. */
  private getValueRange(start: number, end: number): [start: number, end: number] {
    return [this.getFirstValueIndex(start, this.ranks.rank(start)), this.ranks.rank(end)];
  }

  private expandToScratch(start: number, end: number, elements: Span): Span {
    const out = scratch.allocate(elements.byteWidth, end - start);
    this.expand(start, end, this.ranks.rank(start), elements, out.array, out.byteOffset);
    return out;
  }

  /** For each row, the index of its value within the value range, which has `valueCount` values. */
  private getRelativeIndices(start: number, end: number, valueCount: number): Int32Array {
    const indices = Span.of(fillAscending(allocateIndices(valueCount)));
    return viewAsTypedArray(this.expandToScratch(start, end, indices), numberTypes.i32);
  }

  get(row: number): unknown {
    return this.values.get(this.getValueIndex(row));
  }

  decode(start: number, end: number): CanonicalArray {
    const values = this.values.decode(...this.getValueRange(start, end));
    if (values.kind === 'numbers') return new PrimitiveArray(this.expandToScratch(start, end, values.values));
    return values.takeOrFill(this.getRelativeIndices(start, end, values.length));
  }

  /** Numbers are expanded directly. For anything else, their indices are. */
  createDecoder(allocate: Allocator): BatchDecoder {
    const { type, length } = this;
    const cursor = new RankCursor(this.ranks);
    const values = this.values.createDecoder(allocate);
    const physicalType = values.numbers && getPhysicalType(stripLayout(type));
    const out = new GrowableBuffer<TypedArray>(physicalType ?? numberTypes.i32, allocate);
    const indices = new GrowableBuffer(numberTypes.i32, allocate);
    const getElements = (count: number): TypedArray => {
      if (physicalType) return (values.numbers as GrowableBuffer).array;
      return count > indices.array.length ? fillAscending(indices.reserve(count)) : indices.array;
    };
    return {
      numbers: physicalType && out,
      get: physicalType
        ? createElementGetter(stripLayout(type), length, out)
        : getters.getFunction(type, length)(out as GrowableBuffer<Int32Array>, values),
      load: (start, end) => {
        const { from, to } = cursor.moveTo(start, end);
        const first = this.getFirstValueIndex(start, from);
        values.load(first, to);
        const elements = new Span(getElements(to - first), 0, physicalType?.byteWidth ?? 4, to - first);
        this.expand(start, end, from, elements, out.reserve(end - start), 0);
      },
    };
  }

  override countNulls(start: number, end: number): number {
    return this.values.countNulls ? countNulls(this.decode(start, end)) : 0;
  }

  override estimateVariableSize(start: number, end: number, maxBytes: number, model: SizeModel): number {
    const { values } = this;
    const isUniform = !values.estimateVariableSize || (values.type.kind === 'string' && !model.countsAllText);
    if (isUniform) return (end - start) * values.estimateSize(0, 1, maxBytes, model);
    let size = 0;
    for (let row = start; row < end && size <= maxBytes; row += ROW_GROUP_ROWS) {
      size += withScratch(() => this.estimateByUses(row, Math.min(end, row + ROW_GROUP_ROWS), maxBytes - size, model));
    }
    return size;
  }

  private estimateByUses(start: number, end: number, maxBytes: number, model: SizeModel): number {
    const [first, last] = this.getValueRange(start, end);
    const useCounts = allocateIndices(last - first).fill(0);
    const maxUses = countUses(this.getRelativeIndices(start, end, last - first), useCounts);
    const coarseBound = model.isUpperBound
      ? maxUses * this.values.estimateSize(first, last, maxBytes, model)
      : Infinity;
    if (coarseBound <= MAX_COARSE_BOUND) return coarseBound;
    let size = 0;
    for (let i = 0; i < useCounts.length && size <= maxBytes; i++) {
      if (useCounts[i] > 0) size += useCounts[i] * this.values.estimateSize(first + i, first + i + 1, maxBytes, model);
    }
    return size;
  }

  override take(selection: IndexSelection): CanonicalArray {
    if (getPhysicalType(getValueType(this.type)) && getSpacing(selection) <= ROWS_PER_DECODE)
      return super.take(selection);
    return this.values.take(selectIndices(getIndices(selection).map((row) => this.getValueIndex(row))));
  }

  /** Tests each stored value once. */
  override compare(predicate: CompiledPredicate, start: number, end: number, out: Span): void {
    const [first, last] = this.getValueRange(start, end);
    const matches = allocateBitmap(last - first);
    const flags = scratch.allocate(1, last - first);
    this.values.compare(predicate, first, last, matches);
    unpackBits(matches, flags);
    packBits(this.expandToScratch(start, end, flags), out);
  }

  protected override listFields(): SerializedField[] {
    return [this.values.length, this.isNew, this.values];
  }
}

/** The type of the stored values, if `type` forces this layout or is one for which the compressor may choose it. */
export function getDeduplicatedType(type: Type, layout: 'repeats' | 'lookbacks'): Type | undefined {
  if (type.kind === layout) return type.inner;
  return type.kind === 'list' || type.kind === 'map' ? type : undefined;
}

export const createValueIndexError = (id: string, row: number, valueIndex: number): Error =>
  createCorruptionError(`the value index of row ${row} of ${id} is ${valueIndex}, expected at least 0`);
