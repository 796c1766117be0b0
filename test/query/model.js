// Groups and sorts on plain Arrays.
import { formatUnscaled } from '../support/scalar-generators.js';

const toUnscaled = (text) => BigInt(text.replace('.', ''));

export const getValueType = (type) => (type.inner && type.kind !== 'list' ? getValueType(type.inner) : type);

/** A value that JS orders as the column's type does. */
function getSortKey(value, type) {
  if (type.kind === 'decimal') return toUnscaled(value);
  if (value instanceof Uint8Array) return Buffer.from(value).toString('latin1');
  if (value instanceof Date) return value.getTime();
  if (value.timeZoneId) return `${`${value.epochNanoseconds + 10n ** 22n}`.padStart(24, '0')}${value.timeZoneId}`;
  return value.epochNanoseconds ?? value.toZonedDateTime?.('UTC').epochNanoseconds ?? value;
}

/** Null is last in either direction, and NaN is above every number. */
export function compareValues(a, b, type, isDescending = false) {
  if (a == null || b == null) return (a == null) - (b == null);
  const [keyA, keyB] = [a, b].map((value) => getSortKey(value, getValueType(type)));
  const order = Number.isNaN(keyA) - Number.isNaN(keyB) || (keyA > keyB) - (keyA < keyB);
  return isDescending ? -order : order;
}

export function modelSort(rows, type, keys) {
  const compareRows = (a, b) =>
    keys.reduce(
      (order, { field, descending }) => order || compareValues(a[field], b[field], type.fields[field], descending),
      0,
    );
  return rows.toSorted(compareRows);
}

const toResultValue = (value) => (Object.is(value, -0) ? 0 : (value ?? null));

export function modelUnique(values, type) {
  const sorted = values.toSorted((a, b) => compareValues(a, b, type));
  return sorted.filter((value, i) => i === 0 || compareValues(value, sorted[i - 1], type) !== 0).map(toResultValue);
}

function modelSum(values, type) {
  if (type.kind === 'decimal')
    return formatUnscaled(
      values.reduce((sum, value) => sum + toUnscaled(value), 0n),
      type.scale,
    );
  return values.reduce((sum, value) => sum + value, typeof values[0] === 'bigint' ? 0n : 0);
}

export function modelQuantile(values, type, fraction) {
  const sorted = values.toSorted((a, b) => compareValues(a, b, type)).map((value) => toResultValue(Number(value)));
  const rank = (sorted.length - 1) * fraction;
  const [lower, weight] = [Math.floor(rank), rank - Math.floor(rank)];
  const isExact = weight === 0 || sorted[lower] === sorted[lower + 1];
  const quantile = isExact ? sorted[lower] : sorted[lower] * (1 - weight) + sorted[lower + 1] * weight;
  return values[0] instanceof Date ? new Date(Math.round(quantile)) : quantile;
}

function modelExtreme(values, type, name) {
  if (typeof values[0] === 'number') return values.reduce((a, b) => Math[name](a, b));
  return values.toSorted((a, b) => compareValues(a, b, type)).at(name === 'min' ? 0 : -1);
}

function modelAggregate(rows, rowType, [name, field, fraction]) {
  if (field === undefined) return rows.length;
  const type = getValueType(rowType.fields[field]);
  const values = rows.map((row) => row[field]).filter((value) => value != null);
  if (name === 'count') return values.length;
  if (name === 'countDistinct') return modelUnique(values, type).length;
  if (values.length === 0) return null;
  if (name === 'sum') return modelSum(values, type);
  if (name === 'mean') return Number(modelSum(values, type)) / values.length;
  return name === 'quantile' ? modelQuantile(values, type, fraction) : modelExtreme(values, type, name);
}

export function modelGroups(rows, type, keyNames, aggregates) {
  const keys = keyNames.map((field) => ({ field }));
  const groups = keyNames.length === 0 ? [[]] : [];
  for (const row of modelSort(rows, type, keys)) {
    const last = groups.at(-1);
    const isSameGroup =
      last && keyNames.every((name) => compareValues(row[name], last[0][name], type.fields[name]) === 0);
    if (isSameGroup) last.push(row);
    else groups.push([row]);
  }
  return groups.map((group) =>
    Object.fromEntries([
      ...keyNames.map((name) => [name, toResultValue(group[0][name])]),
      ...Object.entries(aggregates).map(([name, aggregate]) => [name, modelAggregate(group, type, aggregate)]),
    ]),
  );
}
