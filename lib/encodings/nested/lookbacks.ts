import type { TypedArray } from '../../addon/memory-kernels.ts';
import { nestedKernels } from '../../addon/nested-kernels.ts';
import { scratch } from '../../addon/scratch.ts';
import type { Span } from '../../addon/span.ts';
import type { SerializedField } from '../../arrays/array.ts';
import type { PhysicalArray } from '../../arrays/physical-array.ts';
import type { Type } from '../../types/type.ts';
import { type BitmapArray, parseBitmap } from '../bitmap.ts';
import type { LogicalArray, LogicalEncoding } from '../logical-array.ts';
import { createValueIndexError, DeduplicatedArray, getDeduplicatedType } from './deduplicated.ts';

/** A distance is one byte. */
export const LOOKBACK_VALUES = 256;

/** A row whose bit is clear has one of the last stored values: distance 0 is the very last. */
export class LookbacksArray extends DeduplicatedArray {
  override readonly encoding = lookbacks;
  /** Undefined if every row is new. */
  private readonly distances: PhysicalArray | undefined;

  constructor(type: Type, isNew: BitmapArray, values: LogicalArray, distances: PhysicalArray | undefined) {
    super(type, isNew, values);
    this.distances = distances;
  }

  protected getValueIndex(row: number): number {
    const { ranks } = this;
    const rank = ranks.rank(row);
    const valueIndex = ranks.get(row) ? rank : rank - 1 - (this.distances as PhysicalArray).get(row - rank);
    if (valueIndex < 0) throw createValueIndexError(lookbacks.id, row, valueIndex);
    return valueIndex;
  }

  protected getFirstValueIndex(start: number, rank: number): number {
    if (rank === 0 && !this.ranks.get(start)) throw createValueIndexError(lookbacks.id, start, -1);
    return Math.max(0, rank - LOOKBACK_VALUES);
  }

  protected expand(
    start: number,
    end: number,
    rank: number,
    elements: Span,
    out: TypedArray,
    byteOffset: number,
  ): void {
    const historyLength = Math.min(rank, LOOKBACK_VALUES);
    const count = end - start - (elements.length - historyLength);
    const mark = scratch.mark();
    const distances = scratch.allocate(1, count);
    if (count > 0) this.distances?.read(start - rank, start - rank + count, distances.array, distances.byteOffset);
    // biome-ignore format: an array and its offset belong together
    const isValid = nestedKernels.expandLookbacks(elements.byteWidth, start, end, this.ranks.words, 0,
      elements.length, elements.array, elements.byteOffset, historyLength,
      count, distances.array, distances.byteOffset, out, byteOffset);
    scratch.release(mark);
    if (isValid) return;
    // This throws for the invalid row, unless the bytes have changed again.
    for (let row = start; row < end; row++) this.getValueIndex(row);
    throw createValueIndexError(lookbacks.id, start, -1);
  }

  protected override listFields(): SerializedField[] {
    return this.distances ? [...super.listFields(), this.distances] : super.listFields();
  }
}

export const lookbacks: LogicalEncoding = {
  id: 'lanepack.lookbacks',
  tag: 38,
  repeatsValues: true,
  parse(reader, type, length) {
    const valueType = getDeduplicatedType(type, 'lookbacks');
    if (!valueType) return undefined;
    const valueCount = reader.readNumber(1, length, 'value count');
    const isNew = parseBitmap(reader, 'isNew', length);
    const values = reader.readArray('values', valueType, valueCount);
    const distances = valueCount < length ? reader.readPhysicalArray('distances', 1, length - valueCount) : undefined;
    return new LookbacksArray(type, isNew, values, distances);
  },
};
