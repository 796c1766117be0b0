// Buffers that kernels may access up to TEXT_PADDING_BYTES past their end, so that they can copy in fixed-size moves.

import { allocateSpan, copySpan } from '../../addon/allocate.ts';
import { allocateScratch, scratch, withScratch } from '../../addon/scratch.ts';
import type { Allocator, Span } from '../../addon/span.ts';
import { type StringOutputArgs, TEXT_PADDING_BYTES } from '../../addon/text-stream-kernels.ts';
import type { BinaryBuffers } from '../../arrays/binary.ts';
import { BinaryArray } from '../../arrays/canonical.ts';
import type { TextArray } from './text-array.ts';

export const allocatePadded = (byteLength: number, allocate: Allocator = allocateScratch): Span =>
  allocate(1, byteLength + TEXT_PADDING_BYTES).slice(0, byteLength);

/** Scratch memory for the rows that a kernel writes. */
export const allocateRows = (rowCount: number, capacity: number): BinaryArray =>
  new BinaryArray(scratch.allocate(4, rowCount + 1), allocatePadded(capacity));

// biome-ignore format: an array and its offset belong together
export const getOutputArguments = ({ offsets, data }: BinaryBuffers): StringOutputArgs =>
  [offsets.array, offsets.byteOffset, data.length, data.array, data.byteOffset];

/** The entries of a dictionary, which any row may need. They are only weakly cached, so that the column stays compressed. */
export class CachedEntries {
  readonly array: TextArray;
  private cached: WeakRef<BinaryArray> | undefined = undefined;

  constructor(array: TextArray) {
    this.array = array;
  }

  /** The data is padded. */
  decode(): BinaryArray {
    return this.cached?.deref() ?? withScratch(() => this.decodeAndCache());
  }

  private decodeAndCache(): BinaryArray {
    const { offsets, data } = this.array.decode(0, this.array.length);
    const entries = new BinaryArray(copySpan(offsets), allocatePadded(data.length, allocateSpan));
    data.writeTo(entries.data.array, entries.data.byteOffset);
    this.cached = new WeakRef(entries);
    return entries;
  }
}
