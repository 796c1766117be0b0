import { allocateUninitialized } from '#platform';
import { IdleCache } from './idle-cache.ts';
import { memoryKernels } from './memory-kernels.ts';
import { type Allocator, type ByteWidth, Span } from './span.ts';

/** From here on page faults cost more than decoding does, and a huge page replaces 512 of them. */
export const HUGE_PAGES_FROM_BYTES = 4 << 20;
const POPULATE_FROM_BYTES = 32 << 10;

const PIN_INTERVAL_BYTES = 8 << 20;
const heapTop = new IdleCache<Uint8Array>();
let unpinnedBytes = 0;

/**
 * A garbage collection frees tens of megabytes of results at once. If they lie at the top of its heap, glibc returns
 * them to the system, and the next results fault every page in again. One live allocation above them prevents that.
 */
function pinHeapTop(grownBytes: number): void {
  unpinnedBytes += grownBytes;
  if (unpinnedBytes < PIN_INTERVAL_BYTES) return;
  unpinnedBytes = 0;
  heapTop.put(allocateUninitialized(grownBytes));
}

/** Memory that is not zeroed: the caller must write every byte before anything else can see it. */
export function allocateUnzeroed(bytes: number): Uint8Array<ArrayBuffer> {
  const buffer = allocateUninitialized(bytes);
  if (bytes >= HUGE_PAGES_FROM_BYTES) memoryKernels.adviseHugePages(bytes, buffer, 0);
  else if (bytes >= POPULATE_FROM_BYTES && memoryKernels.populatePages(bytes, buffer, 0)) pinHeapTop(bytes);
  return buffer;
}

/** Below this, zeroing costs less than going through an unzeroed array. */
export const MAX_ZEROED_BYTES = 8192;

/** A plain Uint8Array that is the whole of its buffer. The caller writes every byte. */
export const allocateResult = (bytes: number): Uint8Array<ArrayBuffer> =>
  bytes <= MAX_ZEROED_BYTES ? new Uint8Array(bytes) : new Uint8Array(allocateUnzeroed(bytes).buffer);

const SLAB_BYTES = 16 << 10;
let slab = Span.of(new Uint8Array(0));
let slabUsed = 0;

/** Unzeroed memory that outlives the call and is never shown to users. Small requests share a slab. */
export function allocateSpan(byteWidth: ByteWidth, length: number): Span {
  const bytes = byteWidth * length;
  if (bytes > SLAB_BYTES / 4) return new Span(allocateUnzeroed(bytes), 0, byteWidth, length);
  if (slabUsed + bytes > slab.length) {
    const array = allocateUnzeroed(SLAB_BYTES);
    slab = new Span(array, 0, 1, SLAB_BYTES, new DataView(array.buffer));
    slabUsed = 0;
  }
  const span = slab.reinterpret(byteWidth, length, slabUsed);
  slabUsed += (bytes + 7) & ~7;
  return span;
}

const MAX_CHUNK_BYTES = 1 << 20;

/**
 * As `allocateSpan`, for many spans that are filled gradually and freed together. They share a few growing chunks, whose
 * pages are neither populated nor huge, so that no single allocation or write takes long.
 */
export function createChunkAllocator(): Allocator {
  let [chunk, usedBytes] = [new Uint8Array(0), 0];
  return (byteWidth, length) => {
    const byteLength = byteWidth * length;
    if (byteLength > MAX_CHUNK_BYTES / 8) return new Span(allocateUninitialized(byteLength), 0, byteWidth, length);
    if (usedBytes + byteLength > chunk.length) {
      chunk = allocateUninitialized(Math.min(2 * (chunk.length + byteLength), MAX_CHUNK_BYTES));
      usedBytes = 0;
    }
    const span = new Span(chunk, usedBytes, byteWidth, length);
    usedBytes += (byteLength + 7) & ~7;
    return span;
  };
}

/** A copy that outlives scratch memory. */
export function copySpan(span: Span): Span {
  const copy = allocateSpan(span.byteWidth, span.length);
  span.writeTo(copy.array, copy.byteOffset);
  return copy;
}
