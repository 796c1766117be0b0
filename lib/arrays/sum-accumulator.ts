import { computeKernels, PARTIAL_SUM_COUNT } from '../addon/compute-kernels.ts';
import type { Flag } from '../addon/numeric-kernels.ts';
import { scratch } from '../addon/scratch.ts';
import type { Span } from '../addon/span.ts';
import { type NumberType, NumericKind } from '../types/numbers.ts';

/** The floats with at least `minByteWidth` bytes each. The result may lie in scratch memory. */
export function widenFloats(floats: Span, minByteWidth: 4 | 8): Span {
  const { byteWidth, length, array, byteOffset } = floats;
  if (byteWidth >= minByteWidth) return floats;
  const out = scratch.allocate(minByteWidth, length);
  // biome-ignore format: an array and its offset belong together
  computeKernels.castNumbers(byteWidth, NumericKind.float, minByteWidth, NumericKind.float, length, array, byteOffset, out.array, out.byteOffset);
  return out;
}

/** The state of one sum, in scratch memory. Integers add exactly; floats add in one order, whatever the encoding. */
export class SumAccumulator {
  /** The number of values that were added. */
  count = 0;
  /** Float addition is not associative, so encodings must pass floats to `add` in row order. */
  readonly isFloat: boolean;
  readonly isSigned: Flag;
  /** What the kernels add to: a signed 128-bit integer, or the partial sums of floats. */
  readonly state: Span;

  constructor({ numericKind }: NumberType) {
    this.isFloat = numericKind === NumericKind.float;
    this.isSigned = numericKind === NumericKind.signed ? 1 : 0;
    this.state = scratch.allocate(8, this.isFloat ? PARTIAL_SUM_COUNT : 2);
    const { view, byteOffset, length } = this.state;
    for (let i = 0; i < length; i++) view.setFloat64(byteOffset + 8 * i, 0);
  }

  /** The nth float goes to partial sum `n % 16`. docs/compute.md makes that a contract. */
  add(values: Span): void {
    const { byteWidth, length, array, byteOffset } = this.isFloat ? widenFloats(values, 4) : values;
    const { state, count } = this;
    if (this.isFloat) {
      computeKernels.sumFloats(
        byteWidth,
        length,
        count % PARTIAL_SUM_COUNT,
        array,
        byteOffset,
        state.array,
        state.byteOffset,
      );
    } else {
      computeKernels.sumIntegers(byteWidth, this.isSigned, length, array, byteOffset, state.array, state.byteOffset);
    }
    this.count += length;
  }

  getTotal(): number | bigint {
    const { view, byteOffset } = this.state;
    if (!this.isFloat) return (view.getBigInt64(byteOffset + 8, true) << 64n) + view.getBigUint64(byteOffset, true);
    let total = 0;
    for (let i = 0; i < PARTIAL_SUM_COUNT; i++) total += this.state.getDouble(i);
    return total;
  }
}
