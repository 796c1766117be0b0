// What CSV and JSON output share: the fields with their cell formats, and their JS values in small batches.
import { Column } from '../../column/column.ts';
import type { ColumnMetadata } from '../../types/metadata.ts';
import { DAY_MS } from '../../types/time.ts';
import { getValueType, isRecord, type StructType, type Type } from '../../types/type.ts';
import { DAY_FORMAT } from './time-format.ts';

/** The JS values of this many cells are collected in the young generation. */
const BATCH_CELLS = 8192;
const MIN_BATCH_ROWS = 64;

export interface Field {
  readonly name: string;
  readonly type: Type;
  readonly cellFormat: string | undefined;
  readonly metadata: ColumnMetadata | undefined;
}

/** Rows of any other type are written as one field, `values`. */
export const hasFixedFields = (type: Type): type is StructType => isRecord(type) && !type.rest;

/** `cellFormats` has pairs of a field name and its cell format. */
export function describeFields(rows: Column, cellFormats: Iterable<readonly [string, string]> = []): Field[] {
  const { type, metadata } = Column.getData(rows).descriptor;
  const { names, types } = hasFixedFields(type) ? type : { names: ['values'], types: [type] };
  const formatsByName = new Map(cellFormats);
  return names.map((name, i) => ({
    name,
    type: types[i],
    cellFormat: formatsByName.get(name),
    metadata: hasFixedFields(type) ? metadata?.children.get(name) : metadata,
  }));
}

/** Whether the field is to be written without times if `isAlwaysMidnight` holds for all of its rows. */
export const mayBeDateOnly = ({ type, cellFormat }: Field): boolean =>
  cellFormat === undefined && getValueType(type).kind === 'date';

export const toDateOnly = (field: Field): Field => ({ ...field, cellFormat: DAY_FORMAT });

const getField = (rows: Column, name: string): Column => (hasFixedFields(rows.type) ? rows.field(name) : rows);

export function isAlwaysMidnight(rows: Column, { name }: Field): boolean {
  const times = getField(rows, name).decode<Float64Array>({ fill: 0 });
  return times.every((time) => time % DAY_MS === 0);
}

/** Yields an Array of values for each field. */
export function* decodeBatches(rows: Column, fields: readonly Field[]): Generator<unknown[][]> {
  const columns = fields.map(({ name }) => getField(rows, name));
  const rowCount = Math.max(MIN_BATCH_ROWS, Math.floor(BATCH_CELLS / columns.length));
  for (let start = 0; start < rows.length; start += rowCount) {
    yield columns.map((column) => column.slice(start, Math.min(rows.length, start + rowCount)).toArray());
  }
}
