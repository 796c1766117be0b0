// Converts the JS values of one type to those of another, at any depth.

import { addPathSegment, ConversionError, createRangeError } from '../types/conversion-error.ts';
import { getJsClass } from '../types/js-class.ts';
import { getJsTypeOfType, getJsTypeOfValue } from '../types/js-type.ts';
import { containsTimes, getTimeFamily, getTimeUnit } from '../types/time.ts';
import { omitRest, type Type, t } from '../types/type.ts';
import { getChildTypes, getUnionMembers, getValueType } from '../types/type-parts.ts';
import { createScalarConverter, identity, type ValueConverter } from './convert-scalar.ts';

/** The type of `container[key]`, or undefined if `type` has no such child. */
function getChildType(type: Type, key: string | number, container: unknown): Type | undefined {
  if (type.kind === 'list' || type.kind === 'map') return type.inner;
  if (type.kind === 'tuple') return type.types[key as number];
  if (type.kind === 'struct') return Object.hasOwn(type.fields, key) ? type.fields[key] : type.rest;
  if (type.kind !== 'enum' || key !== 'value') return undefined;
  const { tag } = container as { tag: string };
  return Object.hasOwn(type.fields, tag) ? type.fields[tag] : undefined;
}

/** An Array of items as the target's class. A typed array stays an Array, whose items the builder checks. */
function toCollection(items: unknown[], target: Type): unknown {
  const jsClass = getJsClass(target);
  if (jsClass !== 'Set' && jsClass !== 'Map') return items;
  if (jsClass === 'Map' && !items.every((item) => Array.isArray(item) && item.length === 2)) return items;
  if (items.some((item) => Object.is(jsClass === 'Set' ? item : (item as unknown[])[0], -0)))
    throw createRangeError(-0, `${target.name}, whose keys have no -0`);
  const collection = jsClass === 'Set' ? new Set(items) : new Map(items as [unknown, unknown][]);
  if (collection.size === items.length) return collection;
  throw new ConversionError(
    `${target.name} cannot hold the same ${jsClass === 'Set' ? 'item' : 'key'} twice`,
    RangeError,
  );
}

/** Between Maps and plain objects, in either direction. Undefined for other pairs of types. */
function createMapConverter(source: Type, target: Type): ValueConverter | undefined {
  if (source.kind === 'map' && getJsClass(target) === 'Map') {
    const convert = createValueConverter(t.entries(t.string, source.inner), target);
    return (value) => convert(new Map(Object.entries(value as object)));
  }
  if (getJsClass(source) !== 'Map' || target.kind !== 'map') return undefined;
  const convert = createValueConverter(source, t.entries(t.string, target.inner));
  return (value) => {
    const map = convert(value) as Map<unknown, unknown>;
    return map.keys().every((key) => typeof key === 'string') ? Object.fromEntries(map) : map;
  };
}

/** The two may be different containers, as when a struct is cast to a map. */
function createContainerConverter(source: Type, target: Type): ValueConverter {
  const cache = new Map<Type, Map<Type, ValueConverter>>();
  const convertChild = (container: unknown, key: string | number, child: unknown): unknown => {
    const childSource = getChildType(source, key, container);
    const childTarget = getChildType(target, key, container);
    if (!childSource || !childTarget) return child;
    const converters = cache.get(childSource) ?? new Map<Type, ValueConverter>();
    if (!converters.has(childTarget))
      cache.set(childSource, converters.set(childTarget, createValueConverter(childSource, childTarget)));
    try {
      return (converters.get(childTarget) as ValueConverter)(child);
    } catch (thrown) {
      throw addPathSegment(key, thrown);
    }
  };
  return (value) =>
    source.kind === 'list' || source.kind === 'tuple'
      ? toCollection(
          Array.from(value as unknown[], (child, index) => convertChild(value, index, child)),
          target,
        )
      : Object.fromEntries(
          Object.entries(value as object).map(([key, child]) => [key, convertChild(value, key, child)]),
        );
}

/** Whether a builder takes some values of the type only in their own form, or gives them only in that form. */
const needsConversion = (type: Type): boolean =>
  getTimeUnit(type) !== undefined ||
  type.kind === 'decimal' ||
  getJsClass(type) === 'Set' ||
  getJsClass(type) === 'Map' ||
  getChildTypes(type).some(needsConversion);

/** The member of `target` with the JS type of `member`. If there is none, an instant goes to the other kind of instant. */
function findTargetMember(member: Type, target: Type): Type | undefined {
  const candidates = getUnionMembers(target).map(getValueType);
  const sameJsType = candidates.find((candidate) => getJsTypeOfType(candidate) === getJsTypeOfType(member));
  const family = getTimeFamily(member);
  return sameJsType ?? (family && candidates.find((candidate) => getTimeFamily(candidate) === family));
}

/** Leaves every other value as it is, for the target type to accept or reject. */
export function createValueConverter(sourceType: Type, targetType: Type): ValueConverter {
  const source = getValueType(sourceType);
  const target = getValueType(targetType);
  if (source.name === target.name || !(needsConversion(source) || needsConversion(target))) return identity;
  if (source.kind !== 'union' && target.kind !== 'union') {
    const convert =
      'depth' in source
        ? (createMapConverter(source, target) ?? createContainerConverter(source, target))
        : createScalarConverter(source, target);
    return (value) => (value === null || value === undefined ? value : convert(value));
  }
  const converters = new Map(
    getUnionMembers(source).map((member) => [
      getJsTypeOfType(member),
      createValueConverter(member, findTargetMember(getValueType(member), target) ?? member),
    ]),
  );
  return (value) => (converters.get(getJsTypeOfValue(value)) ?? identity)(value);
}

/** Whether widening `source` to `target`, a type that `joinTypes` gave, changes the unit or the JS type of an instant. */
export function convertsTimes(source: Type, target: Type): boolean {
  if (source.name === target.name || !containsTimes(source)) return false;
  return getUnionMembers(getValueType(source))
    .map(getValueType)
    .some((member) => {
      const targetMember = findTargetMember(member, getValueType(target)) ?? member;
      if (!('depth' in member))
        return member.kind !== targetMember.kind || getTimeUnit(member) !== getTimeUnit(targetMember);
      return getChildPairs(member, targetMember).some(([child, targetChild]) => convertsTimes(child, targetChild));
    });
}

/** Each child type of `source`, with each child type of `target` that may receive its values. */
function getChildPairs(source: Type, target: Type): [Type, Type][] {
  if (source.kind === 'tuple')
    return source.types.map((child, index) => [child, getChildType(target, index, []) ?? child]);
  const pairs: [Type, Type][] = [];
  const namedChildren = source.kind === 'struct' || source.kind === 'enum' ? source.fields : {};
  for (const [name, child] of Object.entries(namedChildren)) {
    pairs.push([child, getChildType(target, source.kind === 'enum' ? 'value' : name, { tag: name }) ?? child]);
  }
  const unnamedChild = 'inner' in source ? source.inner : source.kind === 'struct' ? source.rest : undefined;
  if (!unnamedChild) return pairs;
  const targetChildren =
    target.kind === 'struct' ? [...omitRest(target).types, target.rest ?? unnamedChild] : getChildTypes(target);
  return pairs.concat(targetChildren.map((targetChild) => [unnamedChild, targetChild]));
}
