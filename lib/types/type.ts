import { getJsTypeOfType } from './js-type.ts';
import type * as K from './kinds.ts';
import { getLimbCount } from './limbs.ts';
import { MAX_FIELDS, MAX_ROW_ITEMS, MAX_TYPE_DEPTH, MAX_VARIANTS } from './limits.ts';
import { type NumberType, numberTypes } from './numbers.ts';
import * as scalars from './scalar-types.ts';
import { estimateRetainedSize, RecentCache } from './type-cache.ts';
import { getValueType, hasWrapper } from './type-parts.ts';

export type * from './kinds.ts';
export * from './type-parts.ts';

type Type = K.Type;

export { TIME_UNITS } from './scalar-types.ts';

const createLeaf = <Kind extends string>(kind: Kind) => Object.freeze({ kind, name: kind as string });

export const never: K.NeverType = createLeaf('never');

export function isType(value: unknown): value is Type {
  const { kind, name } = (value ?? {}) as Partial<Type>;
  return typeof kind === 'string' && typeof name === 'string';
}

export function checkType(type: unknown, role: string): asserts type is Type {
  if (!isType(type)) throw new TypeError(`${role} must be a type made with t, such as t.f64 or t.list(t.string)`);
}

function getParentDepth(kind: string, types: readonly Type[]): number {
  let depth = 0;
  for (const type of types) {
    checkType(type, `Each child of t.${kind}`);
    if ('depth' in type) depth = Math.max(depth, type.depth);
  }
  if (depth >= MAX_TYPE_DEPTH) throw new RangeError(`A type may be nested at most ${MAX_TYPE_DEPTH} deep`);
  return depth + 1;
}

function createWrapper<Kind extends string, Inner extends Type>(kind: Kind, inner: Inner) {
  const depth = getParentDepth(kind, [inner]);
  return Object.freeze({ kind, name: `${kind}(${inner.name})`, depth, inner });
}

function getListName(inner: Type, size: number | undefined, jsClass: K.ListClass | undefined): string {
  if (jsClass === 'Set') return `set(${inner.name})`;
  if (jsClass === 'Map') return `entries${inner.name.slice('tuple'.length)}`;
  const classSuffix = jsClass === getTypedArrayClass(inner) ? '' : `, ${jsClass ?? 'Array'}`;
  if (size !== undefined) return `fixedSizeList(${inner.name}, ${size}${classSuffix})`;
  return `typedArray(${inner.name}${classSuffix})`;
}

const getTypedArrayClass = (item: Type): K.TypedArrayClass | undefined =>
  item?.kind === 'number' ? (item.array.name as K.TypedArrayClass) : undefined;

/** The caller checks that `jsClass` suits the items. */
export function createList(inner: Type, size?: number, jsClass?: K.ListClass): K.ListType {
  const list = createWrapper('list', inner);
  if (size === undefined && !jsClass) return list;
  return Object.freeze({ ...list, name: getListName(inner, size, jsClass), size, jsClass });
}

export function createFixedSizeList(item: Type, size: number, jsClass?: K.ListClass): K.ListType {
  scalars.checkParameter('size of t.fixedSizeList', size, 0, MAX_ROW_ITEMS);
  return createList(item, size, jsClass);
}

function typedArray(item: Type): K.ListType {
  if (getTypedArrayClass(item)) return createList(item, undefined, getTypedArrayClass(item));
  throw new TypeError('t.typedArray takes a number type, such as t.f32');
}

/** The same kind of wrapper, around another type. */
export const replaceInner = (type: Extract<Type, { inner: Type }>, inner: Type): Type =>
  type.kind === 'list' ? createList(inner, type.size, type.jsClass) : t[type.kind](inner);

function createComposite<Kind extends string>(kind: Kind, types: readonly Type[]) {
  if (types.length > MAX_FIELDS) throw new RangeError(`t.${kind} takes at most ${MAX_FIELDS} types`);
  const depth = getParentDepth(kind, types);
  const name = `${kind}(${types.map((type) => type.name).join(', ')})`;
  return Object.freeze({ kind, name, depth, types: Object.freeze([...types]) });
}

