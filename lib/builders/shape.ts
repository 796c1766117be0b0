import { formatValue } from '#platform';
import { addPathSegment, ConversionError, createItemLimitError, createRangeError } from '../types/conversion-error.ts';
import { getJsTypeOfValue, isKeyed, isPlainObject, JsType } from '../types/js-type.ts';
import { MAX_FIELDS, MAX_ITEMS, MAX_NESTING } from '../types/limits.ts';
import { createStruct, type JsClass, type Type, t } from '../types/type.ts';
import { ClassShape } from './class-shape.ts';

export const NULL_FLAG = 1 << 8;
const ABSENT = 1 << 9;
const NEGATIVE = 1 << 10;
const ABOVE_I64 = 1 << 11;

/** Objects with at most this many distinct keys are not sparse, however rare each key is. */
export const MAX_DENSE_KEY_COUNT = 64;
/** Keys are sparse if the average one is in fewer than one of this many objects. */
const MAX_OBJECTS_PER_VALUE = 16;
/** A single object is a struct up to this many keys, and a map beyond. */
export const MAX_SINGLE_OBJECT_KEY_COUNT = 1024;
/** Up to this many keys may be nested under the uncommon keys of an object, however rare each is. */
export const MAX_DENSE_NESTED_KEY_COUNT = 1024;
/** Sibling objects are treated as the values of one map if together they have this many times the keys of the largest. */
const MIN_MERGE_GAIN = 8;

const { hasOwnProperty: hasOwnKey } = Object.prototype;

interface KeyTotals {
  keyCount: number;
  valueCount: number;
}

/** Everything that has been seen at one path in the rows. */
export class Shape {
  /** A bit for each JS type, and the flags above. */
  flags = 0;
  items: Shape | undefined = undefined;
  objects: ObjectShape | undefined = undefined;
  classes: ClassShape<Shape>[] | undefined = undefined;

  addValue(value: unknown, depth: number): void {
    if (typeof value === 'number') this.flags |= 1 << JsType.number;
    else if (typeof value === 'string') this.flags |= 1 << JsType.string;
    else if (typeof value === 'boolean') this.flags |= 1 << JsType.bool;
    else if (value === null) this.flags |= NULL_FLAG;
    else this.addOtherValue(value, depth);
  }

  private addOtherValue(value: unknown, depth: number): void {
    const jsType = getJsTypeOfValue(value);
    if (jsType === undefined && value !== undefined) throw new ConversionError(`a ${typeof value} cannot be stored`);
    if (typeof jsType === 'string') {
      // A Map takes a list and a tuple of the type's depth.
      this.getClassShape(jsType).addValue(value, incrementDepth(jsType === 'Map' ? depth + 1 : depth));
      return;
    }
    this.flags |= jsType === undefined ? ABSENT : 1 << jsType;
    if (jsType === JsType.object) this.addObject(value as Record<string, unknown>, incrementDepth(depth));
    else if (jsType === JsType.array) this.addArray(value as unknown[], incrementDepth(depth));
    else if (jsType === JsType.bigint) this.addBigint(value as bigint);
  }

  private getClassShape(jsClass: JsClass): ClassShape<Shape> {
    this.classes ??= [];
    const { classes } = this;
    for (const shape of classes) if (shape.jsClass === jsClass) return shape;
    return classes[classes.push(new ClassShape(jsClass, () => new Shape())) - 1];
  }

  private addBigint(value: bigint): void {
    if (value < 0n) this.flags |= NEGATIVE;
    if (BigInt.asIntN(64, value) !== value) {
      if (BigInt.asUintN(64, value) !== value) throw createRangeError(value, '64 bits');
      this.flags |= ABOVE_I64;
    }
    if (this.flags & NEGATIVE && this.flags & ABOVE_I64)
      throw createRangeError(value, 'one 64-bit type with the earlier rows');
  }

  private addArray(array: unknown[], depth: number): void {
    if (array.length > MAX_ITEMS) throw createItemLimitError();
    this.items ??= new Shape();
    let i = this.items.addLeadingNumbers(array);
    try {
      for (; i < array.length; i++) this.items.addValue(array[i], depth);
    } catch (thrown) {
      throw addPathSegment(i, thrown);
    }
  }

  addLeadingNumbers(array: readonly unknown[]): number {
    const count = countLeadingNumbers(array);
    if (count > 0) this.flags |= 1 << JsType.number;
    return count;
  }

  private addObject(object: Record<string, unknown>, depth: number): void {
    if (!isPlainObject(object)) throw createUninferableError(object, isKeyed(object) ? 't.struct' : undefined);
    this.objects ??= new ObjectShape();
    this.objects.addObject(object, depth);
  }

  /** Takes over the children of `other`, which must not be used afterwards. */
  merge(other: Shape): void {
    this.flags |= other.flags;
    if (this.items && other.items) this.items.merge(other.items);
    if (this.objects && other.objects) this.objects.merge(other.objects);
    this.items ??= other.items;
    this.objects ??= other.objects;
    for (const shape of other.classes ?? []) this.getClassShape(shape.jsClass).merge(shape);
  }

