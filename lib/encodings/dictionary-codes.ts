// Compares the codes of a dictionary, given a bitmap of the entries that match.

import { scratch } from '../addon/scratch.ts';
import type { Span } from '../addon/span.ts';
import { decodeValues, type PhysicalArray } from '../arrays/physical-array.ts';
import { takeValues } from '../arrays/take.ts';
import {
  createConstantPredicate,
  createIntegerRange,
  type PhysicalPredicate,
} from '../predicates/physical-predicate.ts';
import { countSetBits, listSetBits, packBits, unpackBits } from '../types/bitmaps.ts';

/** One range of codes, if the entries that match or those that do not are adjacent, as they are when sorted. */
function toCodeRange({ byteWidth }: PhysicalArray, matches: Span, entryCount: number): PhysicalPredicate | undefined {
  const count = countSetBits(matches, entryCount);
  if (count === 0 || count === entryCount) return createConstantPredicate(count > 0);
  if (byteWidth < 4 && entryCount > 1 << (8 * byteWidth)) return undefined;
  const matching = listSetBits(matches, entryCount, count, 0);
  const first = matching.get(0);
  const last = matching.get(count - 1);
  if (last - first + 1 === count) return createIntegerRange(byteWidth, BigInt(first), BigInt(last), 0);
  let gapStart = 0;
  while (matching.get(gapStart) === gapStart) gapStart++;
  const gapEnd = gapStart + entryCount - count;
  if (matching.get(gapStart) !== gapEnd) return undefined;
  return createIntegerRange(byteWidth, BigInt(gapStart), BigInt(gapEnd - 1), 1);
}

/** Writes the bit of each row's entry. May allocate scratch memory. */
export function compareCodes(
  codes: PhysicalArray,
  matches: Span,
  entryCount: number,
  start: number,
  end: number,
  out: Span,
): void {
  const range = toCodeRange(codes, matches, entryCount);
  if (range) {
    codes.comparePhysical(range, start, end, out);
    return;
  }
  const entryFlags = scratch.allocate(1, entryCount);
  const rowFlags = scratch.allocate(1, end - start);
  unpackBits(matches, entryFlags);
  takeValues(entryFlags, decodeValues(codes, start, end), rowFlags.array, rowFlags.byteOffset);
  packBits(rowFlags, out);
}
