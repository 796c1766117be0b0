import { allocateSpan } from '../addon/allocate.ts';
import { numericKernels } from '../addon/numeric-kernels.ts';
import { type PhysicalArray, PrimitiveArray } from '../arrays/physical-array.ts';
import { RankSelect } from '../arrays/rank-select.ts';
import { createInvalidValueError } from '../types/errors.ts';
import { CachedChild } from './cached-child.ts';

/** Finding one row by binary search costs about as much as decoding this many in bulk. */
export const ROWS_PER_SEARCH = 96;

/** Building the bucket index costs about as much as this many binary searches. */
const SEARCHES_BEFORE_INDEXING = 128;
/** The index has about this many buckets for each entry, if there are enough rows. */
const BUCKETS_PER_ENTRY = 128;
const ONE_OCCUPIED_BUCKET = Int32Array.of(-1);

/** A child of ascending u32 row indices, such as the rows of patches or the ends of runs. */
export class SortedIndices extends CachedChild {
  private readonly maxRow: number;
  private searchCount = 0;
  /** A bit for each bucket of `2 ** bucketShift` rows, set if it may have an entry. */
  private occupied: Int32Array = ONE_OCCUPIED_BUCKET;
  private bucketShift = 31;
  private bucketRanks: RankSelect | undefined = undefined;
  /** The first entry of each occupied bucket. Not needed where a bucket is one row. */
  private readonly firstEntries: number[] = [];

  constructor(array: PhysicalArray, maxRow: number) {
    super(array);
    this.maxRow = maxRow;
  }

  /** The index of the first entry that is at least `row`, or the number of entries. `row` is at most `maxRow`. */
  search(row: number): number {
    const { bucketRanks, bucketShift, firstEntries } = this;
    if (!bucketRanks) {
      if (++this.searchCount > SEARCHES_BEFORE_INDEXING) this.buildIndex();
      return this.bisect(row, 0, this.array.length);
    }
    const rank = bucketRanks.countBefore(row >>> bucketShift);
    if (bucketShift === 0) return rank;
    return this.mayContain(row) ? this.bisect(row, firstEntries[rank], firstEntries[rank + 1]) : firstEntries[rank];
  }

  mayContain(row: number): boolean {
    const bucket = row >>> this.bucketShift;
    return ((this.occupied[bucket >>> 5] >>> bucket) & 1) === 1;
  }

  /** The index of the entry that equals `row`, or -1. */
  find(row: number): number {
    if (!this.mayContain(row)) return -1;
    const index = this.search(row);
    return index < this.array.length && this.getCached().get(index) === row ? index : -1;
  }

  /** A copy of entries `[first, last)`, each reduced by `shift`. */
  sliceAndShift(first: number, last: number, shift: number): PrimitiveArray {
    const { array, byteOffset } = this.getCached().slice(first, last);
    const out = allocateSpan(4, last - first);
    // biome-ignore format: an array and its offset belong together
    numericKernels.applyReferences(4, 0, out.length, 1, 0, Uint32Array.of(shift), 0, array, byteOffset,
      out.array, out.byteOffset);
    return new PrimitiveArray(out);
  }

  createError(fieldName: string, expected: string, limit: number): Error {
    const entries = this.getCached();
    const isValid = (row: number, index: number) => row < limit && (index === 0 || row > entries.get(index - 1));
    return createInvalidValueError(fieldName, expected, entries, isValid);
  }

  private bisect(row: number, low: number, high: number): number {
    const { view, byteOffset } = this.getCached();
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (view.getUint32(byteOffset + 4 * middle, true) < row) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  private buildIndex(): void {
    const { view, byteOffset, length } = this.getCached();
    const bucketShift = 32 - Math.clz32(this.maxRow / length / BUCKETS_PER_ENTRY / 2);
    const bucketCount = (this.maxRow >>> bucketShift) + 1;
    const bitmap = new Uint8Array((bucketCount + 7) >>> 3);
    // The last end of a sliced run-end array may lie beyond the last bucket.
    let index = 0;
    for (let lastBucket = -1; index < length; index++) {
      const bucket = view.getUint32(byteOffset + 4 * index, true) >>> bucketShift;
      if (bucket >= bucketCount) break;
      if (bucket <= lastBucket) continue;
      bitmap[bucket >>> 3] |= 1 << (bucket & 7);
      if (bucketShift > 0) this.firstEntries.push(index);
      lastBucket = bucket;
    }
    this.firstEntries.push(index);
    this.bucketRanks = new RankSelect(bitmap, bucketCount);
    this.occupied = this.bucketRanks.words;
    this.bucketShift = bucketShift;
  }
}
