// Evaluates physical predicates on uncompressed buffers.
import { BitwiseOp, computeKernels } from '../addon/compute-kernels.ts';
import type { Span } from '../addon/span.ts';
import { allocateBitmap, combineBits, fillBits } from '../types/bitmaps.ts';
import type { PhysicalPredicate } from './physical-predicate.ts';

/** Evaluates each of `terms`, and combines their bitmaps. May allocate scratch memory. */
export function compareEach<Term>(
  logic: BitwiseOp,
  terms: readonly Term[],
  rowCount: number,
  out: Span,
  compare: (term: Term, out: Span) => void,
): void {
  compare(terms[0], out);
  if (terms.length === 1) return;
  const bits = allocateBitmap(rowCount);
  for (let i = 1; i < terms.length; i++) {
    compare(terms[i], bits);
    combineBits(logic, rowCount, out, bits, out);
  }
}

/** Writes a bit for each value to `out`, which is scratch memory by default, and returns it. */
export function compareValues(values: Span, predicate: PhysicalPredicate, out = allocateBitmap(values.length)): Span {
  const { byteWidth, length, array, byteOffset } = values;
  if (predicate.kind === 'range') {
    const { isFloat, negated, limits } = predicate;
    // biome-ignore format: an array and its offset belong together
    computeKernels.matchRange(byteWidth, length, isFloat, negated, limits.array, limits.byteOffset, array, byteOffset,
      out.array, out.byteOffset);
  } else if (predicate.kind === 'members') {
    const { members } = predicate;
    // biome-ignore format: an array and its offset belong together
    computeKernels.matchMembers(byteWidth, length, members.length, members.array, members.byteOffset, array, byteOffset,
      out.array, out.byteOffset);
  } else if (predicate.kind === 'any') {
    compareEach(BitwiseOp.or, predicate.terms, length, out, (term, bits) => compareValues(values, term, bits));
  } else {
    fillBits(out, length, predicate.result);
  }
  return out;
}
