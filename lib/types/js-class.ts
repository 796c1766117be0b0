// Adds and removes the mark that gives a type's JS values another class.
import { getElementType } from './numbers.ts';
import { createList, getStorageType, type JsClass, type ListClass, type ListType, type Type, t } from './type.ts';

export const getJsClass = (type: Type): JsClass | undefined => ('jsClass' in type ? type.jsClass : undefined);

/** The type that stores the same, and whose values have no class of their own. */
export function getPlainType(type: Type): Type {
  if (!getJsClass(type)) return type;
  if (type.kind === 'list') return createList(type.inner, type.size);
  if (type.kind === 'timestamp') return t.timestamp(type.unit, type.zone);
  if (type.kind === 'time') return t.time(type.unit);
  return type.kind === 'date32' ? t.date32 : getStorageType(type);
}

function canMarkList({ inner, size }: ListType, jsClass: JsClass): jsClass is ListClass {
  if (jsClass === 'Set') return size === undefined;
  if (jsClass === 'Map') return size === undefined && inner.kind === 'tuple' && inner.types.length === 2;
  return getElementType(jsClass)?.name === inner.name;
}

function createTemporalType(plain: Type, jsClass: JsClass): Type | undefined {
  const ticks = plain.kind === 'struct' ? plain.types[0] : plain;
  const unit = ticks?.kind === 'timestamp' ? ticks.unit : undefined;
  if (jsClass === 'Instant') return t.instant(unit);
  if (jsClass === 'PlainDateTime') return t.plainDateTime(unit);
  if (jsClass === 'ZonedDateTime') return t.zonedDateTime(unit);
  return jsClass === 'PlainDate' ? t.plainDate : jsClass === 'PlainTime' ? t.plainTime : undefined;
}

/** Undefined if values of `jsClass` are not stored as `type` is. */
export function withJsClass(type: Type, jsClass: JsClass): Type | undefined {
  const plain = getPlainType(type);
  if (plain.kind === 'list')
    return canMarkList(plain, jsClass) ? createList(plain.inner, plain.size, jsClass) : undefined;
  const marked = createTemporalType(plain, jsClass);
  return marked && getPlainType(marked).name === plain.name ? marked : undefined;
}