  /** Adds the struct fields at any depth to `totals`. */
  countKeys(totals: KeyTotals): KeyTotals {
    this.items?.countKeys(totals);
    this.objects?.countKeys(totals);
    for (const { children } of this.classes ?? []) for (const child of children) child.countKeys(totals);
    return totals;
  }

  resolveType(): Type {
    const classTypes = this.classes
      ?.toSorted((a, b) => (a.jsClass < b.jsClass ? -1 : 1))
      .map((shape) => shape.resolveType());
    return resolveFlags(this.flags, this.items?.resolveType(), this.objects?.resolveType(), classTypes);
  }
}

/** The type of a path with these flags, whose arrays have items of `itemType` and whose objects have `objectType`. */
export function resolveFlags(
  flags: number,
  itemType: Type | undefined,
  objectType: Type | undefined,
  classTypes?: readonly Type[],
): Type {
  if (flags === 1 << JsType.number && !classTypes) return t.f64;
  if (flags === 1 << JsType.string && !classTypes) return t.string;
  const scalars = [t.f64, flags & ABOVE_I64 ? t.u64 : t.i64, t.bool, t.string, t.date, t.binary];
  const members: Type[] = scalars.filter((_, jsType) => flags & (1 << jsType));
  if (itemType) members.push(t.list(itemType));
  if (objectType) members.push(objectType);
  if (classTypes) members.push(...classTypes);
  const valueType = members.length === 1 ? members[0] : t.union(members);
  const type = flags & NULL_FLAG ? t.nullable(valueType) : valueType;
  return flags & ABSENT ? t.optional(type) : type;
}

/** Arrays of numbers have a loop of their own: V8 boxes their elements for a loop that also meets other arrays. */
export function countLeadingNumbers(array: readonly unknown[]): number {
  if (typeof array.at(0) !== 'number' || array.includes(null)) return 0;
  let count = 1;
  while (count < array.length && typeof array[count] === 'number') count++;
  return count;
}

function incrementDepth(depth: number): number {
  if (depth < MAX_NESTING) return depth + 1;
  throw new ConversionError(`the value holds itself, or is nested more than ${MAX_NESTING} deep`, RangeError);
}

/** `suggestion` is a type that would take the value, if there is one. */
function createUninferableError(value: unknown, suggestion: string | undefined): ConversionError {
  const alternative = suggestion ? `, or declare a type such as ${suggestion}` : '';
  return new ConversionError(`${formatValue(value)} cannot be stored losslessly; convert it${alternative}`);
}

/** One key, in a circular list that keeps the order in which objects list their keys. */
class KeyNode {
  /** The number of objects that have the key. */
  count = 0;
  next: KeyNode = this;
  previous: KeyNode = this;
  readonly name: string | undefined;
  shape: Shape;

  constructor(name: string | undefined, shape: Shape) {
    this.name = name;
    this.shape = shape;
  }
}

/** The sentinel of a list has no values. */
const SENTINEL_SHAPE = new Shape();

/** Decides which keys become fields, and which share one type as rest fields or as the entries of a map. */
class ObjectShape {
  private objectCount = 0;
  private readonly sentinel = new KeyNode(undefined, SENTINEL_SHAPE);
  private readonly keys = new Map<string, KeyNode>();
  /** The shape that sparse keys share. Their counts are kept, so one that becomes common is a field again. */
  private rest: Shape | undefined = undefined;
  /** Once keys have been evicted, any new key may already have values in `rest`. */
  private hasEvictedKeys = false;

  addObject(object: Record<string, unknown>, depth: number): void {
    this.objectCount++;
    let key = this.sentinel;
    for (const name in object) {
      const value = object[name];
      if (value === undefined || !hasOwnKey.call(object, name)) continue;
      key = key.next.name === name ? key.next : (this.keys.get(name) ?? this.addKey(name, object));
      key.count++;
      try {
        key.shape.addValue(value, depth);
      } catch (thrown) {
        throw addPathSegment(name, thrown);
      }
    }
  }

  private addKey(name: string, object: Record<string, unknown>): KeyNode {
    if (!this.hasEvictedKeys) this.insertNames(Object.keys(object).filter((key) => object[key] !== undefined));
    return this.getOrAppendKey(name);
  }

  /** A new name goes just before the name that follows it. */
  private insertNames(names: string[]): void {
    let next = this.sentinel;
    for (let i = names.length - 1; i >= 0 && this.keys.size <= MAX_FIELDS; i--) {
      next = this.keys.get(names[i]) ?? this.insertKey(names[i], next);
    }
    if (this.keys.size > MAX_FIELDS) this.evictKeys();
  }

  private getOrAppendKey(name: string): KeyNode {
    const key = this.keys.get(name);
    if (key) return key;
    if (this.keys.size >= MAX_FIELDS) this.evictKeys();
    return this.insertKey(name, this.sentinel);
  }

  private insertKey(name: string, next: KeyNode): KeyNode {
    const key = new KeyNode(name, this.hasEvictedKeys ? (this.rest as Shape) : new Shape());
    key.next = next;
    key.previous = next.previous;
    key.previous.next = next.previous = key;
    this.keys.set(name, key);
    return key;
  }

