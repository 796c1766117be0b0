import { extname } from 'node:path';
import { formatFlag, UsageError } from './errors.ts';

export const NUMBER_TYPES = ['i8', 'i16', 'i32', 'i64', 'u8', 'u16', 'u32', 'u64', 'f16', 'f32', 'f64'] as const;

const EXTENSIONS = {
  csv: ['csv'],
  tsv: ['tsv', 'tab'],
  json: ['json'],
  ndjson: ['ndjson', 'jsonl'],
  parquet: ['parquet'],
  arrow: ['arrow', 'feather', 'ipc'],
  arrows: ['arrows'],
  vortex: ['vortex'],
  raw: ['raw', 'bin', ...NUMBER_TYPES],
};

export type Format = keyof typeof EXTENSIONS;

export const FORMATS = Object.keys(EXTENSIONS) as Format[];

/** The path that denotes standard input or output. */
export const STDIO_PATH = '-';

export const stripGzExtension = (path: string): string => path.replace(/\.gz$/i, '');

export const getExtension = (path: string): string => extname(path).slice(1).toLowerCase();

export const getPathFormat = (path: string): Format | undefined =>
  FORMATS.find((format) => EXTENSIONS[format].includes(getExtension(path)));

export function createUnknownFormatError(name: string, option: string, formats: readonly string[]): UsageError {
  return new UsageError(`which format for ${name}? Add ${option} with one of: ${formats.join(', ')}`);
}

/** Options that only some formats take. */
const FORMATS_BY_OPTION: Record<string, readonly Format[]> = {
  delimiter: ['csv', 'tsv'],
  'no-header': ['csv', 'tsv'],
  quotes: ['csv', 'tsv'],
  'no-quotes': ['csv', 'tsv'],
  'skip-lines': ['csv', 'tsv'],
  'decimal-comma': ['csv', 'tsv'],
  'escape-formulas': ['csv', 'tsv'],
  'no-escape-formulas': ['csv', 'tsv'],
  null: ['csv', 'tsv'],
  type: ['csv', 'tsv', 'raw'],
  encoding: ['csv', 'tsv', 'json', 'ndjson'],
  fill: ['raw'],
  compression: ['parquet', 'arrow', 'arrows'],
};

/** An option that would have no effect is probably a mistake. */
export function checkOptionsApply(format: Format | 'lpk', options: object): void {
  for (const [key, value] of Object.entries(options)) {
    const name = formatFlag(key, value !== false).slice('--'.length);
    const formats = FORMATS_BY_OPTION[name];
    if (formats?.includes(format as Format) === false) {
      throw new UsageError(`--${name} is for ${formats.join(', ')}, and not for ${format}`);
    }
  }
}
