/** Common serialization formats for arrays of objects in Node. Import only with `bench.peers`. */
import { parquetWriteBuffer } from 'hyparquet-writer';
import { Packr } from 'msgpackr';
import type { Flight } from '../data/flights.ts';
import { createZstdCodec } from './codecs.ts';
import { WRITE_ZSTD } from './parquet.ts';

export interface RowCodec {
  compress(rows: readonly unknown[]): Uint8Array;
  decompress(bytes: Uint8Array): unknown;
}

/** The fastest of zstd's ordinary levels. */
const zstdLevel1 = createZstdCodec(1);
const packr = new Packr({ useRecords: true });

export const msgpackZstd: RowCodec = {
  compress: (rows) => zstdLevel1.compress(packr.pack(rows)),
  decompress: (bytes) => packr.unpack(zstdLevel1.decompress(bytes)),
};

export function createJsonZstdCodec(level: number): RowCodec {
  const codec = createZstdCodec(level);
  return {
    compress: (rows) => codec.compress(Buffer.from(JSON.stringify(rows))),
    decompress: (bytes) => JSON.parse(codec.decompress(bytes).toString()),
  };
}

/** Returns the size of the smaller of two files: with dates as doubles, or as 64-bit integers. */
export function measureFlightParquetSize(rows: Flight[]): number {
  const getColumnData = <Name extends keyof Flight>(name: Name) => ({
    name,
    data: rows.map((row) => row[name]),
    nullable: false,
  });
  const otherColumns = [
    { ...getColumnData('delay'), type: 'INT32' },
    { ...getColumnData('distance'), type: 'INT32' },
    { ...getColumnData('origin'), type: 'STRING' },
    { ...getColumnData('destination'), type: 'STRING' },
  ] as const;
  const dateVariants = [
    { ...getColumnData('date'), type: 'DOUBLE' },
    { ...getColumnData('date'), type: 'INT64', data: rows.map(({ date }) => BigInt(date)) },
  ] as const;
  return Math.min(
    ...dateVariants.map(
      (date) => parquetWriteBuffer({ columnData: [date, ...otherColumns], ...WRITE_ZSTD }).byteLength,
    ),
  );
}
