import type { NumericArray } from '../data/columns.ts';
import { type CodecTasks, createCodecTasks } from '../harness/codec.ts';
import { createZstdCodec, lz4 } from './codecs.ts';
import { createParquetTasks } from './parquet.ts';
import { createPythonTask } from './process.ts';

/** Creates the timed tasks of every peer that compresses a numeric column. */
export async function createNumericPeerTasks(values: NumericArray): Promise<Record<string, CodecTasks>> {
  return {
    lz4: createCodecTasks(lz4, values),
    'zstd-1': createCodecTasks(createZstdCodec(1), values),
    'zstd-3': createCodecTasks(createZstdCodec(3), values),
    'parquet+zstd': createParquetTasks(values),
    pcodec: await createPythonCodecTasks('pcodec', values),
    vortex: await createPythonCodecTasks('vortex', values),
  };
}

async function createPythonCodecTasks(codec: string, values: NumericArray): Promise<CodecTasks> {
  const createDirectionTask = (direction: string) =>
    createPythonTask('numeric', codec, direction, values.constructor.name, values);
  const compress = await createDirectionTask('compress');
  return { byteLength: compress.byteLength, compress, decompress: await createDirectionTask('decompress') };
}
