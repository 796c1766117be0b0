import { allocateUninitialized } from '#platform';

/** Returns unzeroed memory for one read. */
export type ReadAllocator = (byteLength: number) => Uint8Array;

/** The next fetches of a scan are about as large. Pages that are never touched cost nothing. */
const CAPACITY_FACTOR = 2;

/**
 * The buffers of a scan that reuses its memory, one for each fetch. New buffers would cost their page faults, and a major
 * garbage collection for every 64 MB.
 */
export class ReadBufferPool {
  private readonly acquiredBuffers: ArrayBuffer[] = [];
  private freeBuffer: ArrayBuffer | undefined = undefined;

  /** For reads of `totalBytes` in all. */
  acquire(totalBytes: number): ReadAllocator {
    const { freeBuffer } = this;
    const canReuse = freeBuffer && freeBuffer.byteLength >= totalBytes;
    const buffer = canReuse ? freeBuffer : allocateUninitialized(CAPACITY_FACTOR * totalBytes).buffer;
    this.freeBuffer = undefined;
    this.acquiredBuffers.push(buffer);
    let usedBytes = 0;
    return (byteLength) => {
      usedBytes += byteLength;
      return new Uint8Array(buffer, usedBytes - byteLength, byteLength);
    };
  }

  /** Its reads must have settled. It is detached, so a batch that is used later throws, and never reads other rows. */
  releaseOldest(): void {
    this.freeBuffer = this.acquiredBuffers.shift()?.transfer();
  }
}
