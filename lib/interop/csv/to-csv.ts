import { formatValue } from '#platform';

import { Column } from '../../column/column.ts';
import { applyMaxBytes, resolveColumnLimit } from '../../column/decoded-size.ts';
import { narrowToVisibleRows } from '../../column/narrow.ts';

import { readOptions } from '../../types/options.ts';
import { isRecord } from '../../types/type.ts';
import { LimitedOutput } from '../limited-output.ts';
import { describeFields, isAlwaysMidnight, mayBeDateOnly, toDateOnly } from '../text/fields.ts';
import { formatLibraryOption } from '../text/messages.ts';
import { checkCsvOptions } from './check-options.ts';
import { readCsvMetadata } from './metadata.ts';
import { ColumnNameCollector } from './write/rest-keys.ts';
import { type CsvWriteOptions, CsvWriter } from './write/writer.ts';

export interface ToCsvOptions extends CsvWriteOptions {
  /** Only these fields, in this order. */
  fields?: readonly string[];
  /** The maximum size of the decoded values, and of the text. */
  maxBytes?: number;
  /** Receives each note that the command would print. */
  onNote?: (note: string) => void;
}

const OPTION_NAMES = ['delimiter', 'null', 'header', 'escapeFormulas', 'fields', 'maxBytes', 'onNote'] as const;

/** Each rest key becomes a field. */
function selectColumns(rows: Column, fields: readonly string[] | undefined): Column {
  if (fields !== undefined) return rows.select(fields);
  if (!isRecord(rows.type) || !rows.type.rest) return rows;
  const collector = new ColumnNameCollector(rows.type);
  collector.addRows(rows);
  return rows.select([...collector.names]);
}

/** CSV as UTF-8 bytes. A column that is not of records becomes the field `values`. */
export function toCsv(column: Column, options?: ToCsvOptions): Uint8Array<ArrayBuffer> {
  const settings = readOptions('toCsv', options, OPTION_NAMES);
  if (!(column instanceof Column)) throw new TypeError(`toCsv takes a Column, not ${formatValue(column)}`);
  checkCsvOptions(settings);
  const { bytes } = Column.getData(column);
  const metadata = bytes && readCsvMetadata(bytes);
  const visibleRows = bytes ? column : new Column(narrowToVisibleRows(Column.getData(column)));
  const data = applyMaxBytes(Column.getData(selectColumns(visibleRows, settings.fields)), settings.maxBytes);
  const rows = new Column(data);
  const fields = describeFields(rows, metadata?.spellings).map((field) =>
    mayBeDateOnly(field) && isAlwaysMidnight(rows, field) ? toDateOnly(field) : field,
  );
  const writer = new CsvWriter(fields, settings, metadata);
  const output = new LimitedOutput(resolveColumnLimit(data, settings.maxBytes));
  for (const part of Iterator.concat([writer.header], writer.encodeRows(rows))) output.append(part);
  for (const note of writer.getNotes(formatLibraryOption)) settings.onNote?.(note);
  return output.finish();
}
