import { type BatchBuffer, Command, type CommandList } from '../addon/command-list.ts';
import type { Flag } from '../addon/numeric-kernels.ts';
import { type ByteWidth, type HighBits, IGNORED_HIGH_BITS, type Span } from '../addon/span.ts';
import type { SerializedField } from '../arrays/array.ts';
import { BatchedArray, emitChild } from '../arrays/batched-array.ts';
import { countBlocks, type PhysicalArray, type PhysicalEncoding, PrimitiveArray } from '../arrays/physical-array.ts';
import type { IndexSelection } from '../arrays/selection.ts';
import type { SumAccumulator } from '../arrays/sum-accumulator.ts';
import { isIntegerRange, type PhysicalPredicate } from '../predicates/physical-predicate.ts';
import { BitPackedArray } from './bit-packed.ts';
import type { References } from './bit-packing-params.ts';
import { CachedChild } from './cached-child.ts';
import { PackedReader } from './packed-reader.ts';
import { addElement } from './scalar-math.ts';
import { slicePhysical } from './sliced.ts';

/** Row `i` is `differences[i]` plus a reference, wrapping: the only one, or that of the row's block. */
export class FrameOfReferenceArray extends BatchedArray {
  override readonly encoding: PhysicalEncoding;
  readonly byteWidth: ByteWidth;
  readonly length: number;
  readonly references: CachedChild;
  readonly perBlock: Flag;
  readonly differences: PhysicalArray;
  /** `differences`, if they are bit-packed. Their kernels then add the references too. */
  readonly bitPacked: BitPackedArray | undefined;
  private reader: PackedReader | undefined = undefined;

  constructor(references: PhysicalArray, perBlock: Flag, differences: PhysicalArray) {
    super();
    this.encoding = perBlock ? frameOfReferenceV2 : frameOfReference;
    this.byteWidth = differences.byteWidth;
    this.length = differences.length;
    this.references = new CachedChild(references);
    this.perBlock = perBlock;
    this.differences = differences;
    this.bitPacked = differences instanceof BitPackedArray ? differences : undefined;
  }

  private getReferences(start: number, end: number): References {
    return { perBlock: this.perBlock, span: this.references.getForRead(end - start === this.length) };
  }

  emitBatch(list: CommandList, out: BatchBuffer): void {
    const { perBlock, bitPacked } = this;
    const span = this.references.emitValues(list, this.length);
    if (bitPacked) {
      bitPacked.emitBatch(list, out, { perBlock, span });
      return;
    }
    const differences = emitChild(list, this.differences);
    list.addCommand(Command.applyReferences, this.byteWidth).addRange().addIntegers(0, perBlock).addSpan(span);
    list.addBatch(differences).addBatch(out);
  }

  get(row: number, high?: HighBits): number {
    return this.reader ? this.reader.get(row, high) : this.getWithoutReader(row, high);
  }

  private getWithoutReader(row: number, high = IGNORED_HIGH_BITS): number {
    const { bitPacked, perBlock } = this;
    const span = this.references.getCached();
    if (!bitPacked) return addElement(this.differences.get(row, high), span, perBlock ? row >>> 10 : 0, high);
    this.reader = new PackedReader(bitPacked, { perBlock, span });
    return this.reader.get(row, high);
  }

  override slice(start: number, end: number): FrameOfReferenceArray | undefined {
    if (this.perBlock) return undefined;
    return new FrameOfReferenceArray(this.references.array, 0, slicePhysical(this.differences, start, end));
  }

  override compareBlocks(predicate: PhysicalPredicate, start: number, end: number, out: Span): void {
    if (!this.bitPacked || !isIntegerRange(predicate)) super.compareBlocks(predicate, start, end, out);
    else this.bitPacked.comparePacked(predicate, start, end, out, this.getReferences(start, end));
  }

  protected override takeInto(selection: IndexSelection, out: Span): void {
    if (!this.bitPacked?.isFasterToExtract(selection)) super.takeInto(selection, out);
    else this.bitPacked.takePacked(selection, out, this.getReferences(0, this.length));
  }

  override sum(accumulator: SumAccumulator, start: number, end: number): void {
    if (!this.bitPacked) super.sum(accumulator, start, end);
    else this.bitPacked.sumPacked(accumulator, start, end, this.getReferences(start, end), this);
  }

  protected override listFields(): SerializedField[] {
    return [this.perBlock ? this.references.array : this.references.getCached(), this.differences];
  }
}

export const frameOfReference: PhysicalEncoding = {
  id: 'fastlanes.for',
  tag: 7,
  parse(reader, byteWidth, length) {
    const reference = new PrimitiveArray(reader.readBuffer(byteWidth, 1, 'reference'));
    return new FrameOfReferenceArray(reference, 0, reader.readPhysicalArray('differences', byteWidth, length));
  },
};

export const frameOfReferenceV2: PhysicalEncoding = {
  id: 'fastlanes.for.v2',
  tag: 8,
  parse(reader, byteWidth, length) {
    const references = reader.readPhysicalArray('references', byteWidth, countBlocks(length));
    return new FrameOfReferenceArray(references, 1, reader.readPhysicalArray('differences', byteWidth, length));
  },
};
