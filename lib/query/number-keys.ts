import { toBufferArgs } from '../addon/cross-column-kernels.ts';
import { type DenseRangeArgs, queryKernels } from '../addon/query-kernels.ts';
import { scratch } from '../addon/scratch.ts';
import type { Span } from '../addon/span.ts';
import { BooleanArray, type CanonicalArray } from '../arrays/canonical.ts';
import { findMinMax } from '../arrays/min-max.ts';
import { PrimitiveArray } from '../arrays/physical-array.ts';
import { gatherValues } from '../arrays/take.ts';
import { readNumber } from '../compute/prune.ts';
import { unpackFlags } from '../encodings/cross-column/keys.ts';
import { getIntegerLimits } from '../predicates/physical-predicate.ts';
import { allocateBitmap, packBits } from '../types/bitmaps.ts';
import { type NumberType, NumericKind, numberTypes, viewAsTypedArray } from '../types/numbers.ts';
import { getValueFactory } from '../types/stored-values.ts';
import { getTickLength, MAX_DATE_NANOSECONDS } from '../types/time.ts';
import type { Type } from '../types/type.ts';
import { getPhysicalType } from '../types/type-parts.ts';
import { listIntegers } from './arrays.ts';
import { WordTable } from './hash-tables.ts';
import { type KeyTable, moveNullLast } from './key-table.ts';
import { decodeWords, encodeWords, sortRowsByWords } from './sort-words.ts';

/** A dense range has at most this many keys for each value that it was chosen from. */
const MAX_DENSE_SPACING = 4;
/** It is extended by this share at either end, for the later values. */
const DENSE_MARGIN_SHARE = 1 / 16;

const MAX_DENSE_DOUBLE = 2n ** 51n;

/** Consecutive integers that cover `values`, if they are few. */
function findDenseRange(values: Span, type: NumberType): DenseRangeArgs | undefined {
  const isFloat = type.numericKind === NumericKind.float;
  const bounds = findMinMax(values, type.numericKind);
  const [min, max] = [bounds, bounds.slice(1, 2)].map((bound) => readNumber(bound, type));
  if (isFloat && !(type.byteWidth === 8 && Number.isInteger(min) && Number.isInteger(max))) return undefined;
  const spread = Number(BigInt(max) - BigInt(min));
  if (spread > MAX_DENSE_SPACING * values.length) return undefined;
  const margin = BigInt(Math.ceil(DENSE_MARGIN_SHARE * spread) + 1);
  const [lowest, highest] = isFloat ? [-MAX_DENSE_DOUBLE, MAX_DENSE_DOUBLE] : getIntegerLimits(type);
  const first = BigInt(min) - margin < lowest ? lowest : BigInt(min) - margin;
  const last = BigInt(max) + margin > highest ? highest : BigInt(max) + margin;
  if (first > last) return undefined;
  const base = new type.array(1);
  base[0] = typeof base[0] === 'bigint' ? first : Number(first);
  return [isFloat ? 1 : 0, Number(last - first) + 1, base, 0];
}

/** If the first values lie in a short range of integers, a subtraction gives the ids of those. Others are hashed. */
export class NumberKeyTable implements KeyTable {
  protected readonly type: NumberType;
  private denseRange: DenseRangeArgs | undefined = undefined;
  /** Once it exists, it has the keys of the dense range too. */
  private hashTable: WordTable | undefined = undefined;

  constructor(type: NumberType) {
    this.type = type;
  }

  get size(): number {
    return this.hashTable?.size ?? 1 + (this.denseRange?.[1] ?? 0);
  }

  get byteLength(): number {
    return this.size * this.type.byteWidth;
  }

  assignIds(array: CanonicalArray): Span {
    const { values } = array as PrimitiveArray;
    if (this.size === 1) this.denseRange = findDenseRange(values, this.type);
    return this.assignDenseIds(values) ?? this.getHashTable().assignIds(encodeWords(values, this.type, 'ascending'));
  }

  private assignDenseIds(values: Span): Span | undefined {
    const { denseRange } = this;
    const ids = denseRange && scratch.allocate(4, values.length);
    // biome-ignore format: one line of sizes, one of buffers
    return ids && queryKernels.assignDenseIds(values.byteWidth, ...denseRange, values.length,
      ...toBufferArgs(values), ...toBufferArgs(ids)) ? ids : undefined;
  }

