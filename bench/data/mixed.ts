import { asBuffer } from '../cache.ts';
import type { NumericArray } from './columns.ts';
import { loadCorpusColumn } from './corpus.ts';

/** Times, counts, codes, prices and coordinates. */
const MIXED_COLUMN_NAMES = [
  'flights3m_date_us.i64',
  'flights3m_delay.i32',
  'flights3m_distance.i32',
  'flights200k_date_ms.f64',
  'flights200k_time.f32',
  'precip.i32',
  'zip_lat.f64',
  'zip_lon.f64',
];

/** Repeats or truncates `values` to `byteLength`. */
export function repeatToByteLength(values: NumericArray, byteLength: number): NumericArray {
  const buffer = new ArrayBuffer(byteLength);
  Buffer.from(buffer).fill(asBuffer(values).subarray(0, byteLength));
  return new (values.constructor as new (buffer: ArrayBuffer) => NumericArray)(buffer);
}

/** Returns eight corpus columns of equal size that total `byteLength`. */
export const loadMixedColumns = (byteLength: number): Promise<NumericArray[]> =>
  Promise.all(
    MIXED_COLUMN_NAMES.map(async (name) =>
      repeatToByteLength(await loadCorpusColumn(name), byteLength / MIXED_COLUMN_NAMES.length),
    ),
  );

/** Concatenates a prefix of each column as doubles, so that the result has the columns' total byte length. */
export function concatAsFloat64(columns: readonly NumericArray[]): Float64Array {
  const rowCount = columns[0].byteLength / 8;
  const result = new Float64Array(rowCount * columns.length);
  columns.forEach((values, i) => {
    for (let row = 0; row < rowCount; row++) result[i * rowCount + row] = Number(values[row]);
  });
  return result;
}

export const STREAM_BATCH_BYTES = 8 << 20;

/** Returns one batch per mixed column of `numericType`, such as `i32`. A stream cycles through them. */
export const loadStreamBatches = (numericType: string): Promise<NumericArray[]> =>
  Promise.all(
    MIXED_COLUMN_NAMES.filter((name) => name.endsWith(numericType)).map(async (name) =>
      repeatToByteLength(await loadCorpusColumn(name), STREAM_BATCH_BYTES),
    ),
  );
