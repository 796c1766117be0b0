// Finds the first rows of a sort without sorting the others. The last row so far gives a threshold, and a comparison with
// it skips column chunks by their statistics and blocks by their bounds.

import { PrimitiveArray } from '../arrays/physical-array.ts';
import { findMatches } from '../compute/compare.ts';
import { getBounds } from '../compute/prune.ts';
import { createNumericArray } from '../encodings/numeric.ts';
import type { Key } from '../predicates/keys.ts';
import { createComparison } from '../predicates/predicate.ts';
import { type SortKey, sortRows } from '../query/sort.ts';
import type { ColumnChunk } from '../serde/row-group.ts';
import { ROW_GROUP_ROWS } from '../types/limits.ts';
import { NumericKind } from '../types/numbers.ts';
import { getPhysicalType, getValueType } from '../types/type-parts.ts';
import { type RowGroupSlice, sliceRange } from './slices.ts';
import { takeSlices } from './take.ts';

export interface ColumnSortKey extends SortKey {
  readonly slices: readonly RowGroupSlice[];
}

/** The rows that set the first threshold. Each later range has a few times as many as all before it. */
const [FIRST_RANGE_ROWS, RANGE_GROWTH] = [512, 16];

const isComparable = (value: unknown): boolean =>
  value != null && !Number.isNaN(value instanceof Date ? value.getTime() : value);

interface Threshold {
  readonly row: number;
  readonly value: unknown;
}

interface BoundedSlice {
  readonly slice: RowGroupSlice;
  /** No row of the slice sorts before it, unless it is NaN. */
  readonly bound: Key;
}

/** The slices by their bounds, which puts those that promise the first rows first. Undefined without statistics. */
function orderByBounds({ slices, isDescending }: ColumnSortKey): BoundedSlice[] | undefined {
  const bounded: BoundedSlice[] = [];
  for (const slice of slices) {
    const { chunk } = slice.view;
    const statistics = chunk?.statistics;
    const bounds = statistics && getBounds(statistics, chunk.type);
    if (!bounds) return undefined;
    bounded.push({ slice, bound: isDescending ? bounds.max : bounds.min });
  }
  const sign = isDescending ? -1 : 1;
  return bounded.sort((a, b) => sign * (+(a.bound > b.bound) - +(a.bound < b.bound)));
}

/** The bound of numbers is a value of its column chunk, so at least `limit` rows reach the `limit`th bound. */
function findFirstThreshold(
  ordered: readonly BoundedSlice[],
  key: ColumnSortKey,
  limit: number,
): Threshold | undefined {
  const type = getValueType(key.type);
  const byteWidth = getPhysicalType(type)?.byteWidth;
  if (!byteWidth || ordered.some(({ bound }) => Number.isNaN(bound))) return undefined;
  const wholeSlices = ordered.filter(({ slice: { view, start, end } }) => end - start === view.rowGroup.length);
  const chunks = wholeSlices.map(({ slice }) => slice.view.chunk as ColumnChunk);
  const statistics = chunks.filter((chunk) => chunk.statistics?.nullCount !== chunk.length)[limit - 1]?.statistics;
  if (!statistics) return undefined;
  const bound = statistics[key.isDescending ? 'max' : 'min'].reinterpret(byteWidth, 1);
  const value = createNumericArray(type, new PrimitiveArray(bound)).get(0);
  return isComparable(value) ? { row: Infinity, value } : undefined;
}

class TopRows {
  /** The best rows so far in their sorted order, and then the candidates since. */
  private rows: number[] = [];
  /** The last of the best rows, and its first key. Undefined while any row may be among the first. */
  private threshold: Threshold | undefined;
  private readonly keys: readonly ColumnSortKey[];
  private readonly limit: number;

  constructor(keys: readonly ColumnSortKey[], limit: number, threshold: Threshold | undefined) {
    this.threshold = threshold;
    this.keys = keys;
    this.limit = limit;
  }

  addRange(range: RowGroupSlice): void {
    const { rows, threshold } = this;
    const { offset, start, end } = range;
    if (threshold)
      for (const row of this.findCandidates(range, threshold.row, threshold.value)) rows.push(offset + row);
    else for (let row = 0; row < end - start; row++) rows.push(offset + row);
    // A selection takes time for each slice too, so it needs as many candidates to stay linear.
    if (rows.length >= 2 * this.limit + this.keys[0].slices.length - 1) this.selectBest();
  }

  private findCandidates(range: RowGroupSlice, thresholdRow: number, value: unknown): Uint32Array {
    const [{ type, isDescending }] = this.keys;
    // With one key, a later row loses a tie. The same instant in another zone is no tie.
    const includesTies =
      this.keys.length > 1 || range.offset < thresholdRow || getValueType(type).kind === 'zonedDateTime';
    const hasNaN = getPhysicalType(getValueType(type))?.numericKind === NumericKind.float;
    // A NaN sorts above every number, and only a negated comparison matches it.
    const predicate =
      isDescending && hasNaN
        ? { ...createComparison(type, includesTies ? '<' : '<=', value), negated: true }
        : createComparison(type, `${isDescending ? '>' : '<'}${includesTies ? '=' : ''}`, value);
    return findMatches(type, [{ ...range, offset: 0 }], predicate).indices();
  }

  /** Keeps only the best rows, and returns them. */
  selectBest(): number[] {
    const candidates = Float64Array.from(this.rows).sort();
    const keys = this.keys.map((key) => ({ ...key, slices: takeSlices(key.slices, candidates) }));
    const order = sortRows(keys, candidates.length, Infinity).subarray(0, this.limit);
    this.rows = Array.from(order, (index) => candidates[index]);
    if (order.length < this.limit) return this.rows;
    const [{ view, start }] = sliceRange(keys[0].slices, order[this.limit - 1], order[this.limit - 1] + 1);
    const value = view.array.get(start);
    this.threshold = isComparable(value) ? { row: this.rows[this.limit - 1], value } : undefined;
    return this.rows;
  }
}

/** The indices of the first `limit` rows, of which there is at least one, in the order that `sortRows` gives. */
export function findTopRows(keys: readonly ColumnSortKey[], limit: number): number[] {
  const ordered = orderByBounds(keys[0]);
  const top = new TopRows(keys, limit, ordered && findFirstThreshold(ordered, keys[0], limit));
  let rangeRows = Math.max(FIRST_RANGE_ROWS, 2 * limit);
  for (const { view, start, end, offset } of ordered?.map(({ slice }) => slice) ?? keys[0].slices) {
    for (let row = start, rangeEnd = start; row < end; row = rangeEnd) {
      rangeEnd = Math.min(end, row + rangeRows);
      top.addRange({ view, start: row, end: rangeEnd, offset: offset + row - start });
      rangeRows = Math.min(RANGE_GROWTH * rangeRows, ROW_GROUP_ROWS);
    }
  }
  return top.selectBest();
}
