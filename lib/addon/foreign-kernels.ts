import { operations } from './load.ts';
import type { BufferArgs } from './memory-kernels.ts';
import type { ByteWidth } from './span.ts';
import type { StringArrayArgs } from './text-kernels.ts';

export const TOKEN_BYTES = 16;

interface ForeignKernels {
  /** Turns 0, 1, 2, 3 into 0, -1, 1, -2, in place. */
  decodeZigzag(byteWidth: ByteWidth, count: number, ...values: BufferArgs): void;
  addIntegers(byteWidth: ByteWidth, count: number, ...rest: [...addends: BufferArgs, ...sums: BufferArgs]): void;
  /**
   * Concatenates the tokens of `codes`, and writes `count + 1` offsets. The token data ends in TOKEN_BYTES of
   * padding, and `out` has that many bytes per code. Returns false for a code out of range or a longer token.
   */
  concatTokens(
    codeByteWidth: ByteWidth,
    ...rest: [...StringArrayArgs, count: number, ...codes: BufferArgs, ...offsets: BufferArgs, ...out: BufferArgs]
  ): boolean;
}

export const foreignKernels = operations as ForeignKernels;
