import { type Column, open } from 'lanepack';

const TYPED_ARRAY_KINDS = new Set(['number', 'date', 'date32', 'timestamp', 'time', 'duration']);

function decodeField(field: Column): ArrayLike<unknown> {
  let { type } = field;
  while (type.kind === 'nullable' || type.kind === 'optional') type = type.inner;
  return TYPED_ARRAY_KINDS.has(type.kind) && field.nullCount === 0 ? field.decode() : field.toArray();
}

/** Returns what hyparquet does: a typed array for each field of numbers without nulls, and otherwise an Array. */
export function decodeColumns(file: Uint8Array): ArrayLike<unknown>[] {
  const table = open(file) as Column<Record<string, unknown>>;
  if (table.type.kind !== 'struct') throw new TypeError(`The file holds ${table.type.name}, expected a struct`);
  return table.type.names.map((name) => decodeField(table.field(name)));
}

/** Returns the text by which columns are compared between Node and a page. */
export const serializeColumns = (columns: ArrayLike<unknown>[]): string =>
  columns.map((column) => Array.from(column, (value) => (value instanceof Date ? +value : value)).join()).join('\n');
