import { allowsMissing, getChildTypes, getValueType, type Type } from '../types/type.ts';

/** Whether a type can be written as a map of another format, whose keys cannot be null. Any other Map is a list. */
export function isExportableMap(type: Type): boolean {
  if (type.kind !== 'list' || type.jsClass !== 'Map') return type.kind === 'map';
  const [key] = getChildTypes(type.inner);
  return !allowsMissing(key) && getValueType(key).kind !== 'never';
}
