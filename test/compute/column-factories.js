import { Column, t } from 'lanepack';
import { defaultSchemes } from 'lanepack/schemes';
import { forceScheme } from '../support/force-scheme.js';
import { createBitmap } from '../support/numbers.js';

function encodeWithScheme(scheme, rows, type) {
  const { array } = type.inner ?? type;
  const values = array.from(rows, (row) => row ?? (array.name.startsWith('Big') ? 0n : 0));
  const validity = type.inner && createBitmap(rows.length, (i) => rows[i] !== null);
  return forceScheme(scheme.refine('latest'), values, { validity });
}

const encodeAsField = (rows, type) =>
  Column.from(
    rows.map((value) => ({ value })),
    { type: t.struct({ value: type }) },
  ).field('value');

/** Each factory creates a column from numeric `rows`, which may include nulls, and their `type`. */
export const COLUMN_FACTORIES = [
  ['a field with statistics', encodeAsField],
  ['Repeats', (rows, type) => encodeAsField(rows, t.repeats(type))],
  ['Lookbacks', (rows, type) => encodeAsField(rows, t.lookbacks(type))],
  ...defaultSchemes.map((scheme) => [scheme.name, (rows, type) => encodeWithScheme(scheme, rows, type)]),
];
