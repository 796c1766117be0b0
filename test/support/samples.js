// Small columns that together cover every encoding. Only public entry points are imported, so this runs on an installed
// package.
import { compress, t } from 'lanepack';
import { BitPacked, FoR } from 'lanepack/encodings';
import * as schemes from 'lanepack/schemes';
import { CROSS_COLUMN_SAMPLE_SPECS } from './cross-column-samples.js';
import { createRandom, createTypedArray, NUMBER_ARRAYS } from './numbers.js';
import {
  generateRows,
  generateShape,
  randomWord,
  WORDS,
  withChunks,
  withEncoder,
  withOptions,
  withScheme,
  withType,
} from './sample-generators.js';
import { generateMotifs } from './shapes.js';
import { TEXT_SAMPLE_SPECS } from './text-samples.js';

const randomRecord = (randomInt, i) => ({
  id: i,
  at: new Date(1e12 + i * 60_000),
  name: randomWord(randomInt),
  price: randomInt(9) ? randomInt(900) / 100 : null,
  ...(randomInt(2) && { tags: Array.from({ length: randomInt(3) }, () => randomWord(randomInt)) }),
  place: { x: randomInt(9), open: randomInt(2) === 0 },
});

/** The bytes of `forcePages(values, {}, 32)`, since `compress` writes pages only for 131,072 items or more. */
const PAGES_BASE64 =
  'TFBLAf4BrgAAACEIRhYgOwAAAAjrkHB2AAAAGVzhV48AAACM2i1FjwEOBgQECwAAAAAAgMwSGYgTfWQg3PPhSCZ3TMQSqS5ZRq+Ksp3INYjXAI' +
  '2KogDcBZYA9sGPAKrWjwAAAA4GBAQLAAAAALC8i1cUHZXUqg0gXn2I7HbKeEn6WGKiJTXI3WSK8jzCxCkDAEAGAACGIwMAkYEMAAAAAQAAEEAA' +
  'AIBAAADIQAAAEEEAAERBAABAP8Jt+AM=';

/** Each entry has a name, a generator of values, and optionally a function that compresses them. */
const ORDER_TYPE = t.struct({
  total: t.nullable(t.decimal(30, 2)),
  day: t.date32,
  weight: t.f16,
  vector: t.fixedSizeList(t.i8, 2),
  openings: t.entries(t.decimal(4, 1), t.set(t.time('s'))),
});

const randomOrder = (randomInt) => ({
  total: randomInt(5) ? `${randomInt(900) - 450}${'1'.repeat(randomInt(2) * 22)}.25` : null,
  day: new Date(86_400_000 * randomInt(900)),
  weight: randomInt(64) / 8 - 2,
  vector: Int8Array.of(randomInt(9), -1),
  openings: new Map([[`${randomInt(99)}.5`, new Set([BigInt(randomInt(86_400))])]]),
});

