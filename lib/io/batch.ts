import type { Steps } from '../async/steps.ts';
import type { Column } from '../column/column.ts';
import { type ColumnData, createRowGroupRange } from '../column/column-data.ts';
import { applyMaxBytes } from '../column/decoded-size.ts';
import { assignOffsets } from '../column/slices.ts';
import type { ColumnDescriptor } from '../serde/descriptor.ts';
import type { RowGroup } from '../serde/row-group.ts';
import { getSizeAllowance } from '../types/max-bytes.ts';

export type Batches = AsyncGenerator<Column, void, undefined>;

/** The rows of one row group, under the type of its file. */
export const createBatch = (descriptor: ColumnDescriptor, rowGroup: RowGroup, inputByteLength: number): ColumnData => ({
  descriptor,
  slices: assignOffsets([createRowGroupRange(rowGroup, descriptor.type)]),
  sizeAllowance: getSizeAllowance(inputByteLength),
});

/** No rows, under the type of a file. */
export const createEmptyData = (
  { descriptor }: Pick<ColumnData, 'descriptor'>,
  inputByteLength: number,
): ColumnData => ({
  descriptor,
  slices: [],
  sizeAllowance: getSizeAllowance(inputByteLength),
});

/** As `applyMaxBytes`, which would verify and parse all fields of a batch of records in one step. */
export function* applyMaxBytesInSteps(batch: ColumnData, maxBytes: number | undefined): Steps<ColumnData> {
  const [{ view }] = batch.slices;
  if (view.fields && maxBytes !== undefined) for (const chunk of view.chunks) yield void chunk.array;
  return applyMaxBytes(batch, maxBytes);
}
