import { crossColumnKernels, MAX_OPERAND_DIGITS, toBufferArgs } from '../../addon/cross-column-kernels.ts';
import type { Flag } from '../../addon/numeric-kernels.ts';
import type { ByteWidth, Span } from '../../addon/span.ts';
import type { SerializedField } from '../../arrays/array.ts';
import type { PhysicalArray, PhysicalEncoding } from '../../arrays/physical-array.ts';
import { createChildEncodingError } from '../logical-array.ts';
import { splitValidity } from '../masked.ts';
import { DependentArray } from './dependent-array.ts';
import type { Reference, ReferenceReader } from './reference.ts';

/** Adds `operands` to `values`, or subtracts them. `out` may be `values`. */
export function applyOperands(values: Span, operands: Span, subtracts: Flag, out: Span): void {
  // biome-ignore format: one line of sizes, one of buffers
  crossColumnKernels.applyOperands(values.byteWidth, subtracts, values.length,
    ...toBufferArgs(values), ...toBufferArgs(operands), ...toBufferArgs(out));
}

/** Row `i` is `differences[i]` plus row `i` of the reference, which for floats is scaled by `10 ** digits`. */
export class DifferenceArray extends DependentArray {
  override readonly encoding = difference;
  readonly byteWidth: ByteWidth;
  readonly length: number;
  private readonly reference: Reference;
  private readonly digits: number;
  private readonly differences: PhysicalArray;

  constructor(reference: Reference, digits: number, differences: PhysicalArray) {
    super();
    this.byteWidth = differences.byteWidth;
    this.length = differences.length;
    this.reference = reference;
    this.digits = digits;
    this.differences = differences;
  }

  protected readAll(out: Span): void {
    this.differences.read(0, this.length, out.array, out.byteOffset);
    applyOperands(out, this.reference.getOperands(this.digits), 0, out);
  }

  protected override listFields(): SerializedField[] {
    return [this.reference, this.digits, this.differences];
  }
}

export const difference: PhysicalEncoding = {
  id: 'lanepack.difference',
  tag: 41,
  parse(reader, byteWidth, length) {
    const reference = (reader as ReferenceReader).readReference(length);
    const { array, name } = reference.field;
    if (!splitValidity(array).numbers) throw createChildEncodingError('a reference field', array, 'numbers');
    const digits = reader.readNumber(0, MAX_OPERAND_DIGITS, 'decimal digit count');
    return new DifferenceArray(
      reference,
      digits,
      reader.readPhysicalArray(`differences from ${name}`, byteWidth, length),
    );
  },
};
