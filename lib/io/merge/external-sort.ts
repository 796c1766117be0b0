import { assignOffsets, type ViewRange } from '../../column/slices.ts';
import { takeSlices } from '../../column/take.ts';
import { MAX_SORTED_ROWS } from '../../types/limits.ts';
import { measurePrefix } from '../row-group-parts.ts';
import { findRowOrder, mergeRuns, type SortKeys } from './merge-runs.ts';
import type { Ranges } from './row-group-assembler.ts';
import { RunFile, type RunFileOptions } from './run-file.ts';

export const DEFAULT_SORT_BUFFER_BYTES = 64 << 20;

export interface ExternalSortOptions extends Omit<RunFileOptions, 'blockBytes'> {
  readonly keys: SortKeys;
  /** The decoded size of the rows that are sorted at once. */
  readonly bufferBytes: number;
}

/** The runs that one merge reads. */
const MAX_FAN_IN = 16;
/** The indices and the key words of a row that is being sorted. */
const SORT_ROW_BYTES = 32;
/** The objects of a parsed column chunk, which outweigh the rows of a short row group. */
const CHUNK_OVERHEAD_BYTES = 2048;

/** A range keeps its column chunks whole, however few of their rows it has. */
export const getRetainedBytes = ({ view }: ViewRange): number =>
  view.chunks.reduce((sum, { frame }) => sum + frame.byteLength + CHUNK_OVERHEAD_BYTES, 0);

/** The rows of one run. */
class SortBuffer {
  private ranges: ViewRange[] = [];
  private byteLength = 0;
  private readonly capacity: number;

  constructor(capacity: number) {
    this.capacity = Math.min(capacity, SORT_ROW_BYTES * MAX_SORTED_ROWS);
  }

  /** Adds the rows that fit, and at least one if the buffer is empty. Returns their number. */
  addPrefix(range: ViewRange): number {
    let prefix = measurePrefix(range, this.capacity - this.byteLength, SORT_ROW_BYTES);
    if (prefix.rowCount + this.ranges.length === 0) prefix = { rowCount: 1, byteLength: this.capacity };
    if (prefix.rowCount === 0) return 0;
    this.ranges.push({ ...range, end: range.start + prefix.rowCount });
    this.byteLength += prefix.byteLength + getRetainedBytes(range);
    return prefix.rowCount;
  }

  /** Empties the buffer. Each sorted range is released once it has been consumed. */
  async *drainSorted(keys: SortKeys): AsyncGenerator<ViewRange> {
    const slices = assignOffsets(this.ranges);
    [this.ranges, this.byteLength] = [[], 0];
    if (slices.length === 0) return;
    const sorted = takeSlices(slices, findRowOrder(slices, keys)).reverse();
    while (sorted.length > 0) yield sorted.pop() as ViewRange;
  }
}

function mergeRunRange(file: RunFile, start: number, keys: SortKeys): Ranges {
  const length = Math.min(MAX_FAN_IN, file.runCount - start);
  return mergeRuns(
    Array.from({ length }, (_, i) => file.readRun(start + i)),
    keys,
  );
}

/** A stable sort. Rows that exceed the buffer go through temporary files, of which at most two exist at a time. */
export async function* sortExternally(input: Ranges, options: ExternalSortOptions): AsyncGenerator<ViewRange> {
  const { keys, bufferBytes } = options;
  // A merge buffers two blocks of each run.
  const createRunFile = (): RunFile => new RunFile({ ...options, blockBytes: bufferBytes / (4 * MAX_FAN_IN) });
  const buffer = new SortBuffer(bufferBytes);
  let file = createRunFile();
  let previousFile = file;
  try {
    for await (const range of input) {
      for (let { start } = range; start < range.end;) {
        start += buffer.addPrefix({ ...range, start });
        if (start < range.end) await file.addRun(buffer.drainSorted(keys));
      }
    }
    if (file.runCount === 0) return yield* buffer.drainSorted(keys);
    await file.addRun(buffer.drainSorted(keys));
    while (file.runCount > MAX_FAN_IN) {
      [previousFile, file] = [file, createRunFile()];
      for (let start = 0; start < previousFile.runCount; start += MAX_FAN_IN)
        await file.addRun(mergeRunRange(previousFile, start, keys));
      await previousFile.close();
    }
    yield* mergeRunRange(file, 0, keys);
  } finally {
    await Promise.all([previousFile.close(), file.close()]);
  }
}
