import { BATCH_LENGTH, type BatchBuffer, Command, type CommandList } from '../addon/command-list.ts';
import { type ByteWidth, createHighBits, IGNORED_HIGH_BITS, type Span } from '../addon/span.ts';
import type { SerializedField } from '../arrays/array.ts';
import { BatchedArray, emitChild, emitChildInto } from '../arrays/batched-array.ts';
import type { PhysicalArray, PhysicalEncoding } from '../arrays/physical-array.ts';
import { createCorruptionError } from '../types/errors.ts';
import { checkFloatWidth } from './alp.ts';

/** Three views of one buffer, for reinterpreting a product as its bits. */
const productBits = createHighBits();
const asFloat = new Float32Array(productBits.buffer);
const asDouble = new Float64Array(productBits.buffer);

/** The bits of row `i` are those of the float `multipliers[i] * base`, plus `corrections[i]`, wrapping. */
export class FloatMultiplesArray extends BatchedArray {
  override readonly encoding = floatMultiples;
  readonly byteWidth: ByteWidth;
  readonly length: number;
  private readonly base: Span;
  private readonly baseValue: number;
  private readonly multipliers: PhysicalArray;
  private readonly corrections: PhysicalArray;

  constructor(base: Span, multipliers: PhysicalArray, corrections: PhysicalArray) {
    super();
    this.byteWidth = base.byteWidth;
    this.length = multipliers.length;
    this.base = base;
    this.baseValue = readFloat(base, 0);
    this.multipliers = multipliers;
    this.corrections = corrections;
  }

  emitBatch(list: CommandList, out: BatchBuffer): void {
    const multipliers = emitChild(list, this.multipliers);
    emitChildInto(list, this.corrections, out);
    list.addCommand(Command.decodeFloatMultiples, this.byteWidth).addInteger(BATCH_LENGTH);
    list.addSpan(this.base).addBatch(multipliers).addBatch(out);
  }

  get(row: number, high = IGNORED_HIGH_BITS): number {
    const multiplier = this.multipliers.get(row);
    const correction = this.corrections.get(row, high);
    if (this.byteWidth === 4) asFloat[0] = Math.fround(multiplier) * this.baseValue;
    else asDouble[0] = multiplier * this.baseValue;
    const sum = (productBits[0] + correction) | 0;
    if (this.byteWidth === 8) high[1] += productBits[1] + Number(sum >>> 0 < correction >>> 0);
    return sum;
  }

  protected override listFields(): SerializedField[] {
    return [this.base, this.multipliers, this.corrections];
  }
}

export const readFloat = (floats: Span, index: number): number =>
  floats.byteWidth === 8 ? floats.getDouble(index) : floats.view.getFloat32(floats.byteOffset + 4 * index, true);

export const floatMultiples: PhysicalEncoding = {
  id: 'lanepack.floatmultiples',
  tag: 21,
  parse(reader, byteWidth, length) {
    checkFloatWidth(floatMultiples.id, byteWidth);
    const base = reader.readBuffer(byteWidth, 1, 'base');
    // The bits of a NaN product would depend on the CPU.
    if (!Number.isFinite(readFloat(base, 0))) {
      throw createCorruptionError(
        `the base of ${floatMultiples.id} is ${readFloat(base, 0)}, expected a finite number`,
      );
    }
    const multipliers = reader.readPhysicalArray('multipliers', 4, length);
    return new FloatMultiplesArray(base, multipliers, reader.readPhysicalArray('corrections', byteWidth, length));
  },
};
