// Brings lanepack's JS values and the values of @duckdb/node-api to one form: times in nanoseconds, nested values as Arrays.
import { getJsTypeOfType, getJsTypeOfValue } from '../../lib/types/js-type.ts';
import { getValueType } from '../../lib/types/type.ts';
import { formatUnscaled } from '../support/scalar-generators.js';

const NANOSECONDS = { s: 10n ** 9n, ms: 10n ** 6n, us: 1000n, ns: 1n };
const UNITS = { seconds: 's', millis: 'ms', micros: 'us', nanos: 'ns' };
const EPOCH = new Temporal.PlainDate(1970, 1, 1);

const getUtcNanoseconds = (plain) => plain.toZonedDateTime('UTC').epochNanoseconds;

const TEMPORAL_MODELS = {
  Instant: (value) => value.epochNanoseconds,
  PlainDate: getUtcNanoseconds,
  PlainDateTime: getUtcNanoseconds,
  PlainTime: (value) => getUtcNanoseconds(EPOCH.toPlainDateTime(value)),
  ZonedDateTime: (value) => [value.epochNanoseconds, value.timeZoneId],
};

export function modelLanepackValue(value, fieldType) {
  if (value === null || value === undefined) return null;
  const type = getValueType(fieldType);
  const modelVariant = (index, child) => ({ index, value: modelLanepackValue(child, type.types[index]) });
  if (TEMPORAL_MODELS[type.jsClass]) return TEMPORAL_MODELS[type.jsClass](value);
  if (type.unit) return value * NANOSECONDS[type.unit];
  if (value instanceof Date) return BigInt(value.getTime()) * NANOSECONDS.ms;
  switch (type.kind) {
    case 'binary':
      return value.toHex();
    case 'list':
      return Array.from(value, (item) => modelLanepackValue(item, type.inner));
    case 'map':
      return Object.entries(value).map(([key, item]) => [key, modelLanepackValue(item, type.inner)]);
    case 'struct':
      return type.names.map((name, i) =>
        modelLanepackValue(Object.hasOwn(value, name) ? value[name] : null, type.types[i]),
      );
    case 'tuple':
      return value.map((item, i) => modelLanepackValue(item, type.types[i]));
    case 'enum':
      return modelVariant(type.names.indexOf(value.tag), value.value);
    case 'union':
      return modelVariant(type.types.map(getJsTypeOfType).indexOf(getJsTypeOfValue(value)), value);
    default:
      return value;
  }
}

/** `type` is a DuckDBType. */
export function modelDuckDbValue(value, type) {
  if (typeof value !== 'object' || value === null) return value;
  if (type.entryNames)
    return type.entryNames.map((name, i) => modelDuckDbValue(value.entries[name], type.entryTypes[i]));
  if (type.keyType) {
    return value.entries.map((entry) => [
      modelDuckDbValue(entry.key, type.keyType),
      modelDuckDbValue(entry.value, type.valueType),
    ]);
  }
  if (type.valueType) return value.items.map((item) => modelDuckDbValue(item, type.valueType));
  if (type.memberTags) {
    const index = type.memberTags.indexOf(value.tag);
    return { index, value: modelDuckDbValue(value.value, type.memberTypes[index]) };
  }
  if (value.bytes) return value.bytes.toHex();
  if ('scale' in value) return formatUnscaled(value.value, value.scale);
  const property = Object.keys(UNITS).find((name) => name in value);
  return (
    BigInt(value.days ?? 0) * 86_400n * NANOSECONDS.s + (property ? value[property] * NANOSECONDS[UNITS[property]] : 0n)
  );
}
