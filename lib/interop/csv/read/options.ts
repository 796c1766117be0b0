import type { CsvTypes } from './declarations.ts';

/** The options of the CSV reader, which the library and the command share. */
export interface CsvOptions {
  /** One character. By default it is detected among `,` `;` tab and `|`. */
  delimiter?: string;
  /** The unquoted cell that denotes null. The default is an empty cell. */
  null?: string;
  /** Numbers are written as `1,5`. */
  decimalComma?: boolean;
  /** The number of lines above the header. */
  skipLines?: number;
  /** If false, the first line is data, and the columns are named `column1`, `column2` and so on. */
  header?: boolean;
  /** If undefined, quotes are interpreted, except where tab-separated text is ambiguous, which is an error. */
  quotes?: boolean;
  /** The types of some or all columns. The others are inferred. */
  type?: CsvTypes;
}

export interface ReaderOptions extends CsvOptions {
  /** Makes tab the delimiter whenever the text contains one. */
  readonly isTsv?: boolean;
}
