import { Column } from '../column/column.ts';
import { type EncodingSummary, mergeEncodingNodes, summarizeEncodings } from '../column/explain.ts';
import { projectData } from '../column/fields.ts';
import { getFieldView } from '../column/view.ts';
import type { LanepackFile } from '../io/file.ts';
import { formatCount, formatInteger } from '../types/format-count.ts';
import { getChunkFields, isRecord, quoteName, type Type } from '../types/type.ts';
import { escapeControls, withFileName } from './errors.ts';
import { Input } from './input.ts';
import { openCompressed } from './open.ts';
import { progress } from './progress.ts';
import { formatBar, formatSize, formatTable } from './terminal.ts';

/** Longer types are printed below the table. */
const MAX_TYPE_WIDTH = 32;

interface EncodingReport {
  readonly name: string;
  readonly id: string;
  readonly groups: number;
  readonly values: number;
  readonly bytes: number;
  readonly children: EncodingReport[];
}

interface FieldReport {
  readonly name: string;
  readonly type: string;
  readonly nulls: number;
  readonly bytes: number;
  readonly encodings: EncodingReport[];
}

interface Report {
  readonly rows: number;
  readonly groups: number;
  readonly bytes: number;
  readonly edition: string;
  readonly level: string;
  readonly type: string;
  readonly fields: FieldReport[];
}

function reportEncoding({ name, id, groups, length, byteLength, children }: EncodingSummary): EncodingReport {
  return { name, id, groups, values: length, bytes: byteLength, children: children.map(reportEncoding) };
}

/** By index, because the child that holds rest fields has no name that `field` accepts. */
function getChild(column: Column, index: number, type: Type): Column {
  return new Column(projectData(Column.getData(column), { type, projectView: (view) => getFieldView(view, index) }));
}

async function createReport(file: LanepackFile): Promise<Report> {
  const { type } = file;
  const { names, types } = getChunkFields(type);
  const totals = names.map(() => ({ nulls: 0, encodings: [] as EncodingSummary[] }));
  let [rows, groups] = [0, 0];
  for await (const batch of file.batches()) {
    for (const [i, total] of totals.entries()) {
      const field = isRecord(type) ? getChild(batch, i, types[i]) : batch;
      total.nulls += field.nullCount;
      total.encodings = mergeEncodingNodes([...total.encodings, ...summarizeEncodings(Column.getData(field).slices)]);
    }
    rows += batch.length;
    groups++;
    progress.update(rows, rows / file.length);
  }
  const fields = totals.map(({ nulls, encodings }, i) => {
    const bytes = encodings.reduce((sum, { byteLength }) => sum + byteLength, 0);
    return { name: names[i], type: types[i].name, nulls, bytes, encodings: encodings.map(reportEncoding) };
  });
  const { edition, level } = file.footer.descriptor;
  return { rows, groups, bytes: file.byteLength, edition, level, type: type.name, fields };
}

const formatBitsPerValue = (bytes: number, count: number): string =>
  count > 0 ? ((8 * bytes) / count).toFixed(2) : '';

function formatFieldTable({ fields, rows, bytes: fileBytes }: Report): string {
  const lines = fields.map(({ name, type, nulls, bytes }) => [
    quoteName(name),
    type.length > MAX_TYPE_WIDTH ? `${type.slice(0, MAX_TYPE_WIDTH - 3)}...` : type,
    formatInteger(nulls),
    formatSize(bytes),
    formatBitsPerValue(bytes, rows),
    `${formatBar(bytes / fileBytes)} ${`${Math.round((100 * bytes) / fileBytes)}%`.padStart(4)}`,
  ]);
  const longTypes = fields
    .filter(({ type }) => type.length > MAX_TYPE_WIDTH)
    .map(({ name, type }) => `\n\n${quoteName(name)}: ${type}`);
  return (
    formatTable([['field', 'type', 'nulls', 'size', 'bits/row', 'share of the file'], ...lines], 'llrrrl') +
    longTypes.join('')
  );
}

function formatEncodingTable({ fields }: Report): string {
  const createRowFormatter =
    (indent: string) =>
    ({ name, id, groups, values, bytes, children }: EncodingReport): string[][] => [
      [
        indent + name.replaceAll('\n', ' '),
        id,
        formatInteger(groups),
        formatSize(bytes),
        formatBitsPerValue(bytes, values),
      ],
      ...children.flatMap(createRowFormatter(`${indent}  `)),
    ];
  const lines = fields.flatMap(({ encodings }) => encodings.flatMap(createRowFormatter('')));
  return formatTable([['array', 'encoding', 'row groups', 'size', 'bits/value'], ...lines], 'llrrr');
}

export async function runInspect(
  path: string,
  { json, maxBytes }: { json?: boolean; maxBytes?: number },
): Promise<void> {
  const input = new Input(path);
  const report = await withFileName(input.name, async () => createReport(await openCompressed(input, maxBytes)));
  const { rows, groups, bytes, edition, level } = report;
  const title = `${input.name}: ${formatCount(rows, 'row')} in ${formatCount(groups, 'row group')}, ${formatSize(bytes)}, edition ${edition}, level ${level}`;
  const tables = [title, formatFieldTable(report), ...(rows > 0 ? [formatEncodingTable(report)] : [])];
  progress.clear();
  process.stdout.write(`${escapeControls(json ? JSON.stringify(report, null, 2) : tables.join('\n\n'))}\n`);
}
