import { operations } from './load.ts';
import type { BufferArgs } from './memory-kernels.ts';
import type { ByteWidth } from './span.ts';

export const MAX_TUPLE_BYTES = 32;
export const MAX_TUPLE_SHIFT = 3;

/** A tuple has `2 ** shift` values. Its key is a u64 that holds their offsets from `min` in equal lanes. */
type Tuples = [byteWidth: ByteWidth, shift: number, count: number, ...min: BufferArgs];

interface TupleKernels {
  /** `count` is that of the values. The last tuple is padded with `min`. */
  packTuples(...rest: [...Tuples, ...values: BufferArgs, ...keys: BufferArgs]): void;
  /** `count` is that of the keys. */
  unpackTuples(...rest: [...Tuples, ...keys: BufferArgs, ...values: BufferArgs]): void;
}

export const tupleKernels = operations as TupleKernels;
