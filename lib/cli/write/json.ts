import { decodeBatches, type Field, hasFixedFields } from '../../interop/text/fields.ts';
import { createJsonFormatter, formatKey } from '../../interop/text/json-text.ts';
import { describeOutputFields } from './fields.ts';
import type { FormatWriter } from './types.ts';

type RowFormatter = (columns: readonly unknown[][], row: number) => string;

function createRecordFormatter(fields: readonly Field[]): RowFormatter {
  const formatters = fields.map(({ type, cellFormat, metadata }) => createJsonFormatter(type, metadata, cellFormat));
  const [firstKeys, laterKeys] = ['{', ','].map((prefix) => fields.map(({ name }) => prefix + formatKey(name)));
  return (columns, row) => {
    let text = '';
    for (let i = 0; i < formatters.length; i++) {
      const value = columns[i][row];
      if (value !== undefined) text += (text === '' ? firstKeys : laterKeys)[i] + formatters[i](value);
    }
    return text === '' ? '{}' : `${text}}`;
  };
}

function createValueFormatter({ type, cellFormat, metadata }: Field): RowFormatter {
  const formatJson = createJsonFormatter(type, metadata, cellFormat);
  return ([values], row) => formatJson(values[row]);
}

/** NDJSON, or one array with a row on each line. */
export const writeJson: FormatWriter = async function* (source, { to }) {
  const fields = await describeOutputFields(source);
  const formatRow = hasFixedFields(source.emptyColumn.type)
    ? createRecordFormatter(fields)
    : createValueFormatter(fields[0]);
  const [separator, suffix] = to === 'json' ? [',\n', ''] : ['', '\n'];
  let prefix = to === 'json' ? '[\n' : '';
  for await (const batch of source.readBatches()) {
    for (const columns of decodeBatches(batch, fields)) {
      let text = '';
      for (let row = 0; row < columns[0].length; row++, prefix = separator)
        text += prefix + formatRow(columns, row) + suffix;
      yield Buffer.from(text);
    }
  }
  if (to === 'json') yield Buffer.from(source.length > 0 ? '\n]\n' : '[]\n');
};
