// What the writer of each output format takes.

import type { Column } from '../../column/column.ts';
import type { CsvMetadata } from '../../interop/csv/metadata.ts';
import type { CsvWriteOptions } from '../../interop/csv/write/writer.ts';
import type { LanepackFile } from '../../io/file.ts';
import type { Format } from '../formats.ts';

export interface WriteOptions extends CsvWriteOptions {
  readonly to?: Format;
  readonly fill?: string;
  readonly compression?: string;
  /** The value of `--max-bytes`. If it is undefined, `resolveMaxBytes` gives the default. */
  readonly maxBytes?: number;
}

/** The rows and fields of a file that are to be written. */
export interface ExportSource {
  readonly file: LanepackFile;
  /** Has their type, and no rows. */
  readonly emptyColumn: Column;
  /** For a query, it is known only once `readBatches` has ended. */
  readonly length: number;
  /** Undefined unless the file was made from CSV. */
  readonly csvMetadata: CsvMetadata | undefined;
  /** The output path. */
  readonly path: string;
  readBatches(): AsyncIterable<Column>;
}

export type FormatWriter = (source: ExportSource, options: WriteOptions) => AsyncIterable<Uint8Array>;

export const getDefaultFormat = ({ csvMetadata }: ExportSource): Format => (csvMetadata ? 'csv' : 'ndjson');

export const TEXT_FORMATS: readonly Format[] = ['csv', 'tsv', 'json', 'ndjson'];
