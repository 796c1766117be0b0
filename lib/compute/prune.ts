// Evaluates a predicate for a whole column chunk from its statistics.

import type { Span } from '../addon/span.ts';
import { PrimitiveArray } from '../arrays/physical-array.ts';
import { decodeString } from '../arrays/text-decode.ts';
import { NumericArray } from '../encodings/numeric.ts';
import { getComparableType, type Key, toKey } from '../predicates/keys.ts';
import { type Interval, isAbove, isBelow, type Predicate } from '../predicates/predicate.ts';
import type { ChunkStatistics } from '../serde/row-group.ts';
import { getJsTypeOfType, type JsType } from '../types/js-type.ts';
import { getKeyLimbCount, joinLimbs } from '../types/limbs.ts';
import { type NumberType, viewAsBytes } from '../types/numbers.ts';
import { getStorageType, type Type } from '../types/type.ts';
import { getPhysicalType, getValueType } from '../types/type-parts.ts';
import type { ChunkWithStatistics } from './chunk-slice.ts';

/** Which rows match. */
export type PruneResult = 'none' | 'all' | 'some';

/** No value lies outside them. For numbers both are values of the chunk, and a NaN appears as one of them. */
export interface Bounds {
  readonly min: Key;
  /** For text, a prefix: a value that starts with it may be greater. */
  readonly max: Key;
}

/** The first element of `span`, as a number of `type`. */
export const readNumber = (span: Span, type: NumberType): number | bigint =>
  new NumericArray(type, new PrimitiveArray(span)).get(0) as number | bigint;

const readLimbs = (bytes: Span): bigint =>
  joinLimbs(Array.from({ length: bytes.length / 8 }, (_, i) => bytes.view.getBigInt64(bytes.byteOffset + 8 * i, true)));

export function getBounds({ min, max }: ChunkStatistics, chunkType: Type): Bounds | undefined {
  const type = getValueType(chunkType);
  if (type.kind === 'string') return { min: decodeString(min), max: decodeString(max) };
  if (type.kind === 'binary') return { min: toKey(viewAsBytes(min)), max: toKey(viewAsBytes(max)) };
  const physicalType = getPhysicalType(type);
  const byteLength = getStorageType(type) === type ? physicalType?.byteWidth : 8 * getKeyLimbCount(type);
  if (min.length !== byteLength || max.length !== byteLength) return undefined;
  const readBound = (bytes: Span): Key =>
    physicalType ? readNumber(bytes.reinterpret(physicalType.byteWidth, 1), physicalType) : readLimbs(bytes);
  return { min: readBound(min), max: readBound(max) };
}

/** Whether `key` is greater than every value. */
export function isAboveBounds(key: Key, { max }: Bounds): boolean {
  return max < key && !(typeof max === 'string' && (key as string).startsWith(max));
}

/** A NaN bound fails every test here, as a NaN row fails every comparison. */
function pruneInterval(bounds: Bounds, { low, high }: Interval): PruneResult {
  const { min, max } = bounds;
  const isExact = typeof max !== 'string';
  if (low && (isAboveBounds(low.key, bounds) || (isExact && !low.inclusive && (max as Key) <= low.key))) return 'none';
  if (high && (high.inclusive ? min > high.key : min >= high.key)) return 'none';
  if (Number.isNaN(min) || Number.isNaN(max) || !isAbove(min, low)) return 'some';
  return !high || (isExact ? isBelow(max, high) : isAboveBounds(high.key, bounds)) ? 'all' : 'some';
}

/** Testing more members would cost as much as comparing the rows. */
const MAX_TESTED_MEMBERS = 256;

function pruneMembers(bounds: Bounds, keys: ReadonlySet<Key> = new Set()): PruneResult {
  if (keys.size > MAX_TESTED_MEMBERS || Number.isNaN(bounds.min) || Number.isNaN(bounds.max)) return 'some';
  for (const key of keys) if (key >= bounds.min && !isAboveBounds(key, bounds)) return 'some';
  return 'none';
}

/** The texts that start with `prefix` are adjacent in order, and it is the first of them. */
function prunePrefix(bounds: Bounds, prefix: string): PruneResult {
  const [min, max] = [bounds.min as string, bounds.max as string];
  if (min.startsWith(prefix) && max.startsWith(prefix)) return 'all';
  return isAboveBounds(prefix, bounds) || (min > prefix && !min.startsWith(prefix)) ? 'none' : 'some';
}

/** Every text starts with what both bounds start with. */
function pruneSubstring(bounds: Bounds, text: string): PruneResult {
  const [min, max] = [bounds.min as string, bounds.max as string];
  const index = min.indexOf(text);
  return index >= 0 && max.startsWith(min.slice(0, index + text.length)) ? 'all' : 'some';
}

const PRUNE_SEARCH = { startsWith: prunePrefix, contains: pruneSubstring, endsWith: (): PruneResult => 'some' };

export const NEGATED_RESULTS = { none: 'all', all: 'none', some: 'some' } as const;

function pruneValues(bounds: Bounds, jsType: JsType, predicate: Predicate): PruneResult {
  if (predicate.kind === 'search')
    return jsType === predicate.jsType ? PRUNE_SEARCH[predicate.name](bounds, predicate.text) : 'some';
  if (predicate.kind === 'members') return pruneMembers(bounds, predicate.keys.get(jsType));
  const result = jsType === predicate.jsType ? pruneInterval(bounds, predicate) : 'none';
  return predicate.negated ? NEGATED_RESULTS[result] : result;
}

/** Reads no byte of the chunk. The predicate may have been created for any type that the chunk's type widens to. */
export function pruneChunk(chunk: ChunkWithStatistics | undefined, predicate: Predicate): PruneResult {
  const statistics = chunk?.statistics;
  if (!chunk || !statistics) return 'some';
  if (statistics.nullCount === chunk.length) return 'none';
  const bounds = getBounds(statistics, chunk.type);
  if (!bounds) return 'some';
  const result = pruneValues(bounds, getComparableType(getJsTypeOfType(getValueType(chunk.type))) as JsType, predicate);
  return result === 'all' && statistics.nullCount > 0 ? 'some' : result;
}

/** As `pruneChunk`, for being null or absent. */
export function pruneNulls(chunk: ChunkWithStatistics | undefined): PruneResult {
  const nullCount = chunk?.statistics?.nullCount;
  if (nullCount === 0) return 'none';
  return nullCount !== undefined && nullCount === chunk?.length ? 'all' : 'some';
}
