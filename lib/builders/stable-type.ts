import type { StructType, Type } from '../types/type.ts';
import { getChildTypes } from '../types/type-parts.ts';
import { MAX_DENSE_KEY_COUNT, MAX_DENSE_NESTED_KEY_COUNT } from './shape.ts';

/** With this share of the keys in every object, no counts of the others can make the keys sparse. */
const MIN_REQUIRED_SHARE = 0.75;

const countFields = (type: Type): number =>
  getChildTypes(type).reduce((sum, child) => sum + countFields(child), type.kind === 'struct' ? type.names.length : 0);

function staysDense({ types }: StructType): boolean {
  const optionalTypes = types.filter(({ kind }) => kind === 'optional');
  if (optionalTypes.reduce((sum, type) => sum + countFields(type), 0) > MAX_DENSE_NESTED_KEY_COUNT) return false;
  return (
    types.length <= MAX_DENSE_KEY_COUNT || types.length - optionalTypes.length >= MIN_REQUIRED_SHARE * types.length
  );
}

/** Whether more rows that fit an inferred type leave it as it is. */
export const isStableType = (type: Type): boolean =>
  type.kind !== 'map' && (type.kind !== 'struct' || staysDense(type)) && getChildTypes(type).every(isStableType);
