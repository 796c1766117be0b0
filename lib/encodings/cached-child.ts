import { allocateSpan } from '../addon/allocate.ts';
import type { CommandList } from '../addon/command-list.ts';
import { withScratch } from '../addon/scratch.ts';
import type { Span } from '../addon/span.ts';
import { emitValues } from '../arrays/batched-array.ts';
import { decodeValues, type PhysicalArray, PrimitiveArray } from '../arrays/physical-array.ts';

/** A child this small is cached as soon as it is read twice. */
const SMALL_BYTES = 1024;

/**
 * A child that its parent needs whole, such as references or a dictionary's entries. Reading all of the parent decodes
 * it into scratch memory and caches nothing. Reading a part suggests that more reads will follow, so it is cached.
 */
export class CachedChild {
  readonly array: PhysicalArray;
  private cached: Span | undefined;
  private readCount = 0;
  private takeCount = 0;

  constructor(array: PhysicalArray) {
    this.array = array;
    this.cached = array instanceof PrimitiveArray ? array.values : undefined;
  }

  /** The result may lie in scratch memory. Given a `list`, its values may be there only once that runs. */
  getForRead(readsWholeParent: boolean, list?: CommandList): Span {
    if (this.cached) return this.cached;
    const { array } = this;
    const isSmallAndReused = this.readCount++ > 0 && array.length * array.byteWidth <= SMALL_BYTES;
    if (!readsWholeParent || isSmallAndReused) return this.decodeAndCache();
    return list ? emitValues(list, array, 0, array.length) : decodeValues(array, 0, array.length);
  }

  /** For the commands of the current loop, over a parent of `parentLength` rows. */
  emitValues(list: CommandList, parentLength: number): Span {
    return this.getForRead(list.end - list.start === parentLength, list);
  }

  /** For a read that may happen only once, such as of scattered rows. The second one caches. The result may lie in scratch memory. */
  getCachedOnReuse(): Span {
    const { array } = this;
    return this.cached ?? (++this.takeCount > 1 ? this.decodeAndCache() : decodeValues(array, 0, array.length));
  }

  getCached(): Span {
    return this.cached ?? this.decodeAndCache();
  }

  private decodeAndCache(): Span {
    const span = allocateSpan(this.array.byteWidth, this.array.length);
    withScratch(() => this.array.read(0, span.length, span.array, span.byteOffset));
    this.cached = span;
    return span;
  }
}