export const quoteName = (name: string): string => (/^[A-Za-z_$][\w$]*$/.test(name) ? name : JSON.stringify(name));

/** An object with no prototype starts as a hash table, so V8 creates no map for each of its keys. */
function createFieldTable(names: readonly string[], types: readonly Type[]): K.Fields {
  const fields = Object.create(null);
  for (let i = 0; i < names.length; i++) fields[names[i]] = types[i];
  return Object.setPrototypeOf(fields, Object.prototype);
}

function createUncachedNamedType<Kind extends 'struct' | 'enum'>(
  kind: Kind,
  names: readonly string[],
  types: readonly Type[],
) {
  const maxNameCount = kind === 'enum' ? MAX_VARIANTS : MAX_FIELDS;
  if (names.length > maxNameCount)
    throw new RangeError(`t.${kind} takes at most ${maxNameCount} names, not ${names.length}`);
  const depth = getParentDepth(kind, types);
  return Object.freeze({
    kind,
    name: `${kind}({${names.map((name, i) => `${quoteName(name)}: ${types[i].name}`).join(', ')}})`,
    depth,
    fields: Object.freeze(createFieldTable(names, types)),
    names: Object.freeze(names),
    types: Object.freeze(types),
  });
}

type NamedChildren<Kind extends 'struct' | 'enum'> = ReturnType<typeof createUncachedNamedType<Kind>>;

/** A caller's child may be no type at all. */
const isSameType = (child: Type | undefined, cached: Type): boolean =>
  child === cached || (child?.kind === cached.kind && child.name === cached.name);

function hasChildren(
  type: NamedChildren<'struct' | 'enum'>,
  names: readonly string[],
  types: readonly Type[],
): boolean {
  const { names: cachedNames, types: cachedTypes } = type;
  if (cachedNames.length !== names.length) return false;
  for (let i = 0; i < names.length; i++)
    if (names[i] !== cachedNames[i] || !isSameType(types[i], cachedTypes[i])) return false;
  return true;
}

const namedTypeCache = new RecentCache<NamedChildren<'struct' | 'enum'>>(64, estimateRetainedSize);

/** A struct or an enum whose children are in the given order. The names must differ. */
export function createNamedType<Kind extends 'struct' | 'enum'>(
  kind: Kind,
  names: readonly string[],
  types: readonly Type[],
) {
  const cached = namedTypeCache.find((type) => type.kind === kind && hasChildren(type, names, types));
  return (cached ?? namedTypeCache.add(createUncachedNamedType(kind, names, types))) as NamedChildren<Kind>;
}

/** A struct with the given fields. With `rest`, it also takes any other key whose value has that type. */
export function createStruct(names: readonly string[], types: readonly Type[], rest?: Type): K.StructType {
  const struct = createNamedType('struct', names, types);
  if (!rest) return struct;
  if (names.length >= MAX_FIELDS)
    throw new RangeError(`A struct with rest fields takes at most ${MAX_FIELDS - 1} names`);
  let restName = '...';
  while (Object.hasOwn(struct.fields, restName)) restName += '.';
  const childTypes = Object.freeze([...types, optional(createWrapper('map', rest))]);
  return Object.freeze({
    kind: 'struct',
    name: `${struct.name.slice(0, -'})'.length)}${names.length > 0 ? ', ' : ''}...: ${rest.name}})`,
    depth: getParentDepth('struct', childTypes),
    fields: struct.fields,
    names: Object.freeze([...names, restName]),
    types: childTypes,
    rest,
  });
}

/** The struct with only its named fields. */
export const omitRest = (type: K.StructType): K.StructType =>
  type.rest ? createNamedType('struct', type.names.slice(0, -1), type.types.slice(0, -1)) : type;

