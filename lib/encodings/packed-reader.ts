import { createHighBits, type HighBits, IGNORED_HIGH_BITS, NO_BYTES, type Span } from '../addon/span.ts';
import { countBlocks } from '../arrays/physical-array.ts';
import { createInvalidValueError } from '../types/errors.ts';
import type { References } from './bit-packing-params.ts';
import type { CachedChild } from './cached-child.ts';
import type { Patches } from './patches.ts';
import { readPackedValue } from './scalar-math.ts';

/** One row of lanes. A block takes one for each bit of its width. */
export const LANE_ROW_BYTES = 128;

/** FastLanes' order of the eight 16-value segments of a row, from the last hex digit to the first. */
const SEGMENT_ORDER = 0x73516240;

export function createBlockOffsetsError(offsets: Span, packed: Span): Error {
  const maxBitWidth = 8 * packed.byteWidth;
  const expected = `at most ${packed.byteLength}, and 0 to ${maxBitWidth} times ${LANE_ROW_BYTES} above the one before`;
  return createInvalidValueError('block offsets', expected, offsets, (offset, block) => {
    const bitWidth = block === 0 ? 0 : (offset - offsets.get(block - 1)) / LANE_ROW_BYTES;
    return offset <= packed.byteLength && Number.isInteger(bitWidth) && bitWidth >= 0 && bitWidth <= maxBitWidth;
  });
}

interface PackedBlocks {
  readonly length: number;
  readonly packed: Span;
  readonly bitWidth: number | undefined;
  readonly blockOffsets: CachedChild | undefined;
  readonly patches: Patches | undefined;
}

/** How many rows come before this one in its lane. */
const getLanePosition = (row: number, widthShift: number): number =>
  8 * ((SEGMENT_ORDER >>> ((row & 127 & (-128 >> widthShift)) >>> 2)) & 7) + ((row >>> 7) & 7);

const referenceHigh = createHighBits();

/** Reads single rows of packed blocks and adds their references, in one call and with few branches. */
export class PackedReader {
  private readonly packed: Span;
  private readonly view: DataView;
  private readonly patches: Patches | undefined;
  /** Four numbers per block, validated once: its byte offset, its bit width, and the halves of its reference. */
  private readonly blocks: number[] = [];
  /** log2 of the byte width. */
  private readonly widthShift: number;
  private readonly elementMask: number;
  /** The fast path loads four bytes, so it cannot read 8-byte elements, nor any at the very end of the buffer. */
  private readonly needsSlowPath: boolean;

  constructor({ packed, patches, length, bitWidth, blockOffsets }: PackedBlocks, { perBlock, span }: References) {
    const { byteWidth } = packed;
    this.packed = packed;
    this.view = packed.view;
    this.patches = patches;
    this.widthShift = 31 - Math.clz32(byteWidth);
    this.elementMask = byteWidth < 4 ? (1 << (8 * byteWidth)) - 1 : -1;
    this.needsSlowPath = byteWidth === 8 || packed.byteOffset + packed.byteLength + 3 > this.view.byteLength;
    const offsets = blockOffsets?.getCached();
    const getOffset = (block: number): number => offsets?.get(block) ?? block * (bitWidth as number) * LANE_ROW_BYTES;
    const references = span.reinterpret(byteWidth, span.length);
    for (let block = 0; block < countBlocks(length); block++) {
      const start = getOffset(block);
      const end = getOffset(block + 1);
      const blockWidth = (end - start) >>> 7;
      if (start < 0 || end > packed.byteLength || blockWidth > 8 * byteWidth || (end - start) % LANE_ROW_BYTES !== 0) {
        throw createBlockOffsetsError(offsets ?? NO_BYTES, packed);
      }
      this.blocks.push(start, blockWidth, references.get(perBlock * block, referenceHigh), referenceHigh[1]);
    }
  }

  get(row: number, high?: HighBits): number {
    const { blocks, patches, widthShift, elementMask, view } = this;
    if (this.needsSlowPath || patches?.rowIndices.mayContain(row)) return this.getSlowly(row, high);
    const block = 4 * (row >>> 10);
    const bitWidth = blocks[block + 1];
    if (bitWidth === 0) return blocks[block + 2];
    const lane = this.packed.byteOffset + blocks[block] + ((row << widthShift) & 127);
    const bit = getLanePosition(row, widthShift) * bitWidth;
    const lastBit = (8 << widthShift) - 1;
    const first = view.getInt32(lane + ((bit >>> (3 + widthShift)) << 7), true) & elementMask;
    const second = view.getInt32(lane + (((bit + bitWidth - 1) >>> (3 + widthShift)) << 7), true);
    const value = ((first >>> (bit & lastBit)) | ((second << (~bit & lastBit)) << 1)) & (-1 >>> -bitWidth);
    return (value + blocks[block + 2]) & elementMask;
  }

  private getSlowly(row: number, high = IGNORED_HIGH_BITS): number {
    const { blocks, patches, widthShift } = this;
    const block = 4 * (row >>> 10);
    const bitWidth = blocks[block + 1];
    const patchIndex = patches ? patches.find(row) : -1;
    const lane = blocks[block] + ((row << widthShift) & 127);
    const value =
      patches && patchIndex >= 0
        ? patches.get(patchIndex, high)
        : readPackedValue(
            this.packed,
            lane,
            LANE_ROW_BYTES,
            getLanePosition(row, widthShift) * bitWidth,
            bitWidth,
            high,
          );
    const sum = (value + blocks[block + 2]) & this.elementMask;
    if (widthShift === 3) high[1] += blocks[block + 3] + Number(sum >>> 0 < value >>> 0);
    return sum;
  }
}
