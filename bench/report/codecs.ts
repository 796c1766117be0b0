import type { Table } from '../harness/table.ts';
import type { Results } from './results.ts';

const MEAN_ROW_LABEL = 'geometric mean of 20 columns';

/** The display name of each codec of the `corpus` suite that the report shows. */
const CODEC_NAMES = {
  fast: 'lanepack fast',
  balanced: 'lanepack balanced',
  compact: 'lanepack compact',
  'parquet+zstd': 'Parquet + zstd',
  'zstd-3': 'zstd',
  lz4: 'lz4',
  pcodec: 'pcodec',
  vortex: 'Vortex',
};

/** Returns the geometric means of the `corpus` suite, with a row per codec. */
export function summarizeCodecs({ tables }: Results): Table {
  const getMean = (title: string, codec: string) => tables[title][MEAN_ROW_LABEL][codec];
  const rows = Object.entries(CODEC_NAMES).map(([codec, name]) => [
    name,
    {
      ratio: getMean('Compression ratio', codec),
      'compress, GB/s': getMean('compress, GB/s', codec),
      'decompress, GB/s': getMean('decompress, GB/s', codec),
      'with `into`, GB/s': getMean('decompress, GB/s', `${codec} into`),
      'random `get`, ns': getMean('Warm random get, ns', codec),
    },
  ]);
  return Object.fromEntries(rows);
}