  /** The key of each id, in scratch memory. That of null is unspecified. */
  private listDenseKeys(range: DenseRangeArgs): Span {
    const keys = scratch.allocate(this.type.byteWidth, 1 + range[1]);
    queryKernels.listDenseKeys(keys.byteWidth, ...range, keys.array, keys.byteOffset + keys.byteWidth);
    return keys;
  }

  private getHashTable(): WordTable {
    if (this.hashTable) return this.hashTable;
    const keys = this.denseRange && this.listDenseKeys(this.denseRange);
    this.hashTable = new WordTable();
    if (keys) this.hashTable.assignIds(encodeWords(keys.slice(1, keys.length), this.type, 'ascending'));
    return this.hashTable;
  }

  takeValues(ids: Span): CanonicalArray {
    const { hashTable, denseRange, type } = this;
    if (hashTable) return new PrimitiveArray(decodeWords(gatherValues(hashTable.keys, ids), type, 'ascending'));
    return new PrimitiveArray(gatherValues(this.listDenseKeys(denseRange as DenseRangeArgs), ids));
  }

  sortIds(): Int32Array {
    const ids = listIntegers(0, this.size);
    return moveNullLast(this.hashTable ? sortRowsByWords(this.hashTable.keys, ids) : ids);
  }
}

export class BooleanKeyTable extends NumberKeyTable {
  constructor() {
    super(numberTypes.u8);
  }

  override assignIds(array: CanonicalArray): Span {
    return super.assignIds(new PrimitiveArray(unpackFlags(array as BooleanArray)));
  }

  override takeValues(ids: Span): BooleanArray {
    const bits = allocateBitmap(ids.length);
    packBits((super.takeValues(ids) as PrimitiveArray).values, bits);
    return new BooleanArray(ids.length, bits);
  }
}

/** The least stored number that is a multiple of `interval` and a value of `type`. */
function findFirstMultiple(type: Type, interval: number | bigint): number | bigint {
  const physicalType = getPhysicalType(type) as NumberType;
  if (type.kind === 'number' && physicalType.numericKind === NumericKind.float) return -Infinity;
  const [storedMin] = getIntegerLimits(type.kind === 'date' ? numberTypes.i64 : physicalType);
  const dateMin = getValueFactory(type) && -MAX_DATE_NANOSECONDS / getTickLength(type);
  const min = dateMin && dateMin > storedMin ? dateMin : storedMin;
  return min - (min % BigInt(interval));
}

/** Each value counts as the greatest multiple of `interval` that is not above it. */
export class BucketKeyTable extends NumberKeyTable {
  private readonly interval: Float64Array | BigUint64Array;
  private readonly firstMultiple: number | bigint;
  private readonly description: string;

  /** `type` has a physical type. `interval` is a number for doubles, and a bigint for integers. */
  constructor(type: Type, interval: number | bigint, description: string) {
    super(getPhysicalType(type) as NumberType);
    this.interval = typeof interval === 'number' ? Float64Array.of(interval) : BigUint64Array.of(interval);
    this.firstMultiple = findFirstMultiple(type, interval);
    this.description = description;
  }

  override assignIds(array: CanonicalArray): Span {
    const { values } = array as PrimitiveArray;
    const starts = scratch.allocate(values.byteWidth, values.length);
    // biome-ignore format: one line of sizes, one of buffers
    queryKernels.floorToMultiples(values.byteWidth, this.type.numericKind, values.length,
      this.interval, 0, ...toBufferArgs(values), ...toBufferArgs(starts));
    return super.assignIds(new PrimitiveArray(starts));
  }

  /** The range is checked only here, since a dictionary entry or a null slot may have a value that no row has. */
  override takeValues(ids: Span): CanonicalArray {
    const starts = super.takeValues(ids) as PrimitiveArray;
    const numbers: Iterable<number | bigint> = viewAsTypedArray(starts.values, this.type);
    for (const start of numbers) {
      if (start < this.firstMultiple)
        throw new RangeError(
          `${this.description} has an interval that starts below the range of its type; cast it to a wider one`,
        );
    }
    return starts;
  }
}
