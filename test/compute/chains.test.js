// Compares random chains of operations on random encoding trees with a model on plain Arrays.

import { Column, Mask, open, t } from 'lanepack';
import { BitPacked, FoR } from 'lanepack/encodings';
import { defaultSchemes } from 'lanepack/schemes';
import { expect, test } from 'vitest';
import { forceScheme } from '../support/force-scheme.js';
import { createBitmap, INTEGER_ARRAYS, NUMBER_ARRAYS, pickRandom, randomInt } from '../support/numbers.js';
import { createValueGenerator, expectColumn, expectRows, forEachSeed, forRandomRows } from '../support/rows.js';
import { SHAPES } from '../support/shapes.js';
import { expectAggregates, expectMask, modelIsNull, randomMask } from './model.js';

const NUMBER_TYPES = [t.u8, t.i8, t.u16, t.i16, t.u32, t.i32, t.u64, t.i64, t.f16, t.f32, t.f64];

function createCombinedMask(column, rows, random) {
  const [a, b] = [randomMask(column, rows, random), randomMask(column, rows, random)];
  const [mask, flags] = pickRandom(random, [
    () => [a.mask, a.flags],
    () => [a.mask.not(), a.flags.map((flag) => !flag)],
    () => [a.mask.and(b.mask), a.flags.map((flag, i) => flag && b.flags[i])],
    () => [a.mask.or(Mask.from(b.flags)), a.flags.map((flag, i) => flag || b.flags[i])],
  ])();
  expectMask(mask, flags);
  return { mask, flags };
}

const applyFilter = (column, rows, { mask, flags }) => [column.filter(mask), rows.filter((_, i) => flags[i])];

/** Each step takes a column and its expected rows, and returns the next pair. */
const STEPS = {
  slice(column, rows, random) {
    const start = randomInt(random, rows.length / 2);
    const end = rows.length - randomInt(random, rows.length / 3);
    return [column.slice(start, end), rows.slice(start, end)];
  },
  randomFilter(column, rows, random) {
    const probability = pickRandom(random, [0.002, 0.02, 0.1, 0.5, 0.99]);
    const flags = rows.map(() => random() < probability);
    return applyFilter(column, rows, { mask: Mask.from(flags), flags });
  },
  take(column, rows, random) {
    const length = rows.length && pickRandom(random, [1, 4, 12, 100, rows.length, 2500]);
    const indices = Array.from({ length }, () => randomInt(random, rows.length));
    return [column.take(indices), indices.map((row) => rows[row])];
  },
  concat(column, rows, random) {
    const start = randomInt(random, rows.length);
    return [Column.concat([column.slice(start), column]), [...rows.slice(start), ...rows]];
  },
  reopen: (column, rows) => [open(column.toBytes()), rows],
};

const filterByPredicate = (column, rows, random) => applyFilter(column, rows, createCombinedMask(column, rows, random));

/** Returns `value` converted to the type, or undefined if it is not exactly representable. */
function castValue(value, { array, name }) {
  if (name[0] !== 'f' && (Object.is(value, -0) || (typeof value === 'number' && !Number.isInteger(value)))) return;
  const [cast] = array.of(array.name.startsWith('Big') ? BigInt(value) : Number(value));
  return (cast <= value && cast >= value) || Number.isNaN(value) ? cast : undefined;
}

function castRandomly(column, rows, random) {
  const [number, nullable] = [pickRandom(random, NUMBER_TYPES), random() < 0.7];
  const values = rows.map((row) => (row === null ? (nullable ? null : undefined) : castValue(row, number)));
  const run = () => column.cast(nullable ? t.nullable(number) : number);
  if (!values.includes(undefined)) return [run(), values];
  expect(run).toThrow(`Row ${values.indexOf(undefined)}: `);
  return [column, rows];
}