/** The struct with only the children at these ascending `indices`. `types` replaces their types. */
export function selectChildren(
  type: K.StructType,
  indices: readonly number[],
  types = indices.map((index) => type.types[index]),
): K.StructType {
  const names = indices.map((index) => type.names[index]);
  if (!type.rest || indices.at(-1) !== type.names.length - 1) return createStruct(names, types);
  const restMap = getValueType(types[types.length - 1]) as K.MapType;
  return createStruct(names.slice(0, -1), types.slice(0, -1), restMap.inner);
}

const fieldIndexCache = new WeakMap<K.StructType, Map<string, number>>();

/** The index in `type.names` of each named field. */
export function getFieldIndices(type: K.StructType): ReadonlyMap<string, number> {
  let indices = fieldIndexCache.get(type);
  if (!indices) {
    indices = new Map(omitRest(type).names.map((fieldName, index) => [fieldName, index]));
    fieldIndexCache.set(type, indices);
  }
  return indices;
}

export const getFieldIndex = (type: K.StructType, name: string): number | undefined => getFieldIndices(type).get(name);

function createFromFields<Kind extends 'struct' | 'enum', F extends K.Fields>(kind: Kind, fields: F) {
  if (typeof fields !== 'object' || fields === null || Array.isArray(fields)) {
    throw new TypeError(`t.${kind} takes an object whose values are types`);
  }
  const type = createNamedType(kind, Object.keys(fields), Object.values(fields));
  return type as typeof type & { fields: F };
}

/** Optional is always outside nullable, and neither is doubled, so that a set of values has one name. */
function nullable(inner: Type): Type {
  if (inner?.kind === 'optional') return optional(nullable(inner.inner));
  if ((inner?.kind === 'repeats' || inner?.kind === 'lookbacks') && hasWrapper(inner, 'optional')) {
    return createWrapper(inner.kind, nullable(inner.inner)) as Type;
  }
  return inner && hasWrapper(inner, 'nullable') ? inner : createWrapper('nullable', inner);
}

const optional = (inner: Type): Type =>
  inner && hasWrapper(inner, 'optional') ? inner : createWrapper('optional', inner);

/** Nulls and absence move outside the union, and a nested union is flattened. */
function union(members: readonly Type[]): Type {
  getParentDepth('union', members);
  const wrapped = members.find((member) => member.kind === 'nullable' || member.kind === 'optional');
  if (wrapped) {
    const rest = union(members.map((member) => (member === wrapped ? wrapped.inner : member)));
    return wrapped.kind === 'nullable' ? nullable(rest) : optional(rest);
  }
  const types = members.flatMap((member) => (member.kind === 'union' ? member.types : member));
  const inhabited = types.filter((type) => type.kind !== 'never');
  if (inhabited.length < 2) return inhabited[0] ?? never;
  const jsTypes = inhabited.map(getJsTypeOfType);
  const ambiguousIndex = jsTypes.findIndex((jsType, i) => jsType === undefined || jsTypes.indexOf(jsType) < i);
  if (ambiguousIndex < 0) return createComposite('union', inhabited);
  throw new TypeError(
    `t.union cannot tell ${inhabited[ambiguousIndex].name} from its other members by JS type; use t.enum`,
  );
}

/** `t.tuple(a, b)` and `t.tuple([a, b])` mean the same. */
const normalizeArguments = (types: Type[]): Type[] =>
  types.length === 1 && Array.isArray(types[0]) ? types[0] : types;

interface Tuple {
  <const Types extends readonly Type[]>(...types: Types): K.TupleType<Types>;
  <const Types extends readonly Type[]>(types: Types): K.TupleType<Types>;
}

interface Union {
  <const Types extends readonly Type[]>(...members: Types): K.UnionType<Types>;
  <const Types extends readonly Type[]>(members: Types): K.UnionType<Types>;
}

type TypedList<T> = K.Marked<K.ListType<T>, K.TypedArrayClass>;

