import { type AsyncSteps, runSteps } from '../async/steps.ts';
import { Column } from '../column/column.ts';
import { type ColumnData, readColumnData } from '../column/column-data.ts';
import { applyMaxBytes } from '../column/decoded-size.ts';
import { type Indices, validateIndices } from '../column/take.ts';
import type { RowGroup } from '../serde/row-group.ts';
import { resolveMaxBytes } from '../types/max-bytes.ts';
import { applyMaxBytesInSteps, createBatch, createEmptyData } from './batch.ts';
import type { Footer } from './footer.ts';
import { MIN_BORROWING_ROWS, recompress } from './recompress.ts';
import { ResultCollector } from './result-collector.ts';
import type { ReadOptions } from './scan.ts';
import type { CheckedSource } from './source.ts';
import { type TakenRows, takeFromRowGroup } from './take-row-group.ts';

export type TakeOptions<Name extends string = string> = Pick<ReadOptions<unknown, Name>, 'fields' | 'maxBytes'>;

const MAX_CONCURRENT_ROW_GROUPS = 4;

/** The index of `row` in `sortedRows`, or of the first that is greater. */
function findLowerBound(sortedRows: Indices, row: number): number {
  let low = 0;
  for (let high = sortedRows.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (sortedRows[middle] < row) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The row groups that hold any of `sortedRows`, each with its own indices of those. */
async function* groupByRowGroup(footer: Footer, sortedRows: Indices) {
  for (let first = 0; first < sortedRows.length;) {
    const [range] = await Array.fromAsync(footer.findRowGroups(sortedRows[first], sortedRows[first] + 1));
    const firstRow = sortedRows[first] - range.start;
    const end = findLowerBound(sortedRows, firstRow + range.rowGroup.length);
    yield { ...range, rows: Array.from(sortedRows.subarray(first, end), (row) => row - firstRow) };
    first = end;
  }
}

/** A few rows are recompressed, so that they do not retain the bytes that were fetched with them. */
function* collectRows({ data, byteLength }: TakenRows, result: ResultCollector, maxBytes?: number): AsyncSteps {
  for (const slice of data.slices) {
    const batch: ColumnData = { ...data, slices: [{ ...slice, offset: 0 }] };
    yield* applyMaxBytesInSteps(batch, maxBytes);
    const copy = slice.end - slice.start < MIN_BORROWING_ROWS ? yield* recompress(batch) : undefined;
    result.add(copy ? readColumnData(copy) : batch, copy?.length ?? byteLength / data.slices.length);
  }
}

/** Fetches each distinct row once, in the order of the file, and then puts them in the order of `indices`. */
export async function takeRows(
  source: CheckedSource,
  footer: Footer,
  userIndices: ArrayLike<number>,
  { fields, maxBytes }: TakeOptions,
): Promise<Column> {
  source.checkOpen();
  resolveMaxBytes(maxBytes, 0);
  const indices = validateIndices(userIndices, footer.rowCount);
  const names = Array.isArray(fields) ? [...fields] : fields;
  const project = (data: ColumnData): Column =>
    names === undefined ? new Column(data) : new Column(data).select(names);
  const open = (rowGroup: RowGroup): Column => project(createBatch(footer.descriptor, rowGroup, source.byteLength));
  const result = new ResultCollector(Column.getData(project(createEmptyData(footer, source.byteLength))), maxBytes);
  const sortedRows = indices.toSorted().filter((row, i, sorted) => row !== sorted[i - 1]);
  const inFlight: Promise<TakenRows>[] = [];
  const collectOldest = async () =>
    runSteps(collectRows(await (inFlight.shift() as Promise<TakenRows>), result, maxBytes));
  for await (const range of groupByRowGroup(footer, sortedRows)) {
    const taken = takeFromRowGroup({ ...range, source: range.source ?? source, maxBytes, open });
    // An earlier row group may fail before this one is awaited.
    taken.catch(() => {});
    if (inFlight.push(taken) === MAX_CONCURRENT_ROW_GROUPS) await collectOldest();
  }
  while (inFlight.length > 0) await collectOldest();
  const ordered = result.toColumn().take(indices.map((row) => findLowerBound(sortedRows, row)));
  return new Column(applyMaxBytes(Column.getData(ordered), maxBytes));
}
