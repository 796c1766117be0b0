// Caches of types, which may come from untrusted bytes. A few bytes can describe a type whose names take megabytes, so each
// cache limits the size of its entries as well as their number.
import type { Type } from './kinds.ts';

/** In characters. A larger entry is not cached. */
const MAX_CACHE_SIZE = 16 << 20;

/** An upper bound on the characters that a type retains: each level of nesting repeats the names below it. */
export const estimateRetainedSize = (type: Pick<Type, 'name'> & { readonly depth?: number }): number =>
  type.name.length * (type.depth ?? 1);

/** A map that is cleared when it is full. */
export class BoundedMap<K, V> {
  private readonly entries = new Map<K, V>();
  private readonly capacity: number;
  private totalSize = 0;

  constructor(capacity: number) {
    this.capacity = capacity;
  }

  get(key: K): V | undefined {
    return this.entries.get(key);
  }

  /** `size` is what the entry adds to the characters that the map retains. */
  set(key: K, value: V, size: number): void {
    if (size > MAX_CACHE_SIZE) return;
    if (this.entries.size >= this.capacity || this.totalSize + size > MAX_CACHE_SIZE) {
      this.entries.clear();
      this.totalSize = 0;
    }
    this.entries.set(key, value);
    this.totalSize += size;
  }
}

/** A small first-in, first-out cache. A server passes the same types in every call, and a lookup is cheaper. */
export class RecentCache<T> {
  private readonly items: T[] = [];
  private readonly capacity: number;
  private readonly getSize: (item: T) => number;
  private totalSize = 0;

  constructor(capacity: number, getSize: (item: T) => number) {
    this.capacity = capacity;
    this.getSize = getSize;
  }

  find(predicate: (item: T) => boolean): T | undefined {
    return this.items.find(predicate);
  }

  add(item: T): T {
    const { items, getSize } = this;
    if (getSize(item) > MAX_CACHE_SIZE) return item;
    items.unshift(item);
    this.totalSize += getSize(item);
    while (items.length > this.capacity || this.totalSize > MAX_CACHE_SIZE) this.totalSize -= getSize(items.pop() as T);
    return item;
  }
}
