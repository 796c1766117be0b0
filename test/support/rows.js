import { inspect, isDeepStrictEqual } from 'node:util';
import { t } from 'lanepack';
import { expect } from 'vitest';
import { createRandom, pickRandom, randomInt } from './numbers.js';
import { createDecimalGenerator, TIME_GENERATORS } from './scalar-generators.js';

const NAMES = ['a', 'b', 'tag', '__proto__', 'constructor', '', '0', 'two words', '"+x+"', '\u2028\\', '\ud800', 'é😀'];
const STRINGS = [...NAMES, '\ufeffid', 'a\0b', 'https://example.com/a/long/enough/path'];
const DOUBLES = [0, -0, Number.NaN, Infinity, 0.1, 5e-324, 2 ** 53, 1, 2, 3];

const generateList = (random, maxLength, generate) =>
  Array.from({ length: randomInt(random, maxLength + 1) }, generate);

const LEAVES = [t.u8, t.i16, t.u32, t.i32, t.i64, t.u64, t.f32, t.f64, t.bool, t.string, t.binary, t.date];

// biome-ignore format: a row for each family
const PARAMETRIC_LEAVES = [
  t.f16, t.date32, t.time('s'), t.time('ns'), t.duration('ms'),
  t.decimal(5, 2), t.decimal(18, 0), t.decimal(38, 10), t.decimal(76, 20), t.fixedSizeBinary(3),
  t.instant(), t.instant('ms'), t.plainDate, t.plainTime, t.plainDateTime('us'), t.zonedDateTime(),
  t.fixedSizeList(t.f32, 3), t.fixedSizeList(t.u8, 2), t.fixedSizeList(t.f16, 17), t.typedArray(t.i64), t.typedArray(t.u16),
];

