import { isDateOfAnyRealm } from '#platform';
import type { JsClass, ListClass, Type, TypedArrayClass } from './kinds.ts';
import { getTypedArrayName, NumericKind } from './numbers.ts';

/** The categories of value that JS distinguishes. Inference and `t.union` use nothing else. */
export const JsType = { number: 0, bigint: 1, bool: 2, string: 3, date: 4, binary: 5, array: 6, object: 7 } as const;
/** One of the above, or the name of a class. A Uint8Array is `JsType.binary`. */
export type JsType = (typeof JsType)[keyof typeof JsType] | JsClass;

const getJsTypeOfClass = (jsClass: JsClass): JsType => (jsClass === 'Uint8Array' ? JsType.binary : jsClass);

export const isTypedArrayClass = (jsType: JsType | undefined): jsType is TypedArrayClass =>
  typeof jsType === 'string' && jsType.endsWith('Array');

export const isListClass = (jsType: JsType | undefined): jsType is ListClass =>
  jsType === 'Set' || jsType === 'Map' || isTypedArrayClass(jsType);

/** Undefined for a type whose values have several JS types, or none. */
export function getJsTypeOfType(type: Type): JsType | undefined {
  if ('jsClass' in type && type.jsClass) return getJsTypeOfClass(type.jsClass);
  switch (type.kind) {
    case 'number':
      return type.byteWidth === 8 && type.numericKind !== NumericKind.float ? JsType.bigint : JsType.number;
    case 'timestamp':
    case 'time':
    case 'duration':
      return JsType.bigint;
    case 'date32':
      return JsType.date;
    case 'decimal':
      return JsType.string;
    case 'bool':
    case 'string':
    case 'date':
    case 'binary':
      return JsType[type.kind];
    case 'list':
    case 'tuple':
      return JsType.array;
    case 'struct':
    case 'map':
    case 'enum':
      return JsType.object;
    case 'repeats':
    case 'lookbacks':
      return getJsTypeOfType(type.inner);
    default:
      return undefined;
  }
}

/** `instanceof` is much faster, and the second test recognizes Dates from other realms. */
export const isDate = (value: unknown): value is Date => value instanceof Date || isDateOfAnyRealm(value);

/** From any realm, or with no prototype. */
export function isPlainObject(value: object): boolean {
  if (value.constructor === Object) return true;
  const prototype = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

/** A plain object or an instance of a class, but no Array, Map or other built-in whose contents are not its keys. */
export function isKeyed(value: unknown): value is Record<string, unknown> {
  if (typeof value !== 'object' || value === null) return false;
  return value.constructor === Object || Object.prototype.toString.call(value) === '[object Object]';
}

/** By `Symbol.toStringTag`, which other realms and polyfills share. */
const CLASSES_BY_TAG = new Map<unknown, JsClass>([
  ['Set', 'Set'],
  ['Map', 'Map'],
  ['Temporal.Instant', 'Instant'],
  ['Temporal.PlainDate', 'PlainDate'],
  ['Temporal.PlainTime', 'PlainTime'],
  ['Temporal.PlainDateTime', 'PlainDateTime'],
  ['Temporal.ZonedDateTime', 'ZonedDateTime'],
]);

/** Undefined for null, `undefined`, functions and symbols. */
export function getJsTypeOfValue(value: unknown): JsType | undefined {
  if (typeof value === 'number') return JsType.number;
  if (typeof value === 'string') return JsType.string;
  if (typeof value === 'boolean') return JsType.bool;
  if (typeof value === 'bigint') return JsType.bigint;
  if (typeof value !== 'object' || value === null) return undefined;
  if (Array.isArray(value)) return JsType.array;
  if (value.constructor === Object) return JsType.object;
  if (isDate(value)) return JsType.date;
  const name = getTypedArrayName(value);
  if (name !== undefined) return getJsTypeOfClass(name as JsClass);
  return CLASSES_BY_TAG.get((value as Set<unknown>)[Symbol.toStringTag]) ?? JsType.object;
}
