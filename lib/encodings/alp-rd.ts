import { BATCH_LENGTH, type BatchBuffer, Command, type CommandList } from '../addon/command-list.ts';
import { type ByteWidth, IGNORED_HIGH_BITS, type Span } from '../addon/span.ts';
import type { SerializedField } from '../arrays/array.ts';
import { allocateBatchBuffer, BatchedArray, emitChildInto } from '../arrays/batched-array.ts';
import { type PhysicalArray, type PhysicalEncoding, PrimitiveArray } from '../arrays/physical-array.ts';
import { checkFloatWidth } from './alp.ts';
import { CachedChild } from './cached-child.ts';
import { DictionaryArray } from './dictionary.ts';
import { appendPatchFields, type Patches, parsePatches } from './patches.ts';

export const MAX_LEFT_PARTS = 8;

/**
 * ALP for real doubles, which are not short decimals. The bits of row `i` are `left[i] << rightWidth | right[i]`. The
 * left parts are u16, and patches replace them.
 */
export class AlpRdArray extends BatchedArray {
  override readonly encoding = alpRd;
  readonly byteWidth: ByteWidth;
  readonly length: number;
  readonly rightWidth: number;
  readonly left: DictionaryArray;
  readonly right: PhysicalArray;
  readonly patches: Patches | undefined;

  constructor(
    rightWidth: number,
    leftParts: Span,
    leftCodes: PhysicalArray,
    right: PhysicalArray,
    patches: Patches | undefined,
  ) {
    super();
    this.byteWidth = right.byteWidth;
    this.length = right.length;
    this.rightWidth = rightWidth;
    this.left = new DictionaryArray(new CachedChild(new PrimitiveArray(leftParts)), leftCodes);
    this.right = right;
    this.patches = patches;
  }

  emitBatch(list: CommandList, out: BatchBuffer): void {
    const left = allocateBatchBuffer(list, 2);
    this.left.emitBatch(list, left);
    this.patches?.emitApply(list, left);
    emitChildInto(list, this.right, out);
    list.addCommand(Command.decodeAlpRd, this.byteWidth).addIntegers(this.rightWidth, BATCH_LENGTH);
    list.addBatch(left).addBatch(out);
  }

  get(row: number, high = IGNORED_HIGH_BITS): number {
    const { patches, rightWidth } = this;
    const patchIndex = patches ? patches.find(row) : -1;
    const left = patches && patchIndex >= 0 ? patches.get(patchIndex) : this.left.get(row);
    const low = this.right.get(row, high);
    if (this.byteWidth === 4) return low | (left << rightWidth);
    high[1] |= left << (rightWidth - 32);
    return low;
  }

  protected override listFields(): SerializedField[] {
    const leftParts = this.left.entries.getCached();
    return appendPatchFields([this.rightWidth, leftParts.length, leftParts, this.left.codes, this.right], this.patches);
  }
}

export const alpRd: PhysicalEncoding = {
  id: 'lanepack.alprd',
  tag: 16,
  parse(reader, byteWidth, length) {
    checkFloatWidth(alpRd.id, byteWidth);
    const rightWidth = reader.readNumber(8 * byteWidth - 16, 8 * byteWidth - 1, 'right bit width');
    const leftParts = reader.readBuffer(2, reader.readNumber(1, MAX_LEFT_PARTS, 'left part count'), 'left parts');
    const leftCodes = reader.readPhysicalArray('left codes', 2, length);
    const right = reader.readPhysicalArray('right parts', byteWidth, length);
    return new AlpRdArray(rightWidth, leftParts, leftCodes, right, parsePatches(reader, 2, length));
  },
};
