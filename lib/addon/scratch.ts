import { allocateSpan, allocateUnzeroed } from './allocate.ts';
import { IdleCache } from './idle-cache.ts';
import { allocateKernelMemory } from './load.ts';
import { memoryKernels } from './memory-kernels.ts';
import { type Allocator, type ByteWidth, Span } from './span.ts';

/** Enough for the work on any row group of numbers. Pages that are never touched cost nothing. */
const SCRATCH_BYTES = 8 << 20;
/** Enough for the work on a full row group of text. */
const MAX_STACK_BYTES = 64 << 20;

/**
 * A stack of reused, unzeroed memory for work inside one synchronous call. Take a mark, allocate spans, and release the
 * mark. Inner code may skip the release when it throws: each entry point releases in a `finally`, as `withScratch`
 * does.
 */
class Scratch {
  private readonly array = allocateKernelMemory(SCRATCH_BYTES);
  private readonly view = new DataView(this.array.buffer, this.array.byteOffset, SCRATCH_BYTES);
  private top = memoryKernels.getCacheLinePadding(this.array, 0);
  /** The stack continues in segments that each double it, keyed by their size. */
  private readonly overflowSegments = new IdleCache<Map<number, Span>>();

  mark(): number {
    return this.top;
  }

  /** Starts on a cache line. */
  allocate(byteWidth: ByteWidth, length: number): Span {
    const byteOffset = this.top;
    const byteLength = byteWidth * length;
    if (byteOffset + byteLength > SCRATCH_BYTES) return this.allocateOverflow(byteWidth, length);
    this.top = byteOffset + ((byteLength + 63) & ~63);
    return new Span(this.array, byteOffset, byteWidth, length, this.view);
  }

  /** What fits no segment is allocated, and left to the garbage collector. */
  private allocateOverflow(byteWidth: ByteWidth, length: number): Span {
    const byteLength = byteWidth * length;
    for (let start = SCRATCH_BYTES; start < MAX_STACK_BYTES; start *= 2) {
      const byteOffset = Math.max(this.top, start);
      if (byteOffset + byteLength > 2 * start) continue;
      this.top = byteOffset + ((byteLength + 63) & ~63);
      return this.getSegment(start).reinterpret(byteWidth, length, byteOffset - start);
    }
    return allocateSpan(byteWidth, length);
  }

  private getSegment(byteLength: number): Span {
    const segments = this.overflowSegments.put(this.overflowSegments.take() ?? new Map());
    const cached = segments.get(byteLength);
    if (cached) return cached;
    const array = allocateUnzeroed(byteLength + 64);
    const segment = new Span(
      array,
      memoryKernels.getCacheLinePadding(array, 0),
      1,
      byteLength,
      new DataView(array.buffer),
    );
    segments.set(byteLength, segment);
    return segment;
  }

  release(mark: number): void {
    this.top = mark;
  }
}

export const scratch = new Scratch();

export const allocateScratch: Allocator = (byteWidth, length) => scratch.allocate(byteWidth, length);

export function withScratch<T>(action: () => T): T {
  const mark = scratch.mark();
  try {
    return action();
  } finally {
    scratch.release(mark);
  }
}
