import { Column } from '../../column/column.ts';
import { type CsvMetadata, parseCsvMetadata } from '../../interop/csv/metadata.ts';
import type { Condition } from '../../io/condition.ts';
import { type LanepackFile, openFile } from '../../io/file.ts';
import { writeTable } from '../../io/merge/write-table.ts';
import { ROW_GROUP_ROWS } from '../../types/limits.ts';
import { checkUsage, parseAggregateOption, parseGroupOption } from './keys.ts';

export interface GroupOptions {
  readonly group?: readonly string[];
  readonly aggregate?: readonly string[];
}

/** The rows that `--sort`, `--limit` and `--fields` apply to. */
export interface QueryRows {
  readonly table: LanepackFile;
  readonly where: readonly Condition[];
  readonly csvMetadata: CsvMetadata | undefined;
}

/** Unlike `toBytes`, this keeps the parts of the type that no row uses. */
async function openAsFile(column: Column): Promise<LanepackFile> {
  const { descriptor, slices } = Column.getData(column);
  const chunks: Uint8Array[] = [];
  await writeTable(slices, {
    descriptor: { ...descriptor, level: 'fast' },
    keyValueMetadata: undefined,
    rowCount: column.length,
    rowGroupSize: ROW_GROUP_ROWS,
    writeBytes: async (bytes) => void chunks.push(bytes),
  });
  const bytes = Buffer.concat(chunks);
  return openFile({ byteLength: bytes.length, read: (offset, length) => bytes.subarray(offset, offset + length) });
}

/** The groups of the rows that meet `where`, or those rows themselves if the options ask for no groups. */
export async function applyGroups(
  table: LanepackFile,
  where: readonly Condition[],
  { group = [], aggregate = [] }: GroupOptions,
): Promise<QueryRows> {
  const csvMetadata = parseCsvMetadata(table.footer.keyValueMetadata);
  if (group.length + aggregate.length === 0) return { table, where, csvMetadata };
  const [keys, aggregates] = [parseGroupOption(table.type, group), parseAggregateOption(table.type, aggregate)];
  const empty = await table.read({ end: 0 });
  checkUsage(() => empty.groupBy(keys).aggregate(aggregates));
  // A cell format is exact only for the values that were read in it.
  const isStoredValue = ([name]: readonly [string, string]): boolean =>
    keys.some(({ field, interval }) => field.length === 1 && field[0] === name && interval === undefined);
  return {
    table: await openAsFile(await table.groupBy(keys, { where }).aggregate(aggregates)),
    where: [],
    csvMetadata: csvMetadata && { ...csvMetadata, spellings: csvMetadata.spellings.filter(isStoredValue) },
  };
}
