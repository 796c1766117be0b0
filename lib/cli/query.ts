import type { Column } from '../column/column.ts';
import { parseWhere } from '../io/parse-where.ts';
import { exportRows, getExplicitFormat } from './decompress.ts';
import { type Format, getExtension, STDIO_PATH } from './formats.ts';
import { openInputs, statInputs } from './inputs.ts';
import { narrowSource } from './narrow-source.ts';
import { Output, type OutputOptions } from './output.ts';
import { progress } from './progress.ts';
import { parseCondition } from './query/conditions.ts';
import { applyGroups, type GroupOptions, type QueryRows } from './query/groups.ts';
import { checkUsage, parseSortOption } from './query/keys.ts';
import { readSortedBatches } from './query/sorted-rows.ts';
import { writeLanepack } from './query/write-lanepack.ts';
import { collectFieldNames, parseFieldLists } from './select-fields.ts';
import type { ExportSource, WriteOptions } from './write/types.ts';

interface Options extends OutputOptions, WriteOptions, GroupOptions {
  readonly where?: readonly string[];
  readonly fields?: readonly string[];
  readonly sort?: readonly string[];
  readonly limit?: number;
}

async function createResult(
  { table, where, csvMetadata }: QueryRows,
  to: Format | 'lpk' | undefined,
  { fields: lists, sort = [], limit }: Options,
  output: Output,
): Promise<ExportSource> {
  const sortKeys = parseSortOption(table.type, sort);
  const namedFields = lists && parseFieldLists(table.type, lists);
  let fields = namedFields;
  if (to === 'csv' || to === 'tsv') fields ??= await collectFieldNames(table, { where });
  const source = {
    file: table,
    emptyColumn: await table.read({ end: 0, fields }),
    length: 0,
    csvMetadata,
    path: output.path,
    async *readBatches(): AsyncGenerator<Column> {
      source.length = 0;
      for await (const batch of readSortedBatches(table, sortKeys, { fields, where, limit })) {
        source.length += batch.length;
        yield batch;
        if (!output.isTerminal) progress.update(source.length, Number.NaN);
      }
    },
  };
  return where?.length || limit !== undefined ? narrowSource(source, to, namedFields) : source;
}

export async function runQuery(inputPaths: readonly string[], options: Options): Promise<void> {
  progress.isQuiet = options.quiet ?? false;
  const { output: path = STDIO_PATH, where: conditions = [], limit = Infinity } = options;
  const to = !options.to && getExtension(path) === 'lpk' ? 'lpk' : getExplicitFormat(path, options);
  const stats = statInputs(inputPaths);
  const output = new Output(path, stats, options);
  await using table = await openInputs(inputPaths, stats, options.maxBytes);
  const where = conditions.map((text) => parseCondition(table.type, text));
  checkUsage(() => parseWhere(table.type, where));
  const rows = await applyGroups(table, where, options);
  const source = await createResult(
    rows,
    to,
    { ...options, limit: limit < rows.table.length ? limit : undefined },
    output,
  );
  if (to === 'lpk') await writeLanepack(source, output, options);
  else await exportRows(source, output, { ...options, to }, (action) => action());
}
