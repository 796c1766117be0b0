import type { Span } from '../addon/span.ts';
import type { CanonicalArray } from '../arrays/canonical.ts';

/**
 * Numbers the distinct values of a type across row groups. Id 0 is null. An id may belong to a value that no row has,
 * such as an unused entry of a dictionary. Every method may allocate scratch memory.
 */
export interface KeyTable {
  /** The ids in use are below it. */
  readonly size: number;
  /** The canonical size of the values. */
  readonly byteLength: number;
  /** A u32 for each of at least one value, none of them null. The result is in scratch memory. */
  assignIds(values: CanonicalArray): Span;
  /** The values of at least one id. */
  takeValues(ids: Span): CanonicalArray;
  /** Every id, in ascending order of the values, with null last. */
  sortIds(): Int32Array;
}

/** `order` has every id, and starts with 0. */
export function moveNullLast(order: Int32Array): Int32Array {
  order.copyWithin(0, 1)[order.length - 1] = 0;
  return order;
}