const SAMPLE_SPECS = [
  ...NUMBER_ARRAYS.map((ArrayType) => [`outliers ${ArrayType.name}`, generateShape('outliers', ArrayType, 2100)]),
  ['empty', () => new Int32Array(0)],
  ['raw', generateShape('noise', Int16Array, 20)],
  ['constant', generateShape('constant', Float64Array, 3000)],
  ['sequence', generateShape('sequence', BigInt64Array, 3000)],
  ['short-packed', generateShape('outliers', Int32Array, 150)],
  ['bit-packed', () => createTypedArray(Uint8Array, 1030, (i) => i % 3), withEncoder(BitPacked.encode)],
  [
    'bit-packed by block',
    () => createTypedArray(Uint16Array, 1030, (i) => i & (i >> 10 ? 7 : 1)),
    withEncoder(BitPacked.encodeBlocked),
  ],
  ['frame-of-reference', () => createTypedArray(Int32Array, 1030, (i) => -7 + (i % 3)), withEncoder(FoR.encode)],
  [
    'frame-of-reference by block',
    () => createTypedArray(BigInt64Array, 1030, (i) => (i >> 10) * 1e9 + (i % 3)),
    withEncoder(FoR.encodeChunked),
  ],
  [
    'frame-of-reference, unpacked',
    generateShape('narrow', Int8Array, 1030),
    withEncoder(FoR.encodeChunked, { packed: false }),
  ],
  ['delta', generateShape('walk', Int32Array, 2100), withScheme(schemes.DeltaScheme)],
  ['multiples', generateShape('multiples', Uint32Array, 300), withScheme(schemes.DivisorScheme)],
  ['runs', generateShape('runs', Float32Array, 1100), withScheme(schemes.RunEndScheme)],
  ['dictionary', generateShape('fewValues', BigUint64Array, 1100), withScheme(schemes.DictionaryScheme)],
  ['sparse', generateShape('sparse', Int32Array, 1100), withScheme(schemes.SparseScheme)],
  [
    'partition tree',
    generateRows(300, (randomInt) => randomInt(2 ** randomInt(20))),
    withOptions({ type: t.i32, level: 'compact' }),
  ],
  ['dictionary of tuples', (random) => generateMotifs(Int16Array, 4099, random), withOptions({ level: 'compact' })],
  [
    'float multiples',
    generateRows(200, (randomInt) => randomInt(90_000) / 7),
    withScheme(schemes.FloatMultiplesScheme),
  ],
  ['decimals', generateShape('narrow', Float32Array, 300), withScheme(schemes.ALPScheme)],
  ['narrow decimals', generateShape('narrow', Float64Array, 1100), withScheme(schemes.ALPScheme)],
  ['reals', generateShape('reals', Float32Array, 300), withScheme(schemes.ALPRDScheme)],
  ['long reals', generateShape('reals', Float64Array, 1100), withScheme(schemes.ALPRDScheme)],
  [
    'pages',
    () => Float32Array.from({ length: 70 }, (_, i) => ((i * i) % 61) / 4),
    () => Uint8Array.fromBase64(PAGES_BASE64),
  ],
  ['row groups', () => createTypedArray(Int32Array, 70_000, (i) => i >> 13)],
  ['booleans', generateRows(300, (randomInt) => randomInt(2) === 0)],
  ['rare booleans', generateRows(9000, (randomInt) => randomInt(900) === 0)],
  [
    'nullable numbers',
    generateRows(1100, (randomInt) => (randomInt(4) ? randomInt(4) : null)),
    withType(t.nullable(t.i16)),
  ],
  ['nullable strings', generateRows(100, (randomInt) => (randomInt(3) ? randomWord(randomInt) : null))],
  ['nulls', generateRows(100, () => null), withType(t.nullable(t.string))],
  ['dates', generateRows(100, (randomInt) => new Date(1e12 + randomInt(99) * 1000))],
  [
    'timestamps',
    generateRows(100, (randomInt) => 10n ** 18n + BigInt(randomInt(99))),
    withType(t.timestamp('ns', 'UTC')),
  ],
  ...TEXT_SAMPLE_SPECS,
  ...CROSS_COLUMN_SAMPLE_SPECS,
  ['lists', generateRows(100, (randomInt) => Array.from({ length: randomInt(4) }, () => [randomInt(9)]))],
  [
    'maps',
    generateRows(60, (randomInt) => ({ [randomWord(randomInt)]: randomInt(9), last: 1 })),
    withType(t.map(t.u8)),
  ],
  [
    'tuples',
    generateRows(60, (randomInt) => [randomInt(9), randomWord(randomInt)]),
    withType(t.tuple([t.i8, t.string])),
  ],
  ['unions', generateRows(100, (randomInt) => [randomInt(9), randomWord(randomInt), true, null][randomInt(4)])],
  [
    'results',
    generateRows(100, (randomInt) =>
      randomInt(4) ? { tag: 'ok', value: randomInt(9) } : { tag: 'err', value: randomWord(randomInt) },
    ),
    withType(t.result(t.u8, t.string)),
  ],
  ['repeats', generateRows(200, (_, i) => WORDS[i >> 5]), withType(t.repeats(t.string))],
  ['lookbacks', generateRows(200, (randomInt) => [randomInt(3), 1]), withType(t.lookbacks(t.list(t.i32)))],
  ['records', generateRows(200, randomRecord)],
  [
    'core records',
    generateRows(40, (randomInt, i) => ({ id: i, name: randomInt(4) ? randomWord(randomInt) : null })),
    withOptions({ edition: 'core' }),
  ],
  ['decimals, times and collections', generateRows(30, randomOrder), withType(ORDER_TYPE)],
  [
    'small decimals, times and collections',
    generateRows(6, randomOrder),
    (rows) => compress(rows, { type: ORDER_TYPE }),
  ],
  ['small records', generateRows(40, randomRecord), compress],
  ['small typed array', generateShape('outliers', Int32Array, 100), compress],
  ['small floats', generateShape('reals', Float32Array, 20), compress],
  [
    'small mixed values',
    generateRows(120, (randomInt, i) =>
      i < 30
        ? [BigInt(i >> 3), null]
        : [randomInt(6) * 1e9 + 0.125, randomWord(randomInt), Uint8Array.of(i % 3)][randomInt(3)],
    ),
    compress,
  ],
];

/** The values and bytes are deterministic for a given `seed`. */
export const createSamples = (seed = 1) =>
  SAMPLE_SPECS.map(([name, generate, write = withChunks()]) => {
    const values = generate(createRandom(seed));
    return { name, values, bytes: write(values) };
  });
