import { populateBeforeWrites } from '../../async/populate.ts';
import { runSteps, type Steps } from '../../async/steps.ts';
import { Column, type TypedColumn } from '../../column/column.ts';
import { readColumnData } from '../../column/column-data.ts';
import { COMPRESSOR_OPTION_NAMES, type CompressorOptions } from '../../column/options.ts';
import { resolveSettings } from '../../schemes/levels.ts';
import { getCompressor } from '../../schemes/registry.ts';
import { MemorySink } from '../../serde/sinks.ts';
import { FileWriter } from '../../serde/write.ts';
import { FORMAT_PREFIX_BYTES, rejectOtherFormat } from '../../types/file-formats.ts';
import { getSizeAllowance } from '../../types/max-bytes.ts';
import { readOptions } from '../../types/options.ts';
import type { StructType } from '../../types/type.ts';
import { formatLibraryOption } from '../text/messages.ts';
import { checkCsvOptions } from './check-options.ts';
import { type CsvInput, readUtf8Chunks } from './input.ts';
import type { ChunkStore } from './read/column-chunk.ts';
import { getTableNotes } from './read/diagnostics.ts';
import type { CsvOptions } from './read/options.ts';
import { CsvReader } from './read/reader.ts';
import type { CsvTable } from './read/table.ts';
import { writeTable } from './read/write-table.ts';

export interface FromCsvOptions extends CsvOptions, CompressorOptions {
  /** Of bytes, by a name that `TextDecoder` takes. The default is UTF-8. */
  encoding?: string;
  /** Receives each note that the command would print, such as why a column stays text. */
  onNote?: (note: string) => void;
}

const OPTION_NAMES = [
  ...(['delimiter', 'null', 'decimalComma', 'skipLines', 'header', 'quotes', 'type', 'encoding', 'onNote'] as const),
  ...COMPRESSOR_OPTION_NAMES,
];

/** The event loop may run between two writes of this size. */
const STEP_BYTES = 256 << 10;

function createMemoryStore(): ChunkStore {
  const chunks: Uint8Array[] = [];
  return { append: (bytes) => chunks.push(bytes) - 1, read: (index) => chunks[index] };
}

function* writeInSteps(reader: CsvReader, bytes: Uint8Array, length: number): Steps {
  for (let offset = 0; offset < length; offset += STEP_BYTES) {
    if (bytes.length < length) throw new TypeError('The buffer of the input was detached or resized during the call');
    yield reader.write(bytes.subarray(offset, offset + STEP_BYTES));
  }
}

async function readTable(
  reader: CsvReader,
  chunks: AsyncIterable<Uint8Array>,
): Promise<{ table: CsvTable; inputByteLength: number }> {
  const prefix: number[] = [];
  let inputByteLength = 0;
  try {
    for await (const chunk of chunks) {
      prefix.push(...chunk.subarray(0, FORMAT_PREFIX_BYTES - prefix.length));
      inputByteLength += chunk.length;
      await runSteps(writeInSteps(reader, chunk, chunk.length));
    }
    return { table: reader.end(), inputByteLength };
  } catch (error) {
    if (error instanceof SyntaxError) rejectOtherFormat(Uint8Array.from(prefix), 'text');
    throw error;
  }
}

/** Compresses CSV as a column of records. */
export function fromCsv<D extends StructType>(
  input: CsvInput,
  options: FromCsvOptions & { type: D },
): Promise<TypedColumn<D>>;
export function fromCsv(input: CsvInput, options?: FromCsvOptions): Promise<Column<Record<string, unknown>>>;
export async function fromCsv(input: CsvInput, options?: FromCsvOptions): Promise<Column> {
  const checkedOptions = readOptions('fromCsv', options, OPTION_NAMES);
  checkCsvOptions(checkedOptions);
  const settings = resolveSettings(checkedOptions);
  const compressor = getCompressor(settings, checkedOptions.schemes);
  const reader = new CsvReader(checkedOptions, { chunkStore: createMemoryStore(), compressor });
  const { table, inputByteLength } = await readTable(reader, readUtf8Chunks(input, checkedOptions.encoding));
  const file = new FileWriter(new MemorySink(), compressor);
  await runSteps(writeTable(table, file, settings));
  const bytes = await runSteps(populateBeforeWrites(file.sink.finishIncrementally()));
  for (const note of getTableNotes(table, formatLibraryOption)) checkedOptions.onNote?.(note);
  return new Column(readColumnData(bytes, getSizeAllowance(inputByteLength)));
}
