import type { Source } from '../../builders/source.ts';
import { ParquetReader } from '../../interop/parquet/read/reader.ts';
import { resolveMaxBytes, SizeLimit } from '../../types/max-bytes.ts';
import type { FormatReader } from './types.ts';

export const readParquet: FormatReader = async (input, fileWriter, { maxBytes }) => {
  const file = await input.readWhole();
  const reader = await ParquetReader.open(file, () => new SizeLimit(resolveMaxBytes(maxBytes, file.byteLength)));
  async function* readSources(): AsyncGenerator<Source> {
    let rowCount = 0;
    for await (const source of reader.readSources()) {
      rowCount += source.length;
      input.fractionRead = rowCount / reader.rowCount;
      yield source;
    }
  }
  await fileWriter.writeSources(readSources());
};
