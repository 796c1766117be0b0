// What a type consists of.
import type * as K from './kinds.ts';
import { getLimbCount } from './limbs.ts';
import { type NumberType, numberTypes } from './numbers.ts';

type Type = K.Type;

export const stripNullable = (type: Type): Type => (type.kind === 'nullable' ? type.inner : type);

/** Without `t.repeats` and `t.lookbacks`, which change the layout and not the values. */
export const stripLayout = (type: Type): Type =>
  type.kind === 'repeats' || type.kind === 'lookbacks' ? stripLayout(type.inner) : type;

/** The type of the values that are neither null nor absent. */
export function getValueType(type: Type): Type {
  const unwrapped = stripLayout(type);
  return unwrapped.kind === 'nullable' || unwrapped.kind === 'optional' ? getValueType(unwrapped.inner) : unwrapped;
}

export function hasWrapper(type: Type, kind: 'nullable' | 'optional'): boolean {
  const unwrapped = stripLayout(type);
  return (
    unwrapped.kind === kind ||
    ((unwrapped.kind === 'nullable' || unwrapped.kind === 'optional') && hasWrapper(unwrapped.inner, kind))
  );
}

export const allowsMissing = (type: Type): boolean => hasWrapper(type, 'nullable') || hasWrapper(type, 'optional');

/** The members of a union. Any other type is its own, and `never` has none. */
export function getUnionMembers(type: Type): readonly Type[] {
  if (type.kind === 'never') return [];
  return type.kind === 'union' ? type.types : [type];
}

/** The numbers that a type is stored as. A Date is its `getTime()`, so an invalid one is NaN. */
export function getPhysicalType(type: Type): NumberType | undefined {
  if (type.kind === 'number') return type;
  if (type.kind === 'date') return numberTypes.f64;
  if (type.kind === 'date32') return numberTypes.i32;
  if (type.kind === 'decimal') return getLimbCount(type) === 1 ? numberTypes.i64 : undefined;
  return type.kind === 'timestamp' || type.kind === 'time' || type.kind === 'duration' ? numberTypes.i64 : undefined;
}

/** Whether a null of this type keeps a slot among the values. */
export const hasNullSlots = (type: Type): boolean => type.kind === 'bool' || getPhysicalType(type) !== undefined;

/** The types directly inside a type. */
export function getChildTypes(type: Type): readonly Type[] {
  if ('inner' in type) return [type.inner];
  return 'types' in type ? type.types : [];
}

export const isRecord = (type: Type): type is K.StructType => type.kind === 'struct' && type.names.length > 0;

/** The types of a row group's column chunks: one for each field of a record, and otherwise just one. */
export const getChunkTypes = (type: Type): readonly Type[] => (isRecord(type) ? type.types : [type]);

/** The names and the types of a row group's column chunks. Rows that are not records count as one field, `values`. */
export const getChunkFields = (type: Type): Pick<K.StructType, 'names' | 'types'> =>
  isRecord(type) ? type : { names: ['values'], types: [type] };
