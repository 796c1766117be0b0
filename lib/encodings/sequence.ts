import { type BatchBuffer, Command, type CommandList } from '../addon/command-list.ts';
import { type ByteWidth, IGNORED_HIGH_BITS, type Span } from '../addon/span.ts';
import type { SerializedField } from '../arrays/array.ts';
import { BatchedArray } from '../arrays/batched-array.ts';
import type { PhysicalEncoding } from '../arrays/physical-array.ts';
import { multiplyAdd } from './scalar-math.ts';

/** Row `i` is `terms[0] + i * terms[1]`, wrapping. */
export class SequenceArray extends BatchedArray {
  override readonly encoding = sequence;
  readonly byteWidth: ByteWidth;
  readonly length: number;
  readonly terms: Span;

  constructor(terms: Span, length: number) {
    super();
    this.byteWidth = terms.byteWidth;
    this.length = length;
    this.terms = terms;
  }

  emitBatch(list: CommandList, out: BatchBuffer): void {
    list.addCommand(Command.writeSequence, this.byteWidth).addRange().addInteger(1).addSpan(this.terms).addBatch(out);
  }

  get(row: number, high = IGNORED_HIGH_BITS): number {
    return multiplyAdd(this.terms, row, 0, high);
  }

  protected override listFields(): SerializedField[] {
    return [this.terms];
  }
}

export const sequence: PhysicalEncoding = {
  id: 'lanepack.sequence',
  tag: 3,
  parse: (reader, byteWidth, length) => new SequenceArray(reader.readBuffer(byteWidth, 2, 'sequence terms'), length),
};
