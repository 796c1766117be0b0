// The frozen editions of Vortex have no dates with a time of day, tuples, durations, binaries of a fixed size, or JS
// classes. A file that holds any also stores its lanepack type, in a metadata segment that other readers skip.

import { getJsClass, withJsClass } from '../../../types/js-class.ts';
import { getMetadataChildren } from '../../../types/metadata.ts';
import { createList, createNamedType, getStorageType, type Type, t } from '../../../types/type.ts';
import { getChildTypes, stripNullable } from '../../../types/type-parts.ts';
import type { DType } from './dtype.ts';

export const HINT_KEY = 'lanepack.type';

export const DATE_TIMESTAMP = t.timestamp('ms', 'UTC');

export const needsHint = (type: Type): boolean =>
  ['date', 'tuple', 'duration'].includes(type.kind) ||
  'size' in type ||
  getJsClass(type) !== undefined ||
  getChildTypes(type).some(needsHint);

/** The file's data type takes precedence: the hint only replaces a type with one of the same layout. */
export function applyHint(dtype: DType, hint: Type | undefined): DType {
  const storedType = stripNullable(dtype.type);
  if (!hint || storedType.kind === 'decimal') return dtype;
  const hinted = stripNullable(hint);
  const { types: hints } = getMetadataChildren(getStorageType(hinted));
  const children = dtype.children.map((child, i) => applyHint(child, hints[i]));
  const plainType =
    children.length > 0 ? replaceChildren(storedType, children, hinted) : selectLeafType(storedType, hinted);
  const jsClass = getJsClass(hinted);
  const type = (jsClass && withJsClass(plainType, jsClass)) ?? plainType;
  return { ...dtype, children, type: storedType === dtype.type ? type : t.nullable(type) };
}

function selectLeafType(storedType: Type, hinted: Type): Type {
  if (hinted.kind === 'date') return storedType.name === DATE_TIMESTAMP.name ? hinted : storedType;
  if (hinted.kind === 'duration') return storedType === t.i64 ? hinted : storedType;
  if (hinted.kind === 'tuple') return storedType.kind === 'struct' ? t.tuple([]) : storedType;
  return hinted.kind === 'binary' && storedType === t.binary ? hinted : storedType;
}

/** A list gets its class from the hint, unless it is a Map already. */
function replaceChildren(storedType: Type, children: readonly DType[], hinted: Type): Type {
  const types = children.map(({ type }) => type);
  if (storedType.kind === 'map' && hinted.kind !== 'list') return t.map(getChildTypes(types[0])[1]);
  if (storedType.kind === 'map') return createList(types[0], undefined, 'Map');
  if (storedType.kind === 'list')
    return createList(types[0], storedType.size, storedType.jsClass === 'Map' ? 'Map' : undefined);
  return storedType.kind === 'struct' && hinted.kind !== 'tuple'
    ? createNamedType('struct', storedType.names, types)
    : t.tuple(types);
}
