// Other formats have no struct with rest fields, so exporters receive an equivalent struct or map.
import { withScratch } from '../addon/scratch.ts';
import { withType } from '../serde/descriptor.ts';
import { TypeJoiner } from '../types/join.ts';
import {
  createNamedType,
  getChildTypes,
  omitRest,
  replaceInner,
  type StructType,
  type Type,
  t,
} from '../types/type.ts';
import { type ColumnData, deriveData } from './column-data.ts';
import { toWholeRowGroup } from './derive.ts';
import type { RowGroupSlice } from './slices.ts';
import { getFieldView, widenView } from './view.ts';

/** A table costs rows times columns, so a record with more rest keys than this becomes a map. */
const MAX_EXPANDED_KEY_COUNT = 1024;

const containsRest = (type: Type): boolean =>
  (type.kind === 'struct' && type.rest !== undefined) || getChildTypes(type).some(containsRest);

/** Replaces each struct that has rest fields with a map of all its keys. */
function replaceRestWithMaps(type: Type): Type {
  if (!containsRest(type)) return type;
  if ('inner' in type) return replaceInner(type, replaceRestWithMaps(type.inner));
  if (type.kind === 'struct' && type.rest) {
    const valueTypes = [...omitRest(type).types, type.rest].map(replaceRestWithMaps);
    const joined = valueTypes.reduce((joiner, value) => joiner.add(value), new TypeJoiner()).getType();
    return t.map(joined.kind === 'optional' ? joined.inner : joined);
  }
  const childTypes = getChildTypes(type).map(replaceRestWithMaps);
  if ('names' in type) return createNamedType(type.kind, type.names, childTypes) as Type;
  return type.kind === 'tuple' ? t.tuple(childTypes) : t.union(childTypes);
}

/** The distinct rest keys of a record, in order of appearance. Undefined if there are too many. */
function collectRestKeys(type: StructType, slices: readonly RowGroupSlice[]): string[] | undefined {
  const keys = new Set<string>();
  for (const { view, start, end } of slices) {
    const maps = new Array<object | undefined>(end - start);
    withScratch(() => getFieldView(view, type.names.length - 1).array.readValues(start, end, maps, 0));
    for (const map of maps) for (const key of Object.keys(map ?? {})) keys.add(key);
    if (keys.size > MAX_EXPANDED_KEY_COUNT) return undefined;
  }
  return [...keys];
}

function expandType(type: Type, slices: readonly RowGroupSlice[]): Type {
  if (type.kind !== 'struct' || !type.rest) return replaceRestWithMaps(type);
  const keys = collectRestKeys(type, slices);
  if (!keys) return replaceRestWithMaps(type);
  const { names, types } = omitRest(type);
  const restType = t.optional(replaceRestWithMaps(type.rest));
  return createNamedType(
    'struct',
    [...names, ...keys],
    [...types.map(replaceRestWithMaps), ...keys.map(() => restType)],
  );
}

/** The same rows under a type that has no rest fields. */
export function expandRestFields(data: ColumnData): ColumnData {
  const { descriptor, slices } = data;
  if (!containsRest(descriptor.type)) return data;
  const type = expandType(descriptor.type, slices);
  const expanded = slices.map(toWholeRowGroup).map((slice) => ({ ...slice, view: widenView(slice.view, type) }));
  return deriveData(data, expanded, withType(descriptor, type));
}
