export { type FromParquetOptions, fromParquet } from './interop/parquet/from-parquet.ts';
export { type ParquetCompression, type ToParquetOptions, toParquet } from './interop/parquet/to-parquet.ts';
