import { BATCH_LENGTH, type BatchBuffer, Command, type CommandList } from '../addon/command-list.ts';
import { type Flag, numericKernels } from '../addon/numeric-kernels.ts';
import { type ByteWidth, IGNORED_HIGH_BITS, type Span } from '../addon/span.ts';
import type { SerializedField } from '../arrays/array.ts';
import { BatchedArray, emitChild } from '../arrays/batched-array.ts';
import type { PhysicalArray, PhysicalEncoding } from '../arrays/physical-array.ts';
import type { BitmapSelection, IndexSelection } from '../arrays/selection.ts';
import { filterPhysical } from './filtered.ts';
import { multiplyAdd } from './scalar-math.ts';

/** Row `i` is `terms[0] + terms[1] * quotients[i]`, wrapping. The quotients of 64-bit values may be narrowed to u32. */
export class MultiplesArray extends BatchedArray {
  override readonly encoding = multiples;
  readonly byteWidth: ByteWidth;
  readonly length: number;
  private readonly terms: Span;
  private readonly quotients: PhysicalArray;
  private readonly isNarrow: Flag;

  constructor(terms: Span, quotients: PhysicalArray) {
    super();
    this.byteWidth = terms.byteWidth;
    this.length = quotients.length;
    this.terms = terms;
    this.quotients = quotients;
    this.isNarrow = quotients.byteWidth < terms.byteWidth ? 1 : 0;
  }

  emitBatch(list: CommandList, out: BatchBuffer): void {
    const quotients = emitChild(list, this.quotients);
    list.addCommand(Command.multiplyValues, this.byteWidth).addIntegers(this.isNarrow, BATCH_LENGTH);
    list.addSpan(this.terms).addBatch(quotients).addBatch(out);
  }

  get(row: number, high = IGNORED_HIGH_BITS): number {
    const low = this.quotients.get(row, high);
    return multiplyAdd(this.terms, low, this.isNarrow ? 0 : high[1], high);
  }

  override filter(selection: BitmapSelection): MultiplesArray {
    return new MultiplesArray(this.terms, filterPhysical(this.quotients, selection));
  }

  protected override takeInto(selection: IndexSelection, out: Span): void {
    const { length, array, byteOffset } = this.quotients.take(selection).values;
    // biome-ignore format: an array and its offset belong together
    numericKernels.multiplyValues(this.byteWidth, this.isNarrow, length, this.terms.array, this.terms.byteOffset,
      array, byteOffset, out.array, out.byteOffset);
  }

  protected override listFields(): SerializedField[] {
    return [this.isNarrow, this.terms, this.quotients];
  }
}

export const multiples: PhysicalEncoding = {
  id: 'lanepack.multiples',
  tag: 10,
  parse(reader, byteWidth, length) {
    const isNarrow = reader.readNumber(0, byteWidth === 8 ? 1 : 0, 'narrow flag');
    const terms = reader.readBuffer(byteWidth, 2, 'base and divisor');
    return new MultiplesArray(terms, reader.readPhysicalArray('quotients', isNarrow ? 4 : byteWidth, length));
  },
};
