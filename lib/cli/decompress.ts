import type { Column } from '../column/column.ts';
import { parseCsvMetadata } from '../interop/csv/metadata.ts';
import type { LanepackFile } from '../io/file.ts';
import { formatCount } from '../types/format-count.ts';
import { UsageError, withFileName } from './errors.ts';
import {
  checkOptionsApply,
  createUnknownFormatError,
  FORMATS,
  type Format,
  getPathFormat,
  STDIO_PATH,
} from './formats.ts';
import { Input } from './input.ts';
import { narrowSource } from './narrow-source.ts';
import { openCompressed } from './open.ts';
import { Output, type OutputOptions, resolveOutputPath } from './output.ts';
import { progress } from './progress.ts';
import { collectFieldNames, parseFieldLists } from './select-fields.ts';
import { formatSize } from './terminal.ts';
import { WRITERS } from './write/formats.ts';
import { type ExportSource, getDefaultFormat, TEXT_FORMATS, type WriteOptions } from './write/types.ts';

interface Options extends OutputOptions, WriteOptions {
  readonly fields?: readonly string[];
  readonly rows?: readonly [number, number];
}

/** Returns undefined for standard output, whose format depends on the file. */
export function getExplicitFormat(path: string, { to }: WriteOptions): Format | undefined {
  const format = to ?? getPathFormat(path);
  if (!format && path !== STDIO_PATH) throw createUnknownFormatError(path, '--to', FORMATS);
  return format;
}

/** Interprets the bounds as `Array.prototype.slice` does. */
function resolveRowRange(length: number, rows: readonly [number, number]): { start: number; end: number } {
  const [start, end] = rows.map((row) => Math.min(length, row < 0 ? Math.max(0, length + row) : row));
  if (rows[0] >= 0 && rows[1] >= 0 && rows[0] > rows[1])
    throw new UsageError('--rows is START:END, and ends before it starts');
  return { start, end: Math.max(start, end) };
}

async function createExtract(
  file: LanepackFile,
  { to, fields: lists, rows = [0, Infinity] }: Options,
  output: Output,
): Promise<ExportSource> {
  const { start, end } = resolveRowRange(file.length, rows);
  if (!lists && end - start === file.length) await file.footer.verifyUnlistedBytes?.(false);
  const namedFields = lists && parseFieldLists(file.type, lists);
  let fields = namedFields;
  if (to === 'csv' || to === 'tsv') fields ??= await collectFieldNames(file, { start, end });
  async function* readBatches(): AsyncGenerator<Column> {
    let rowCount = 0;
    for await (const batch of file.batches({ start, end, fields })) {
      yield batch;
      rowCount += batch.length;
      if (!output.isTerminal) progress.update(rowCount, rowCount / (end - start));
    }
  }
  const emptyColumn = await file.read({ start: 0, end: 0, fields });
  const source = {
    file,
    emptyColumn,
    length: end - start,
    readBatches,
    csvMetadata: parseCsvMetadata(file.footer.keyValueMetadata),
    path: output.path,
  };
  return end - start < file.length ? narrowSource(source, to, namedFields) : source;
}

/** Without `to`, the format depends on the source. `nameErrors` wraps the reading and formatting of the rows. */
export async function exportRows(
  source: ExportSource,
  output: Output,
  options: WriteOptions,
  nameErrors: (action: () => Promise<void>) => Promise<void>,
): Promise<void> {
  const format = options.to ?? getDefaultFormat(source);
  checkOptionsApply(format, options);
  if (!TEXT_FORMATS.includes(format)) output.rejectTerminal();
  const write = await WRITERS[format]();
  await output.write((writeBytes) =>
    nameErrors(async () => {
      for await (const bytes of write(source, { ...options, to: format })) await writeBytes(bytes);
    }),
  );
  printSummary(source, output);
}

export function printSummary({ length }: ExportSource, output: Output): void {
  progress.clear();
  if (output.path !== STDIO_PATH)
    progress.printLine(`${output.path}: ${formatCount(length, 'row')}, ${formatSize(output.byteLength)}`);
}

export async function runDecompress(
  inputPath: string,
  outputPath: string | undefined,
  options: Options,
): Promise<void> {
  progress.isQuiet = options.quiet ?? false;
  const path = resolveOutputPath(outputPath, options) ?? STDIO_PATH;
  const explicitFormat = getExplicitFormat(path, options);
  const input = new Input(inputPath);
  const output = new Output(path, [input.stats], options);
  const source = await withFileName(input.name, async () =>
    createExtract(await openCompressed(input, options.maxBytes), { ...options, to: explicitFormat }, output),
  );
  await exportRows(source, output, { ...options, to: explicitFormat }, (action) => withFileName(input.name, action));
}
