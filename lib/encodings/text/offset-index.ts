import { allocateSpan } from '../../addon/allocate.ts';
import { scratch, withScratch } from '../../addon/scratch.ts';
import { IGNORED_HIGH_BITS, type Span } from '../../addon/span.ts';
import { textKernels } from '../../addon/text-kernels.ts';
import { findMinMax } from '../../arrays/min-max.ts';
import { BLOCK_ROWS, decodeValues, type PhysicalArray } from '../../arrays/physical-array.ts';
import { allocateIndices } from '../../arrays/selection.ts';
import { createCorruptionError } from '../../types/errors.ts';
import { NumericKind } from '../../types/numbers.ts';

const NO_OFFSETS = new Int32Array(0);

interface ByteRange {
  readonly startByte: number;
  readonly endByte: number;
  readonly offsets: Span;
}

/**
 * Finds rows in their concatenated bytes. Only lengths are stored, which take far fewer bits than offsets would. Reading
 * ranges caches one offset per block; reading single rows caches the offsets of the blocks that it touches.
 */
export class OffsetIndex {
  readonly lengths: PhysicalArray;
  readonly byteLength: number;
  private readonly blockOffsets = [0];
  private offsets: Int32Array = NO_OFFSETS;
  private readonly isBlockCached: boolean[] = [];
  private maxLength = -1;

  constructor(lengths: PhysicalArray, byteLength: number) {
    this.lengths = lengths;
    this.byteLength = byteLength;
  }

  /** Offsets that are valid at `row` and `row + 1`. */
  getOffsetsAround(row: number): Int32Array {
    if (!this.isBlockCached[row >>> 10]) this.cacheBlock(row >>> 10);
    return this.offsets;
  }

  /** The bytes of rows `[start, end)`, and their offsets from `startByte`, in scratch memory. */
  getRange(start: number, end: number): ByteRange {
    const skipped = start % BLOCK_ROWS;
    const blockOffset = this.getBlockOffset(start >>> 10);
    const buffer = scratch.allocate(4, skipped + end - start + 1);
    this.lengths.read(start - skipped, end, buffer.array, buffer.byteOffset + 4);
    const startByte =
      skipped === 0
        ? blockOffset
        : textKernels.convertLengthsToOffsets(skipped, buffer.array, buffer.byteOffset, blockOffset);
    const offsets = buffer.slice(skipped, buffer.length);
    const endByte = this.checkOffset(
      startByte + textKernels.convertLengthsToOffsets(end - start, offsets.array, offsets.byteOffset, 0),
    );
    return { startByte, endByte, offsets };
  }

  /** As `getRange` for one row, from the cached offsets. */
  getRow(row: number): ByteRange {
    const cached = this.getOffsetsAround(row);
    const offsets = scratch.allocate(4, 2);
    offsets.set(0, 0, IGNORED_HIGH_BITS);
    offsets.set(1, cached[row + 1] - cached[row], IGNORED_HIGH_BITS);
    return { startByte: cached[row], endByte: cached[row + 1], offsets };
  }

  getMaxLength(): number {
    if (this.maxLength < 0) {
      const { lengths } = this;
      this.maxLength = withScratch(
        () => findMinMax(decodeValues(lengths, 0, lengths.length), NumericKind.unsigned).get(1) >>> 0,
      );
    }
    return this.maxLength;
  }

  private getBlockOffset(block: number): number {
    const { blockOffsets } = this;
    while (blockOffsets.length <= block) {
      const start = (blockOffsets.length - 1) * BLOCK_ROWS;
      blockOffsets.push(withScratch(() => this.getRange(start, start + BLOCK_ROWS).endByte));
    }
    return blockOffsets[block];
  }

  private cacheBlock(block: number): void {
    const { length } = this.lengths;
    if (this.offsets === NO_OFFSETS) this.offsets = allocateIndices(length + 1, allocateSpan);
    const start = block * BLOCK_ROWS;
    const rowCount = Math.min(BLOCK_ROWS, length - start);
    const blockOffset = this.getBlockOffset(block);
    withScratch(() => this.lengths.read(start, start + rowCount, this.offsets, 4 * start + 4));
    this.checkOffset(textKernels.convertLengthsToOffsets(rowCount, this.offsets, 4 * start, blockOffset));
    this.isBlockCached[block] = true;
  }

  private checkOffset(offset: number): number {
    if (offset <= this.byteLength) return offset;
    throw createCorruptionError(`text lengths add up to ${offset} bytes, expected at most ${this.byteLength}`);
  }
}
