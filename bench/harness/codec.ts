import type { NumericArray } from '../data/columns.ts';
import { expectBytes } from './assertions.ts';
import { createTask, type TimedTask } from './timing.ts';

/** A compressor of typed arrays that runs in this process. */
export interface Codec {
  compress(values: NumericArray): Uint8Array;
  decompress(bytes: Uint8Array): ArrayBufferView;
}

/** The compressed size and the timed tasks of one codec on one input. */
export interface CodecTasks {
  byteLength: number;
  compress: TimedTask;
  decompress: TimedTask;
}

export function createCodecTasks(codec: Codec, values: NumericArray): CodecTasks {
  const compressed = codec.compress(values);
  return {
    byteLength: compressed.length,
    compress: createTask(() => codec.compress(values), expectBytes(compressed)),
    decompress: createTask(() => codec.decompress(compressed), expectBytes(values)),
  };
}
