import { Column } from '../../column/column.ts';
import { toVortex } from '../../interop/vortex/write/column.ts';
import { resolveMaxBytes } from '../../types/max-bytes.ts';
import { isRecord } from '../../types/type.ts';
import type { FormatWriter } from './types.ts';

/** Node writes less than 2 GiB in one call. */
const CHUNK_BYTES = 64 << 20;

/** The rows are held in memory, still compressed. Query engines read only tables, so bare values get a field. */
export const writeVortex: FormatWriter = async function* ({ file, emptyColumn, readBatches }, { maxBytes }) {
  const columns = [emptyColumn];
  for await (const batch of readBatches()) columns.push(batch);
  const field = isRecord(emptyColumn.type) ? undefined : 'values';
  const bytes = toVortex(Column.concat(columns), { field, maxBytes: resolveMaxBytes(maxBytes, file.byteLength) });
  for (let start = 0; start < bytes.length; start += CHUNK_BYTES) yield bytes.subarray(start, start + CHUNK_BYTES);
};
