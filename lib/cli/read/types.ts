// What the reader of each input format takes.

import type { CsvOptions } from '../../interop/csv/read/options.ts';
import type { Edition } from '../../schemes/editions.ts';
import type { Level } from '../../schemes/levels.ts';
import type { CompressedFileWriter } from '../compressed-file-writer.ts';
import type { Format } from '../formats.ts';
import type { Input } from '../input.ts';

export interface ReadOptions extends CsvOptions {
  readonly type?: readonly string[];
  readonly from?: Format;
  readonly edition?: Edition;
  readonly level?: Level;
  readonly encoding?: string;
  /** The value of `--max-bytes`. If it is undefined, `resolveMaxBytes` gives the default. */
  readonly maxBytes?: number;
}

export type FormatReader = (input: Input, fileWriter: CompressedFileWriter, options: ReadOptions) => Promise<void>;
