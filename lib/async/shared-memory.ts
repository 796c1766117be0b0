import { canStartWorkers, isSharedArrayBuffer } from '#platform';

import { type Allocator, type ByteWidth, Span } from '../addon/span.ts';

/** A span of shared memory. A view would be posted with 32-bit offsets, so the receiver creates it again. */
export interface SharedRegion {
  readonly buffer: SharedArrayBuffer;
  readonly byteOffset: number;
  readonly byteWidth: ByteWidth;
  readonly length: number;
}

export const viewRegionBytes = ({ buffer, byteOffset, byteWidth, length }: SharedRegion): Uint8Array =>
  new Uint8Array(buffer, byteOffset, byteWidth * length);

export const viewRegion = (region: SharedRegion): Span =>
  new Span(viewRegionBytes(region), 0, region.byteWidth, region.length);

export const isShared = ({ array }: Span): boolean => isSharedArrayBuffer(array.buffer);

/** `span` must be in shared memory. */
export const getSharedRegion = ({ array, byteOffset, byteWidth, length }: Span): SharedRegion => ({
  buffer: array.buffer as SharedArrayBuffer,
  byteOffset: array.byteOffset + byteOffset,
  byteWidth,
  length,
});

/** Fits a task of numbers and its result. Pages that are never touched cost nothing. */
const MIN_ARENA_BYTES = 8 << 20;
/** Fits a full row group, the buffers that its builders outgrew, and its result. Only oversized rows need more. */
const MAX_RETAINED_BYTES = 64 << 20;

/** A bump allocator for the shared memory of one task at a time. */
export class SharedArena {
  private bytes = new Uint8Array(0) as Uint8Array;
  private usedBytes = 0;

  /** The memory is not zeroed. */
  readonly allocate: Allocator = (byteWidth, length) => {
    const byteLength = byteWidth * length;
    if (this.usedBytes + byteLength >= this.bytes.length) this.grow(byteLength);
    const span = new Span(this.bytes, this.usedBytes, byteWidth, length);
    this.usedBytes += Math.ceil(byteLength / 64) * 64;
    return span;
  };

  reset(): void {
    this.usedBytes = 0;
    if (this.bytes.length > MAX_RETAINED_BYTES) this.bytes = new Uint8Array(0);
  }

  private grow(minByteLength: number): void {
    const byteLength = Math.max(minByteLength, MIN_ARENA_BYTES, 2 * this.bytes.length);
    this.bytes = canStartWorkers ? new Uint8Array(new SharedArrayBuffer(byteLength)) : new Uint8Array(byteLength);
    this.usedBytes = 0;
  }
}
