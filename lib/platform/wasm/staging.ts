// WebAssembly sees only its own memory, so an operation works on copies of the typed arrays outside it. A command list
// maps the same bytes again and again, so copies are shared: what is read lasts for a task, and what is written goes
// back after each batch, while it is still in the cache.

import type { LinearMemory } from './linear-memory.ts';

/** The bits of an `Access` of native/binding/access.h. */
const READS = 1;
const WRITES = 2;
const LASTS_ONE_BATCH = 4;

const CACHE_LINE_BYTES = 64;

/** A copy of bytes `[start, end)` of `buffer`. Without a buffer it is free, and its memory can be used again. */
interface Slot {
  readonly baseAddress: number;
  readonly capacity: number;
  buffer: ArrayBufferLike | undefined;
  start: number;
  end: number;
  /** Added to an offset in `buffer`. It is a multiple of a cache line, so the copy has the alignment of the original. */
  displacement: number;
  /** False for an output, which holds bytes of earlier calls until a kernel has succeeded. */
  isCopied: boolean;
  isModified: boolean;
  /** It must not be found again. It is free only after the batch, since the current command may have its address. */
  isStale: boolean;
}

/** To a power of two, so that a slot fits the next batches too. */
const roundUpCapacity = (byteLength: number): number => 2 ** (32 - Math.clz32(byteLength - 1));

export class Staging {
  private readonly memory: LinearMemory;
  private readonly startAddress: number;
  private endAddress: number;
  /** What the operation mapped before its first task, which is its command list, stays in place. */
  private taskStartAddress = 0;
  private slots: Slot[] = [];

  constructor(memory: LinearMemory, startAddress: number) {
    this.memory = memory;
    this.startAddress = this.endAddress = startAddress;
  }

  /** Returns the address of memory that lasts until the next task. */
  allocate(byteLength: number): number {
    const address = this.endAddress;
    const endAddress = address + Math.ceil(byteLength / CACHE_LINE_BYTES) * CACHE_LINE_BYTES;
    this.memory.reserve(endAddress);
    this.endAddress = endAddress;
    return address;
  }

  /** Returns the address of a copy of bytes `[start, end)`. No slot extends past `limit`. */
  map(buffer: ArrayBufferLike, start: number, end: number, limit: number, access: number): number {
    let found: Slot | undefined;
    let slotEnd = end;
    for (const slot of this.slots) {
      if (slot.buffer !== buffer || slot.isStale || slot.end <= start || end <= slot.start) continue;
      if (slot.start <= start && end <= slot.end) found ??= slot;
      // An input that grows with each batch is copied only a logarithmic number of times.
      else if (slot.start === start && access === READS) slotEnd = Math.min(limit, 2 * end - start);
    }
    if (!found || access & WRITES) this.releaseOverlaps(buffer, start, found ? end : slotEnd, found, access);
    found ??= this.createSlot(buffer, start, slotEnd, access);
    if (access & WRITES) found.isModified = true;
    return start + found.displacement;
  }

  /** Copies what was written back to its arrays. */
  flush(): void {
    for (const slot of this.slots) {
      if (!slot.isModified && !slot.isStale) continue;
      this.copyBack(slot);
      slot.buffer = undefined;
      slot.isStale = false;
    }
  }

  discardOutputs(): void {
    for (const slot of this.slots) slot.isModified &&= slot.isCopied;
  }

  beginTask(): void {
    this.taskStartAddress ||= this.endAddress;
    this.endAddress = this.taskStartAddress;
    this.slots = [];
  }

  /** Discards every copy. */
  reset(): void {
    this.taskStartAddress = 0;
    this.endAddress = this.startAddress;
    if (this.slots.length > 0) this.slots = [];
  }

  private releaseOverlaps(
    buffer: ArrayBufferLike,
    start: number,
    end: number,
    kept: Slot | undefined,
    access: number,
  ): void {
    for (const slot of this.slots) {
      if (slot === kept || slot.buffer !== buffer || slot.end <= start || end <= slot.start) continue;
      this.copyBack(slot);
      if (access & WRITES) slot.isStale = true;
    }
  }

  private createSlot(buffer: ArrayBufferLike, start: number, end: number, access: number): Slot {
    const padding = start % CACHE_LINE_BYTES;
    const slot = this.acquireSlot(
      access & LASTS_ONE_BATCH ? roundUpCapacity(padding + end - start) : padding + end - start,
    );
    slot.buffer = buffer;
    slot.start = start;
    slot.end = end;
    slot.displacement = slot.baseAddress + padding - start;
    slot.isStale = (access & LASTS_ONE_BATCH) !== 0;
    slot.isCopied = (access & READS) !== 0;
    if (slot.isCopied) this.memory.bytes.set(new Uint8Array(buffer, start, end - start), start + slot.displacement);
    return slot;
  }

  private acquireSlot(capacity: number): Slot {
    for (const slot of this.slots) if (!slot.buffer && slot.capacity >= capacity) return slot;
    const baseAddress = this.allocate(capacity);
    const slot = {
      baseAddress,
      capacity,
      buffer: undefined,
      start: 0,
      end: 0,
      displacement: 0,
      isCopied: false,
      isModified: false,
      isStale: false,
    };
    this.slots.push(slot);
    return slot;
  }

  private copyBack(slot: Slot): void {
    const { buffer, start, end, displacement } = slot;
    if (!slot.isModified || !buffer) return;
    slot.isModified = false;
    new Uint8Array(buffer, start, end - start).set(
      new Uint8Array(this.memory.buffer, start + displacement, end - start),
    );
  }
}
