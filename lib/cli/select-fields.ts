// Determines the fields that `decompress` writes.

import { ColumnNameCollector } from '../interop/csv/write/rest-keys.ts';
import { quoteExcerpt } from '../interop/text/messages.ts';
import type { LanepackFile } from '../io/file.ts';
import type { ReadOptions } from '../io/scan.ts';
import { isRecord, type Type } from '../types/type.ts';
import { UsageError } from './errors.ts';

/** Each list has names separated by commas, unless it is itself the name of a field. */
export function parseFieldLists(type: Type, lists: readonly string[]): string[] {
  if (!isRecord(type)) throw new UsageError(`--fields needs records, and the rows are ${type.name}`);
  const fields = lists.flatMap((list) => (type.names.includes(list) ? list : list.split(',')));
  const unknown = type.rest ? undefined : fields.find((name) => !type.names.includes(name));
  if (unknown === undefined) return [...new Set(fields)];
  throw new UsageError(
    `there is no field ${quoteExcerpt(unknown)}; the fields are ${type.names.map(quoteExcerpt).join(', ')}`,
  );
}

/**
 * For the header of CSV. If the rows have rest fields, returns the named fields and then the rest
 * keys that occur in `range`. Otherwise returns undefined.
 */
export async function collectFieldNames(file: LanepackFile, range: ReadOptions): Promise<string[] | undefined> {
  const { type } = file;
  if (!isRecord(type) || !type.rest) return undefined;
  const collector = new ColumnNameCollector(type);
  for await (const batch of file.batches(range)) collector.addRows(batch);
  return [...collector.names];
}
