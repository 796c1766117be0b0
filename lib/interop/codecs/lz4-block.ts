import { createCorruptionError } from '../../types/errors.ts';

const MIN_MATCH_LENGTH = 4;

/** Below this length a loop is faster than a call of `set` or `copyWithin`. */
const MIN_BULK_COPY_BYTES = 48;

/**
 * Decodes one LZ4 block into `output` from index `start`, and returns the index after its last byte. Matches may
 * reference `output` from index `windowStart`.
 */
export function decodeLz4Block(input: Uint8Array, output: Uint8Array, start: number, windowStart = start): number {
  let source = 0;
  let target = start;
  while (source < input.length) {
    const token = input[source++];
    let length = token >>> 4;
    if (length === 15) for (let byte = 255; byte === 255; length += byte) byte = input[source++] ?? 0;
    if (source + length > input.length || target + length > output.length) {
      const max = Math.min(input.length - source, output.length - target);
      throw createCorruptionError(`an LZ4 literal has length ${length}, expected at most ${max}`);
    }
    if (length < MIN_BULK_COPY_BYTES) for (let i = 0; i < length; i++) output[target + i] = input[source + i];
    else output.set(input.subarray(source, source + length), target);
    source += length;
    target += length;
    if (source === input.length) return target;

    const distance = input[source] | (input[source + 1] << 8);
    source += 2;
    if (distance === 0 || distance > target - windowStart) {
      throw createCorruptionError(`an LZ4 match has offset ${distance}, expected 1 to ${target - windowStart}`);
    }
    length = token & 15;
    if (length === 15) for (let byte = 255; byte === 255; length += byte) byte = input[source++] ?? 0;
    const end = target + length + MIN_MATCH_LENGTH;
    if (end > output.length)
      throw createCorruptionError(`an LZ4 match ends at byte ${end}, expected at most ${output.length}`);
    if (length < MIN_BULK_COPY_BYTES) for (; target < end; target++) output[target] = output[target - distance];
    // An overlapping match repeats a pattern, so each copy can be twice as long as the previous one.
    for (const first = target - distance; target < end; target = Math.min(end, 2 * target - first)) {
      output.copyWithin(target, first, Math.min(target, first + end - target));
    }
  }
  throw createCorruptionError(`an LZ4 block of ${input.length} bytes has no final literal, expected one`);
}
