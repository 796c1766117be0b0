import { readInt32At } from '../serde/byte-reader.ts';
import { Frame } from '../serde/frame.ts';
import { ColumnChunk, RowGroup } from '../serde/row-group.ts';
import { createCorruptionError } from '../types/errors.ts';
import type { ReadAllocator, ReadBufferPool } from './read-buffer-pool.ts';
import { addFileName, type CheckedSource } from './source.ts';

/** The column chunks of one row group that a scan needs. */
export interface ChunkRequest {
  readonly rowGroup: RowGroup;
  readonly chunks: readonly ColumnChunk[];
  /** The file that has the row group, if it is one of several. */
  readonly source?: CheckedSource;
}

/** Adjacent frames of one file. */
interface FrameRun {
  readonly source: CheckedSource;
  readonly frames: readonly Frame[];
}

/** Enough to hide the latency of an object store, and few enough not to overload it. */
const MAX_CONCURRENT_READS = 8;

/** A header lies between the chunks of two row groups, so with it consecutive whole row groups make one read. */
export function getRequestedFrames({ rowGroup, chunks }: ChunkRequest): Frame[] {
  const frames = chunks.map(({ frame }) => frame);
  return rowGroup.header && chunks.length === rowGroup.chunks.length ? [rowGroup.header, ...frames] : frames;
}

export const getTotalByteLength = (frames: readonly Frame[]): number =>
  frames.reduce((sum, frame) => sum + frame.byteLength, 0);

/** Sorts `ranges`, and groups those that are adjacent. */
export function coalesceRanges<R extends Pick<Frame, 'byteOffset' | 'byteLength'>>(ranges: R[]): R[][] {
  const runs: R[][] = [];
  let end = -1;
  for (const range of ranges.sort((a, b) => a.byteOffset - b.byteOffset)) {
    if (range.byteOffset !== end) runs.push([]);
    runs[runs.length - 1].push(range);
    end = range.byteOffset + range.byteLength;
  }
  return runs;
}

/** Starts the reads in order, and none after one has failed. */
export async function forEachConcurrently<T>(runs: readonly T[], read: (run: T) => Promise<void>): Promise<void> {
  let nextIndex = 0;
  const readRemainingRuns = async (): Promise<void> => {
    while (nextIndex < runs.length) await read(runs[nextIndex++]);
  };
  try {
    await Promise.all(runs.slice(0, MAX_CONCURRENT_READS).map(readRemainingRuns));
  } finally {
    nextIndex = runs.length;
  }
}

/** The frame is verified when it is parsed. This names the likely cause, while the read that met it can still fail. */
function checkListedChecksum({ bytes, byteOffset, byteLength, baseOffset, expectedChecksum }: Frame): void {
  const checksum = readInt32At(bytes, byteOffset + byteLength - 4);
  if (checksum === (expectedChecksum ?? checksum)) return;
  throw createCorruptionError(
    `the file has changed since it was opened, or is damaged: the checksum of the frame at byte ${baseOffset + byteOffset} is ${checksum >>> 0}, expected ${(expectedChecksum as number) >>> 0}`,
  );
}

async function fetchRun(
  { source, frames }: FrameRun,
  allocate: ReadAllocator | undefined,
  fetched: Map<Frame, Frame>,
): Promise<void> {
  const [{ byteOffset: offset }, last] = [frames[0], frames[frames.length - 1]];
  try {
    const bytes = await source.read(offset, last.byteOffset + last.byteLength - offset, allocate);
    for (const frame of frames) {
      const copy = new Frame(bytes, frame.byteOffset - offset, frame.byteLength, frame.expectedChecksum, offset);
      copy.fileName = source.name;
      checkListedChecksum(copy);
      fetched.set(frame, copy);
    }
  } catch (error) {
    throw source.name ? addFileName(source.name, error) : error;
  }
}

/** Gives the requests again, each with a row group whose requested chunks have their bytes. */
export async function fetchRowGroups<R extends ChunkRequest>(
  source: CheckedSource,
  requests: readonly R[],
  buffers?: ReadBufferPool,
): Promise<R[]> {
  // A row group with no header, such as that of a single-frame file, was read together with the footer.
  const unfetched = requests.filter(({ rowGroup }) => rowGroup.header);
  const runs = [...Map.groupBy(unfetched, (request) => request.source ?? source)].flatMap(([file, fileRequests]) =>
    coalesceRanges(fileRequests.flatMap(getRequestedFrames)).map((frames) => ({ source: file, frames })),
  );
  const allocate = buffers?.acquire(getTotalByteLength(runs.flatMap(({ frames }) => frames)));
  const fetched = new Map<Frame, Frame>();
  await forEachConcurrently(runs, (run) => fetchRun(run, allocate, fetched));
  return requests.map((request) => {
    const { rowGroup } = request;
    if (!rowGroup.header) return request;
    const chunks = rowGroup.chunks.map((chunk) => {
      const frame = fetched.get(chunk.frame);
      return frame ? new ColumnChunk(chunk.type, chunk.length, frame, chunk.statisticsBytes) : chunk;
    });
    return { ...request, rowGroup: new RowGroup(rowGroup.type, rowGroup.length, chunks, fetched.get(rowGroup.header)) };
  });
}
