import { type Allocator, Span } from '../../addon/span.ts';
import type { SerializedField } from '../../arrays/array.ts';
import { BooleanArray, CanonicalOptionsArray } from '../../arrays/canonical.ts';
import { createEmptyArray } from '../../arrays/empty.ts';
import { createConstantBitmap } from '../../arrays/nulls.ts';
import { RankCursor, type RankSelect } from '../../arrays/rank-select.ts';
import {
  allocateIndices,
  BitmapSelection,
  getIndices,
  type IndexSelection,
  selectIndices,
} from '../../arrays/selection.ts';
import type { SizeModel } from '../../arrays/size-model.ts';
import type { SumAccumulator } from '../../arrays/sum-accumulator.ts';
import type { CompiledPredicate } from '../../predicates/compiled-predicate.ts';
import {
  allocateBitmap,
  countSetBits,
  depositBits,
  extractBits,
  getBitmapByteLength,
  writeBits,
} from '../../types/bitmaps.ts';
import { CodegenCache } from '../../types/codegen-cache.ts';
import { numberTypes } from '../../types/numbers.ts';
import type { NullableType, OptionalType, Type } from '../../types/type.ts';
import { hasNullSlots } from '../../types/type-parts.ts';
import { type BatchDecoder, GrowableBuffer } from '../batch-decoder.ts';
import { BitmapArray, parseBitmap } from '../bitmap.ts';
import { type FilterChild, LogicalArray, type LogicalEncoding } from '../logical-array.ts';
import { createRankSelect, decodeChild } from './children.ts';

type MissingType = NullableType | OptionalType;

/** Nulls among numbers and booleans always have slots, which readers rely on. */
const mayOmitSlots = (type: Type): type is MissingType =>
  type.kind === 'optional' || (type.kind === 'nullable' && !hasNullSlots(type.inner));

const getMissingValue = (type: MissingType): null | undefined => (type.kind === 'nullable' ? null : undefined);

const getters = new CodegenCache(
  (valueIndices: GrowableBuffer<Int32Array>, values: BatchDecoder, missing: unknown) => (index: number) => {
    const valueIndex = valueIndices.array[index];
    return valueIndex < 0 ? missing : values.get(valueIndex);
  },
);

/** Numbers the set bits of rows `[start, end)` from zero, and gives the others -1. */
function writeValueIndices(bitmap: Int32Array, start: number, end: number, out: Int32Array): void {
  let next = 0;
  for (let row = start; row < end; row++) {
    const bit = (bitmap[row >>> 5] >>> row) & 1;
    out[row - start] = next | (bit - 1);
    next += bit;
  }
}

/** A bit per row says whether it has a value, and only those values are stored. */
export class OptionsArray extends LogicalArray {
  declare readonly type: MissingType;
  override readonly encoding = options;
  readonly values: LogicalArray;
  /** To read it, use `present`. */
  readonly storedBitmap: BitmapArray;
  private readonly missing: null | undefined;
  private cachedRanks: RankSelect | undefined = undefined;

  constructor(type: MissingType, present: BitmapArray, values: LogicalArray) {
    super(type, present.length);
    this.values = values;
    this.storedBitmap = present;
    this.missing = getMissingValue(type);
  }

  /** Maps a row to its index in `values`. */
  get ranks(): RankSelect {
    this.cachedRanks ??= createRankSelect('present', this.storedBitmap, this.values.length);
    return this.cachedRanks;
  }

  /** From the copy that was counted: bytes that change later could set more bits than there are values. */
  get present(): BitmapArray {
    return BitmapArray.wrap(this.length, new Span(this.ranks.words, 0, 1, getBitmapByteLength(this.length)));
  }

  get(row: number): unknown {
    const { ranks } = this;
    return ranks.get(row) ? this.values.get(ranks.rank(row)) : this.missing;
  }

  decode(start: number, end: number): CanonicalOptionsArray {
    const values = decodeChild(this.values, this.type.inner, this.ranks.rank(start), this.ranks.rank(end));
    return new CanonicalOptionsArray(this.present.decode(start, end), values);
  }

