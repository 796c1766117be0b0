import { formatValue } from '#platform';

import { Column } from '../../column/column.ts';
import { applyMaxBytes, checkDecodedSize, resolveColumnLimit } from '../../column/decoded-size.ts';
import { prepareExport } from '../../column/export.ts';

import { readOptions } from '../../types/options.ts';
import { LimitedOutput } from '../limited-output.ts';
import { CODEC_NAMES, DEFAULT_COMPRESSION, isParquetCompression, type ParquetCompression } from './compression.ts';

export type { ParquetCompression };

export interface ToParquetOptions {
  /** The codec of the pages. The default is `'snappy'`. */
  compression?: ParquetCompression;
  /** The maximum size of the decoded values, and of the file. */
  maxBytes?: number;
}

let writerModule: typeof import('./write/file.ts') | undefined;

/** A Parquet file. A column that is not of records becomes the field `values`. */
export async function toParquet(column: Column, options?: ToParquetOptions): Promise<Uint8Array<ArrayBuffer>> {
  const { compression = DEFAULT_COMPRESSION, maxBytes } = readOptions('toParquet', options, [
    'compression',
    'maxBytes',
  ]);
  if (!(column instanceof Column)) throw new TypeError(`toParquet takes a Column, not ${formatValue(column)}`);
  if (!isParquetCompression(compression)) {
    const names = Object.keys(CODEC_NAMES).map(formatValue).join(', ');
    throw new RangeError(`compression is one of ${names}, not ${formatValue(compression)}`);
  }
  const data = applyMaxBytes(Column.getData(column), maxBytes);
  const limit = resolveColumnLimit(data, maxBytes);
  checkDecodedSize(data.descriptor.type, data.slices, limit);
  const { descriptor, slices } = prepareExport(data);
  // A program that only reads Parquet does not load hyparquet-writer.
  writerModule ??= await import('./write/file.ts');
  const output = new LimitedOutput(limit);
  for await (const part of writerModule.writeParquetFile(descriptor, slices, compression, limit)) output.append(part);
  return output.finish();
}
