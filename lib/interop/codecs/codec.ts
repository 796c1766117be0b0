import { createCorruptionError, LanepackError } from '../../types/errors.ts';
import type { SizeLimit } from '../../types/max-bytes.ts';

/** Decompresses `input`. Throws if it is invalid, or if the result would be longer than `maxByteLength`. */
export type Codec = (input: Uint8Array, maxByteLength: number) => Uint8Array;

/** Decompresses a buffer whose container declares its `byteLength`, which counts toward `limit`. */
export function decompressBuffer(codec: Codec, input: Uint8Array, byteLength: number, limit: SizeLimit): Uint8Array {
  limit.add(byteLength);
  let output: Uint8Array;
  try {
    output = codec(input, byteLength);
  } catch (error) {
    if (error instanceof LanepackError) throw error;
    // The platform lacks the codec.
    if ((error as LanepackError).code === 'ERR_UNSUPPORTED')
      throw new LanepackError('ERR_UNSUPPORTED', (error as Error).message);
    throw createCorruptionError(
      `a buffer cannot be decompressed (${(error as Error).message}), expected ${byteLength} bytes`,
    );
  }
  if (output.length === byteLength) return output;
  throw createCorruptionError(`a buffer decompresses to ${output.length} bytes, expected ${byteLength}`);
}
