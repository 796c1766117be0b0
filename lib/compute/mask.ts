import { formatValue } from '#platform';
import { allocateSpan, allocateUnzeroed } from '../addon/allocate.ts';
import { BitwiseOp, computeKernels } from '../addon/compute-kernels.ts';
import type { TypedArray } from '../addon/memory-kernels.ts';
import { withScratch } from '../addon/scratch.ts';
import { Span } from '../addon/span.ts';
import { createConstantBitmap } from '../arrays/nulls.ts';
import { BitmapSelection, type RangeSelection, type RowRange, selectRange } from '../arrays/selection.ts';
import { compareValues } from '../predicates/compare-values.ts';
import { createIntegerRange } from '../predicates/physical-predicate.ts';
import {
  allocateBitmap,
  combineBits,
  copyBitRange,
  countSetBits,
  getBitmapByteLength,
  invertBits,
  writeBits,
} from '../types/bitmaps.ts';
import { ROW_GROUP_ROWS } from '../types/limits.ts';
import { checkMaxBytes, resolveMaxBytes, type SizeLimitOptions } from '../types/max-bytes.ts';
import { getNumberType, NumericKind } from '../types/numbers.ts';
import { readOptions } from '../types/options.ts';
import { NEGATED_RESULTS, type PruneResult } from './prune.ts';

/** The rows that a mask sets in one of its ranges: some, all, or none (undefined). */
type MaskSelection = BitmapSelection | RangeSelection | undefined;

const getResult = (selection: MaskSelection): PruneResult =>
  selection ? (selection.kind === 'range' ? 'all' : 'some') : 'none';

function selectBits({ start, end }: RowRange, bits: Span): MaskSelection {
  const count = countSetBits(bits, end - start);
  if (count === 0) return undefined;
  return count === end - start ? selectRange(start, end) : new BitmapSelection(start, end, bits, count);
}

const getAlignedByteLength = ({ start, end }: RowRange): number => (getBitmapByteLength(end - start) + 7) & ~7;

/** `writeBitmap` is called only for the ranges whose result is 'some'. Their bitmaps share one allocation. */
export function createMask(
  ranges: readonly RowRange[],
  results: readonly PruneResult[],
  writeBitmap: (index: number, out: Span) => void,
): Mask {
  const byteLength = ranges.reduce(
    (sum, range, i) => (results[i] === 'some' ? sum + getAlignedByteLength(range) : sum),
    0,
  );
  const buffer = allocateSpan(1, byteLength);
  let byteOffset = 0;
  const selections = ranges.map((range, i) => {
    if (results[i] !== 'some') return results[i] === 'all' ? selectRange(range.start, range.end) : undefined;
    const bits = buffer.slice(byteOffset, byteOffset + getBitmapByteLength(range.end - range.start));
    byteOffset += getAlignedByteLength(range);
    withScratch(() => writeBitmap(i, bits));
    return selectBits(range, bits);
  });
  return new Mask(ranges, selections);
}

/** A set of the rows of a column. It is immutable, and takes no memory for row groups that are wholly set or clear. */
export class Mask {
  /** The number of rows, set or not. */
  readonly length: number;
  /** Consecutive, and each at most a row group long. */
  readonly #ranges: readonly RowRange[];
  readonly #selections: readonly MaskSelection[];

  /** @internal */
  constructor(ranges: readonly RowRange[], selections: readonly MaskSelection[]) {
    this.length = ranges.at(-1)?.end ?? 0;
    this.#ranges = ranges;
    this.#selections = selections;
  }

  /** The rows whose flag is truthy. */
  static from(flags: ArrayLike<unknown>): Mask {
    const type = getNumberType(flags);
    if (!Array.isArray(flags) && !type) {
      throw new TypeError(
        `Mask.from takes an Array or a typed array with a flag for each row, not ${formatValue(flags)}`,
      );
    }
    const { length } = flags;
    const integers = type && type.numericKind !== NumericKind.float && Span.of(flags as TypedArray);
    const ranges: RowRange[] = [];
    for (let start = 0; start < length; start += ROW_GROUP_ROWS)
      ranges.push({ start, end: Math.min(length, start + ROW_GROUP_ROWS) });
    return createMask(
      ranges,
      ranges.map(() => 'some'),
      (index, out) => {
        const { start, end } = ranges[index];
        if (integers) compareValues(integers.slice(start, end), createIntegerRange(integers.byteWidth, 0n, 0n, 1), out);
        else writeBits(out, end - start, (row) => !!flags[start + row]);
      },
    );
  }

