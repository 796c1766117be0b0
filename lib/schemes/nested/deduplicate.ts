// Schemes for the Repeats and Lookbacks encodings.

import { scratch, withScratch } from '../../addon/scratch.ts';
import type { Span } from '../../addon/span.ts';
import { BooleanArray, type CanonicalArray, type CanonicalListArray } from '../../arrays/canonical.ts';
import { countNulls } from '../../arrays/nulls.ts';
import { allocateIndices } from '../../arrays/selection.ts';
import { getDeduplicatedType } from '../../encodings/nested/deduplicated.ts';
import { LOOKBACK_VALUES, LookbacksArray, lookbacks } from '../../encodings/nested/lookbacks.ts';
import { RepeatsArray, repeats } from '../../encodings/nested/repeats.ts';
import { allocateBitmap } from '../../types/bitmaps.ts';
import { NumericKind, viewAsBytes } from '../../types/numbers.ts';
import type { LookbacksType, RepeatsType, Type } from '../../types/type.ts';
import { type CompressedChunk, type Compressor, type LogicalScheme, SchemeExclusions } from '../compressor.ts';
import { compressBitmap } from './bitmap.ts';
import { assignValueIds } from './value-ids.ts';

interface Deduplication {
  readonly isNew: BooleanArray;
  /** The rows whose values are stored. */
  readonly newRows: Int32Array;
  /** For each other row, how far back among the stored values its value is. */
  readonly distances: Span;
  readonly maxDistance: number;
}

/** A row is new unless it equals one of the last `windowSize` stored values. */
function findDuplicates(canonical: CanonicalArray, windowSize: number): Deduplication {
  const ids = assignValueIds(canonical);
  const { length } = ids;
  const bitmap = allocateBitmap(length);
  const distanceBuffer = scratch.allocate(1, length);
  const newRows = allocateIndices(length);
  const isNew = viewAsBytes(bitmap).fill(0);
  const distances = viewAsBytes(distanceBuffer);
  const lastValueIndices = allocateIndices(ids.reduce((a, b) => Math.max(a, b)) + 1).fill(-1 - windowSize);
  let newCount = 0;
  let maxDistance = 0;
  for (let row = 0; row < length; row++) {
    const distance = newCount - 1 - lastValueIndices[ids[row]];
    if (distance < windowSize) {
      distances[row - newCount] = distance;
      maxDistance = Math.max(maxDistance, distance);
    } else {
      isNew[row >>> 3] |= 1 << (row & 7);
      lastValueIndices[ids[row]] = newCount;
      newRows[newCount++] = row;
    }
  }
  return {
    isNew: new BooleanArray(length, bitmap),
    newRows: newRows.subarray(0, newCount),
    distances: distanceBuffer.slice(0, length - newCount),
    maxDistance,
  };
}

function compressDeduplicated(
  canonical: CanonicalArray,
  type: Type,
  layout: 'repeats' | 'lookbacks',
  { isNew, newRows, distances }: Deduplication,
  compressor: Compressor,
): CompressedChunk {
  const valueType = getDeduplicatedType(type, layout) as Type;
  const exclusions = valueType === type ? SchemeExclusions.distinct : SchemeExclusions.none;
  const { array: values, min, max } = compressor.compress(canonical.takeOrFill(newRows), valueType, exclusions);
  const bitmap = compressBitmap(isNew, compressor);
  const nullCount = countNulls(canonical);
  if (layout === 'repeats') return { array: new RepeatsArray(type, bitmap, values), nullCount, min, max };
  const distanceArray =
    distances.length > 0
      ? compressor.compressPhysical(distances, NumericKind.unsigned, SchemeExclusions.noDivisor)
      : undefined;
  return { array: new LookbacksArray(type, bitmap, values, distanceArray), nullCount, min, max };
}

