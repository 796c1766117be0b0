import type { Column, Type } from 'lanepack';
import type { LanepackFile } from 'lanepack/io';

/** A column of the grid, and a bar of the chart. */
export interface Field {
  readonly name: string;
  readonly type: Type;
  /** Fetches rows `[start, end)`, which stay compressed. The result decodes one value, by its index from `start`. */
  fetchRows(start: number, end: number): Promise<(index: number) => unknown>;
}

type Row = Record<string, unknown>;

function createNamedField(file: LanepackFile<Row>, name: string, type: Type): Field {
  const fetchRows = async (start: number, end: number) => {
    const values: Column = (await file.read({ start, end, fields: [name] })).field(name);
    return (index: number) => values.get(index);
  };
  return { name, type, fetchRows };
}

function createRowField<T>(file: LanepackFile<T>, name: string, type: Type, selectValue: (row: T) => unknown): Field {
  const fetchRows = async (start: number, end: number) => {
    const rows: Column = await file.read({ start, end });
    return (index: number) => selectValue(rows.get(index) as T);
  };
  return { name, type, fetchRows };
}

/** The names are those of `explain()`: rows that are not records are one field, `values`. */
export function listFields(file: LanepackFile): Field[] {
  const { type } = file;
  if (type.kind !== 'struct' || type.names.length === 0) return [createRowField(file, 'values', type, (row) => row)];
  const table = file as LanepackFile<Row>;
  const isNamed = (name: string) => Object.hasOwn(type.fields, name);
  const selectOtherKeys = (row: Row) => Object.fromEntries(Object.entries(row).filter(([key]) => !isNamed(key)));
  // A struct that takes any other key stores those in one more field, `...`.
  return type.names.map((name, index) =>
    isNamed(name)
      ? createNamedField(table, name, type.types[index])
      : createRowField(table, name, type.types[index], selectOtherKeys),
  );
}
