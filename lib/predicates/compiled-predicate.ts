import type { Span } from '../addon/span.ts';
import type { StringArrayArgs } from '../addon/text-kernels.ts';
import { fillBits } from '../types/bitmaps.ts';
import type { CompareLimbs } from './compare-limbs.ts';
import { createConstantPredicate, type PhysicalPredicate } from './physical-predicate.ts';

/** Describes the text of a search that has digits. */
export interface DigitPattern {
  /** Global. In bytes that are read as Latin-1, it matches the text with any digits for each of its runs of digits. */
  readonly expression: RegExp;
  /** A byte that the text does not have. */
  readonly separator: number;
}

/** Has the kernel for the column's type, if there is one. Each writes a bit per row, and may allocate scratch memory. */
export interface CompiledPredicate {
  readonly numbers?: PhysicalPredicate;
  readonly compareBooleans?: (bits: Span, length: number, out: Span) => void;
  readonly compareText?: (buffers: StringArrayArgs, out: Span) => void;
  readonly compareLimbs?: CompareLimbs;
  /** Whether it gives the same result for texts that differ only in their runs of digits. */
  readonly ignoresDigits?: boolean;
  readonly digitPattern?: DigitPattern;
  /** Tests a JS value. It is set only where the canonical array has no kernel. */
  readonly testValue?: (value: unknown) => boolean;
  /** For a union: by the name of each member's type, its predicate, or its result for every row. */
  readonly members?: ReadonlyMap<string, CompiledPredicate | boolean>;
}

/** Matches every row that is neither null nor absent, in an array of any type. */
export const IS_VALID: CompiledPredicate = {
  numbers: createConstantPredicate(true),
  compareBooleans: (_bits, length, out) => fillBits(out, length, true),
  compareText: ([length], out) => fillBits(out, length, true),
};
