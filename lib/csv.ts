export { type FromCsvOptions, fromCsv } from './interop/csv/from-csv.ts';
export type { CsvInput } from './interop/csv/input.ts';
export type { CsvTypes } from './interop/csv/read/declarations.ts';
export { type ToCsvOptions, toCsv } from './interop/csv/to-csv.ts';