  /** @internal The set rows in each of `ranges`, which must be consecutive and cover the mask. */
  static split(mask: Mask, ranges: readonly RowRange[]): MaskSelection[] {
    const rowCount = ranges.at(-1)?.end ?? 0;
    if (!(mask instanceof Mask))
      throw new TypeError(`Expected a Mask, from compare() or Mask.from(), not ${formatValue(mask)}`);
    if (mask.length !== rowCount)
      throw new RangeError(`The mask is for ${mask.length} rows, but there are ${rowCount}`);
    const ownRanges = mask.#ranges;
    let first = 0;
    return ranges.map((range) => {
      while (ownRanges[first].end <= range.start) first++;
      if (ownRanges[first].start === range.start && ownRanges[first].end === range.end) return mask.#selections[first];
      let last = first + 1;
      while (last < ownRanges.length && ownRanges[last].start < range.end) last++;
      return withScratch(() =>
        mergeSelections(ownRanges.slice(first, last), mask.#selections.slice(first, last), range),
      );
    });
  }

  count(): number {
    return this.#selections.reduce((sum, selection) => sum + (selection?.count ?? 0), 0);
  }

  /** The rows that are set, in ascending order. */
  indices(options?: SizeLimitOptions): Uint32Array<ArrayBuffer> {
    const { maxBytes } = readOptions('indices', options, ['maxBytes']);
    if (this.length > 2 ** 32) throw new RangeError('A Uint32Array cannot number more than 2 ** 32 rows; use a slice');
    const byteLength = 4 * this.count();
    const bitmapBytes = this.#selections.reduce(
      (sum, selection) => sum + (selection?.kind === 'bitmap' ? selection.bits.length : 0),
      0,
    );
    checkMaxBytes(byteLength, resolveMaxBytes(maxBytes, bitmapBytes));
    const indices = new Uint32Array(allocateUnzeroed(byteLength).buffer);
    let next = 0;
    for (const selection of this.#selections) {
      if (!selection) continue;
      const { start, end, count } = selection;
      if (selection.kind === 'range') for (let i = 0; i < count; i++) indices[next + i] = start + i;
      else
        computeKernels.listSetBits(
          end - start,
          count,
          start,
          selection.bits.array,
          selection.bits.byteOffset,
          indices,
          4 * next,
        );
      next += count;
    }
    return indices;
  }

  and(other: Mask): Mask {
    return this.#combine(other, BitwiseOp.and, 'none');
  }

  or(other: Mask): Mask {
    return this.#combine(other, BitwiseOp.or, 'all');
  }

  /** All other rows, null ones too. */
  not(): Mask {
    const results = this.#selections.map((selection) => NEGATED_RESULTS[getResult(selection)]);
    return createMask(this.#ranges, results, (index, out) => {
      const { bits, start, end } = this.#selections[index] as BitmapSelection;
      invertBits(bits, end - start, out);
    });
  }

  /** If either operand has the `absorbing` result in a range, the other does not matter there. */
  #combine(other: Mask, operator: BitwiseOp, absorbing: PruneResult): Mask {
    const left = this.#selections;
    const right = Mask.split(other, this.#ranges);
    const results = left.map((selection, i): PruneResult => {
      const a = getResult(selection);
      const b = getResult(right[i]);
      if (a === absorbing || b === absorbing) return absorbing;
      return a === b ? a : 'some';
    });
    return createMask(this.#ranges, results, (index, out) => {
      const [a, b = a] = [left[index], right[index]].filter((selection) => selection?.kind === 'bitmap');
      combineBits(operator, a.end - a.start, a.bits, b.bits, out);
    });
  }
}

/** The set rows in `target`, given the ranges that overlap it. May allocate scratch memory. */
function mergeSelections(
  ranges: readonly RowRange[],
  selections: readonly MaskSelection[],
  target: RowRange,
): MaskSelection {
  if (selections.every((selection) => !selection)) return undefined;
  if (selections.every((selection) => selection?.kind === 'range')) return selectRange(target.start, target.end);
  const out = allocateBitmap(target.end - target.start, allocateSpan);
  ranges.forEach(({ start, end }, i) => {
    const selection = selections[i];
    const { bits } = selection?.kind === 'bitmap' ? selection : createConstantBitmap(end - start, selection ? 1 : 0);
    const first = Math.max(start, target.start);
    const last = Math.min(end, target.end);
    copyBitRange(bits, first - start, last - start, out, first - target.start);
  });
  return selectBits(target, out);
}
