// Hash tables that give each distinct word or string an id, in order of first appearance. Id 0 is reserved for null.
import { toBufferArgs } from '../addon/cross-column-kernels.ts';
import { type KeySlotsArgs, queryKernels } from '../addon/query-kernels.ts';
import { scratch } from '../addon/scratch.ts';
import { NO_BYTES, type Span } from '../addon/span.ts';
import { KERNEL_FAILURE } from '../addon/text-kernels.ts';
import { getBinaryArguments, getValueBytes, MAX_TEXT_BYTES } from '../arrays/binary.ts';
import { BinaryArray } from '../arrays/canonical.ts';
import { allocateZeroed } from '../encodings/batch-decoder.ts';
import { createCorruptionError } from '../types/errors.ts';
import { MAX_GROUPS } from '../types/limits.ts';
import { growSpan } from './arrays.ts';

/** Prevents input from being chosen to collide. No id depends on it. */
const SEED = Uint32Array.of(Math.random() * 2 ** 32, Math.random() * 2 ** 32);

/** The size of a `KeySlot` of the kernels. A table has two for each key. */
const SLOT_WORDS = 2;

/** Every key of a batch may be new, so a short batch lets a table of few keys stay small. */
const MIN_BATCH_KEYS = 2048;

abstract class HashTable<Keys extends { readonly length: number }> {
  /** The ids in use are below it. */
  size = 1;
  protected capacity = 1;
  private slots = NO_BYTES;

  /** The ids, in scratch memory. */
  assignIds(keys: Keys): Span {
    const ids = scratch.allocate(4, keys.length);
    for (let start = 0, end = 0; start < keys.length; start = end) {
      if (this.capacity - this.size < Math.min(keys.length - start, MIN_BATCH_KEYS))
        this.growTable(keys.length - start);
      end = Math.min(keys.length, start + this.capacity - this.size);
      this.insertBatch(this.sliceKeys(keys, start, end), ids.slice(start, end));
    }
    return ids;
  }

  private insertBatch(keys: Keys, ids: Span): void {
    const log2Capacity = 31 - Math.clz32(this.capacity);
    const size = this.insertKeys([this.size, log2Capacity, ...toBufferArgs(this.slots), SEED, 0], keys, ids);
    if (size === KERNEL_FAILURE)
      throw createCorruptionError('keys changed while they were read, expected constant bytes');
    this.size = size;
  }

  private growTable(keyCount: number): void {
    const { size } = this;
    if (size >= MAX_GROUPS) throw new RangeError(`A query may have at most ${MAX_GROUPS} distinct keys`);
    const minCapacity = Math.max(2 * size, size + Math.min(keyCount, MIN_BATCH_KEYS));
    this.capacity = 2 << (31 - Math.clz32(minCapacity - 1));
    this.slots = allocateZeroed(8, 2 * SLOT_WORDS * this.capacity);
    const stored = this.growKeys();
    this.size = 1;
    const mark = scratch.mark();
    this.insertBatch(this.sliceKeys(stored, 1, size), scratch.allocate(4, size));
    scratch.release(mark);
  }

  protected abstract sliceKeys(keys: Keys, start: number, end: number): Keys;

  /** Makes room for `capacity` keys, and returns them. */
  protected abstract growKeys(): Keys;

  /** Returns the new size. */
  protected abstract insertKeys(table: KeySlotsArgs, keys: Keys, ids: Span): number;
}

export class WordTable extends HashTable<Span> {
  private words = allocateZeroed(8, 1);

  /** The word of each id. That of null is 0. */
  get keys(): Span {
    return this.words.slice(0, this.size);
  }

  protected sliceKeys(keys: Span, start: number, end: number): Span {
    return keys.slice(start, end);
  }

  protected growKeys(): Span {
    this.words = growSpan(this.words, this.capacity);
    return this.words;
  }

  protected insertKeys(table: KeySlotsArgs, keys: Span, ids: Span): number {
    // biome-ignore format: one line for the table, one for the batch
    return queryKernels.assignWordIds(...table, ...toBufferArgs(this.words),
      keys.length, ...toBufferArgs(keys), ...toBufferArgs(ids));
  }
}

export class StringTable extends HashTable<BinaryArray> {
  private offsets = allocateZeroed(4, 2);
  private data = NO_BYTES;

  /** The string of each id. That of null is empty. */
  get keys(): BinaryArray {
    return new BinaryArray(this.offsets.slice(0, this.size + 1), this.data.slice(0, this.offsets.get(this.size)));
  }

  protected sliceKeys({ offsets, data }: BinaryArray, start: number, end: number): BinaryArray {
    return new BinaryArray(offsets.slice(start, end + 1), data);
  }

  protected growKeys(): BinaryArray {
    this.offsets = growSpan(this.offsets, this.capacity + 1);
    return this.keys;
  }

  protected insertKeys(table: KeySlotsArgs, keys: BinaryArray, ids: Span): number {
    const byteLength = this.offsets.get(this.size) + getValueBytes(keys).length;
    if (byteLength > MAX_TEXT_BYTES)
      throw new RangeError(`The distinct strings of a query may take at most ${MAX_TEXT_BYTES} bytes`);
    this.data = growSpan(this.data, byteLength, MAX_TEXT_BYTES);
    const stored = getBinaryArguments({ offsets: this.offsets, data: this.data });
    return queryKernels.assignStringIds(...table, ...stored, ...getBinaryArguments(keys), ...toBufferArgs(ids));
  }
}
