import type { Steps } from '../../../async/steps.ts';
import { Container } from '../../../builders/source.ts';
import { checkEditionSupport } from '../../../schemes/edition-support.ts';
import type { CompressionSettings } from '../../../schemes/levels.ts';
import type { FileWriter } from '../../../serde/write.ts';
import { createNamedType } from '../../../types/type.ts';
import { serializeCsvMetadata } from '../metadata.ts';
import type { CsvColumn } from './column.ts';
import { isRowType } from './declarations.ts';
import type { CsvTable } from './table.ts';

/** A declared struct gives the order of the fields. */
function orderColumns({ columns, options: { type } }: CsvTable): readonly CsvColumn[] {
  if (!isRowType(type)) return columns;
  const columnsByName = new Map(columns.map((column) => [column.name, column]));
  return type.names.map((name) => columnsByName.get(name) as CsvColumn);
}

/** Writes a table that has been read to its end, and ends the file. Yields after each row group. */
export function* writeTable(table: CsvTable, file: FileWriter, settings: CompressionSettings): Steps {
  const columns = orderColumns(table);
  const [names, types] = [columns.map(({ name }) => name), columns.map(({ type }) => type)];
  const descriptor = { ...settings, type: createNamedType('struct', names, types), container: Container.array };
  checkEditionSupport(descriptor.type, file.compressor);
  for (const [i, length] of table.rowGroupLengths.entries()) {
    const producers = columns.map((column) => () => column.getChunk(i));
    yield file.addChunks(descriptor, length, producers, false);
  }
  const spellings = columns.flatMap(({ name, parser }) =>
    parser?.cellFormat ? [[name, parser.cellFormat] as const] : [],
  );
  file.end(descriptor, serializeCsvMetadata({ null: table.options.null, spellings }));
}