  private getOrderedKeys(): KeyNode[] {
    const keys = [];
    for (let key = this.sentinel.next; key !== this.sentinel; key = key.next) keys.push(key);
    return keys;
  }

  private isCommon({ count }: KeyNode): boolean {
    return count > 1 && 2 * count > this.objectCount;
  }

  private moveToRest(key: KeyNode): void {
    this.rest ??= new Shape();
    if (key.shape !== this.rest) this.rest.merge(key.shape);
    key.shape = this.rest;
  }

  /** Bounds memory by forgetting at least half of the keys, those with the lowest counts. */
  private evictKeys(): void {
    const keys = this.getOrderedKeys();
    const medianCount = Float64Array.from(keys.map(({ count }) => count)).sort()[keys.length >>> 1];
    this.hasEvictedKeys = true;
    this.keys.clear();
    this.sentinel.next = this.sentinel.previous = this.sentinel;
    for (const key of keys) {
      if (key.count <= medianCount || !this.isCommon(key)) this.moveToRest(key);
    }
    for (const { name, count, shape } of keys) {
      if (count > medianCount) Object.assign(this.insertKey(name as string, this.sentinel), { count, shape });
    }
  }

  merge(other: ObjectShape): void {
    this.objectCount += other.objectCount;
    if (other.rest) this.rest ??= new Shape();
    if (other.hasEvictedKeys) {
      // Any key that `other` does not list may have values in its rest shape.
      for (const key of this.getOrderedKeys()) if (!other.keys.has(key.name as string)) this.moveToRest(key);
    }
    const otherKeys = other.getOrderedKeys();
    if (!this.hasEvictedKeys) this.insertNames(otherKeys.map((key) => key.name as string));
    this.hasEvictedKeys ||= other.hasEvictedKeys;
    for (const { name, shape, count } of otherKeys) {
      const key = this.getOrAppendKey(name as string);
      key.count += count;
      if (shape === other.rest) this.moveToRest(key);
      else key.shape.merge(shape);
    }
    if (other.rest) this.rest?.merge(other.rest);
  }

  private hasSparseKeys(keys: readonly KeyNode[]): boolean {
    if (this.hasEvictedKeys) return true;
    if (keys.length <= MAX_DENSE_KEY_COUNT) return false;
    if (this.objectCount === 1) return keys.length > MAX_SINGLE_OBJECT_KEY_COUNT;
    const objectsPerKey = keys.reduce((sum, key) => sum + key.count, 0) / keys.length;
    return objectsPerKey < 1.5 || objectsPerKey * MAX_OBJECTS_PER_VALUE < this.objectCount;
  }

  countKeys(totals: KeyTotals): void {
    const keys = this.getOrderedKeys();
    if (this.hasSparseKeys(keys)) return;
    for (const { shape, count } of keys) {
      if (shape === this.rest) continue;
      totals.keyCount++;
      totals.valueCount += count;
      shape.countKeys(totals);
    }
  }

  /** A few keys at each of several levels multiply, so the keys under uncommon ones are counted together. */
  private findSparseSubtrees(uncommonKeys: readonly KeyNode[]): KeyNode[] {
    const parents = uncommonKeys.filter(
      ({ shape }) => shape !== this.rest && (shape.objects || shape.items || shape.classes),
    );
    if (parents.length < 2) return [];
    const subtrees = parents.map(({ shape }) => shape.countKeys({ keyCount: 0, valueCount: 0 }));
    const keyCount = subtrees.reduce((sum, subtree) => sum + subtree.keyCount, 0);
    const valueCount = subtrees.reduce((sum, subtree) => sum + subtree.valueCount, 0);
    const isSparse =
      keyCount > MAX_DENSE_NESTED_KEY_COUNT && valueCount * MAX_OBJECTS_PER_VALUE < keyCount * this.objectCount;
    const isWorthMerging =
      keyCount > MAX_FIELDS || subtrees.every((subtree) => subtree.keyCount * MIN_MERGE_GAIN <= keyCount);
    return isSparse && isWorthMerging ? parents.filter((_, index) => subtrees[index].keyCount > 0) : [];
  }

  resolveType(): Type {
    const keys = this.getOrderedKeys();
    const uncommonKeys = keys.filter((key) => !this.isCommon(key));
    for (const key of this.hasSparseKeys(keys) ? uncommonKeys : this.findSparseSubtrees(uncommonKeys))
      this.moveToRest(key);
    const restType = this.rest?.resolveType();
    const fields = restType ? keys.filter((key) => key.shape !== this.rest || this.isCommon(key)) : keys;
    if (restType && fields.length === 0) return t.map(restType);
    if (restType && fields.length >= MAX_FIELDS) {
      for (const key of fields) this.moveToRest(key);
      return t.map((this.rest as Shape).resolveType());
    }
    const types = fields.map(({ shape, count }) => {
      const type = shape === this.rest ? (restType as Type) : shape.resolveType();
      return count < this.objectCount ? t.optional(type) : type;
    });
    return createStruct(
      fields.map((key) => key.name as string),
      types,
      restType,
    );
  }
}
