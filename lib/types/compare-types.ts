import { getJsTypeOfType } from './js-type.ts';
import {
  getChildTypes,
  getUnionMembers,
  getValueType,
  hasWrapper,
  type ListType,
  omitRest,
  type StructType,
  type Type,
} from './type.ts';

/** Whether `stored` is `declared`, or what remains of it once unused fields and union members are omitted. */
export function isNarrowedFrom(stored: Type, declared: Type): boolean {
  if (stored.name === declared.name) return true;
  if ((['nullable', 'optional'] as const).some((kind) => hasWrapper(stored, kind) !== hasWrapper(declared, kind)))
    return false;
  const declaredMembers = getUnionMembers(getValueType(declared));
  return getUnionMembers(getValueType(stored)).every((member) => {
    const declaredMember = declaredMembers.find((candidate) => getJsTypeOfType(candidate) === getJsTypeOfType(member));
    return declaredMember !== undefined && isMemberNarrowedFrom(getValueType(member), getValueType(declaredMember));
  });
}

function isMemberNarrowedFrom(stored: Type, declared: Type): boolean {
  if (stored.kind !== declared.kind || !('depth' in stored)) return stored.name === declared.name;
  if (stored.kind === 'struct') return isStructNarrowedFrom(stored, declared as StructType);
  if (stored.kind === 'list' && stored.size !== (declared as ListType).size) return false;
  const [storedChildren, declaredChildren] = [getChildTypes(stored), getChildTypes(declared)];
  if (storedChildren.length !== declaredChildren.length) return false;
  if (stored.kind === 'enum') return areFieldsNarrowedFrom(stored, (declared as typeof stored).fields);
  return storedChildren.every((child, index) => isNarrowedFrom(child, declaredChildren[index]));
}

const areFieldsNarrowedFrom = (stored: Pick<StructType, 'names' | 'types'>, declared: StructType['fields']): boolean =>
  stored.names.every(
    (name, index) => Object.hasOwn(declared, name) && isNarrowedFrom(stored.types[index], declared[name]),
  );

function isStructNarrowedFrom(stored: StructType, declared: StructType): boolean {
  if (stored.rest && !(declared.rest && isNarrowedFrom(stored.rest, declared.rest))) return false;
  const isOmissible = (name: string): boolean => !stored.rest && hasWrapper(declared.fields[name], 'optional');
  return (
    areFieldsNarrowedFrom(omitRest(stored), declared.fields) &&
    omitRest(declared).names.every((name) => Object.hasOwn(stored.fields, name) || isOmissible(name))
  );
}

/** Whether bytes of type `stored` pass the `type` option `declared`. Field order and forced layouts may differ. */
export const haveSameValues = (declared: Type, stored: Type): boolean =>
  stored.kind === 'never' ? declared.kind === 'never' : isNarrowedFrom(stored, declared);
