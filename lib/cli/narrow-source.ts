// The header or the schema of some of a file's rows must not name what only its other rows have.

import { TypeUsage } from '../arrays/type-usage.ts';
import { Column } from '../column/column.ts';
import { addVisibleRows, canNarrow, narrowToType } from '../column/narrow.ts';
import type { Type } from '../types/type.ts';
import type { Format } from './formats.ts';
import { type ExportSource, getDefaultFormat } from './write/types.ts';

/** Reads the rows until they have used all of the type. */
async function findUsedType(
  { emptyColumn: { type }, readBatches }: ExportSource,
  keptFields: readonly string[],
): Promise<Type> {
  const usage = new TypeUsage();
  for (const name of keptFields) usage.getChild(name).isDefined = true;
  for await (const batch of readBatches()) {
    addVisibleRows(usage, Column.getData(batch));
    if (usage.narrowType(type).name === type.name) break;
  }
  return usage.narrowType(type);
}

/** `keptFields` stay even if no row has them. JSON names only the fields of each row, so it needs no pass over them. */
export async function narrowSource(
  source: ExportSource,
  format: Format | 'lpk' | undefined,
  keptFields: readonly string[] = [],
): Promise<ExportSource> {
  if (['json', 'ndjson'].includes(format ?? getDefaultFormat(source)) || !canNarrow(source.emptyColumn.type))
    return source;
  const type = await findUsedType(source, keptFields);
  const narrowColumn = (column: Column): Column => new Column(narrowToType(Column.getData(column), type));
  return {
    ...source,
    emptyColumn: narrowColumn(source.emptyColumn),
    get length() {
      return source.length;
    },
    async *readBatches() {
      for await (const batch of source.readBatches()) yield narrowColumn(batch);
    },
  };
}
