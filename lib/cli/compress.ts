import { extname } from 'node:path';
import { formatCount } from '../types/format-count.ts';
import { UsageError, withFileName } from './errors.ts';
import { getExtension, getPathFormat, STDIO_PATH, stripGzExtension } from './formats.ts';
import { Input } from './input.ts';
import { Output, type OutputOptions, resolveOutputPath } from './output.ts';
import { progress } from './progress.ts';
import { compressInput, resolveInputFormat } from './read/formats.ts';
import type { ReadOptions } from './read/types.ts';
import { formatSize } from './terminal.ts';

/** Input from a pipe goes to standard output. */
function getDefaultOutputPath({ path: name, stats }: Input): string {
  if (name === STDIO_PATH || !stats.isFile()) return STDIO_PATH;
  const path = stripGzExtension(name);
  return `${path.slice(0, path.length - extname(path).length)}.lpk`;
}

function checkPaths(input: string, output: string, { from }: ReadOptions): void {
  if (!from && getExtension(input) === 'lpk') throw new UsageError(`${input} is compressed already`);
  const format = getPathFormat(stripGzExtension(output));
  if (!format || format === 'raw') return;
  const conversion = `lanepack compress ${input} - | lanepack decompress - ${output}`;
  throw new UsageError(`compress takes one input and writes a .lpk file, not ${output}. To convert: ${conversion}`);
}

export async function runCompress(
  inputPath: string,
  outputPath: string | undefined,
  options: ReadOptions & OutputOptions,
): Promise<void> {
  progress.isQuiet = options.quiet ?? false;
  const input = new Input(inputPath);
  const path = resolveOutputPath(outputPath, options) ?? getDefaultOutputPath(input);
  checkPaths(inputPath, path, options);
  const format = resolveInputFormat(input, options);
  const output = new Output(path, [input.stats], options);
  output.rejectTerminal();
  let rowCount = 0;
  await output.write(async (writeBytes) => {
    rowCount = await withFileName(input.name, () => compressInput(input, format, options, writeBytes));
  });
  if (path === STDIO_PATH) return;
  const ratio = input.byteLength / output.byteLength;
  const sizes = `${formatSize(input.byteLength)} -> ${formatSize(output.byteLength)}`;
  progress.printLine(
    `${path}: ${formatCount(rowCount, 'row')}, ${sizes}${ratio >= 1.05 ? ` (${ratio.toFixed(1)}x smaller)` : ''}`,
  );
}
