import { formatValue, getFileVersion, getTemporaryDirectory, resolvePath } from '#platform';
import { parseSortKeys, type SortKeyOf } from '../../column/sort.ts';
import { resolveSettings } from '../../schemes/levels.ts';
import { ROW_GROUP_ROWS } from '../../types/limits.ts';
import { readOptions } from '../../types/options.ts';
import {
  checkInteger,
  checkOutputOptions,
  createDestination,
  type Target,
  type WriterOptions,
} from '../create-writer.ts';
import type { LanepackFile } from '../file.ts';
import { type HttpOptions, isHttpUrl } from '../http-source.ts';
import { openFiles, resolveInputs } from '../multi-file.ts';
import { createStaleError } from '../multi-file-pool.ts';
import type { FileInput } from '../open-source.ts';
import { isPath } from '../source.ts';
import { DEFAULT_SORT_BUFFER_BYTES, sortExternally } from './external-sort.ts';
import { readRanges, type TableOutput, writeTable } from './write-table.ts';

export interface MergeOptions extends Pick<WriterOptions, 'level' | 'edition' | 'overwrite' | 'mode' | 'rowGroupSize'> {
  /** The keys of `Column.sortBy`. Without them, the rows keep their order. */
  sortBy?: SortKeyOf | readonly SortKeyOf[];
  /** The decoded size of the rows that are sorted at once, 64 MiB by default. More go through a temporary file. */
  sortBufferBytes?: number;
  /** For that file. The default is the directory of the output. */
  temporaryDirectory?: string | URL;
  /** The most bytes that the decoded values of one input row group may take. */
  maxBytes?: number;
  headers?: HttpOptions['headers'];
  /** Stops the merge, and leaves the output as it was. */
  signal?: AbortSignal;
}

// biome-ignore format: the options of a writer, and then those of a merge
const MERGE_OPTION_NAMES = [
  'level', 'edition', 'overwrite', 'mode', 'rowGroupSize',
  'sortBy', 'sortBufferBytes', 'temporaryDirectory', 'maxBytes', 'headers', 'signal',
] as const;

const MIN_SORT_BUFFER_BYTES = 64 << 10;

function checkMergeOptions(options: MergeOptions): void {
  const { sortBufferBytes, temporaryDirectory, signal } = options;
  checkOutputOptions(options);
  resolveSettings(options);
  const max = Number.MAX_SAFE_INTEGER;
  checkInteger('sortBufferBytes', sortBufferBytes, MIN_SORT_BUFFER_BYTES, max, `${MIN_SORT_BUFFER_BYTES} to ${max}`);
  if (temporaryDirectory !== undefined && !isPath(temporaryDirectory))
    throw new TypeError(`temporaryDirectory must be a path, not ${formatValue(temporaryDirectory)}`);
  if (signal !== undefined && typeof signal?.throwIfAborted !== 'function')
    throw new TypeError(`signal must be an AbortSignal, not ${formatValue(signal)}`);
}

/** Writes the rows of `table` as one file. `directory` is for the temporary files of a sort. */
export async function mergeTable(
  table: LanepackFile,
  writeBytes: TableOutput['writeBytes'],
  directory: string,
  options: MergeOptions,
): Promise<void> {
  const { type, footer } = table;
  const { sortBy = [], sortBufferBytes: bufferBytes = DEFAULT_SORT_BUFFER_BYTES, signal } = options;
  const {
    level = footer.descriptor.level,
    edition = footer.descriptor.edition,
    rowGroupSize = ROW_GROUP_ROWS,
  } = options;
  const keys = parseSortKeys(type, sortBy);
  const ranges = readRanges(table.batches(), signal);
  await writeTable(keys.length > 0 ? sortExternally(ranges, { type, keys, bufferBytes, directory, signal }) : ranges, {
    descriptor: { ...footer.descriptor, ...resolveSettings({ level, edition }) },
    keyValueMetadata: footer.keyValueMetadata,
    rowCount: table.length,
    rowGroupSize,
    writeBytes,
  });
}

/**
 * If the output is one of the inputs, rows that are appended to it during the merge would be lost. The returned function
 * throws if it has changed since this call.
 */
export async function watchOutput(path: string, inputs: readonly FileInput[]): Promise<() => Promise<void>> {
  const initial = await getFileVersion(path);
  let isInput = false;
  for (const input of initial ? inputs : []) {
    isInput ||= typeof input === 'string' && (await getFileVersion(input))?.identity === initial?.identity;
  }
  return async () => {
    if (isInput && (await getFileVersion(path))?.version !== initial?.version) throw createStaleError(path);
  };
}

/** Writes the rows of all inputs to one file with full row groups. The output is replaced whole or not at all. */
export async function mergeFiles(from: readonly FileInput[], output: Target, options?: MergeOptions): Promise<void> {
  const settings = readOptions('mergeFiles', options, MERGE_OPTION_NAMES);
  const { overwrite = true, mode, temporaryDirectory, maxBytes, headers, signal } = settings;
  const inputs = resolveInputs('mergeFiles', from);
  // A pattern that matched nothing must not empty the output.
  if (inputs.length === 0) throw new RangeError('mergeFiles has 0 inputs, expected at least 1');
  checkMergeOptions(settings);
  signal?.throwIfAborted();
  const path = isPath(output) ? resolvePath(output) : undefined;
  const directory = temporaryDirectory === undefined ? getTemporaryDirectory(path) : resolvePath(temporaryDirectory);
  const destination = createDestination('mergeFiles', output, overwrite, mode);
  const writeBytes = async (bytes: Uint8Array): Promise<void> => {
    signal?.throwIfAborted();
    await destination.write(bytes);
  };
  try {
    // A file that cannot be created should fail before the inputs are sorted.
    if (path) await destination.write(new Uint8Array(0));
    const checkOutputUnchanged = path === undefined ? undefined : await watchOutput(path, inputs);
    const table = await openFiles(inputs, { maxBytes, headers, signal: inputs.some(isHttpUrl) ? signal : undefined });
    // Windows does not replace an open file, so the inputs are closed first.
    await mergeTable(table, writeBytes, directory, settings).finally(() => table.close());
    await destination.commit(checkOutputUnchanged);
  } catch (error) {
    await destination.abort(error);
    throw error;
  }
}
