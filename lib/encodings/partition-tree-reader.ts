import { MAX_TREE_DEPTH, MAX_TREE_NODES } from '../addon/partition-tree-kernels.ts';
import type { ByteWidth, HighBits, Span } from '../addon/span.ts';
import { RankSelect } from '../arrays/rank-select.ts';
import { getBitmapByteLength } from '../types/bitmaps.ts';
import { createCorruptionError } from '../types/errors.ts';
import { viewAsBytes } from '../types/numbers.ts';

const INNER_NODE_MARKER = 255;

/** The numbers that describe one node. */
const NODE_SIZE = 4;

/** Reading a value may load this many bytes from its first. */
const PADDING_BYTES = 16;

const createPageError = (fieldName: string, actual: number, expected: string): Error =>
  createCorruptionError(`the ${fieldName} of a partition tree is ${actual}, expected ${expected}`);

/** Reads single rows of one page of a partition tree, with a rank query for each level. */
export class TreePageReader {
  /** Over a validated copy of the whole page, so that one index serves every bitmap. */
  private readonly bits: RankSelect;
  private readonly view: DataView;
  /**
   * In preorder. An inner node: the offset of its bits, -1, the rank of that offset, and the index of its right child. A
   * leaf: the offset of its bits, its bit width, and the halves of its base.
   */
  private readonly nodes: number[] = [];
  private readonly byteWidth: ByteWidth;
  private readonly elementMask: number;
  private readonly byteLength: number;

  constructor(page: Span, byteWidth: ByteWidth, rowCount: number) {
    const padded = new Uint8Array(page.length + PADDING_BYTES);
    padded.set(viewAsBytes(page));
    this.bits = new RankSelect(padded);
    this.view = new DataView(this.bits.words.buffer);
    this.byteWidth = byteWidth;
    this.elementMask = byteWidth < 4 ? (1 << (8 * byteWidth)) - 1 : -1;
    this.byteLength = page.length;
    const end = this.parseNode(0, rowCount, 0);
    if (end !== page.length) throw createPageError('page size', page.length, `${end}`);
  }

  /** Returns the offset that follows the node and its children. */
  private parseNode(byteOffset: number, count: number, depth: number): number {
    const { nodes, view, byteWidth, bits } = this;
    if (depth > MAX_TREE_DEPTH) throw createPageError('depth', depth, `at most ${MAX_TREE_DEPTH}`);
    if (nodes.length === NODE_SIZE * MAX_TREE_NODES)
      throw createPageError('node count', MAX_TREE_NODES + 1, `at most ${MAX_TREE_NODES}`);
    const bitWidth = view.getUint8(byteOffset);
    const isInner = bitWidth === INNER_NODE_MARKER;
    if (!isInner && bitWidth > 8 * byteWidth) throw createPageError('bit width', bitWidth, `at most ${8 * byteWidth}`);
    const dataOffset = byteOffset + 1 + (isInner ? 2 : byteWidth);
    const end = dataOffset + getBitmapByteLength(count * (isInner ? 1 : bitWidth));
    if (end > this.byteLength) throw createPageError('page size', this.byteLength, `at least ${end}`);
    if (!isInner) {
      nodes.push(8 * dataOffset, bitWidth, view.getInt32(byteOffset + 1, true), view.getInt32(byteOffset + 5, true));
      return end;
    }
    const rightCount = view.getUint16(byteOffset + 1, true);
    const firstRank = bits.countBefore(8 * dataOffset);
    const setCount = bits.countBefore(8 * dataOffset + count) - firstRank;
    if (rightCount === 0 || rightCount >= count) throw createPageError('right count', rightCount, `1 to ${count - 1}`);
    if (rightCount !== setCount) throw createPageError('right count', rightCount, `${setCount}`);
    const rightChildSlot = nodes.push(8 * dataOffset, -1, firstRank, 0) - 1;
    const leftEnd = this.parseNode(end, count - rightCount, depth + 1);
    nodes[rightChildSlot] = nodes.length;
    return this.parseNode(leftEnd, rightCount, depth + 1);
  }

  get(row: number, high: HighBits): number {
    const { nodes, bits } = this;
    let node = 0;
    let index = row;
    while (nodes[node + 1] < 0) {
      const bit = nodes[node] + index;
      const rank = bits.countBefore(bit) - nodes[node + 2];
      // All ones if the value goes right. A branch would be mispredicted.
      const goesRight = -((bits.words[bit >>> 5] >>> bit) & 1);
      index = (rank & goesRight) | ((index - rank) & ~goesRight);
      node = (nodes[node + 3] & goesRight) | ((node + NODE_SIZE) & ~goesRight);
    }
    const bitWidth = nodes[node + 1];
    const firstBit = nodes[node] + index * bitWidth;
    const offset = this.readBits(firstBit, Math.min(bitWidth, 32));
    const sum = (nodes[node + 2] + offset) & this.elementMask;
    if (this.byteWidth === 8) {
      high[1] =
        nodes[node + 3] + this.readBits(firstBit + 32, Math.max(bitWidth - 32, 0)) + Number(sum >>> 0 < offset >>> 0);
    }
    return sum;
  }

  /** Up to 32 bits. */
  private readBits(firstBit: number, bitWidth: number): number {
    const { words } = this.bits;
    const window = (words[firstBit >>> 5] >>> firstBit) | ((words[(firstBit >>> 5) + 1] << ~firstBit) << 1);
    return window & ((-1 >>> -bitWidth) & (-bitWidth >> 31));
  }
}
