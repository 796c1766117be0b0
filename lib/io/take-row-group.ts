// Fetches some rows of one row group: of a column chunk that has pages, only those that hold the rows.

import { concatArrays } from '../arrays/concat.ts';
import type { RowRange } from '../arrays/selection.ts';
import { scheduler } from '../async/yield-scheduler.ts';
import { Column } from '../column/column.ts';
import { type ColumnData, deriveData } from '../column/column-data.ts';
import { deriveRange } from '../column/derive.ts';
import { assignOffsets } from '../column/slices.ts';
import { toOwnedArray } from '../compute/filter.ts';
import type { LogicalArray } from '../encodings/logical-array.ts';
import { readPageIndex, type Segment } from '../serde/page-index.ts';
import { ColumnChunk, includeReferences, RowGroup } from '../serde/row-group.ts';
import { createCorruptionError } from '../types/errors.ts';
import { fetchRowGroups, getRequestedFrames, getTotalByteLength } from './fetch.ts';
import { checkFetchedBytes } from './fetch-limit.ts';
import { PartialFrame } from './partial-frame.ts';
import type { CheckedSource } from './source.ts';

export interface TakeRequest {
  readonly source: CheckedSource;
  readonly rowGroup: RowGroup;
  /** Ascending and distinct. */
  readonly rows: readonly number[];
  readonly maxBytes: number | undefined;
  /** Gives the requested fields of a row group. */
  open(rowGroup: RowGroup): Column;
}

export interface TakenRows {
  readonly data: ColumnData;
  /** That of the column chunks that the rows are from. */
  readonly byteLength: number;
}

/** With a run of rows more often than this, one read of a whole column chunk is faster than those of its pages. */
const MIN_ROWS_PER_RUN = 24;

function findRuns(rows: readonly number[]): RowRange[] {
  const runs: { start: number; end: number }[] = [];
  for (const row of rows) {
    const last = runs.at(-1);
    if (last?.end === row) last.end++;
    else runs.push({ start: row, end: row + 1 });
  }
  return runs;
}

function decodeRuns(array: LogicalArray, runs: readonly RowRange[]): LogicalArray {
  const parts = runs.map(({ start, end }) => array.decode(start, end));
  return toOwnedArray(concatArrays(parts, array.type), array.type);
}

/** Unlike `Column.take`, it reads no row between the runs. The fields that have a partial frame are read now. */
function takeRuns(column: Column, runs: readonly RowRange[], rowCount: number): ColumnData {
  const data = Column.getData(column);
  const range = deriveRange([data.slices[0].view], rowCount, ([array]) => decodeRuns(array, runs));
  for (const field of range.view.fields ?? [range.view])
    if (field.chunks.some(({ frame }) => frame instanceof PartialFrame)) void field.array;
  return deriveData(data, assignOffsets([range]));
}

/** The column chunks are new, so they hold nothing that was read before. */
function replaceFrames(
  { type, length, chunks, header }: RowGroup,
  frames: ReadonlyMap<number, PartialFrame>,
): RowGroup {
  const copies = chunks.map(
    (chunk, index) => new ColumnChunk(chunk.type, length, frames.get(index) ?? chunk.frame, chunk.statisticsBytes),
  );
  return new RowGroup(type, length, copies, header);
}

/** A first pass finds the pages that the rows need, whatever encodings lie above them. */
async function takeFromPages(frames: ReadonlyMap<number, PartialFrame>, take: () => ColumnData): Promise<ColumnData> {
  take();
  for (const frame of frames.values()) await frame.fetchMissingPages();
  if (scheduler.shouldYield) await scheduler.yieldTurn();
  const data = take();
  if (frames.values().every((frame) => !frame.hasMissingPages)) return data;
  throw createCorruptionError('the pages that a row needs depend on other pages, expected only items of lists in them');
}

function findPageIndices(rowGroup: RowGroup, chunks: readonly ColumnChunk[]): Map<ColumnChunk, Segment[]> {
  const entries = (rowGroup.header ? chunks : []).map((chunk) => [chunk, readPageIndex(chunk)] as const);
  return new Map(entries.filter((entry): entry is [ColumnChunk, Segment[]] => entry[1] !== undefined));
}

export async function takeFromRowGroup({ source, rowGroup, rows, maxBytes, open }: TakeRequest): Promise<TakenRows> {
  const chunks = includeReferences(Column.getData(open(rowGroup)).slices[0].view.chunks);
  const byteLength = getTotalByteLength(getRequestedFrames({ rowGroup, chunks }));
  checkFetchedBytes('A row group', byteLength, maxBytes);
  const runs = findRuns(rows);
  const pageIndices = findPageIndices(rowGroup, runs.length * MIN_ROWS_PER_RUN <= rowGroup.length ? chunks : []);
  const frames = new Map<number, PartialFrame>();
  const fetchSegments = async (): Promise<void> => {
    for (const [chunk, segments] of pageIndices)
      frames.set(rowGroup.chunks.indexOf(chunk), await PartialFrame.fetch(source, segments));
  };
  const request = { rowGroup, chunks: chunks.filter((chunk) => !pageIndices.has(chunk)) };
  const [[{ rowGroup: fetched }]] = await Promise.all([fetchRowGroups(source, [request]), fetchSegments()]);
  if (request.chunks.length === rowGroup.chunks.length) fetched.verifyHeader();
  if (frames.size === 0) return { data: Column.getData(open(fetched).take(rows)), byteLength };
  const data = await takeFromPages(frames, () => takeRuns(open(replaceFrames(fetched, frames)), runs, rows.length));
  return { data, byteLength };
}
