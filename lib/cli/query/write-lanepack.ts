import { Column } from '../../column/column.ts';
import { readRanges, writeTable } from '../../io/merge/write-table.ts';
import { ROW_GROUP_ROWS } from '../../types/limits.ts';
import { printSummary } from '../decompress.ts';
import { checkOptionsApply } from '../formats.ts';
import type { Output } from '../output.ts';
import type { ExportSource, WriteOptions } from '../write/types.ts';

/** Writes a `.lpk` file with the level and the edition of the source. */
export async function writeLanepack(source: ExportSource, output: Output, options: WriteOptions): Promise<void> {
  checkOptionsApply('lpk', options);
  const { descriptor } = Column.getData(source.emptyColumn);
  await output.write((writeBytes) =>
    writeTable(readRanges(source.readBatches()), { descriptor, rowGroupSize: ROW_GROUP_ROWS, writeBytes }),
  );
  printSummary(source, output);
}
