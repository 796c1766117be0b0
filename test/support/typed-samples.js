// Rows of each type that other formats store in a layout of their own, or only with a hint.
import { t } from 'lanepack';
import { generateArray } from './numbers.js';

const DAY_MS = 86_400_000;

const formatDecimal = (unscaled, scale) =>
  `${unscaled < 0n ? '-' : ''}${`${unscaled < 0n ? -unscaled : unscaled}`.padStart(scale + 1, '0')}`.replace(
    new RegExp(`\\d{${scale}}$`),
    scale > 0 ? '.$&' : '',
  );

/** The first rows are the extremes of the precision, unless `maxDigits` is lower. */
function createDecimalSample(precision, scale, maxDigits = precision) {
  const limit = 10n ** BigInt(maxDigits);
  const getMagnitude = (i) => (i < 2 ? limit - 1n : 7n ** BigInt(i % 97) % limit);
  return [t.decimal(precision, scale), (i) => formatDecimal(getMagnitude(i) * (i % 2 ? -1n : 1n), scale)];
}

const instant = (i) => Temporal.Instant.fromEpochNanoseconds(10n ** 18n + BigInt(i) * 1_000_000n);

/** Pairs of a type and a function from a row index to a value. */
export const TYPED_GENERATORS = [
  [t.f16, (i) => [-0, 65_504, 2 ** -24, Infinity][i] ?? (i % 300) / 4],
  [t.f16, (i) => (i >> 6) / 2],
  createDecimalSample(4, 2),
  createDecimalSample(18, 0),
  createDecimalSample(38, 10),
  createDecimalSample(38, 2, 12),
  createDecimalSample(76, 40),
  [t.decimal(5, -2), (i) => `${i + 1}00`],
  [t.date32, (i) => new Date((i * 37 - 1000) * DAY_MS)],
  [t.time('s'), (i) => BigInt((i * 997) % 86_400)],
  [t.time('ms'), (i) => BigInt(i * 31)],
  [t.time('us'), (i) => BigInt(i) * 1_000_003n],
  [t.duration('s'), (i) => BigInt(i) - 9n],
  [t.duration('ns'), (i) => -(2n ** 63n) + BigInt(i)],
  [t.fixedSizeBinary(3), (i) => Uint8Array.of(i, i >> 8, 7)],
  [t.fixedSizeBinary(16), (i) => Uint8Array.from({ length: 16 }, (_, byte) => i * byte + 1)],
  [t.fixedSizeBinary(0), () => new Uint8Array(0)],
  [t.fixedSizeList(t.f32, 3), (i) => Float32Array.of(i, -0.5, i / 4)],
  [t.fixedSizeList(t.nullable(t.string), 2), (i) => [`s${i}`, null]],
  [t.fixedSizeList(t.fixedSizeList(t.u8, 2), 2), (i) => [Uint8Array.of(i, 1), Uint8Array.of(2, i)]],
  [t.typedArray(t.i16), (i) => new Int16Array(i % 4).fill(i % 100)],
  [t.set(t.string), (i) => new Set(generateArray(i % 3, String))],
  [t.entries(t.i32, t.nullable(t.string)), (i) => new Map(generateArray(i % 3, (key) => [i + key, key ? null : 'v']))],
  [t.entries(t.string, t.f64), (i) => new Map([['__proto__', i]])],
  [t.entries(t.nullable(t.date32), t.bool), (i) => new Map([[i % 2 ? null : new Date(i * DAY_MS), true]])],
  [t.entries(t.struct({ x: t.u8 }), t.decimal(3, 1)), (i) => new Map([[{ x: i % 256 }, '-1.5']])],
  [t.instant('ms'), instant],
  [t.plainDateTime(), (i) => instant(i).toZonedDateTimeISO('UTC').toPlainDateTime()],
  [t.plainDate, (i) => new Temporal.PlainDate(1900 + (i % 300), 2, 28)],
  [t.plainTime, (i) => new Temporal.PlainTime(i % 24, 0, 0, 0, 0, 1)],
  [t.zonedDateTime('us'), (i) => instant(i).toZonedDateTimeISO(i % 2 ? 'Asia/Tokyo' : '-03:30')],
];

/** Matches the types whose JS values other formats give only with lanepack's hints. */
export const HINTED_TYPE_PATTERN = /^(set|typedArray|instant|plain|zoned|entries\((string|nullable))/;

/** Each type in a record: bare, nullable, as the items of a list, and as a field of a nullable struct. */
export const createTypedSamples = (rowCount) =>
  TYPED_GENERATORS.map(([type, generate]) => ({
    name: type.name,
    type: t.struct({
      bare: type,
      nullable: t.nullable(type),
      list: t.list(type),
      parent: t.nullable(t.struct({ child: type })),
    }),
    rows: generateArray(rowCount, (i) => ({
      bare: generate(i),
      nullable: i % 5 === 2 ? null : generate(i),
      list: generateArray(i % 3, (item) => generate(i + item)),
      parent: i % 4 === 1 ? null : { child: generate(i) },
    })),
  }));
