/** One string column with hyparquet's defaults: snappy pages, and dictionary encoding if values repeat. */
import { parquetWriteBuffer } from 'hyparquet-writer';

export const measureSnappyParquetSize = (data: string[]): number =>
  parquetWriteBuffer({ columnData: [{ name: 'values', data, type: 'STRING', nullable: false }], codec: 'SNAPPY' })
    .byteLength;
