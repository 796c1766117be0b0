import type { ColumnDescriptor } from '../serde/descriptor.ts';
import { readFileMetadata } from '../serde/read.ts';
import type { RowGroup } from '../serde/row-group.ts';
import { getSizeAllowance } from '../types/max-bytes.ts';
import type { Type } from '../types/type.ts';
import { assignOffsets, type RowGroupSlice, type ViewRange } from './slices.ts';
import { createView, widenView } from './view.ts';

/** The private state of a Column. */
export interface ColumnData {
  readonly descriptor: ColumnDescriptor;
  readonly slices: readonly RowGroupSlice[];
  /** Raises the default `maxBytes`; see `getSizeAllowance`. Derived columns inherit it. */
  readonly sizeAllowance: number;
  /** The values were in memory when they were compressed, so no default limit applies until rows are repeated. */
  readonly isTrusted?: boolean;
  /** The file that holds exactly this column, if there is one. */
  readonly bytes?: Uint8Array;
}

/** All rows of `rowGroup`, under the type of its column. */
export const createRowGroupRange = (rowGroup: RowGroup, type: Type): ViewRange => ({
  view: widenView(createView(rowGroup), type),
  start: 0,
  end: rowGroup.length,
});

/** Borrows `file`, and verifies only the footer. */
export function readColumnData(
  file: Uint8Array,
  sizeAllowance = getSizeAllowance(file.length),
  isTrusted = false,
): ColumnData {
  const { descriptor, rowGroups, bytes } = readFileMetadata(file, isTrusted);
  const slices = assignOffsets(rowGroups.map((rowGroup) => createRowGroupRange(rowGroup, descriptor.type)));
  return { descriptor, slices, sizeAllowance, isTrusted, bytes };
}

/** The rows of a column that is a whole small frame, which never exceed the default `maxBytes`. */
export function readRowsDirectly({ bytes, slices }: ColumnData): unknown[] | undefined {
  const view = bytes && slices.length === 1 ? slices[0].view : undefined;
  return view && view.type === view.rowGroup.type ? view.rowGroup.readRowsDirectly?.() : undefined;
}

/** For bytes that this process has just compressed. */
export const readTrustedData = (bytes: Uint8Array): ColumnData => readColumnData(bytes, undefined, true);

/** Other rows, or the same rows under another descriptor, from the same input. */
export const deriveData = (
  source: ColumnData,
  slices: readonly RowGroupSlice[],
  descriptor = source.descriptor,
): ColumnData => ({
  descriptor,
  slices,
  sizeAllowance: source.sizeAllowance,
  isTrusted: source.isTrusted,
  bytes: undefined,
});
