import { compilePredicate } from '../predicates/compile.ts';
import { IS_VALID } from '../predicates/compiled-predicate.ts';
import type { Predicate } from '../predicates/predicate.ts';
import { invertBits } from '../types/bitmaps.ts';
import type { Type } from '../types/type.ts';
import { allowsMissing } from '../types/type-parts.ts';
import { type ChunkSlice, getColumnRange } from './chunk-slice.ts';
import { createMask, type Mask } from './mask.ts';
import { pruneChunk, pruneNulls } from './prune.ts';

/** The rows that match `predicate`. A column chunk is not read if its statistics decide. */
export function findMatches(type: Type, slices: readonly ChunkSlice[], predicate: Predicate): Mask {
  const compiled = compilePredicate(predicate, type);
  const results = slices.map(({ view }) => pruneChunk(view.chunk, predicate));
  return createMask(slices.map(getColumnRange), results, (index, out) => {
    const { view, start, end } = slices[index];
    view.array.compare(compiled, start, end, out);
  });
}

/** The rows that are null or absent. */
export function findNulls(type: Type, slices: readonly ChunkSlice[]): Mask {
  const mayHaveNulls = allowsMissing(type);
  const results = slices.map(({ view }) => (mayHaveNulls ? pruneNulls(view.chunk) : 'none'));
  return createMask(slices.map(getColumnRange), results, (index, out) => {
    const { view, start, end } = slices[index];
    view.array.compare(IS_VALID, start, end, out);
    invertBits(out, end - start, out);
  });
}
