// Inference for a few rows, which allocates nothing once similar rows have been seen. It applies where all objects at a
// path have the same keys in the same order. The type then depends only on those keys and on the JS types at each path.

import { getJsTypeOfValue, JsType } from '../types/js-type.ts';
import { MAX_ITEMS, MAX_NESTING } from '../types/limits.ts';
import { createStruct, type Type } from '../types/type.ts';
import { BoundedMap, estimateRetainedSize } from '../types/type-cache.ts';
import { countLeadingNumbers, MAX_SINGLE_OBJECT_KEY_COUNT, NULL_FLAG, resolveFlags } from './shape.ts';

const MAX_LAYOUTS_PER_PATH = 16;
/** Beyond this, everything is forgotten. */
const MAX_PATH_COUNT = 16_384;
const MAX_TYPE_COUNT = 256;

const { hasOwnProperty: hasOwnKey } = Object.prototype;

interface ObjectLayout {
  readonly keys: readonly string[];
  readonly fields: readonly Path[];
}

class Path {
  readonly id: number;
  /** As those of a Shape. They and `layout` describe only the current rows. */
  flags = 0;
  layout: ObjectLayout | undefined = undefined;
  items: Path | undefined = undefined;
  readonly knownLayouts: ObjectLayout[] = [];

  constructor(id: number) {
    this.id = id;
  }

  resolveType(): Type {
    const { flags, items, layout } = this;
    const objectType =
      layout &&
      createStruct(
        [...layout.keys],
        layout.fields.map((field) => field.resolveType()),
      );
    return resolveFlags(flags, flags & (1 << JsType.array) ? items?.resolveType() : undefined, objectType);
  }
}

function haveSameItems<T>(a: readonly T[], b: readonly T[]): boolean {
  if (a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return true;
}

/** Each `add` method returns false for a value that needs the general inference. */
class UniformInference {
  private pathCount = 0;
  private readonly root = this.createPath();
  /** The paths that have a value. */
  private visited: Path[] = [];
  private readonly typesByHash = new BoundedMap<number, { readonly signature: readonly number[]; readonly type: Type }>(
    MAX_TYPE_COUNT,
  );

  get isFull(): boolean {
    return this.pathCount > MAX_PATH_COUNT;
  }

  inferType(rows: readonly unknown[]): Type | undefined {
    const type = this.addItems(this.root, rows, 0) ? this.getType() : undefined;
    for (const path of this.visited) {
      path.flags = 0;
      path.layout = undefined;
    }
    this.visited = [];
    return type;
  }

  /** The id of a field also identifies the keys of its object. */
  private getType(): Type {
    const signature = this.visited.map(({ id, flags }) => (id << 9) | flags);
    let hash = 0;
    for (const part of signature) hash = Math.imul(hash ^ part, 0x2c1b3c6d) ^ (hash >>> 15);
    const cached = this.typesByHash.get(hash >> 2);
    if (cached && haveSameItems(cached.signature, signature)) return cached.type;
    const type = this.root.resolveType();
    this.typesByHash.set(hash >> 2, { signature, type }, estimateRetainedSize(type));
    return type;
  }

  private createPath(): Path {
    return new Path(this.pathCount++);
  }

  private addFlag(path: Path, flag: number): true {
    if (path.flags === 0) this.visited.push(path);
    path.flags |= flag;
    return true;
  }

  private addValue(path: Path, value: unknown, depth: number): boolean {
    if (typeof value === 'number') return this.addFlag(path, 1 << JsType.number);
    if (typeof value === 'string') return this.addFlag(path, 1 << JsType.string);
    return value === null ? this.addFlag(path, NULL_FLAG) : this.addOtherValue(path, value, depth + 1);
  }

  private addOtherValue(path: Path, value: unknown, depth: number): boolean {
    const jsType = getJsTypeOfValue(value);
    if (typeof jsType !== 'number' || depth > MAX_NESTING) return false;
    this.addFlag(path, 1 << jsType);
    if (jsType === JsType.object) return this.addObject(path, value as Record<string, unknown>, depth);
    if (jsType === JsType.bigint) return BigInt.asIntN(64, value as bigint) === value;
    if (jsType !== JsType.array) return true;
    path.items ??= this.createPath();
    return (value as unknown[]).length <= MAX_ITEMS && this.addItems(path.items, value as unknown[], depth);
  }

  private addItems(path: Path, items: readonly unknown[], depth: number): boolean {
    const numberCount = countLeadingNumbers(items);
    if (numberCount > 0) this.addFlag(path, 1 << JsType.number);
    for (let i = numberCount; i < items.length; i++) if (!this.addValue(path, items[i], depth)) return false;
    return true;
  }

  private addObject(path: Path, object: Record<string, unknown>, depth: number): boolean {
    path.layout ??= this.findLayout(path, Object.keys(object));
    if (!path.layout || object.constructor !== Object) return false;
    const { keys, fields } = path.layout;
    let index = 0;
    for (const key in object) {
      if (keys[index] !== key || !hasOwnKey.call(object, key)) return false;
      if (!this.addValue(fields[index++], object[key], depth)) return false;
    }
    return index === keys.length;
  }

  private findLayout({ knownLayouts }: Path, keys: string[]): ObjectLayout | undefined {
    for (const layout of knownLayouts) if (haveSameItems(layout.keys, keys)) return layout;
    if (keys.length > MAX_SINGLE_OBJECT_KEY_COUNT || this.isFull) return undefined;
    const layout = { keys, fields: keys.map(() => this.createPath()) };
    if (knownLayouts.unshift(layout) > MAX_LAYOUTS_PER_PATH) knownLayouts.pop();
    return layout;
  }
}

/** Undefined while it is in use, since a getter of a row may call `compress`, or throw. */
let idleInference: UniformInference | undefined;

/** The type that `TypeInference` would give, or undefined if the objects are not uniform or a value is invalid. */
export function inferUniformType(rows: readonly unknown[]): Type | undefined {
  const inference = idleInference ?? new UniformInference();
  idleInference = undefined;
  const type = inference.inferType(rows);
  idleInference = inference.isFull ? undefined : inference;
  return type;
}