  createDecoder(allocate: Allocator): BatchDecoder {
    const cursor = new RankCursor(this.ranks);
    const valueIndices = new GrowableBuffer(numberTypes.i32, allocate);
    const values = this.values.createDecoder(allocate);
    return {
      get: getters.getFunction(this.type, this.length)(valueIndices, values, this.missing),
      load(start, end) {
        const { from, to } = cursor.moveTo(start, end);
        if (from < to) values.load(from, to);
        writeValueIndices(cursor.bits.words, start, end, valueIndices.reserve(end - start));
      },
    };
  }

  override countNulls(start: number, end: number): number {
    const valueStart = this.ranks.rank(start);
    const valueEnd = this.ranks.rank(end);
    const innerCount = valueStart < valueEnd ? (this.values.countNulls?.(valueStart, valueEnd) ?? 0) : 0;
    return end - start - (valueEnd - valueStart) + innerCount;
  }

  override estimateVariableSize(start: number, end: number, maxBytes: number, model: SizeModel): number {
    return end - start + this.values.estimateSize(this.ranks.rank(start), this.ranks.rank(end), maxBytes, model);
  }

  override take(selection: IndexSelection): CanonicalOptionsArray {
    const { ranks } = this;
    const { count } = selection;
    const rows = getIndices(selection);
    const present = allocateBitmap(count);
    const valueIndices = allocateIndices(count);
    let valueCount = 0;
    writeBits(present, count, (i) => {
      if (!ranks.get(rows[i])) return false;
      valueIndices[valueCount++] = ranks.rank(rows[i]);
      return true;
    });
    const values =
      valueCount > 0
        ? this.values.take(selectIndices(valueIndices.subarray(0, valueCount)))
        : createEmptyArray(this.type.inner);
    return new CanonicalOptionsArray(new BooleanArray(count, present), values);
  }

  override filter(selection: BitmapSelection, filterChild: FilterChild): LogicalArray {
    const { start, end } = selection;
    const { present, type } = this;
    const valueStart = this.ranks.rank(start);
    const valueEnd = this.ranks.rank(end);
    const selected = extractBits(selection.bits, present.decode(start, end).bits, end - start, valueEnd - valueStart);
    const count = countSetBits(selected, valueEnd - valueStart);
    if (count === 0) return new NullArray(type, selection.count);
    const values = filterChild(this.values, new BitmapSelection(valueStart, valueEnd, selected, count));
    return new OptionsArray(type, present.filter(selection), values);
  }

  override compare(predicate: CompiledPredicate, start: number, end: number, out: Span): void {
    const valueStart = this.ranks.rank(start);
    const valueEnd = this.ranks.rank(end);
    const matches = allocateBitmap(valueEnd - valueStart);
    if (valueStart < valueEnd) this.values.compare(predicate, valueStart, valueEnd, matches);
    depositBits(this.present.decode(start, end).bits, end - start, matches, valueEnd - valueStart, out);
  }

  override sum(accumulator: SumAccumulator, start: number, end: number): void {
    const valueStart = this.ranks.rank(start);
    const valueEnd = this.ranks.rank(end);
    if (valueStart < valueEnd) this.values.sum(accumulator, valueStart, valueEnd);
  }

  protected override listFields(): SerializedField[] {
    return [this.values.length, this.storedBitmap, this.values];
  }
}

export const options: LogicalEncoding = {
  id: 'lanepack.options',
  tag: 34,
  parse(reader, type, length) {
    if (!mayOmitSlots(type)) return undefined;
    const valueCount = reader.readNumber(1, length, 'value count');
    const present = parseBitmap(reader, 'present', length);
    return new OptionsArray(type, present, reader.readPresentValues(type.inner, valueCount, present));
  },
};

/** Every row is null, or every row is absent. */
export class NullArray extends LogicalArray {
  declare readonly type: MissingType;
  override readonly encoding = nulls;

  get(): unknown {
    return getMissingValue(this.type);
  }

  decode(start: number, end: number): CanonicalOptionsArray {
    return new CanonicalOptionsArray(createConstantBitmap(end - start, 0), createEmptyArray(this.type.inner));
  }

  createDecoder(): BatchDecoder {
    const missing = getMissingValue(this.type);
    return { load() {}, get: () => missing };
  }

  override countNulls(start: number, end: number): number {
    return end - start;
  }

  protected override listFields(): SerializedField[] {
    return [];
  }
}

export const nulls: LogicalEncoding = {
  id: 'lanepack.null',
  tag: 35,
  parse: (_reader, type, length) => (mayOmitSlots(type) ? new NullArray(type, length) : undefined),
};
