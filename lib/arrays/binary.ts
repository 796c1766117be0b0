// Operations on the buffers of uncompressed strings and binaries.

import { scratch } from '../addon/scratch.ts';
import type { Span } from '../addon/span.ts';
import { KERNEL_FAILURE, type StringArrayArgs, textKernels } from '../addon/text-kernels.ts';
import { createCorruptionError, createInvalidCodesError } from '../types/errors.ts';

/** Row `i` is `data[offsets[i], offsets[i + 1])`. The offsets are u32, and need not start at zero. Text is WTF-8. */
export interface BinaryBuffers {
  readonly offsets: Span;
  readonly data: Span;
}

/** The most bytes that one string or binary field may hold in one row group. */
export const MAX_TEXT_BYTES = 2 ** 31 - 1;

export function checkTextBytes(byteLength: number): number {
  if (byteLength <= MAX_TEXT_BYTES) return byteLength;
  throw new RangeError(
    `The strings or binaries of one field may take at most ${MAX_TEXT_BYTES} bytes in one row group`,
  );
}

/** The bytes of rows `[start, end)`. */
export const getValueBytes = ({ offsets, data }: BinaryBuffers, start = 0, end = offsets.length - 1): Span =>
  data.slice(offsets.get(start), offsets.get(end));

/** In scratch memory, as u32. */
export function getValueLengths({ offsets }: Pick<BinaryBuffers, 'offsets'>): Span {
  const lengths = scratch.allocate(4, offsets.length - 1);
  textKernels.convertOffsetsToLengths(
    lengths.length,
    offsets.array,
    offsets.byteOffset,
    lengths.array,
    lengths.byteOffset,
  );
  return lengths;
}

/** The buffers as kernel arguments. */
// biome-ignore format: an array and its offset belong together
export const getBinaryArguments = ({ offsets, data }: BinaryBuffers): StringArrayArgs =>
  [offsets.length - 1, offsets.array, offsets.byteOffset, data.length, data.array, data.byteOffset];

/** The total size of the rows at these u32 indices. */
export function getTakenByteLength(buffers: BinaryBuffers, indices: Span): number {
  const byteLength = textKernels.sumTakenStringBytes(
    ...getBinaryArguments(buffers),
    indices.length,
    indices.array,
    indices.byteOffset,
  );
  if (byteLength === KERNEL_FAILURE) throw createInvalidCodesError(indices, buffers.offsets.length - 1);
  return byteLength;
}

/** The rows at these u32 indices, in scratch memory. */
export function takeBinaryValues(buffers: BinaryBuffers, indices: Span): BinaryBuffers {
  const byteLength = getTakenByteLength(buffers, indices);
  const out = {
    offsets: scratch.allocate(4, indices.length + 1),
    data: scratch.allocate(1, checkTextBytes(byteLength)),
  };
  takeBinaryValuesInto(buffers, indices, out);
  return out;
}

/** The data of the output has the size that `getTakenByteLength` gives. */
export function takeBinaryValuesInto(buffers: BinaryBuffers, indices: Span, { offsets, data }: BinaryBuffers): void {
  // biome-ignore format: an array and its offset belong together
  const written = textKernels.takeStrings(...getBinaryArguments(buffers), indices.length, indices.array, indices.byteOffset,
    offsets.array, offsets.byteOffset, data.length, data.array, data.byteOffset);
  if (written !== data.length)
    throw createCorruptionError(
      `text changed while it was read: its size is ${written} bytes, expected ${data.length}`,
    );
}
