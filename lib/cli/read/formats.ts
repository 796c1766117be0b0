import { resolveSettings } from '../../schemes/levels.ts';
import { FORMAT_PREFIX_BYTES, rejectOtherFormat } from '../../types/file-formats.ts';
import { CompressedFileWriter } from '../compressed-file-writer.ts';
import {
  checkOptionsApply,
  createUnknownFormatError,
  FORMATS,
  type Format,
  getPathFormat,
  stripGzExtension,
} from '../formats.ts';
import type { Input } from '../input.ts';
import type { WriteBytes } from '../output.ts';
import { progress } from '../progress.ts';
import { TEXT_FORMATS } from '../write/types.ts';
import type { FormatReader, ReadOptions } from './types.ts';

const loadCsv = async (): Promise<FormatReader> => (await import('./csv.ts')).readCsv;
const loadJson = async (): Promise<FormatReader> => (await import('./json.ts')).readJson;
const loadArrow = async (): Promise<FormatReader> => (await import('./arrow.ts')).readArrow;

const READERS: Record<Format, () => Promise<FormatReader>> = {
  csv: loadCsv,
  tsv: loadCsv,
  json: loadJson,
  ndjson: loadJson,
  parquet: async () => (await import('./parquet.ts')).readParquet,
  arrow: loadArrow,
  arrows: loadArrow,
  vortex: async () => (await import('./vortex.ts')).readVortex,
  raw: async () => (await import('./raw.ts')).readRaw,
};

/** Returns undefined if neither the options nor the path give a format. */
export function getExplicitFormat({ path }: Input, { from, type }: ReadOptions): Format | undefined {
  return from ?? getPathFormat(stripGzExtension(path)) ?? (type?.[0].includes('=') === false ? 'raw' : undefined);
}

export function resolveInputFormat(input: Input, options: ReadOptions): Format {
  const format = getExplicitFormat(input, options);
  if (!format) throw createUnknownFormatError(input.name, '--from', FORMATS);
  checkOptionsApply(format, options);
  return format;
}

/** Compresses the input, and returns its row count. */
export async function compressInput(
  input: Input,
  from: Format,
  options: ReadOptions,
  writeBytes: WriteBytes,
): Promise<number> {
  const fileWriter = new CompressedFileWriter(writeBytes, resolveSettings(options), (rowCount) =>
    progress.update(rowCount, input.fractionRead),
  );
  try {
    await (await READERS[from]())(input, fileWriter, { ...options, from });
  } catch (error) {
    const prefix = TEXT_FORMATS.includes(from) ? input.readPrefix(FORMAT_PREFIX_BYTES) : undefined;
    if (prefix) rejectOtherFormat(prefix, 'text');
    throw error;
  }
  progress.clear();
  return fileWriter.rowCount;
}
