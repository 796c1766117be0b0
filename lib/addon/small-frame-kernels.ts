import { operations } from './load.ts';
import type { BufferArgs } from './memory-kernels.ts';
import type { SizedBuffer } from './text-kernels.ts';

/** The limits of a small frame: the rows of one array and of all, the bytes of all text rows, and the arrays. */
export const MAX_SMALL_ARRAY_VALUES = 1 << 16;
export const MAX_SMALL_FRAME_VALUES = 1 << 17;
export const MAX_SMALL_FRAME_TEXT_BYTES = 1 << 19;
export const MAX_SMALL_FRAME_ARRAYS = 1 << 12;

/** These are at least what native/kernels/small_frame/layout.h requires. */
export const TAPE_BYTES = 7 << 18;
export const SMALL_FRAME_WORKSPACE_BYTES = (3 << 20) + 256;

/**
 * A tape is the uncompressed arrays of a type in pre-order. Each has a header of two u32, the first of which is its row
 * count, and then its contents, padded to 8 bytes. Kinds 0 to 9 are `numberTypes`, whose contents are their elements.
 */
export const TapeKind = {
  f64: 9,
  /** A bitmap. */
  bits: 10,
  /** To encode: `count + 1` u32 offsets, padding and the bytes. Decoded: the u32 index of each row's entry, and 4 bytes. */
  text: 11,
  /** `count + 1` u32. */
  offsets: 12,
  /** A byte for each row. */
  tags: 13,
  /** No contents. */
  struct: 14,
} as const;

export const TAPE_HEADER_BYTES = 8;

/** Both return KERNEL_FAILURE for invalid input. */
interface SmallFrameKernels {
  /** The second u32 of a header is its kind, and no array is empty. Returns the size. `out` has 8 bytes of padding. */
  encodeSmallFrame(...args: [...tape: SizedBuffer, ...workspace: BufferArgs, ...out: SizedBuffer]): number;
  /**
   * A command is three u16: a kind, the index of its row count, and its number of variants. The counts start with
   * `rowCount`; bits append the number of set bits, offsets that of the items, and tags that of each variant's rows.
   *
   * The second u32 of a text array's header is its number of entries. After the arrays come the entries of all, laid out
   * as text to encode, with their size in the header. Returns the offset of that header.
   */
  decodeSmallFrame(
    ...args: [
      ...stream: SizedBuffer,
      commandCount: number,
      ...commands: BufferArgs,
      rowCount: number,
      ...workspace: BufferArgs,
      ...tape: BufferArgs,
    ]
  ): number;
}

export const smallFrameKernels = operations as SmallFrameKernels;
