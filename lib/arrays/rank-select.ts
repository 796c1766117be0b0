import { getTypedArrayName } from '../types/numbers.ts';

const MAX_BITS = 2 ** 31 - 64;

function popcount(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

/** The bits of a word that lie before bit `end` of the bitmap. */
const maskBitsBefore = (word: number, end: number): number => word & ~(-1 << end);

function checkIndex(index: number, limit: number, name: string): void {
  if (index >>> 0 !== index || index >= limit) throw new RangeError(`${name} ${String(index)} is out of range`);
}

/** A bitmap with rank and select queries. */
export class RankSelect {
  /** The number of set bits. */
  readonly count: number;
  /** @internal The bits, with zeros up to a whole number of 64-bit words past the end. */
  readonly words: Int32Array;
  /** The set bits before each word, so that a rank takes no loop. */
  private readonly counts: Int32Array;
  readonly length: number;

  /** Copies `bitCount` bits, by default all, the lowest of each byte first. */
  constructor(bitmap: Uint8Array, bitCount?: number) {
    if (getTypedArrayName(bitmap) !== 'Uint8Array') throw new TypeError('The bitmap must be a Uint8Array');
    const length = bitCount === undefined ? 8 * bitmap.length : bitCount;
    this.length = length;
    checkIndex(length, Math.min(8 * bitmap.length, MAX_BITS) + 1, 'The length');
    const size = 2 * ((length >>> 6) + 1);
    const buffer = new ArrayBuffer(8 * size);
    const words = new Int32Array(buffer, 0, size);
    new Uint8Array(buffer).set(bitmap.subarray(0, (length + 7) >>> 3));
    words[length >>> 5] = maskBitsBefore(words[length >>> 5], length);
    this.counts = new Int32Array(buffer, 4 * size);
    let count = 0;
    for (let i = 0; i < size; i++) {
      this.counts[i] = count;
      count += popcount(words[i]);
    }
    this.words = words;
    this.count = count;
  }

  /** A set bit for each truthy value. */
  static from(values: ArrayLike<unknown>): RankSelect {
    const bitmap = new Uint8Array(Math.ceil(values.length / 8));
    for (let i = 0; i < values.length; i++) if (values[i]) bitmap[i >>> 3] |= 1 << (i & 7);
    return new RankSelect(bitmap, values.length);
  }

  get(index: number): boolean {
    checkIndex(index, this.length, 'Bit');
    return ((this.words[index >>> 5] >>> index) & 1) === 1;
  }

  /** The number of set bits before `index`, which may be the length. */
  rank(index: number): number {
    checkIndex(index, this.length + 1, 'Bit');
    return this.countBefore(index);
  }

  /** @internal As `rank`, for an index that is known to be in range. */
  countBefore(index: number): number {
    return this.counts[index >>> 5] + popcount(maskBitsBefore(this.words[index >>> 5], index));
  }

  /** The position of the set bit that has `rank` set bits before it. */
  select(rank: number): number {
    checkIndex(rank, this.count, 'Rank');
    const { words, counts } = this;
    let low = 0;
    for (let high = counts.length; high - low > 1;) {
      const middle = (low + high) >>> 1;
      if (counts[middle] <= rank) low = middle;
      else high = middle;
    }
    let word = words[low];
    for (let remaining = rank - counts[low]; remaining > 0; remaining--) word &= word - 1;
    return 32 * low + 31 - Math.clz32(word & -word);
  }
}

function countBetween(words: Int32Array, start: number, end: number): number {
  const last = end >>> 5;
  let count = popcount(maskBitsBefore(words[last], end));
  if (start & 31) count -= popcount(maskBitsBefore(words[start >>> 5], start));
  for (let i = start >>> 5; i < last; i++) count += popcount(words[i]);
  return count;
}

/** Ranges may overlap by this much and still count as consecutive: a parent that looks back reads rows again. */
const OVERLAP_BITS = 512;

/** Follows consecutive ranges of a RankSelect, and asks it for a rank only after a jump. */
export class RankCursor {
  /** The ranks of the last range's start and end. */
  from = 0;
  to = 0;
  private end = 0;
  readonly bits: RankSelect;

  constructor(bits: RankSelect) {
    this.bits = bits;
  }

  moveTo(start: number, end: number): this {
    const { bits } = this;
    const isConsecutive = start <= this.end && this.end - start <= OVERLAP_BITS;
    this.from = isConsecutive ? this.to - countBetween(bits.words, start, this.end) : bits.rank(start);
    this.to = this.from + countBetween(bits.words, start, end);
    this.end = end;
    return this;
  }
}
