import { scratch, withScratch } from '../addon/scratch.ts';
import type { ByteWidth, Span } from '../addon/span.ts';
import { findMinMax } from '../arrays/min-max.ts';
import type { LogicalArray } from '../encodings/logical-array.ts';
import { compilePredicate } from '../predicates/compile.ts';
import { IS_VALID } from '../predicates/compiled-predicate.ts';
import { createKeyGetter, getComparableType, type Key } from '../predicates/keys.ts';
import { createComparison } from '../predicates/predicate.ts';
import { allocateBitmap, countSetBits, listSetBits } from '../types/bitmaps.ts';
import { getJsTypeOfType } from '../types/js-type.ts';
import type { NumberType } from '../types/numbers.ts';
import { getValueFactory } from '../types/stored-values.ts';
import type { Type } from '../types/type.ts';
import { getPhysicalType, getValueType } from '../types/type-parts.ts';
import { createAggregateError } from './aggregate.ts';
import type { ChunkSlice } from './chunk-slice.ts';
import { pruneChunk, readNumber } from './prune.ts';

export type Extreme = 'min' | 'max';

/** Visits numbers that have the slice's minimum and maximum: its statistics, if it is a whole column chunk, or its values. */
function visitCandidates({ view, start, end }: ChunkSlice, byteWidth: ByteWidth, visit: (values: Span) => void): void {
  const statistics = view.chunk?.length === end - start ? view.chunk.statistics : undefined;
  if (statistics?.nullCount === end - start) return;
  if (statistics?.min.length === byteWidth && statistics.max.length === byteWidth) {
    visit(statistics.min.reinterpret(byteWidth, 1));
    visit(statistics.max.reinterpret(byteWidth, 1));
  } else {
    const values = view.array.decode(start, end).getValidNumbers();
    if (values) visit(values);
  }
}

/** Allocates scratch memory. */
function findExtremeNumber(type: NumberType, slices: readonly ChunkSlice[], extreme: Extreme): number | bigint | null {
  const bounds = scratch.allocate(type.byteWidth, 2);
  let hasBounds = false;
  const addValues = (values: Span): void => {
    findMinMax(values, type.numericKind, bounds, hasBounds);
    hasBounds = true;
  };
  for (const slice of slices) withScratch(() => visitCandidates(slice, type.byteWidth, addValues));
  if (!hasBounds) return null;
  const min = readNumber(bounds, type);
  const max = readNumber(bounds.slice(1, 2), type);
  if (Number.isNaN(min) || Number.isNaN(max)) return Number.NaN;
  return extreme === 'min' ? min : max;
}

/**
 * Each pass samples this many of the rows that beat the best value, which leaves about that fraction of them. Reading one
 * row of text can cost as much as comparing a hundred.
 */
const getSampleSize = (rowCount: number): number => Math.min(Math.max(rowCount >>> 8, 8), 128);

/** Finds the extreme of values that have no physical type by repeated comparison, which creates few JS values. */
class ExtremeSearch {
  best: unknown = null;
  private readonly type: Type;
  private readonly operator: '<' | '>';
  private readonly getKey: (value: unknown) => Key;

  constructor(type: Type, extreme: Extreme) {
    this.type = type;
    this.getKey = createKeyGetter(type);
    this.operator = extreme === 'min' ? '<' : '>';
  }

  addSlice({ view, start, end }: ChunkSlice): void {
    const { type } = this;
    const bits = allocateBitmap(end - start);
    const sampleSize = getSampleSize(end - start);
    for (let count = Infinity; count > sampleSize;) {
      const predicate = this.best === null ? undefined : createComparison(type, this.operator, this.best);
      if (predicate && pruneChunk(view.chunk, predicate) === 'none') return;
      view.array.compare(predicate ? compilePredicate(predicate, type) : IS_VALID, start, end, bits);
      count = countSetBits(bits, end - start);
      if (!this.sampleRows(view.array, listSetBits(bits, end - start, count, start), Math.min(sampleSize, count)))
        return;
    }
  }

  /** Reads evenly spaced rows, the first and the last included. Returns whether `best` changed. */
  private sampleRows(array: LogicalArray, rows: Span, sampleSize: number): boolean {
    const previous = this.best;
    for (let i = 0; i < sampleSize; i++) {
      const value = array.get(rows.get(i && Math.floor((i * (rows.length - 1)) / (sampleSize - 1))));
      if (this.best === null || this.isBetter(value)) this.best = value ?? null;
    }
    return this.best !== previous;
  }

  private isBetter(value: unknown): boolean {
    const [key, bestKey] = [this.getKey(value), this.getKey(this.best)];
    return this.operator === '<' ? key < bestKey : key > bestKey;
  }
}

export function findExtreme(type: Type, slices: readonly ChunkSlice[], extreme: Extreme): unknown {
  const valueType = getValueType(type);
  const physicalType = getPhysicalType(valueType);
  if (physicalType) {
    const number = withScratch(() => findExtremeNumber(physicalType, slices, extreme));
    return number === null ? null : (getValueFactory(valueType)?.(number) ?? number);
  }
  if (valueType.kind === 'never') return null;
  if (getComparableType(getJsTypeOfType(valueType)) === undefined) throw createAggregateError(type, extreme);
  const search = new ExtremeSearch(type, extreme);
  // If the rows are sorted, the first slice in this order has the result, and statistics prune the others.
  for (const slice of extreme === 'min' ? slices : slices.toReversed()) withScratch(() => search.addSlice(slice));
  return search.best;
}
