import { CANONICAL_SIZE } from '../arrays/size-model.ts';
import { createSizeEstimator } from '../encodings/logical-array.ts';
import { ROW_GROUP_BYTES } from '../types/limits.ts';
import type { RowGroupView } from './view.ts';

/** A row group's size limit counts UTF-16 code units, each of which may take three bytes. */
const MAX_DECODED_BYTES = 4 * ROW_GROUP_BYTES;

/** Shortens rows `[start, end)` to what one row group can hold. Rows that were taken or imported may be far larger. */
export function findDecodableEnd({ array }: RowGroupView, start: number, end: number): number {
  const isDecodable = (rowCount: number): boolean =>
    createSizeEstimator(array, start, start + rowCount)(MAX_DECODED_BYTES, CANONICAL_SIZE) <= MAX_DECODED_BYTES;
  let rowCount = end - start;
  while (rowCount > 1 && !isDecodable(rowCount)) rowCount = Math.ceil(rowCount / 2);
  return start + rowCount;
}
