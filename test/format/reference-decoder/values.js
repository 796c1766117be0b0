import { formatUnscaled } from '../../support/scalar-generators.js';
import { getItemType } from './arrays.js';
import { decodeWtf8 } from './byte-reader.js';
import { getArrayType, getValueType } from './types.js';

/** Returns a typed array with the exact bits of `elements`. */
export function elementsToTypedArray(ArrayType, elements) {
  const byteWidth = ArrayType.BYTES_PER_ELEMENT;
  const Unsigned = { 1: Uint8Array, 2: Uint16Array, 4: Uint32Array, 8: BigUint64Array }[byteWidth];
  return new ArrayType(new Unsigned(byteWidth === 8 ? elements : elements.map(Number)).buffer);
}

const elementBuffer = new BigUint64Array(1);

function toNumber(element, type) {
  elementBuffer[0] = element;
  return new (getArrayType(type))(elementBuffer.buffer)[0];
}

const createObject = (entries) => Object.fromEntries(entries.filter(([, value]) => value !== undefined));
const getChildValues = (row, { types }) => types.map((type, i) => toValue(row[i], type));
const getItemValues = (row, type) => row.map((item) => toValue(item, getItemType(type)));

/** A value after the named fields is the map of rest fields. */
function toObject(row, type) {
  const values = getChildValues(row, type);
  const restEntries = Object.entries(values[type.names.length] ?? {});
  return createObject([...type.names.map((name, i) => [name, values[i]]), ...restEntries]);
}

const CONVERTERS = {
  bool: (row) => row,
  string: decodeWtf8,
  binary: (row) => Uint8Array.from(row),
  date: (row, type) => new Date(toNumber(row, type)),
  date32: (row, type) => new Date(86_400_000 * toNumber(row, type)),
  list: getItemValues,
  map: (row, type) => Object.fromEntries(getItemValues(row, type)),
  tuple: getChildValues,
  struct: toObject,
  enum: ({ variant, row }, { names, types }) => ({ tag: names[variant], value: toValue(row, types[variant]) }),
  union: ({ variant, row }, { types }) => toValue(row, types[variant]),
};

const TICK_NANOSECONDS = { s: 10n ** 9n, ms: 10n ** 6n, us: 1000n, ns: 1n };

const toZoned = (ticks, { unit }, zone = 'UTC') => new Temporal.ZonedDateTime(ticks * TICK_NANOSECONDS[unit], zone);

/** Each takes the value that the type would have without the class. */
const TEMPORAL_CONVERTERS = {
  Instant: (ticks, type) => toZoned(ticks, type).toInstant(),
  PlainDate: (date) => toZoned(BigInt(+date), { unit: 'ms' }).toPlainDate(),
  PlainTime: (ticks, type) => toZoned(ticks, type).toPlainTime(),
  PlainDateTime: (ticks, type) => toZoned(ticks, type).toPlainDateTime(),
  ZonedDateTime: ({ instant, zone }, { types }) => toZoned(instant, types[0], zone),
};

export const joinLimbs = (limbs) => limbs.reduceRight((sum, limb) => sum * 2n ** 64n + BigInt.asIntN(64, limb), 0n);

export function toValue(row, type) {
  if (row === null || row === undefined) return row;
  const valueType = getValueType(type);
  const { kind, scale, jsClass } = valueType;
  if (scale !== undefined) return formatUnscaled(joinLimbs([row].flat()), scale);
  const value = (CONVERTERS[kind] ?? toNumber)(row, valueType);
  if (!jsClass) return value;
  return TEMPORAL_CONVERTERS[jsClass]?.(value, valueType) ?? new globalThis[jsClass](value);
}
