import { isDateOfAnyRealm } from './values.ts';

const MAX_ITEM_COUNT = 3;
const MAX_STRING_LENGTH = 40;
const MAX_LINE_LENGTH = 100;

function formatString(text: string): string {
  const escaped = JSON.stringify(text.slice(0, MAX_STRING_LENGTH)).slice(1, -1);
  return `'${escaped}'${text.length > MAX_STRING_LENGTH ? '...' : ''}`;
}

const getClassName = (value: object): string => Object.getPrototypeOf(value)?.constructor?.name ?? 'Object';

/** Shows none of the contents of an object. */
function formatShallow(value: unknown): string {
  if (typeof value === 'string') return formatString(value);
  if (typeof value === 'bigint') return `${value}n`;
  if (isDateOfAnyRealm(value)) return value.toJSON() ?? 'Invalid Date';
  if (Object(value) === value) return `[${getClassName(value as object)}]`;
  return Object.is(value, -0) ? '-0' : String(value);
}

function formatItems(items: readonly string[], totalCount: number): string {
  return totalCount === 0 ? '' : ` ${items.join(', ')}${totalCount > items.length ? ', ...' : ''} `;
}

function formatArray(array: ArrayLike<unknown>): string {
  const items = Array.from({ length: Math.min(array.length, MAX_ITEM_COUNT) }, (_, i) => formatShallow(array[i]));
  return `[${formatItems(items, array.length)}]`;
}

/** Calls no getter. */
function formatProperties(object: object): string {
  const keys = Object.keys(object);
  const items = keys.slice(0, MAX_ITEM_COUNT).map((key) => {
    const property = Object.getOwnPropertyDescriptor(object, key);
    return `${key}: ${property?.get ? '[Getter]' : formatShallow(property?.value)}`;
  });
  return `{${formatItems(items, keys.length)}}`;
}

function formatObject(object: object): string {
  const className = getClassName(object);
  const prefix = className === 'Object' || className === 'Array' ? '' : `${className} `;
  const isArray = Array.isArray(object) || (ArrayBuffer.isView(object) && 'length' in object);
  return prefix + (isArray ? formatArray(object as ArrayLike<unknown>) : formatProperties(object));
}

/** One short line that describes `value` in an error message, in the style of Node's `inspect`. */
export function formatValue(value: unknown): string {
  const isObject = typeof value === 'object' && value !== null && !isDateOfAnyRealm(value);
  return (isObject ? formatObject(value) : formatShallow(value)).split('\n', 1)[0].slice(0, MAX_LINE_LENGTH);
}
