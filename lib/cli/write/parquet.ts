import { Column } from '../../column/column.ts';
import { expandRestFields } from '../../column/expand-rest.ts';
import type { RowGroupSlice } from '../../column/slices.ts';
import { CODEC_NAMES, DEFAULT_COMPRESSION, isParquetCompression } from '../../interop/parquet/compression.ts';
import { writeParquetFile } from '../../interop/parquet/write/file.ts';
import { UsageError } from '../errors.ts';
import type { FormatWriter } from './types.ts';

/** Holds the compressed rows of one Parquet row group at a time. `maxBytes` applies to each of lanepack's row groups. */
export const writeParquet: FormatWriter = async function* ({ emptyColumn, readBatches }, options) {
  const { compression = DEFAULT_COMPRESSION, maxBytes = Infinity } = options;
  if (!isParquetCompression(compression))
    throw new UsageError(
      `--compression for Parquet is one of ${Object.keys(CODEC_NAMES).join(', ')}, not ${compression}`,
    );
  // The schema of a record with rest fields depends on every row, so those rows are held in memory, still compressed.
  const hasRest = emptyColumn.type.kind === 'struct' && emptyColumn.type.rest !== undefined;
  const buffered = hasRest ? Column.concat([emptyColumn, ...(await Array.fromAsync(readBatches()))]) : emptyColumn;
  const { descriptor, slices } = expandRestFields(Column.getData(buffered));
  async function* readSlices(): AsyncGenerator<RowGroupSlice> {
    for await (const batch of readBatches()) yield* Column.getData(batch).slices;
  }
  yield* writeParquetFile(descriptor, hasRest ? slices : readSlices(), compression, maxBytes);
};
