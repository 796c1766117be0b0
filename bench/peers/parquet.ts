/** Parquet by hyparquet, with its pages passed through zstd-napi at the default level. */
import { type ColumnData, parquetRead } from 'hyparquet';
import { type BasicType, parquetWriteBuffer } from 'hyparquet-writer';
import type { NumericArray } from '../data/columns.ts';
import { expectBytes } from '../harness/assertions.ts';
import type { CodecTasks } from '../harness/codec.ts';
import { createTask } from '../harness/timing.ts';
import { createZstdCodec } from './codecs.ts';

const pageCodec = createZstdCodec(3);

export const WRITE_ZSTD = { codec: 'ZSTD', compressors: { ZSTD: pageCodec.compress } } as const;
const READ_ZSTD = { compressors: { ZSTD: pageCodec.decompress } };

const TYPES: Record<string, BasicType> = {
  Int32Array: 'INT32',
  BigInt64Array: 'INT64',
  Float32Array: 'FLOAT',
  Float64Array: 'DOUBLE',
};

function writeParquet(data: NumericArray): ArrayBuffer {
  const columnData = [{ name: 'values', data, type: TYPES[data.constructor.name], nullable: false }];
  return parquetWriteBuffer({ columnData, ...WRITE_ZSTD });
}

/** hyparquet's fastest read: one chunk per row group, in the array type that it chooses, without concatenation. */
async function readParquet(file: ArrayBuffer): Promise<ColumnData[]> {
  const chunks: ColumnData[] = [];
  await parquetRead({ file, onChunk: (chunk) => chunks.push(chunk), ...READ_ZSTD });
  return chunks;
}

function concatChunks(chunks: ColumnData[], template: NumericArray): NumericArray {
  const joined = new (template.constructor as new (length: number) => NumericArray)(template.length);
  for (const { columnData, rowStart } of chunks)
    joined.set(columnData as ArrayLike<number> & ArrayLike<bigint>, rowStart);
  return joined;
}

export function createParquetTasks(values: NumericArray): CodecTasks {
  const file = writeParquet(values);
  return {
    byteLength: file.byteLength,
    compress: createTask(() => new Uint8Array(writeParquet(values)), expectBytes(new Uint8Array(file))),
    decompress: createTask(
      () => readParquet(file),
      (chunks) => expectBytes(values)(concatChunks(chunks, values)),
    ),
  };
}
