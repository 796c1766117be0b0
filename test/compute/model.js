// Reference implementations of the compute operations, on plain Arrays.
import { inspect } from 'node:util';
import { expect } from 'vitest';
import { pickRandom, randomInt } from '../support/numbers.js';
import { expectRows } from '../support/rows.js';

const isNull = (value) => value === null || value === undefined;
const getSortKey = (value) =>
  value instanceof Date ? +value : value instanceof Uint8Array ? Buffer.from(value).toString('latin1') : value;
const isEqual = (a, b) => a <= b && a >= b;

export const OPERATORS = {
  '<': (a, b) => a < b,
  '<=': (a, b) => a <= b,
  '==': isEqual,
  '!=': (a, b) => !isEqual(a, b),
  '>=': (a, b) => a >= b,
  '>': (a, b) => a > b,
};

const evaluatePredicate = (rows, test) => rows.map((row) => !isNull(row) && test(getSortKey(row)));

export const modelCompare = (rows, operator, value) =>
  evaluatePredicate(rows, (key) => OPERATORS[operator](key, getSortKey(value)));

const modelBetween = (rows, low, high) =>
  evaluatePredicate(rows, (key) => key >= getSortKey(low) && key <= getSortKey(high));

export function modelIsIn(rows, values) {
  const keys = values.map(getSortKey);
  return evaluatePredicate(rows, (key) => keys.some((member) => isEqual(key, member) || Object.is(key, member)));
}

export const modelIsNull = (rows) => rows.map(isNull);

const dropNulls = (rows) => rows.filter((row) => !isNull(row));

/** Adds in the order that docs/compute.md specifies. */
export function modelFloatSum(values) {
  const partials = new Array(16).fill(0);
  values.forEach((value, i) => {
    partials[i % 16] += value;
  });
  return partials.reduce((sum, partial) => sum + partial, 0);
}

function modelMinMax(rows, name) {
  const selectBound = (a, b) => {
    if (typeof a === 'number') return Math[name](a, b);
    return (name === 'min' ? getSortKey(b) < getSortKey(a) : getSortKey(b) > getSortKey(a)) ? b : a;
  };
  const values = dropNulls(rows);
  return values.length > 0 ? values.reduce(selectBound) : null;
}

export function expectMask(mask, flags, label = 'the mask') {
  const expected = Array.from(flags.keys()).filter((row) => flags[row]);
  const indices = mask.indices();
  const mismatchIndex = expected.findIndex((row, i) => row !== indices[i]);
  if (mismatchIndex >= 0)
    expect.fail(`${label} sets row ${indices[mismatchIndex]}, expected row ${expected[mismatchIndex]}`);
  expect([mask.length, mask.count(), indices.length], label).toEqual([flags.length, expected.length, expected.length]);
}

export function expectAggregates(column, rows) {
  expectRows([column.min(), column.max()], [modelMinMax(rows, 'min'), modelMinMax(rows, 'max')]);
  if (/string|binary|date/i.test(column.type.name)) return;
  const values = dropNulls(rows);
  const isFloat = /f16|f32|f64/.test(column.type.name);
  const sum = isFloat ? modelFloatSum(values) : values.reduce((total, value) => total + BigInt(value), 0n);
  expect(column.sum()).toBe(/[iu]64|time|duration/.test(column.type.name) ? sum : Number(sum));
  expect(column.mean()).toBe(values.length > 0 ? Number(sum) / values.length : null);
}

const EDGE_NUMBERS = [0, -0, -1, 0.5, 256, 2 ** 31, -(2 ** 63), 2n ** 64n, 1e300, Infinity, -Infinity, Number.NaN];

/** Returns one of `values`, a nearby value, or an edge case. */
function randomOperand(random, values) {
  const value = pickRandom(random, values);
  if (random() < 0.6) return value;
  if (typeof value === 'string') return pickRandom(random, [value.slice(0, -1), `${value}\0`, '', '\uff5e', '\ud83d']);
  if (typeof value === 'bigint') return pickRandom(random, [value + 1n, value - 1n, Number(value), ...EDGE_NUMBERS]);
  if (typeof value !== 'number') return value;
  return pickRandom(random, [value + 0.5, value - 1, value * (1 + 2 ** -52), pickRandom(random, EDGE_NUMBERS)]);
}

/** Applies a random predicate, checks the mask against the model, and returns it with the expected flags. */
export function randomMask(column, rows, random) {
  const values = dropNulls(rows);
  const nextOperand = () => randomOperand(random, values);
  const [operator, kind] = [pickRandom(random, Object.keys(OPERATORS)), values.length > 0 ? randomInt(random, 7) : 0];
  const [method, model, ...args] =
    kind === 0
      ? ['isNull', modelIsNull]
      : kind === 1
        ? ['between', modelBetween, nextOperand(), nextOperand()]
        : kind === 2
          ? ['isIn', modelIsIn, Array.from({ length: pickRandom(random, [0, 1, 3, 20]) }, nextOperand)]
          : ['compare', modelCompare, operator, nextOperand()];
  const [mask, flags] = [column[method](...args), model(rows, ...args)];
  expectMask(mask, flags, `${method}(${inspect(args)})`);
  return { mask, flags };
}
