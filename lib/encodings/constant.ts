import { type BatchBuffer, Command, type CommandList } from '../addon/command-list.ts';
import type { ByteWidth, HighBits, Span } from '../addon/span.ts';
import type { SerializedField } from '../arrays/array.ts';
import { BatchedArray } from '../arrays/batched-array.ts';
import type { PhysicalEncoding } from '../arrays/physical-array.ts';
import { compareValues } from '../predicates/compare-values.ts';
import type { PhysicalPredicate } from '../predicates/physical-predicate.ts';
import { fillBits, getBit } from '../types/bitmaps.ts';

/** Every row has the same value. */
export class ConstantArray extends BatchedArray {
  override readonly encoding = constant;
  readonly byteWidth: ByteWidth;
  readonly length: number;
  readonly value: Span;

  constructor(value: Span, length: number) {
    super();
    this.byteWidth = value.byteWidth;
    this.length = length;
    this.value = value;
  }

  emitBatch(list: CommandList, out: BatchBuffer): void {
    list.addCommand(Command.writeSequence, this.byteWidth).addRange().addInteger(0).addSpan(this.value).addBatch(out);
  }

  get(_row: number, high?: HighBits): number {
    return this.value.get(0, high);
  }

  override slice(start: number, end: number): ConstantArray {
    return new ConstantArray(this.value, end - start);
  }

  override compareBlocks(predicate: PhysicalPredicate, start: number, end: number, out: Span): void {
    fillBits(out, end - start, getBit(compareValues(this.value, predicate), 0) === 1);
  }

  protected override listFields(): SerializedField[] {
    return [this.value];
  }
}

export const constant: PhysicalEncoding = {
  id: 'lanepack.constant',
  tag: 2,
  parse: (reader, byteWidth, length) => new ConstantArray(reader.readBuffer(byteWidth, 1, 'constant value'), length),
};
