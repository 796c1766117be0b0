import type { TypedArray } from '../../addon/memory-kernels.ts';
import { nestedKernels } from '../../addon/nested-kernels.ts';
import type { Span } from '../../addon/span.ts';
import { parseBitmap } from '../bitmap.ts';
import type { LogicalEncoding } from '../logical-array.ts';
import { createValueIndexError, DeduplicatedArray, getDeduplicatedType } from './deduplicated.ts';

/** A row whose bit is clear has the value of the row before. */
export class RepeatsArray extends DeduplicatedArray {
  override readonly encoding = repeats;

  protected getValueIndex(row: number): number {
    const valueIndex = this.ranks.rank(row + 1) - 1;
    if (valueIndex < 0) throw createValueIndexError(repeats.id, row, valueIndex);
    return valueIndex;
  }

  protected getFirstValueIndex(start: number, rank: number): number {
    if (this.ranks.get(start)) return rank;
    if (rank === 0) throw createValueIndexError(repeats.id, start, -1);
    return rank - 1;
  }

  protected expand(
    start: number,
    end: number,
    _rank: number,
    elements: Span,
    out: TypedArray,
    byteOffset: number,
  ): void {
    // biome-ignore format: an array and its offset belong together
    nestedKernels.expandRepeats(elements.byteWidth, start, end, this.ranks.words, 0,
      elements.length, elements.array, elements.byteOffset, out, byteOffset);
  }
}

export const repeats: LogicalEncoding = {
  id: 'lanepack.repeats',
  tag: 37,
  repeatsValues: true,
  parse(reader, type, length) {
    const valueType = getDeduplicatedType(type, 'repeats');
    if (!valueType) return undefined;
    const valueCount = reader.readNumber(1, length, 'value count');
    const isNew = parseBitmap(reader, 'isNew', length);
    return new RepeatsArray(type, isNew, reader.readArray('values', valueType, valueCount));
  },
};
