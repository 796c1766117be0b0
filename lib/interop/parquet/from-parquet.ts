import { FileReader, formatValue, isAnyArrayBuffer } from '#platform';
import { withScratch } from '../../addon/scratch.ts';
import { scheduler } from '../../async/yield-scheduler.ts';
import type { Source } from '../../builders/source.ts';
import { Column } from '../../column/column.ts';
import { readTrustedData } from '../../column/column-data.ts';
import { createJobFromSource } from '../../column/compression-job.ts';
import { COMPRESSOR_OPTION_NAMES, type CompressorOptions } from '../../column/options.ts';
import { type ByteSource, CheckedSource, isPath } from '../../io/source.ts';
import type { ColumnDescriptor } from '../../serde/descriptor.ts';
import { MemorySink } from '../../serde/sinks.ts';
import { FileWriter } from '../../serde/write.ts';
import { resolveMaxBytes, SizeLimit } from '../../types/max-bytes.ts';
import { getTypedArrayName } from '../../types/numbers.ts';
import { readOptions } from '../../types/options.ts';
import { wrapBytes } from '../random-access.ts';
import type { ParquetInput } from './read/fetch.ts';
import { ParquetReader } from './read/reader.ts';

export interface FromParquetOptions extends CompressorOptions {
  /** The top-level fields to read, in this order. No other column is fetched. */
  fields?: readonly string[];
  /** The maximum size of the decoded values, and of the decompressed buffers. */
  maxBytes?: number;
}

/** `sources` is not empty, and has `length` rows of one type. `maxBytes` limits their total decoded size. */
async function compressSources(
  sources: AsyncIterable<Source>,
  length: number,
  options: CompressorOptions,
  maxBytes: number,
): Promise<Uint8Array> {
  const limit = new SizeLimit(maxBytes);
  let output: { file: FileWriter<MemorySink>; descriptor: ColumnDescriptor } | undefined;
  for await (const source of sources) {
    const { descriptor, compressor } = createJobFromSource(source, options);
    output ??= { file: new FileWriter(new MemorySink(), compressor), descriptor };
    const { file } = output;
    for (const firstRow = file.length; file.length < firstRow + source.length;) {
      if (scheduler.shouldYield) await scheduler.yieldTurn();
      withScratch(() => {
        const rows = source.readRowGroup(file.length - firstRow);
        limit.add(rows.getCanonicalSize());
        file.addRowGroup(descriptor, rows, file.length + rows.length === length);
      });
    }
  }
  const { file, descriptor } = output as NonNullable<typeof output>;
  return file.end(descriptor).finish();
}

async function readColumn(input: ParquetInput, options: FromParquetOptions): Promise<Column> {
  const { fields, maxBytes, ...compressorOptions } = options;
  const limit = resolveMaxBytes(maxBytes, input.byteLength);
  const bufferLimit = new SizeLimit(limit);
  const reader = await ParquetReader.open(input, () => bufferLimit);
  const bytes = await compressSources(reader.readSources(fields), reader.rowCount, compressorOptions, limit);
  return new Column(readTrustedData(bytes));
}

function toInput(from: Uint8Array | ArrayBufferLike | ByteSource): ParquetInput {
  if (isAnyArrayBuffer(from)) return wrapBytes(new Uint8Array(from));
  if (getTypedArrayName(from) === 'Uint8Array') return wrapBytes(from as Uint8Array);
  const source = from as Partial<ByteSource> | undefined;
  if (typeof source?.read === 'function' && Number.isSafeInteger(source.byteLength))
    return new CheckedSource(source as ByteSource);
  throw new TypeError(
    `fromParquet takes bytes, a path or a { byteLength, read(offset, length) } source, not ${formatValue(from)}`,
  );
}

function copyFieldNames(fields: readonly string[]): string[] {
  if (Array.isArray(fields) && fields.every((name) => typeof name === 'string')) return [...new Set(fields)];
  throw new TypeError(`fields must be an Array of names, not ${formatValue(fields)}`);
}

/** Compresses a Parquet file, one row group at a time, into a column of records. */
export async function fromParquet(
  from: Uint8Array | ArrayBufferLike | string | URL | ByteSource,
  options?: FromParquetOptions,
): Promise<Column> {
  const given = readOptions('fromParquet', options, [...COMPRESSOR_OPTION_NAMES, 'fields', 'maxBytes']);
  const checked = { ...given, fields: given.fields === undefined ? undefined : copyFieldNames(given.fields) };
  if (!isPath(from)) return readColumn(toInput(from), checked);
  const file = await FileReader.open(from);
  try {
    if (file.byteLength === undefined) throw new TypeError(`${from} is not a regular file`);
    return await readColumn(new CheckedSource(file as ByteSource), checked);
  } finally {
    await file.close();
  }
}
