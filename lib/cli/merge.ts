import { getTemporaryDirectory, resolvePath } from '#platform';
import { type MergeOptions, mergeTable, watchOutput } from '../io/merge/merge-files.ts';
import { formatCount } from '../types/format-count.ts';
import { UsageError } from './errors.ts';
import { getPathFormat, STDIO_PATH, stripGzExtension } from './formats.ts';
import { openInputs, statInputs } from './inputs.ts';
import { Output, type OutputOptions } from './output.ts';
import { progress } from './progress.ts';
import { parseSortOption } from './query/keys.ts';
import { formatSize } from './terminal.ts';

interface Options extends OutputOptions, Pick<MergeOptions, 'level' | 'edition' | 'maxBytes'> {
  readonly sort?: readonly string[];
}

function checkOutputPath(path: string | undefined): asserts path is string {
  if (path === undefined) throw new UsageError('merge needs an output; add -o FILE');
  const format = getPathFormat(stripGzExtension(path));
  if (format && format !== 'raw')
    throw new UsageError(`merge writes a .lpk file, not ${path}. To convert: lanepack query INPUT... -o ${path}`);
}

export async function runMerge(inputPaths: readonly string[], options: Options): Promise<void> {
  progress.isQuiet = options.quiet ?? false;
  const { output: path, sort = [], level, edition, maxBytes } = options;
  checkOutputPath(path);
  const stats = statInputs(inputPaths);
  const output = new Output(path, stats, { ...options, mayReplaceInput: true });
  output.rejectTerminal();
  const filePath = path === STDIO_PATH ? undefined : resolvePath(path);
  const checkOutputUnchanged = filePath === undefined ? undefined : await watchOutput(filePath, inputPaths);
  const table = await openInputs(inputPaths, stats, maxBytes);
  const sortBy = parseSortOption(table.type, sort);
  await output.write(async (writeBytes) => {
    const writeWithProgress = (bytes: Uint8Array, rowCount: number): Promise<void> => {
      progress.update(rowCount, rowCount / table.length);
      return writeBytes(bytes);
    };
    await mergeTable(table, writeWithProgress, getTemporaryDirectory(filePath), { sortBy, level, edition });
    await table.close();
  }, checkOutputUnchanged);
  progress.clear();
  if (path === STDIO_PATH) return;
  const counts = `${formatCount(table.length, 'row')} from ${formatCount(inputPaths.length, 'file')}`;
  progress.printLine(`${path}: ${counts}, ${formatSize(table.byteLength)} -> ${formatSize(output.byteLength)}`);
}