/** With `isCoreOnly`, only types that the core edition can express. */
export function randomType(random, depth, isCoreOnly = false) {
  if (depth === 0 && random() < 0.4) return pickRandom(random, PARAMETRIC_LEAVES);
  if (depth === 0) return pickRandom(random, [...LEAVES, t.timestamp('ns', 'Europe/Oslo')]);
  const createChildType = () => randomType(random, randomInt(random, depth), isCoreOnly);
  const createFields = () =>
    Object.fromEntries(generateList(random, 4, () => [pickRandom(random, NAMES), createChildType()]));
  const inner = () => randomType(random, depth - 1, isCoreOnly);
  const toMapValueType = (type) => (type.name.match(/^((repeats|lookbacks)\()*optional/) ? t.string : type);
  const generators = [
    () => t.nullable(inner()),
    () => t.list(inner()),
    () => t.map(toMapValueType(inner())),
    () => t.struct({ ...createFields(), last: inner() }),
    () => t.struct(createFields()),
    () => t.tuple(generateList(random, 3, createChildType)),
    () => t.fixedSizeList(inner(), pickRandom(random, [1, 2])),
    () => t.set(inner()),
    () => t.entries(pickRandom(random, [t.string, t.i32, t.date32, t.struct({ x: t.u8 })]), inner()),
  ];

  const extendedGenerators = [
    () => t.optional(inner()),
    () => t.enum({ ...createFields(), last: inner() }),
    () => t.result(inner(), createChildType()),
    () => t.union(pickRandom(random, [t.f64, t.i64]), t.string, t.list(inner()), t.struct(createFields())),
    () => t.repeats(inner()),
    () => t.lookbacks(inner()),
  ];
  return pickRandom(random, isCoreOnly ? generators : [...generators, ...extendedGenerators])();
}

function createNumberGenerator({ name, byteWidth }, random) {
  if (name === 'f64') return () => (random() < 0.5 ? pickRandom(random, DOUBLES) : randomInt(random, 1000) / 10);
  if (name === 'f32') return () => Math.fround(pickRandom(random, DOUBLES));
  if (name === 'f16') return () => Math.f16round(random() < 0.5 ? pickRandom(random, DOUBLES) : 4 * random() - 2);
  const wrap = name[0] === 'u' ? BigInt.asUintN : BigInt.asIntN;
  const generateInteger = () =>
    wrap(8 * byteWidth, BigInt(randomInt(random, 300) - 3) + (random() < 0.1 ? 1n << BigInt(8 * byteWidth - 1) : 0n));
  return byteWidth === 8 ? generateInteger : () => Number(generateInteger());
}

/** Repeats earlier values, adjacent or distant, to exercise the repeats and lookbacks encodings. */
function withRepeats(random, generate) {
  const [repeatProbability, maxDistance, history] = [
    pickRandom(random, [0, 0.5, 0.97]),
    pickRandom(random, [1, 5, 400]),
    [],
  ];
  return () => {
    if (history.length === 0 || random() >= repeatProbability) history.push(generate());
    return history[Math.max(0, history.length - 1 - randomInt(random, maxDistance))];
  };
}

function toCollection(items, jsClass) {
  return jsClass ? new globalThis[jsClass](items) : items;
}

const generateFixedList = (random, size, maxLength, generate) =>
  size === undefined ? generateList(random, maxLength, generate) : Array.from({ length: size }, generate);

/** Returns a function that generates random values of `type`. */
export function createValueGenerator(type, random) {
  const generateTime = TIME_GENERATORS[type.jsClass ?? type.kind];
  if (generateTime) return () => generateTime(random, type.unit);
  const childGenerators = (type.types ?? (type.inner ? [type.inner] : [])).map((createChildType) =>
    createValueGenerator(createChildType, random),
  );
  const [inner] = childGenerators;
  const probability = pickRandom(random, [0, 0.02, 0.5, 1]);
  const pickVariant = () => (random() < probability ? 0 : randomInt(random, childGenerators.length));
  const createObject = (pairs) => Object.fromEntries(pairs.filter(([, value]) => value !== undefined));
  const generators = {
    number: () => createNumberGenerator(type, random),
    timestamp: () => createNumberGenerator(t.i64, random),
    duration: () => createNumberGenerator(t.i64, random),
    decimal: () => createDecimalGenerator(type, random),
    bool: () => () => random() < probability,
    string: () => () => pickRandom(random, STRINGS) + (random() < probability ? randomInt(random, 1e6) : ''),
    binary: () => () => Uint8Array.from(generateFixedList(random, type.size, 3, () => randomInt(random, 256))),
    date: () => () => new Date(1e12 + 60_000 * randomInt(random, 1000)),
    nullable: () => () => (random() < probability ? null : inner()),
    optional: () => () => (random() < probability ? undefined : inner()),
    list: () =>
      withRepeats(random, () =>
        toCollection(
          generateFixedList(random, type.size, random() < 0.005 ? 40 : 5 * Math.ceil(probability), inner),
          type.jsClass,
        ),
      ),
    map: () =>
      withRepeats(random, () => createObject(generateList(random, 4, () => [pickRandom(random, NAMES), inner()]))),
    struct: () => () => createObject(type.names.map((name, i) => [name, childGenerators[i]()])),
    tuple: () => () => childGenerators.map((createChildType) => createChildType()),
    enum: () => () => ((i) => ({ tag: type.names[i], value: childGenerators[i]() }))(pickVariant()),
    union: () => () => childGenerators[pickVariant()](),
    repeats: () => withRepeats(random, inner),
    lookbacks: () => withRepeats(random, inner),
  };
  return generators[type.kind]();
}

/** Runs `check(random)` synchronously, with a generator for each of `runCount` seeds. SEED and EFFORT vary them. */
export function forEachSeed(runCount, defaultSeed, check) {
  const nextSeed = createRandom(Number(process.env.SEED ?? defaultSeed));
  for (let run = 0; run < runCount * Number(process.env.EFFORT ?? 1); run++)
    check(createRandom((nextSeed() * 2 ** 32) | 0));
}

/** Runs `check(type, rows, random, level)` on seeded types and rows. Only `'fast'` gives short rows column chunks. */
export function forRandomRows(runCount, check, isCoreOnly = false) {
  let run = 0;
  forEachSeed(runCount, 4, (random) => {
    const type = randomType(random, randomInt(random, 4), isCoreOnly);
    const generate = createValueGenerator(type, random);
    const rows = Array.from({ length: pickRandom(random, [0, 1, 3, 20, 64, 65, 130, 130, 600]) }, () => generate());
    try {
      check(type, rows, random, run++ % 2 ? 'fast' : 'balanced');
    } catch (cause) {
      throw new Error(`${rows.length} rows of ${type.name}`, { cause });
    }
  });
}

/** `isDeepStrictEqual` sees no contents of a Temporal value, and no order in a Set or a Map. */
function toComparable(value) {
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value) || value instanceof Date) return value;
  const tag = value[Symbol.toStringTag];
  if (tag) return [Symbol.for(tag), tag.startsWith('Temporal.') ? `${value}` : Array.from(value, toComparable)];
  if (Array.isArray(value)) return value.map(toComparable);
  const entries = Object.entries(value).map(([key, child]) => [key, toComparable(child)]);
  return Object.setPrototypeOf(Object.fromEntries(entries), Object.getPrototypeOf(value));
}