function runChain(first, firstRows, random, steps, check) {
  let [column, rows] = [first, firstRows];
  const appliedSteps = [];
  try {
    for (let left = 1 + randomInt(random, 4); left >= 0; left--) {
      check(column, rows);
      if (left === 0) return;
      appliedSteps.push(pickRandom(random, steps));
      [column, rows] = appliedSteps.at(-1)(column, rows, random);
    }
  } catch (cause) {
    throw new Error(`After ${appliedSteps.map(({ name }) => name)} on ${first.explain()}`, { cause });
  }
}

const createChecker = (random) => (column, rows) => {
  expectRows(column.toArray(), rows);
  const row = randomInt(random, rows.length);
  if (row < rows.length) expectRows([column.get(row)], [rows[row]]);
  expectAggregates(column, rows);
  createCombinedMask(column, rows, random);
};

/** Forces the root encoding, and selects the children from a random subset of the schemes. */
function encodeRandomly(values, validity, random) {
  if (INTEGER_ARRAYS.includes(values.constructor) && random() < 0.25) {
    const encode = pickRandom(random, [FoR.encode, FoR.encodeChunked, BitPacked.encode, BitPacked.encodeBlocked]);
    const packed = random() < 0.8;
    return encode(values, Object.values(FoR).includes(encode) ? { validity, packed } : { validity });
  }
  if (random() < 0.4) return Column.from(values, { validity });
  const schemes = defaultSchemes.filter(() => random() < 0.7);
  return forceScheme(pickRandom(random, defaultSchemes).refine('latest'), values, { validity, schemes });
}

function runNumberChain(length, random) {
  const values = pickRandom(random, Object.values(SHAPES))(pickRandom(random, NUMBER_ARRAYS), length, random);
  const nullProbability = pickRandom(random, [0, 0, 0, 0.02, 0.5, 1]);
  const rows = Array.from(values, (value) => (random() < nullProbability ? null : value));
  const column = encodeRandomly(
    values,
    nullProbability ? createBitmap(length, (i) => rows[i] !== null) : undefined,
    random,
  );
  runChain(column, rows, random, [...Object.values(STEPS), filterByPredicate, castRandomly], createChecker(random));
}

test('numbers under any tree of encodings', () => {
  forEachSeed(400, 5, (random) => runNumberChain(pickRandom(random, [1, 65, 300, 1024, 1025, 2048, 3100]), random));
});

test('numbers that span row groups', () => forEachSeed(4, 5, (random) => runNumberChain(65_536 + 3000, random)));

const LEAVES = [t.string, t.string, t.string, t.binary, t.bool, t.date, t.timestamp('us'), t.i16, t.u64, t.f64];
LEAVES.push(t.f16, t.date32, t.time('ms'), t.duration('s'), t.fixedSizeBinary(2));
const WRAPPERS = [t.nullable, t.nullable, t.optional, t.repeats, t.lookbacks];

test('every ordered type, under any layout, as a field with min/max statistics', () => {
  forEachSeed(300, 5, (random) => {
    let type = pickRandom(random, LEAVES);
    while (random() < 0.5) type = pickRandom(random, WRAPPERS)(type);
    const generate = createValueGenerator(type, random);
    const rows = Array.from({ length: pickRandom(random, [1, 3, 70, 700, 2100]) }, () => generate());
    const records = rows.map((value) => ({ value }));
    const column = Column.from(records, { type: t.struct({ value: type }) }).field('value');
    runChain(column, rows, random, [...Object.values(STEPS), filterByPredicate], createChecker(random));
  });
});

test('rows of any type', () => {
  const widenType = (column, rows, random) => [
    column.cast(pickRandom(random, [t.nullable, t.optional])(column.type)),
    rows,
  ];
  forRandomRows(200, (type, rows, random, level) => {
    runChain(Column.from(rows, { type, level }), rows, random, [...Object.values(STEPS), widenType], (column, left) => {
      expectColumn(column, left);
      expectMask(column.isNull(), modelIsNull(left));
    });
  });
});