/** For `t.repeats` and `t.lookbacks`. */
export const forcedDeduplicationScheme: LogicalScheme<CanonicalArray, RepeatsType | LookbacksType> = {
  name: 'forceddeduplication',
  encodings: [],
  kinds: ['repeats', 'lookbacks'],
  compress(canonical, type, compressor) {
    const duplicates = findDuplicates(canonical, type.kind === 'repeats' ? 1 : LOOKBACK_VALUES);
    return compressDeduplicated(canonical, type, type.kind, duplicates, compressor);
  },
};

/** The sample, from the middle of the array, decides whether all rows are worth comparing. */
const SAMPLE_ROWS = 256;
const SAMPLE_ITEMS = 4096;
/** A repeated list costs up to a byte, which is what this many of its items might have cost. */
const ITEMS_PER_DISTANCE = 1;
/** Comparing takes about as long as compressing, so it must save at least this fraction of the items. */
const MIN_SAVED_FRACTION = 0.5;
/** Keeps the tables of `assignValueIds` within a few times the size of a row group. */
const MAX_COMPARED_ITEMS = 4 << 20;
/** Among 1.25 sqrt(n) pairs of rows, about three duplicates are expected if each row occurs twice. */
const PAIRS_PER_SQRT = 1.25;

function meetsSavingsThreshold({ offsets, items, length }: CanonicalListArray, { newRows }: Deduplication): boolean {
  const storedItems = newRows.reduce((sum, row) => sum + offsets.get(row + 1) - offsets.get(row), 0);
  return (
    items.length - storedItems - ITEMS_PER_DISTANCE * (length - newRows.length) >= MIN_SAVED_FRACTION * items.length
  );
}

/** Whether a few pairs of neighbours contain a duplicate. They lie at uneven steps, so that no period can hide. */
function hasSampledDuplicate(lists: CanonicalListArray, start: number, rowCount: number): boolean {
  const pairCount = Math.ceil(PAIRS_PER_SQRT * Math.sqrt(rowCount));
  const stride = Math.floor(rowCount / pairCount);
  if (stride < 3) return true;
  const getRow = (_: number, i: number): number =>
    start + (i >>> 1) * stride + ((Math.imul(i >>> 1, 0x9e3779b1) >>> 16) % (stride - 1)) + (i & 1);
  return new Set(assignValueIds(lists.takeOrFill(allocateIndices(2 * pairCount).map(getRow)))).size < 2 * pairCount;
}

function sampleSavesEnough(lists: CanonicalListArray): boolean {
  const rowCount = Math.min(SAMPLE_ROWS, lists.length, Math.ceil((SAMPLE_ITEMS * lists.length) / lists.items.length));
  const start = (lists.length - rowCount) >>> 1;
  if (!hasSampledDuplicate(lists, start, rowCount)) return false;
  const sample = lists.decode(start, start + rowCount) as CanonicalListArray;
  return meetsSavingsThreshold(sample, findDuplicates(sample, LOOKBACK_VALUES));
}

/** For whole lists that recur, such as the same tags or dependencies. Their items alone do not show that. */
export const listDeduplicationScheme: LogicalScheme<CanonicalListArray> = {
  name: 'listdeduplication',
  encodings: [repeats, lookbacks],
  kinds: ['list', 'map'],
  excludedBy: SchemeExclusions.distinct,
  compress(lists, type, compressor) {
    const itemCount = lists.items.length;
    if (lists.length < 16 || itemCount < 2 * lists.length || itemCount > MAX_COMPARED_ITEMS) return undefined;
    if (!withScratch(() => sampleSavesEnough(lists))) return undefined;
    const duplicates = findDuplicates(lists, LOOKBACK_VALUES);
    if (!meetsSavingsThreshold(lists, duplicates)) return undefined;
    return compressDeduplicated(
      lists,
      type,
      duplicates.maxDistance === 0 ? 'repeats' : 'lookbacks',
      duplicates,
      compressor,
    );
  },
};