export const t = Object.freeze({
  ...numberTypes,
  bool: createLeaf('bool') as K.BoolType,
  string: createLeaf('string') as K.StringType,
  binary: createLeaf('binary') as K.BinaryType,
  date: createLeaf('date') as K.DateType,
  /** A Date at midnight UTC, stored as days. */
  date32: createLeaf('date32') as K.Date32Type,
  timestamp: scalars.timestamp,
  /** Ticks since midnight. */
  time: scalars.time,
  duration: scalars.duration,
  instant: scalars.instant,
  plainDate: scalars.plainDate,
  plainTime: scalars.plainTime,
  plainDateTime: scalars.plainDateTime,
  zonedDateTime: scalars.zonedDateTime,
  /** Exact decimal strings of up to `precision` digits, `scale` of which follow the point. */
  decimal: scalars.decimal,
  fixedSizeBinary: scalars.fixedSizeBinary,
  nullable: nullable as <T extends Type>(inner: T) => K.NullableType<T>,
  /** The value may be `undefined`; as a struct's field, the key may be absent. */
  optional: optional as <T extends Type>(inner: T) => K.OptionalType<T>,
  list: <T extends Type>(item: T): K.ListType<T> => createWrapper('list', item),
  /** Typed arrays if `item` is a number type, and otherwise Arrays. */
  fixedSizeList: <T extends Type>(item: T, size: number) =>
    createFixedSizeList(item, size, getTypedArrayClass(item)) as T extends NumberType ? TypedList<T> : K.ListType<T>,
  typedArray: typedArray as <T extends NumberType>(item: T) => TypedList<T>,
  set: <T extends Type>(item: T) => createList(item, undefined, 'Set') as K.Marked<K.ListType<T>, 'Set'>,
  /** Maps, with keys of any type. */
  entries: <Key extends Type, Value extends Type>(key: Key, value: Value) =>
    createList(createComposite('tuple', [key, value]), undefined, 'Map') as unknown as K.Marked<
      K.ListType<K.TupleType<readonly [Key, Value]>>,
      'Map'
    >,
  /** Plain objects with any keys. */
  map: <T extends Type>(value: T, ...rest: never[]): K.MapType<T> => {
    if (rest.length > 0)
      throw new TypeError(
        't.map takes only the type of the values: the keys are strings. For other keys, use t.entries',
      );
    return createWrapper('map', value);
  },
  tuple: ((...types: Type[]) => createComposite('tuple', normalizeArguments(types))) as Tuple,
  struct: <F extends K.Fields>(fields: F): K.StructType<F> => createFromFields('struct', fields),
  /** Values are `{ tag, value }`. */
  enum: <F extends K.Fields>(variants: F): K.EnumType<F> => createFromFields('enum', variants),
  result: <Ok extends Type, Err extends Type>(ok: Ok, err: Err): K.EnumType<{ ok: Ok; err: Err }> =>
    createFromFields('enum', { ok, err }),
  /** Members are told apart by JS type. */
  union: ((...members: Type[]) => union(normalizeArguments(members))) as Union,
  /** Stores a value only where it differs from the row before. */
  repeats: <T extends Type>(inner: T): K.RepeatsType<T> => createWrapper('repeats', inner),
  /** Stores a value only where it is not among the last 256 stored. */
  lookbacks: <T extends Type>(inner: T): K.LookbacksType<T> => createWrapper('lookbacks', inner),
});

/** The tuple or the struct in which a wide decimal or a ZonedDateTime is stored. Any other type is its own. */
export function getStorageType(type: Type): Type {
  if (type.kind === 'zonedDateTime') return t.struct({ instant: t.timestamp(type.unit, 'UTC'), zone: t.string });
  if (type.kind !== 'decimal' || getLimbCount(type) === 1) return type;
  return t.tuple(new Array<Type>(getLimbCount(type)).fill(t.i64));
}

/** The items of a map are its entries. */
export const getItemType = (type: K.ListType | K.MapType): Type =>
  type.kind === 'list' ? type.inner : t.tuple(t.string, type.inner);
