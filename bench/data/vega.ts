/** Readers for vega-datasets (https://github.com/vega/vega-datasets), whose datapackage.json credits each file. */
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { zstdDecompressSync } from 'node:zlib';
import { ROOT } from '../cache.ts';
import { type Cell, readCsvField } from './columns.ts';

type Table = Record<string, Cell>[];

export const getVegaPath = (file: string): string => join(ROOT, 'node_modules/vega-datasets/data', file);

export async function readJson<T>(file: string): Promise<T> {
  return JSON.parse(await readFile(getVegaPath(file), 'utf8'));
}

export async function readJsonField(file: string, field: string): Promise<Cell[]> {
  return (await readJson<Table>(file)).map((row) => row[field]);
}

export const readVegaCsvField = (file: string, field: string): Promise<Cell[]> =>
  readCsvField(getVegaPath(file), field);

export async function readArrowField(file: string, field: string): Promise<Iterable<Cell>> {
  const { tableFromIPC } = await import('@uwdata/flechette');
  return tableFromIPC(await readFile(getVegaPath(file))).getChild(field);
}

/** Reads the first `rowCount` values (default: all) of a field of flights-3m.parquet. Dates are epoch microseconds. */
export async function readFlightField<T extends Cell>(field: string, rowCount?: number): Promise<T[]> {
  const { asyncBufferFromFile, parquetRead } = await import('hyparquet');
  const chunks: { rowStart: number; columnData: ArrayLike<T> }[] = [];
  await parquetRead({
    file: await asyncBufferFromFile(getVegaPath('flights-3m.parquet')),
    columns: [field],
    rowEnd: rowCount,
    compressors: { ZSTD: (page) => zstdDecompressSync(page) },
    parsers: { timestampFromMicroseconds: (micros: bigint) => micros },
    onChunk: (chunk) => chunks.push(chunk as (typeof chunks)[number]),
  });
  chunks.sort((a, b) => a.rowStart - b.rowStart);
  return chunks.flatMap(({ columnData }) => Array.from(columnData)).slice(0, rowCount);
}

export async function readEarthquakeField<T extends Cell>(field: string): Promise<T[]> {
  const { features } = await readJson<{ features: { properties: Record<string, T> }[] }>('earthquakes.json');
  return features.map(({ properties }) => properties[field]);
}
