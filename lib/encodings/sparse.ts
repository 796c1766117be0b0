import type { BatchBuffer, CommandList } from '../addon/command-list.ts';
import type { ByteWidth, HighBits, Span } from '../addon/span.ts';
import type { SerializedField } from '../arrays/array.ts';
import { BatchedArray } from '../arrays/batched-array.ts';
import type { PhysicalEncoding } from '../arrays/physical-array.ts';
import type { PhysicalPredicate } from '../predicates/physical-predicate.ts';
import { ConstantArray } from './constant.ts';
import { appendPatchFields, type Patches, parsePatches } from './patches.ts';

/** Every row is the fill value, except for the patches. */
export class SparseArray extends BatchedArray {
  override readonly encoding = sparse;
  readonly byteWidth: ByteWidth;
  readonly length: number;
  readonly fill: ConstantArray;
  readonly patches: Patches | undefined;

  constructor(fill: ConstantArray, patches: Patches | undefined) {
    super();
    this.byteWidth = fill.byteWidth;
    this.length = fill.length;
    this.fill = fill;
    this.patches = patches;
  }

  emitBatch(list: CommandList, out: BatchBuffer): void {
    this.fill.emitBatch(list, out);
    this.patches?.emitApply(list, out);
  }

  get(row: number, high?: HighBits): number {
    const { patches } = this;
    const patchIndex = patches ? patches.find(row) : -1;
    return patches && patchIndex >= 0 ? patches.get(patchIndex, high) : this.fill.get(row, high);
  }

  override slice(start: number, end: number): SparseArray {
    return new SparseArray(this.fill.slice(start, end), this.patches?.slice(start, end));
  }

  override compareBlocks(predicate: PhysicalPredicate, start: number, end: number, out: Span): void {
    if (predicate.kind === 'range') {
      this.fill.compareBlocks(predicate, start, end, out);
      this.patches?.compare(predicate, start, end, out);
    } else {
      super.compareBlocks(predicate, start, end, out);
    }
  }

  protected override listFields(): SerializedField[] {
    return appendPatchFields([this.fill.value], this.patches);
  }
}

export const sparse: PhysicalEncoding = {
  id: 'lanepack.sparse',
  tag: 13,
  parse(reader, byteWidth, length) {
    const fill = new ConstantArray(reader.readBuffer(byteWidth, 1, 'fill value'), length);
    return new SparseArray(fill, parsePatches(reader, byteWidth, length));
  },
};
