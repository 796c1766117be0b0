import { t } from 'lanepack';
import { createRandom, generateArray, NUMBER_ARRAYS, randomInt } from '../support/numbers.js';
import { forRandomRows } from '../support/rows.js';
import { SHAPES } from '../support/shapes.js';
import { TYPED_GENERATORS } from '../support/typed-samples.js';
import { toWellFormedType, toWellFormedValue } from '../support/well-formed.js';

/** Each creates a predicate that selects the null rows. */
const NULL_PATTERNS = {
  none: () => () => false,
  scattered: (random) => () => random() < 0.1,
  runs: () => (row) => row % 700 > 400,
  most: (random) => () => random() < 0.97,
};

function createSample(name, type, values, random, pattern) {
  const patterns = Object.keys(NULL_PATTERNS);
  const nulls = pattern ?? patterns[randomInt(random, patterns.length)];
  const isNull = NULL_PATTERNS[nulls](random);
  const rows = Array.from(values, (value, row) => (isNull(row) ? null : value));
  return { name: `${name}, nulls ${nulls}`, type: nulls === 'none' ? type : t.nullable(type), rows };
}

const getNumberType = (ArrayType) =>
  t[`${ArrayType.name.replace('Big', '')[0].toLowerCase()}${8 * ArrayType.BYTES_PER_ELEMENT}`];

/** Each shape of numbers in `typeCount` array types, chosen round-robin. */
export function createNumberSamples(length, typeCount, seed) {
  const random = createRandom(seed);
  return Object.entries(SHAPES).flatMap(([shape, generate], i) =>
    Array.from({ length: typeCount }, (_, k) => {
      const ArrayType = NUMBER_ARRAYS[(seed + i * typeCount + k) % NUMBER_ARRAYS.length];
      return createSample(
        `${shape} ${ArrayType.name}`,
        getNumberType(ArrayType),
        generate(ArrayType, length, random),
        random,
      );
    }),
  );
}

/** Text, times and nested values, in the shapes that Vortex has encodings for. */
export function createOtherSamples(length, seed, pattern) {
  const random = createRandom(seed);
  const randomWord = () => ['north', 'söder', 'east', '西', 'harbour', 'field', ''][randomInt(random, 7)];
  const randomList = (maxLength, generate) => Array.from({ length: randomInt(random, maxLength + 1) }, generate);
  const shapes = {
    words: [t.string, randomWord],
    urls: [t.string, () => `https://${randomWord()}.example/${randomWord()}/${randomInt(random, 1e5)}`],
    textRuns: [t.string, (row) => `run ${row >> 7}`],
    oneText: [t.string, () => 'the same in every row'],
    mostlyOneText: [t.string, (row) => (random() < 0.02 ? `odd ${row}` : 'usual')],
    bytes: [t.binary, () => Uint8Array.from(randomList(14, () => randomInt(random, 256)))],
    flags: [t.bool, () => random() < 0.5],
    flagRuns: [t.bool, (row) => row % 900 < 300],
    allTrue: [t.bool, () => true],
    seconds: [t.timestamp('ms', 'UTC'), (row) => 1000n * BigInt(row * 40 + randomInt(random, 40) - 20_000)],
    days: [t.timestamp('ns'), () => 86_400_000_000_000n * BigInt(randomInt(random, 9000) - 300)],
    lists: [t.list(t.nullable(t.i32)), () => randomList(5, () => (random() < 0.1 ? null : randomInt(random, 90)))],
    oneList: [
      t.list(t.struct({ a: t.f64, b: t.nullable(t.string) })),
      () => [
        { a: 0.5, b: 'x' },
        { a: -0, b: null },
      ],
    ],
    emptyLists: [t.list(t.string), () => []],
    points: [t.struct({ x: t.f32, label: t.string }), () => ({ x: randomInt(random, 99) / 4, label: randomWord() })],
    maps: [t.map(t.u16), () => Object.fromEntries(randomList(3, () => [randomWord(), randomInt(random, 9)]))],
  };
  return Object.entries(shapes).map(([name, [type, generate]]) =>
    createSample(
      name,
      type,
      Array.from({ length }, (_, row) => generate(row)),
      random,
      pattern,
    ),
  );
}

/** The samples as the fields of one table. */
const mergeSamples = (name, samples) => ({
  name,
  type: t.struct(Object.fromEntries(samples.map((sample) => [sample.name, sample.type]))),
  rows: samples[0].rows.map((_, row) => Object.fromEntries(samples.map(({ name, rows }) => [name, rows[row]]))),
});

/** Short columns of random types, among those that Vortex can hold. */
export function createRandomSamples(count) {
  const samples = [];
  const add = (type, rows) =>
    samples.push({ name: type.name, type: toWellFormedType(type), rows: toWellFormedValue(rows) });
  forRandomRows(count, add, true);
  return samples;
}

/** The rows of the .vortex files in this directory. `UPDATE=1 npm run test:interop` regenerates those files. */
export const createFixtureSamples = () => [
  mergeSamples('numbers', createNumberSamples(1100, 2, 1)),
  mergeSamples('others', createOtherSamples(1100, 2)),
  { ...mergeSamples('preview', createPreviewSamples(1100)), edition: ['preview'] },
];

/** Columns for the encodings of Vortex's preview edition, and for the types that no other fixture has. */
function createPreviewSamples(length) {
  const generators = [
    ...TYPED_GENERATORS.filter(([{ name }]) =>
      /^(f16|decimal\((4|38),|date32|time\(s|fixedSizeBinary\(3|entries\(i32)/.test(name),
    ),
    [t.i64, (i) => 10n ** 15n + BigInt(i) * 1000n + BigInt((i * i) % 13)],
  ];
  return generators.map(([type, generate], index) => ({
    name: `${index}: ${type.name}`,
    type: t.nullable(type),
    rows: generateArray(length, (i) => (i % 11 === 3 ? null : generate(i))),
  }));
}

/** Vortex stores a Date as a timestamp, and a tuple as a struct. */
export function toVortexType(type) {
  if (type.kind === 'date') return t.timestamp('ms', 'UTC');
  if (type.types)
    return t.struct(Object.fromEntries(type.types.map((child, i) => [type.names?.[i] ?? i, toVortexType(child)])));
  return type.inner ? t[type.kind](toVortexType(type.inner)) : type;
}

export function toVortexValue(type, value) {
  if (value === null) return null;
  if (type.kind === 'date') return BigInt(value.getTime());
  if (type.kind === 'nullable') return toVortexValue(type.inner, value);
  if (type.kind === 'list') return value.map((item) => toVortexValue(type.inner, item));
  if (type.kind !== 'map' && !type.types) return value;
  const getChildType = (key) => type.inner ?? (type.fields ?? type.types)[key];
  return Object.fromEntries(
    Object.entries(value).map(([key, child]) => [key, toVortexValue(getChildType(key), child)]),
  );
}
