// Finds the order of rows by several keys.

import { scratch, withScratch } from '../addon/scratch.ts';
import { Span } from '../addon/span.ts';
import { BooleanArray } from '../arrays/canonical.ts';
import { fillNulls, getSlotValues, hasValidity } from '../arrays/nulls.ts';
import type { PrimitiveArray } from '../arrays/physical-array.ts';
import { gatherValues } from '../arrays/take.ts';
import { type ChunkSlice, getColumnRange } from '../compute/chunk-slice.ts';
import { IS_VALID } from '../predicates/compiled-predicate.ts';
import { allocateBitmap, unpackBits } from '../types/bitmaps.ts';
import { MAX_SORTED_ROWS } from '../types/limits.ts';
import { checkMaxBytes } from '../types/max-bytes.ts';
import type { NumberType } from '../types/numbers.ts';
import { type Type, t } from '../types/type.ts';
import { getPhysicalType, getValueType } from '../types/type-parts.ts';
import { invertPermutation, listIntegers } from './arrays.ts';
import { assignRowIds, createKeyTable } from './row-ids.ts';
import { encodeWords, sortRowsByWords } from './sort-words.ts';

export interface SortKey {
  readonly type: Type;
  readonly slices: readonly ChunkSlice[];
  readonly isDescending: boolean;
}

/** Moves the rows whose flag is 0 to the end, and keeps their order. */
function moveNullsLast(rows: Int32Array, flags: Uint8Array): void {
  const nullRows = rows.filter((row) => flags[row] === 0);
  let length = 0;
  for (let i = 0; i < rows.length; i++) if (flags[rows[i]] !== 0) rows[length++] = rows[i];
  rows.set(nullRows, length);
}

/** Writes the words of one slice, with 0 for a null, and clears the flag of each null. */
function writeNumberWords({ view, start, end }: ChunkSlice, key: SortKey, words: Span, getFlags: () => Span): void {
  let values = view.array.decode(start, end);
  const hasNulls = hasValidity(values);
  while (hasValidity(values)) values = getSlotValues(values);
  const type = getPhysicalType(getValueType(key.type)) as NumberType;
  encodeWords((values as PrimitiveArray).values, type, key.isDescending ? 'descending' : 'ascending', words);
  if (!hasNulls) return;
  const validity = new BooleanArray(end - start, allocateBitmap(end - start));
  view.array.compare(IS_VALID, start, end, validity.bits);
  fillNulls(validity, 8, words.array, words.byteOffset);
  unpackBits(validity.bits, getFlags());
}

function sortByNumbers(rows: Int32Array, key: SortKey, words: Span): void {
  let flags: Uint8Array | undefined;
  for (const slice of key.slices) {
    const { start, end } = getColumnRange(slice);
    const getFlags = (): Span => {
      flags ??= new Uint8Array(rows.length).fill(1);
      return Span.of(flags).slice(start, end);
    };
    withScratch(() => writeNumberWords(slice, key, words.slice(start, end), getFlags));
  }
  sortRowsByWords(words, rows);
  if (flags) moveNullsLast(rows, flags);
}

/** The distinct values are sorted once, and the rows by the ranks of theirs. */
function sortByRanks(rows: Int32Array, { type, slices, isDescending }: SortKey, words: Span, maxBytes: number): void {
  const table = createKeyTable(type, 'The key');
  const ids = scratch.allocate(4, rows.length);
  for (const { view, start, end, offset } of slices) {
    withScratch(() =>
      assignRowIds(table, { array: view.array, start, end }).writeTo(ids.array, ids.byteOffset + 4 * offset),
    );
    checkMaxBytes(table.byteLength, maxBytes);
  }
  const order = table.sortIds();
  if (isDescending) order.subarray(0, -1).reverse();
  sortRowsByWords(encodeWords(gatherValues(Span.of(invertPermutation(order)), ids), t.u32, 'ascending', words), rows);
}

/** The indices of the rows in a stable order, with nulls last. `maxBytes` limits the keys. */
export function sortRows(keys: readonly SortKey[], rowCount: number, maxBytes: number): Int32Array {
  if (rowCount > MAX_SORTED_ROWS) throw new RangeError(`A sort takes at most ${MAX_SORTED_ROWS} rows, not ${rowCount}`);
  checkMaxBytes(8 * rowCount, maxBytes);
  const rows = listIntegers(0, rowCount);
  // A stable sort by each key keeps the order by the later keys among its ties.
  for (const key of keys.toReversed()) {
    const sortByKey = getPhysicalType(getValueType(key.type)) ? sortByNumbers : sortByRanks;
    withScratch(() => sortByKey(rows, key, scratch.allocate(8, rowCount), maxBytes));
  }
  return rows;
}
