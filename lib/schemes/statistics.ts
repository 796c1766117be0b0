import { numericKernels } from '../addon/numeric-kernels.ts';
import { scratch } from '../addon/scratch.ts';
import { createHighBits, type Span } from '../addon/span.ts';
import { countBlocks } from '../arrays/physical-array.ts';
import type { References } from '../encodings/bit-packing-params.ts';
import { NumericKind } from '../types/numbers.ts';

const TABLE_HEADER_BYTES = 56;

const highBits = createHighBits();

/** What one read-only pass finds. native/kernels/statistics.h defines the table, which other kernels read too. */
export class Statistics {
  readonly table: Span;
  readonly runCount: number;
  /** Whether the values rise or fall in equal steps, without wrapping. */
  readonly isSequence: boolean;
  /** Whether a sample finds neighbours close to each other. */
  readonly hasTrend: boolean;
  /** The bit width of `max - min`. */
  readonly rangeWidth: number;
  /** Sums over the blocks: of the bit widths of `max - min`, of `min`, and of `max`. */
  readonly blockWidthSum: number;
  readonly minWidthSum: number;
  readonly maxWidthSum: number;
  private readonly values: Span;

  constructor(values: Span, numericKind: NumericKind) {
    this.values = values;
    const { byteWidth, length } = values;
    const table = scratch.allocate(1, TABLE_HEADER_BYTES + 2 * byteWidth * countBlocks(length));
    const { view, byteOffset } = table;
    numericKernels.computeStatistics(
      byteWidth,
      numericKind,
      length,
      values.array,
      values.byteOffset,
      table.array,
      byteOffset,
    );
    this.table = table;
    this.runCount = view.getInt32(byteOffset + 24, true);
    this.isSequence = view.getInt32(byteOffset + 28, true) === 1;
    this.rangeWidth = view.getInt32(byteOffset + 32, true);
    this.blockWidthSum = view.getInt32(byteOffset + 36, true);
    this.minWidthSum = view.getInt32(byteOffset + 40, true);
    this.maxWidthSum = view.getInt32(byteOffset + 44, true);
    this.hasTrend = view.getUint8(byteOffset + 48) === 1;
  }

  /** Floats are in IEEE total order, so a bound may be NaN. */
  get min(): Span {
    return this.table.reinterpret(this.values.byteWidth, 1, 0);
  }

  get max(): Span {
    return this.table.reinterpret(this.values.byteWidth, 1, 8);
  }

  get step(): Span {
    return this.table.reinterpret(this.values.byteWidth, 1, 16);
  }

  get minHasTopBit(): boolean {
    return this.table.view.getInt8(this.table.byteOffset + this.values.byteWidth - 1) < 0;
  }

  /** A single reference, if they are all equal. */
  getBlockMinimums(): References {
    const { byteWidth, length } = this.values;
    const bounds = this.table.reinterpret(byteWidth, 2 * countBlocks(length), TABLE_HEADER_BYTES);
    const minimums = scratch.allocate(byteWidth, countBlocks(length));
    for (let block = 0; block < minimums.length; block++)
      minimums.set(block, bounds.get(2 * block, highBits), highBits);
    const areEqual = new Statistics(minimums, NumericKind.unsigned).runCount === 1;
    return areEqual ? { perBlock: 0, span: this.min } : { perBlock: 1, span: minimums };
  }
}
