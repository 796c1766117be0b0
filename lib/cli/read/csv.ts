import { getTableNotes } from '../../interop/csv/read/diagnostics.ts';
import { CsvReader } from '../../interop/csv/read/reader.ts';
import { writeTable } from '../../interop/csv/read/write-table.ts';
import { transcodeToUtf8 } from '../../interop/text/decode.ts';
import { TemporaryFile } from '../disk-file.ts';
import { formatFlag } from '../errors.ts';
import { progress } from '../progress.ts';
import type { FormatReader } from './types.ts';

export const readCsv: FormatReader = async (input, fileWriter, options) => {
  const context = { chunkStore: new TemporaryFile(), compressor: fileWriter.compressor };
  const reader = new CsvReader({ ...options, isTsv: options.from === 'tsv' }, context);
  for await (const chunk of transcodeToUtf8(input.readTransientChunks(), options.encoding)) {
    reader.write(chunk);
    fileWriter.onProgress(reader.rowCount);
  }
  const table = reader.end();
  await fileWriter.writeInSteps((file, settings) => writeTable(table, file, settings));
  for (const note of getTableNotes(table, formatFlag)) progress.printNote(note);
};
