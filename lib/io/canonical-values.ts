// Conversions between canonical arrays and JS values or Columns, for the writer.
import { withScratch } from '../addon/scratch.ts';
import { type CanonicalArray, CanonicalStructArray } from '../arrays/canonical.ts';
import { copyCanonicalArray } from '../async/shared-array.ts';
import { StepSizer, type Steps } from '../async/steps.ts';
import { checkArraySizeInSteps, readValuesInSteps } from '../async/value-steps.ts';
import { Column } from '../column/column.ts';
import { resolveColumnLimit } from '../column/decoded-size.ts';
import type { RowGroupView } from '../column/view.ts';
import { createValueConverter } from '../compute/convert-values.ts';
import { toOwnedArray } from '../compute/filter.ts';
import type { LogicalArray } from '../encodings/logical-array.ts';
import { StructArray } from '../encodings/nested/struct.ts';
import type { Type } from '../types/type.ts';
import { convertRow } from './row-buffer.ts';

export function toJsValues(canonical: CanonicalArray, type: Type): unknown[] {
  const values = new Array(canonical.length);
  if (values.length > 0) withScratch(() => toOwnedArray(canonical, type).readValues(0, values.length, values, 0));
  return values;
}

function* toOwnedArrayInSteps(canonical: CanonicalArray, type: Type): Steps<LogicalArray> {
  yield;
  if (canonical.kind !== 'struct' || type.kind !== 'struct') return withScratch(() => toOwnedArray(canonical, type));
  const fields: LogicalArray[] = [];
  for (const [index, field] of canonical.fields.entries())
    fields.push(yield* toOwnedArrayInSteps(field, type.types[index]));
  return new StructArray(type, canonical.length, fields);
}

/** `canonical` has at least one row, and is not in scratch memory. */
export function* toJsValuesInSteps(canonical: CanonicalArray, type: Type): Steps<unknown[]> {
  const values = new Array(canonical.length);
  yield* readValuesInSteps(
    yield* toOwnedArrayInSteps(canonical, type),
    { start: 0, end: values.length, offset: 0 },
    values,
  );
  return values;
}

/** The rows of a Column, with its Dates and timestamps in the units of `type`. Errors count rows from `firstRow`. */
export function* readColumnRows(column: Column, type: Type, firstRow: number): Steps<unknown[]> {
  const data = Column.getData(column);
  yield* checkArraySizeInSteps(data, resolveColumnLimit(data, undefined));
  const rows = new Array(column.length);
  for (const slice of data.slices) yield* readValuesInSteps(slice.view.array, slice, rows);
  const convert = createValueConverter(column.type, type);
  yield* new StepSizer().forEachRow(
    rows.length,
    (index) => (rows[index] = convertRow(convert, rows[index], firstRow + index)),
  );
  return rows;
}

/** Decodes rows `[start, end)` a field at a time, into memory that outlives the call. */
export function* decodeInSteps(view: RowGroupView, start: number, end: number): Steps<CanonicalArray> {
  yield;
  if (!view.fields) return withScratch(() => copyCanonicalArray(view.array.decode(start, end)));
  const fields: CanonicalArray[] = [];
  for (const field of view.fields) fields.push(yield* decodeInSteps(field, start, end));
  return new CanonicalStructArray(end - start, fields);
}
