/** Tables as row objects, through hyparquet and hyparquet-writer, with the fastest codecs that they can be given. */
import { parquetMetadata, parquetReadObjects, parquetSchema } from 'hyparquet';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { snappyCompressor, snappyUncompressor } from 'hysnappy';
import { createZstdCodec } from './codecs.ts';

type Rows = Record<string, unknown>[];
type Schema = Parameters<typeof parquetWriteBuffer>[0]['schema'];

const zstd = createZstdCodec(3);
const decompressors = { SNAPPY: snappyUncompressor(), ZSTD: zstd.decompress };
const compressors = { SNAPPY: snappyCompressor(), ZSTD: zstd.compress };

export const readObjects = (file: ArrayBuffer): Promise<Rows> =>
  parquetReadObjects({ file, compressors: decompressors, utf8: false });

/** Returns a function that writes the rows of `file` again. It is given their schema, and their values by column. */
export async function createObjectWriter(file: ArrayBuffer): Promise<(codec: 'SNAPPY' | 'ZSTD') => ArrayBuffer> {
  const [rows, metadata] = [await readObjects(file), parquetMetadata(file)];
  const names = parquetSchema(metadata).children.map(({ element }) => element.name);
  const columnData = names.map((name) => ({ name, data: rows.map((row) => row[name]) }));
  return (codec) => parquetWriteBuffer({ columnData, schema: metadata.schema as Schema, codec, compressors });
}
