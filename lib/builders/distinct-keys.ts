// A declared type takes several JS values for one, such as 1 and 1n. A Set or a Map with two of them would lose one.
import { formatValue } from '#platform';
import { ConversionError } from '../types/conversion-error.ts';
import { parseDecimal } from '../types/decimal.ts';
import { getJsTypeOfType, getJsTypeOfValue, isDate, JsType } from '../types/js-type.ts';
import { getNanoseconds } from '../types/temporal.ts';
import { toTicks } from '../types/time.ts';
import type { ListType, TupleType, Type } from '../types/type.ts';
import { getUnionMembers, getValueType } from '../types/type-parts.ts';

/** The member that takes `key` by converting it. A union converts only a Date to a primitive. */
const findConvertingMember = (key: unknown, members: readonly Type[]): Type | undefined =>
  members.length === 1 ? members[0] : members.find(({ kind }) => kind === 'timestamp' && isDate(key));

/** The same for two keys exactly when they are read as one. */
function normalizeKey(key: unknown, members: readonly Type[]): unknown {
  if (key === null || key === undefined) return key;
  const exactMember = members.find((member) => getJsTypeOfType(member) === getJsTypeOfValue(key));
  const type = exactMember ?? findConvertingMember(key, members);
  if (type?.kind === 'decimal') return `${parseDecimal(`${key}`, type)}`;
  if (exactMember || !type) return key;
  if (getJsTypeOfType(type) === JsType.number) return Number(key);
  if (getJsTypeOfType(type) !== JsType.bigint) return key;
  return typeof key === 'object' ? toTicks(getNanoseconds(key, type) as bigint, type) : BigInt(key as number);
}

const convertsToPrimitive = (type: Type): boolean =>
  type.kind === 'decimal' || getJsTypeOfType(type) === JsType.number || getJsTypeOfType(type) === JsType.bigint;

/** Checks the items of a Set or the entries of a Map, each of which fits the type. */
export type KeyCheck = (items: readonly unknown[]) => void;

/** Undefined if distinct keys always stay distinct. */
export function createKeyCheck(type: ListType): KeyCheck | undefined {
  const isMap = type.jsClass === 'Map';
  if (!isMap && type.jsClass !== 'Set') return undefined;
  const keyType = isMap ? (type.inner as TupleType).types[0] : type.inner;
  const members = getUnionMembers(getValueType(keyType)).map(getValueType);
  if (!members.some(convertsToPrimitive)) return undefined;
  return (items) => {
    const seen = new Set<unknown>();
    for (const item of items) {
      const key = isMap ? (item as unknown[])[0] : item;
      if (seen.size === seen.add(normalizeKey(key, members)).size)
        throw new ConversionError(`${formatValue(key)} equals an earlier key of ${type.name}`, RangeError);
    }
  };
}
