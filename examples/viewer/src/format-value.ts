import type { Type } from 'lanepack';

const FRACTION_DIGITS = { s: 0, ms: 3, us: 6, ns: 9 };

/** The type of the values that are neither null nor absent. */
export function getValueType(type: Type): Type {
  return 'inner' in type && type.kind !== 'list' && type.kind !== 'map' ? getValueType(type.inner) : type;
}

function getChildType(type: Type | undefined, key: string | number): Type | undefined {
  if (type?.kind === 'list' || type?.kind === 'map') return type.inner;
  if (type?.kind === 'tuple') return type.types[key as number];
  if (type?.kind === 'struct') return Object.hasOwn(type.fields, key) ? type.fields[key] : type.rest;
  return undefined;
}

/** An f32 has the fewest digits that identify it, so that 0.1 is not 0.10000000149011612. */
function formatNumber(value: number, type: Type | undefined): string {
  if (Object.is(value, -0)) return '-0';
  for (let digitCount = 1; type?.name === 'f32' && digitCount <= 9; digitCount++) {
    const rounded = Number(value.toPrecision(digitCount));
    if (Math.fround(rounded) === value) return String(rounded);
  }
  return String(value);
}

function formatDate(date: Date, type: Type | undefined): string {
  if (Number.isNaN(date.getTime())) return 'Invalid Date';
  return type?.kind === 'date32' ? date.toISOString().split('T')[0] : date.toISOString().replace('.000Z', 'Z');
}

/** Times are ticks. Those that a Date or a time of day cannot hold stay numbers, with their unit. */
function formatBigint(value: bigint, type: Type | undefined): string {
  if (type?.kind !== 'timestamp' && type?.kind !== 'time' && type?.kind !== 'duration') return String(value);
  const digitCount = FRACTION_DIGITS[type.unit];
  const ticksPerSecond = 10n ** BigInt(digitCount);
  const ticks = ((value % ticksPerSecond) + ticksPerSecond) % ticksPerSecond;
  const date = new Date(1000 * Number((value - ticks) / ticksPerSecond));
  if (type.kind === 'duration' || Number.isNaN(date.getTime())) return `${value} ${type.unit}`;
  const fraction = ticks === 0n ? '' : `.${String(ticks).padStart(digitCount, '0')}`;
  const text = date.toISOString().replace('.000Z', fraction);
  if (type.kind === 'timestamp') return type.zone === undefined ? text : `${text}Z`;
  return date.getUTCDate() === 1 ? text.split('T')[1] : '24:00:00';
}

function* joinItems<T>(items: Iterable<T>, formatItem: (item: T, index: number) => Iterable<string>, brackets: string) {
  let index = 0;
  yield brackets[0];
  for (const item of items) {
    if (index > 0) yield ', ';
    yield* formatItem(item, index++);
  }
  yield brackets[1];
}

function* formatEntry(key: string, value: unknown, type: Type | undefined, maxLength: number): Generator<string> {
  yield /^[\w$]+$/.test(key) ? `${key}: ` : `${JSON.stringify(key)}: `;
  yield* generateTokens(value, getChildType(type, key), maxLength);
}

/** Lazy, so that only the start of a large value is formatted. */
function* generateTokens(value: unknown, wrappedType: Type | undefined, maxLength: number): Generator<string> {
  const type = wrappedType && getValueType(wrappedType);
  if (typeof value === 'string') yield type?.kind === 'decimal' ? value : JSON.stringify(value.slice(0, maxLength));
  else if (typeof value === 'number') yield formatNumber(value, type);
  else if (typeof value === 'bigint') yield formatBigint(value, type);
  else if (typeof value !== 'object' || value === null) yield String(value);
  else if (value instanceof Date) yield formatDate(value, type);
  else if (value instanceof Uint8Array && type?.kind !== 'list') yield `0x${value.subarray(0, maxLength).toHex()}`;
  else if (Symbol.iterator in value) {
    const formatItem = (item: unknown, index: number) => generateTokens(item, getChildType(type, index), maxLength);
    yield* joinItems(value as Iterable<unknown>, formatItem, '[]');
  } else if (Symbol.toStringTag in value) yield String(value);
  else yield* joinItems(Object.entries(value), ([key, item]) => formatEntry(key, item, type, maxLength), '{}');
}

/** Returns at most `maxLength` characters, and then an ellipsis. Only strings inside other values are quoted. */
export function formatValue(value: unknown, type: Type, maxLength: number): string {
  let text = '';
  for (const token of typeof value === 'string' ? [value] : generateTokens(value, type, maxLength)) {
    text += token;
    if (text.length > maxLength) return `${text.slice(0, maxLength)}…`;
  }
  return text;
}

/** Replaces line breaks and other control characters with their symbols, such as ␊. */
export const toSingleLine = (text: string): string =>
  text.replace(/[^ -\uffff]/g, (character) => String.fromCharCode(0x2400 + character.charCodeAt(0)));
