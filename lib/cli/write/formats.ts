import type { Format } from '../formats.ts';
import type { FormatWriter } from './types.ts';

const loadCsv = async (): Promise<FormatWriter> => (await import('./csv.ts')).writeCsv;
const loadJson = async (): Promise<FormatWriter> => (await import('./json.ts')).writeJson;
const loadArrow = async (): Promise<FormatWriter> => (await import('./arrow.ts')).writeArrow;

export const WRITERS: Record<Format, () => Promise<FormatWriter>> = {
  csv: loadCsv,
  tsv: loadCsv,
  json: loadJson,
  ndjson: loadJson,
  parquet: async () => (await import('./parquet.ts')).writeParquet,
  arrow: loadArrow,
  arrows: loadArrow,
  vortex: async () => (await import('./vortex.ts')).writeVortex,
  raw: async () => (await import('./raw.ts')).writeRaw,
};
