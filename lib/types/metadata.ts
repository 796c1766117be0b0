// What another format says about a column beyond its type. No value depends on it, and it is not part of the Type,
// because two types are equal if their names are.
import { getChildTypes, getItemType, getValueType, type Type } from './type.ts';

/** The order of the values in the dictionary that a field was read from. */
export interface DictionaryOrder {
  /** A string for each value, with a code unit for each of its bytes. */
  readonly keys: readonly string[];
  /** Whether the order has a meaning, as in a scale of categories. */
  readonly isOrdered: boolean;
}

/** Describes a column or a part of its type. It is never empty: `undefined` stands for no metadata. */
export interface ColumnMetadata {
  readonly entries: ReadonlyMap<string, string>;
  /** Keyed by the names that `getMetadataChildren` gives. */
  readonly children: ReadonlyMap<string, ColumnMetadata>;
  readonly dictionary: DictionaryOrder | undefined;
}

export interface DescribedType {
  readonly type: Type;
  readonly metadata?: ColumnMetadata;
}

type OptionalChild = readonly [name: string, metadata: ColumnMetadata | undefined];

export function createMetadata(
  entries: Iterable<readonly [string, string]>,
  optionalChildren: readonly OptionalChild[],
  dictionary?: DictionaryOrder,
): ColumnMetadata | undefined {
  const children = optionalChildren.filter((child): child is [string, ColumnMetadata] => child[1] !== undefined);
  const entryMap = new Map(entries);
  if (entryMap.size === 0 && children.length === 0 && !dictionary) return undefined;
  return { entries: entryMap, children: new Map(children), dictionary };
}

/** The children of a value type in the order of its canonical array. One that has no name is named by its index. */
export function getMetadataChildren(type: Type): { names: readonly string[]; types: readonly Type[] } {
  if (type.kind === 'struct' || type.kind === 'enum') return type;
  const types = type.kind === 'list' || type.kind === 'map' ? [getItemType(type)] : getChildTypes(type);
  return { names: types.map((_, index) => `${index}`), types };
}

/**
 * The metadata of `source` that also describes `type`: all of it if only the nullability differs, and otherwise that of
 * the fields that keep their type. The entries of a struct may mention any field, so they are kept only if all remain.
 */
export function adaptMetadata({ type: sourceType, metadata }: DescribedType, type: Type): ColumnMetadata | undefined {
  if (!metadata) return undefined;
  const [source, target] = [getValueType(sourceType), getValueType(type)];
  if (source.name === target.name) return metadata;
  if (source.kind !== 'struct' || target.kind !== 'struct') return undefined;
  const getFieldTypeName = ({ fields }: typeof source, name: string): string | undefined =>
    Object.hasOwn(fields, name) ? getValueType(fields[name]).name : undefined;
  const keepsType = (name: string): boolean => getFieldTypeName(source, name) === getFieldTypeName(target, name);
  return createMetadata(
    source.names.every((name) => Object.hasOwn(target.fields, name)) ? metadata.entries : [],
    target.names.filter(keepsType).map((name) => [name, metadata.children.get(name)]),
  );
}

function isSubsequence(part: readonly string[], whole: readonly string[]): boolean {
  return whole.reduce((count, key) => count + +(key === part[count]), 0) === part.length;
}

/** The longest order, if it agrees with each of the others. Otherwise some values have no known order. */
export function joinDictionaries(dictionaries: readonly (DictionaryOrder | undefined)[]): DictionaryOrder | undefined {
  const longest = dictionaries.reduce((a, b) => a && b && (b.keys.length > a.keys.length ? b : a));
  const agrees = (other: DictionaryOrder | undefined): boolean =>
    other === longest ||
    (other?.isOrdered === longest?.isOrdered && isSubsequence(other?.keys ?? [], longest?.keys ?? []));
  return longest && dictionaries.every(agrees) ? longest : undefined;
}

function intersectMetadata(inputs: readonly (ColumnMetadata | undefined)[]): ColumnMetadata | undefined {
  const [first] = inputs;
  if (inputs.every((input) => input === first)) return first;
  if (inputs.includes(undefined)) return undefined;
  const nodes = inputs as readonly ColumnMetadata[];
  const { entries, children } = nodes[0];
  const hasSameEntries = (other: ColumnMetadata): boolean =>
    other.entries.size === entries.size && entries.entries().every(([key, value]) => other.entries.get(key) === value);
  return createMetadata(
    nodes.every(hasSameEntries) ? entries : [],
    [...children.keys()].map((name) => [name, intersectMetadata(nodes.map((node) => node.children.get(name)))]),
    joinDictionaries(nodes.map(({ dictionary }) => dictionary)),
  );
}

/** The metadata on which all inputs agree, for their joined `type`. An input of the type `never` has no values to describe. */
export function joinMetadata(inputs: readonly DescribedType[], type: Type): ColumnMetadata | undefined {
  if (!inputs.some(({ metadata }) => metadata)) return undefined;
  return intersectMetadata(
    inputs.flatMap((input) => (input.type.kind === 'never' ? [] : [adaptMetadata(input, type)])),
  );
}

/** The entry that names an extension type of Arrow, such as `arrow.uuid`. */
export const EXTENSION_KEY = 'ARROW:extension:name';
