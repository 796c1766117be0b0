// JSON.stringify rejects bigints, and would turn NaN into null and -0 into 0.
import { getJsTypeOfType, getJsTypeOfValue } from '../../types/js-type.ts';
import { type ColumnMetadata, getMetadataChildren } from '../../types/metadata.ts';
import { NumericKind } from '../../types/numbers.ts';
import {
  getItemType,
  getValueType,
  type ListType,
  type MapType,
  omitRest,
  type StructType,
  stripLayout,
  type TupleType,
  type Type,
} from '../../types/type.ts';
import { createFormatter, type Formatter } from './cell-formats.ts';
import { formatShortest } from './number-formats.ts';

type JsonFormatter = (value: unknown) => string;

const formatNumber = (value: number): string => (Number.isFinite(value) ? formatShortest(value) : `"${value}"`);

/** What JSON.stringify may escape. For short strings, the test is faster than the call. */
const ESCAPED_CHARACTER = /[^ !#-[\]-\ud7ff\ue000-\uffff]/;

const formatString = (text: string): string => (ESCAPED_CHARACTER.test(text) ? JSON.stringify(text) : `"${text}"`);

export const formatKey = (name: string): string => `${JSON.stringify(name)}:`;

type Metadata = ColumnMetadata | undefined;

/** A formatter for each of `getMetadataChildren(type)`. */
function createChildFormatters(type: Type, metadata: Metadata): JsonFormatter[] {
  const { names, types } = getMetadataChildren(type);
  return types.map((child, i) => createJsonFormatter(child, metadata?.children.get(names[i])));
}

/** For the keys and for the values of a map or a Map. */
const createEntryFormatters = (type: ListType | MapType, metadata: Metadata): JsonFormatter[] =>
  createChildFormatters(getItemType(type), metadata?.children.get('0'));

function createStructFormatter(struct: StructType, metadata: Metadata): Formatter {
  const { names } = omitRest(struct);
  const [keys, formatters] = [names.map(formatKey), createChildFormatters(omitRest(struct), metadata)];
  const formatRest = struct.rest && createJsonFormatter(struct.rest);
  return (row: Record<string, unknown>) => {
    let text = '';
    for (let i = 0; i < names.length; i++) {
      if (Object.hasOwn(row, names[i])) text += (text ? ',' : '') + keys[i] + formatters[i](row[names[i]]);
    }
    if (!formatRest) return `{${text}}`;
    for (const key of Object.keys(row)) {
      if (!Object.hasOwn(struct.fields, key)) text += (text ? ',' : '') + formatKey(key) + formatRest(row[key]);
    }
    return `{${text}}`;
  };
}

/** A double holds every decimal of up to this many digits, so any JSON parser reads it exactly. */
const MAX_DOUBLE_DIGITS = 15;

function createEntriesFormatter(formatValue: JsonFormatter): (entries: Iterable<[string, unknown]>) => string {
  return (entries) => `{${Array.from(entries, ([key, value]) => formatKey(key) + formatValue(value))}}`;
}

/** A Map is an object if its keys are strings, and otherwise an array of `{ key, value }`. */
function createListFormatter(type: ListType, metadata: Metadata): Formatter {
  if (type.jsClass !== 'Map') {
    const [formatItem] = createChildFormatters(type, metadata);
    return (items: Iterable<unknown>) => `[${Array.from(items, formatItem)}]`;
  }
  const [formatMapKey, formatValue] = createEntryFormatters(type, metadata);
  if (stripLayout((type.inner as TupleType).types[0]).kind === 'string') return createEntriesFormatter(formatValue);
  return (map: Map<unknown, unknown>) =>
    `[${Array.from(map, ([key, value]) => `{"key":${formatMapKey(key)},"value":${formatValue(value)}}`)}]`;
}

function createValueFormatter(type: Type, metadata: Metadata, cellFormat: string | undefined): Formatter {
  switch (type.kind) {
    case 'number':
      return type.numericKind === NumericKind.float ? formatNumber : String;
    case 'bool':
      return (value) => (value ? 'true' : 'false');
    case 'string':
      return formatString;
    case 'decimal':
      return type.precision <= MAX_DOUBLE_DIGITS && type.scale >= 0 ? String : (text) => `"${text}"`;
    case 'date':
    case 'date32':
    case 'timestamp':
    case 'zonedDateTime':
    case 'time':
    case 'duration':
    case 'binary': {
      const format = createFormatter(type, cellFormat, metadata) as Formatter;
      return (value) => `"${format(value)}"`;
    }
    case 'list':
      return createListFormatter(type, metadata);
    case 'tuple': {
      const items = createChildFormatters(type, metadata);
      return (values: unknown[]) => `[${items.map((formatItem, i) => formatItem(values[i]))}]`;
    }
    case 'map': {
      const formatEntries = createEntriesFormatter(createEntryFormatters(type, metadata)[1]);
      return (map: object) => formatEntries(Object.entries(map));
    }
    case 'struct':
      return createStructFormatter(type, metadata);
    case 'enum': {
      const variants = new Map(type.names.map((name, i) => [name, createJsonFormatter(type.types[i])]));
      return ({ tag, value }: { tag: string; value: unknown }) =>
        `{"tag":${JSON.stringify(tag)},"value":${(variants.get(tag) as JsonFormatter)(value)}}`;
    }
    case 'union': {
      const members = new Map(type.types.map((member) => [getJsTypeOfType(member), createJsonFormatter(member)]));
      return (value) => (members.get(getJsTypeOfValue(value)) as JsonFormatter)(value);
    }
    default:
      return (value) => JSON.stringify(value);
  }
}

/** `cellFormat` applies only to dates and times, which JSON holds as text. */
export function createJsonFormatter(type: Type, metadata?: ColumnMetadata, cellFormat?: string): JsonFormatter {
  const formatValue = createValueFormatter(getValueType(type), metadata, cellFormat);
  return (value) => (value == null ? 'null' : formatValue(value as never));
}
