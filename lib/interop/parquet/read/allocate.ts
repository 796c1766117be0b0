import { allocateSpan } from '../../../addon/allocate.ts';
import type { TypedArray } from '../../../addon/memory-kernels.ts';
import type { SizeLimit } from '../../../types/max-bytes.ts';
import { type NumberType, viewAsTypedArray } from '../../../types/numbers.ts';

/** Unzeroed memory that outlives scratch memory, and counts toward `limit`. */
export function allocateArray<A extends TypedArray>(type: NumberType<A>, length: number, limit: SizeLimit): A {
  limit.add(type.byteWidth * length);
  return viewAsTypedArray(allocateSpan(type.byteWidth, length), type);
}
