import { Span } from '../../addon/span.ts';
import { type CanonicalArray, CanonicalListArray, CanonicalStructArray } from '../../arrays/canonical.ts';
import { MAX_ROW_ITEMS } from '../../types/limits.ts';
import { createNamedType, type Type, t } from '../../types/type.ts';
import { getFixedSize } from './arrays.ts';
import {
  describeArrowType,
  describeChildren,
  LIST_ITEM_NAME,
  MAP_ENTRIES_NAME,
  MAP_FIELD_NAMES,
} from './column-metadata.ts';
import { readExtents } from './extents.ts';
import { CLASS_KEY, getKinds } from './hints.ts';
import { createFieldReader } from './read-field.ts';
import {
  addChecks,
  createCheckedType,
  type FieldContext,
  type FieldReader,
  getChildContext,
  type ValueReader,
  type ValueReaderFactory,
} from './reader.ts';
import { getTypeName, TypeId } from './schema.ts';

export const getChildContexts = (context: FieldContext): FieldContext[] =>
  context.field.type.children?.map((_, i) => getChildContext(context, i)) ?? [];

/** A repeated name gets the first suffix, of `_1`, `_2` and so on, that makes it unique. */
export function getDistinctNames(contexts: readonly FieldContext[]): string[] {
  const names = contexts.map(({ field }) => field.name ?? '');
  const takenNames = new Set(names);
  if (takenNames.size === names.length) return names;
  const lastSuffixes = new Map<string, number>();
  return names.map((name) => {
    let suffix = (lastSuffixes.get(name) ?? -1) + 1;
    while (suffix > 0 && takenNames.has(`${name}_${suffix}`)) suffix++;
    lastSuffixes.set(name, suffix);
    return suffix > 0 ? `${name}_${suffix}` : name;
  });
}

/** A struct if `isTuple` is false. Otherwise `names` are only the default Arrow names. */
function createFieldsReader(
  contexts: readonly FieldContext[],
  names: readonly string[],
  isTuple: boolean,
  createChild: ValueReaderFactory,
): ValueReader {
  const fields = contexts.map((child, i) => createFieldReader(child, createChild(child), names[i]));
  const types = fields.map(({ type }) => type);
  return {
    type: isTuple ? t.tuple(types) : createNamedType('struct', names, types),
    metadata: describeChildren(fields, isTuple ? undefined : names),
    readValues: ({ children }, rows) =>
      new CanonicalStructArray(
        rows.count,
        fields.map((field, i) => field.read(children[i], rows)),
      ),
  };
}

export function createStructReader(context: FieldContext, createChild: ValueReaderFactory): ValueReader {
  const contexts = getChildContexts(context);
  const isTuple = getKinds(context.field).includes('tuple');
  const names = isTuple ? contexts.map((_, i) => `${i}`) : getDistinctNames(contexts);
  return createFieldsReader(contexts, names, isTuple, createChild);
}

function createItemsReader(context: FieldContext, type: Type, items: FieldReader, typeName?: string): ValueReader {
  return {
    type,
    metadata: describeArrowType(typeName, describeChildren([items])),
    readValues(array, rows): CanonicalArray {
      const [child] = array.children;
      const extents = readExtents(context, array, rows, child.length);
      if (extents.total > MAX_ROW_ITEMS) throw new RangeError(`A list holds at most ${MAX_ROW_ITEMS} items`);
      const offsets = Span.of(extents.offsets);
      return new CanonicalListArray(offsets, items.read(child, extents.selectItems()));
    },
  };
}

export function createListReader(context: FieldContext, createChild: ValueReaderFactory): ValueReader {
  const itemContext = getChildContext(context, 0);
  const items = createFieldReader(itemContext, createChild(itemContext), LIST_ITEM_NAME);
  const { type } = context.field;
  if (type.typeId !== TypeId.FixedSizeList) {
    const typeName = type.typeId === TypeId.List ? undefined : getTypeName(type.typeId);
    return createItemsReader(context, t.list(items.type), items, typeName);
  }
  const listType = createCheckedType(context, () => t.fixedSizeList(items.type, getFixedSize(type)));
  return createItemsReader(context, listType, items);
}

/** Arrow allows no null among the entries or the keys of a map, whatever their fields declare. */
const declareNonNullable = (context: FieldContext): FieldContext => ({
  ...context,
  field: { name: context.field.name, type: context.field.type, nullable: false, metadata: context.field.metadata },
});

function getMapType({ field }: FieldContext, entry: Type): Type {
  if (entry.kind !== 'tuple' || entry.types.length !== 2) return t.list(entry);
  const [key, value] = entry.types;
  return key === t.string && !field.metadata?.has(CLASS_KEY) ? t.map(value) : t.entries(key, value);
}

export function createMapReader(context: FieldContext, createChild: ValueReaderFactory): ValueReader {
  const entryContext = declareNonNullable(getChildContext(context, 0));
  const contexts = getChildContexts(entryContext).map((child, i) => (i === 0 ? declareNonNullable(child) : child));
  const entryReader = addChecks(entryContext, createFieldsReader(contexts, MAP_FIELD_NAMES, true, createChild));
  const entries = createFieldReader(entryContext, entryReader, MAP_ENTRIES_NAME);
  const typeName = context.field.type.keysSorted ? 'SortedMap' : undefined;
  return createItemsReader(context, getMapType(context, entries.type), entries, typeName);
}
