import { allocateResult, allocateUnzeroed } from '../addon/allocate.ts';
import { IdleCache } from '../addon/idle-cache.ts';
import { memoryKernels } from '../addon/memory-kernels.ts';
import { Span } from '../addon/span.ts';
import { ByteWriter } from './byte-writer.ts';

const FIRST_SEGMENT_BYTES = 4 << 20;

/** Large, so that nearly all of a segment lies in whole huge pages. Pages that are never touched cost nothing. */
const SEGMENT_BYTES = 32 << 20;

const DISCARD_INTERVAL_BYTES = 2 << 20;

/** The first segment of the last output. Its next user clears this, so that a nested call cannot share it. */
let cachedFirstSegment: Uint8Array | undefined;

/** The second segment of the last output, whose pages were discarded. */
const cachedSecondSegment = new IdleCache<Uint8Array>();

function acquireSegment(minByteLength: number): Uint8Array {
  const segment = cachedSecondSegment.take();
  return segment && segment.length >= minByteLength
    ? segment
    : allocateUnzeroed(Math.max(minByteLength, SEGMENT_BYTES));
}

/** Collects bytes whose total size is not known until the end. */
export class OutputBuffer {
  private readonly segments = [new ByteWriter(cachedFirstSegment ?? allocateUnzeroed(FIRST_SEGMENT_BYTES), 0)];

  constructor() {
    cachedFirstSegment = undefined;
  }

  /** Returns a writer with capacity for `byteLength` contiguous bytes. */
  reserve(byteLength: number): ByteWriter {
    const last = this.segments[this.segments.length - 1];
    if (byteLength <= last.array.length - last.byteOffset) return last;
    const next = new ByteWriter(acquireSegment(byteLength), 0);
    this.segments.push(next);
    return next;
  }

  /**
   * Yields each part of the result before it writes to it. The pages of later segments are discarded as they are copied,
   * so that the bytes are never resident twice.
   */
  *finishIncrementally(): Generator<Span, Uint8Array<ArrayBuffer>> {
    const result = allocateResult(this.segments.reduce((total, { byteOffset }) => total + byteOffset, 0));
    let resultOffset = 0;
    for (const [index, { array, byteOffset: byteLength }] of this.segments.entries()) {
      for (let start = 0; start < byteLength; start += DISCARD_INTERVAL_BYTES) {
        const end = Math.min(start + DISCARD_INTERVAL_BYTES, byteLength);
        yield new Span(result, resultOffset + start, 1, end - start);
        memoryKernels.copyBytes(end - start, array, start, result, resultOffset + start);
        if (index > 0) memoryKernels.discardPages(end < byteLength ? end : array.length, array, 0);
      }
      resultOffset += byteLength;
    }
    cachedFirstSegment = this.segments[0].array;
    if (this.segments.length > 1) cachedSecondSegment.put(this.segments[1].array);
    return result;
  }
}
