import { CsvWriter } from '../../interop/csv/write/writer.ts';
import { formatFlag } from '../errors.ts';
import { progress } from '../progress.ts';
import { describeOutputFields } from './fields.ts';
import type { FormatWriter } from './types.ts';

export const writeCsv: FormatWriter = async function* (source, options) {
  const { delimiter = options.to === 'tsv' ? '\t' : ',' } = options;
  const writer = new CsvWriter(await describeOutputFields(source), { ...options, delimiter }, source.csvMetadata);
  yield writer.header;
  for await (const batch of source.readBatches()) yield* writer.encodeRows(batch);
  for (const note of writer.getNotes(formatFlag)) progress.printNote(note);
};
