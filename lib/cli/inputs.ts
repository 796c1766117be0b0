import { fstatSync, type Stats, statSync } from 'node:fs';
import type { LanepackFile } from '../io/file.ts';
import { openFiles } from '../io/multi-file.ts';
import { WrongFormatError } from '../types/file-formats.ts';
import { formatError, UsageError } from './errors.ts';
import { STDIO_PATH, stripGzExtension } from './formats.ts';
import { getInputName, Input } from './input.ts';

/** Opens no file, since there may be more than the process has descriptors. */
export function statInputs(paths: readonly string[]): Stats[] {
  if (paths.indexOf(STDIO_PATH) !== paths.lastIndexOf(STDIO_PATH))
    throw new UsageError('standard input can be given only once');
  return paths.map((path) => {
    const stats = path === STDIO_PATH ? fstatSync(0) : statSync(path);
    if (stats.isDirectory()) throw new UsageError(`${path} is a directory; name the files in it`);
    return stats;
  });
}

/** Opens lanepack files as one table. One that is piped or gzipped is first copied to a temporary file. */
export async function openInputs(
  paths: readonly string[],
  stats: readonly Stats[],
  maxBytes: number | undefined,
): Promise<LanepackFile> {
  const inputs = await Array.fromAsync(paths, async (path, index) =>
    path !== STDIO_PATH && stats[index].isFile() && stripGzExtension(path) === path
      ? path
      : Object.assign(await new Input(path).readWhole(), { name: getInputName(path) }),
  );
  try {
    return await openFiles(inputs, { maxBytes });
  } catch (error) {
    if (!(error instanceof WrongFormatError)) throw error;
    throw new Error(`${(error as NodeJS.ErrnoException).path}: ${formatError(error)}`);
  }
}