/** Whether `value` holds anything that `toComparable` changes. */
function hasTag(value) {
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return false;
  if (Array.isArray(value)) return value.some(hasTag);
  for (const key in value) if (hasTag(value[key])) return true;
  return Symbol.toStringTag in value;
}

const isSameValue = (actual, expected) =>
  Object.is(actual, expected) ||
  (hasTag(expected)
    ? isDeepStrictEqual(toComparable(actual), toComparable(expected))
    : isDeepStrictEqual(actual, expected));

/** Much faster than `toStrictEqual` on many rows, and reports the first row that differs. */
export function expectRows(actual, expected) {
  expect(actual.length).toBe(expected.length);
  const row = expected.findIndex((value, i) => !isSameValue(actual[i], value));
  if (row >= 0) expect.fail(`row ${row} is ${inspect(actual[row])}, not ${inspect(expected[row])}`);
}

/** Converts a batch to rows. A batch does not distinguish null from absent, so `expectedRows` supplies that. */
function getBatchRows({ values, validity, length }, expectedRows) {
  const isRecord = !Array.isArray(values) && !ArrayBuffer.isView(values);
  if (isRecord) {
    const getOwnValue = (row, name) => (Object.hasOwn(row, name) ? row[name] : undefined);
    const fields = Object.entries(values).map(([name, batch]) => [
      name,
      getBatchRows(
        batch,
        expectedRows.map((row) => getOwnValue(row, name)),
      ),
    ]);
    const getEntries = (i) => fields.map(([name, rows]) => [name, rows[i]]).filter(([, value]) => value !== undefined);
    return Array.from({ length }, (_, i) => Object.fromEntries(getEntries(i)));
  }
  return Array.from(values, (value, i) => {
    if (!validity || (validity[i >> 3] >> (i & 7)) & 1) return value ?? 'a set bit for a null';
    if (Array.isArray(values)) return value == null ? value : 'a clear bit for a value';
    return Number(value) === 0 && expectedRows[i] === undefined ? undefined : Number(value) || null;
  });
}

/** Checks that toArray, iteration, get and forEachBatch all return `rows`. */
export function expectColumn(column, rows) {
  expect(column.length).toBe(rows.length);
  expectRows(column.toArray(), rows);
  expectRows([...column], rows);
  expectRows(
    Array.from(rows, (_, row) => column.get(row)),
    rows,
  );
  const batched = [];
  column.forEachBatch((batch) => {
    expect(batch.start).toBe(batched.length);
    batched.push(...getBatchRows(batch, rows.slice(batch.start, batch.start + batch.length)));
  });
  expectRows(batched, rows);
  expect(column.nullCount).toBe(rows.filter((row) => row === null || row === undefined).length);
}
