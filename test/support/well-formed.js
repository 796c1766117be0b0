import { t } from 'lanepack';
import { replaceInner } from '../../lib/types/type.ts';

/** The type with no lone surrogate in a name, for formats whose text is UTF-8. */
export function toWellFormedType(type) {
  if (type.names) {
    const parts = type.names.map((name, i) => [name.toWellFormed(), toWellFormedType(type.types[i])]);
    return t[type.kind](Object.fromEntries(parts));
  }
  if (type.types) return t[type.kind](type.types.map(toWellFormedType));
  return type.inner ? replaceInner(type, toWellFormedType(type.inner)) : type;
}

/** The value with no lone surrogate in a string or a key. */
export function toWellFormedValue(value) {
  if (typeof value === 'string') return value.toWellFormed();
  if (Array.isArray(value)) return value.map(toWellFormedValue);
  if (value instanceof Set || value instanceof Map) return new value.constructor(toWellFormedValue([...value]));
  if (typeof value !== 'object' || value === null || Object.getPrototypeOf(value) !== Object.prototype) return value;
  return Object.fromEntries(Object.entries(value).map(toWellFormedValue));
}
