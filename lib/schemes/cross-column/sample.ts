// A few ranges of rows, on which every pair of a target and a reference is measured cheaply.

import { crossColumnKernels, MAX_OPERAND_DIGITS } from '../../addon/cross-column-kernels.ts';
import { numericKernels } from '../../addon/numeric-kernels.ts';
import { scratch, withScratch } from '../../addon/scratch.ts';
import { type Span, ZERO } from '../../addon/span.ts';
import { BLOCK_ROWS } from '../../arrays/physical-array.ts';
import { convertToOperands, expandPresent } from '../../encodings/cross-column/keys.ts';
import { NumericKind, numberTypes, viewAsTypedArray } from '../../types/numbers.ts';
import type { Target } from './targets.ts';
import type { KeyGroups } from './transforms.ts';

/** A range is long, so that keys recur in it even when there are thousands of them. */
const RANGE_ROWS = 4096;
/** The number of pairs of rows in each list. */
const PAIR_COUNT = 384;
/** A prime, so that its multiples visit the rows without following any period of theirs. */
const ROW_STRIDE = 1_000_003;

export type SampleRange = readonly [start: number, end: number];

export function chooseRanges(rowCount: number, maxRangeCount: number): SampleRange[] {
  if (rowCount <= maxRangeCount * RANGE_ROWS) return [[0, rowCount]];
  return Array.from({ length: maxRangeCount }, (_, index) => {
    const start = Math.floor((((index + 0.5) * rowCount) / maxRangeCount - RANGE_ROWS / 2) / BLOCK_ROWS) * BLOCK_ROWS;
    return [start, start + RANGE_ROWS];
  });
}

export const countSampledRows = (ranges: readonly SampleRange[]): number =>
  ranges.length * (ranges[0][1] - ranges[0][0]);

/** The values of a target in the sampled rows. */
export interface Sample {
  /** A 64-bit integer for each row. It is -1 where a parent has no value. */
  readonly values: Span;
  /** Floats were multiplied by `10 ** digits`. It is undefined if they are not decimals, and the values are their bits. */
  readonly digits: number | undefined;
}

function findDigits(target: Target, [start, end]: SampleRange): number | undefined {
  if (target.numericKind !== NumericKind.float) return 0;
  const { byteWidth, length, array, byteOffset } = target.decode(start, end);
  const exponents = numericKernels.chooseExponents(byteWidth, length, array, byteOffset);
  const digits = (exponents >>> 8) - (exponents & 255);
  return exponents >= 0 && digits >= 0 && digits <= MAX_OPERAND_DIGITS ? digits : undefined;
}

function readRange(target: Target, digits: number | undefined, [start, end]: SampleRange, depth = 0): Span {
  if (start === end) return ZERO.slice(0, 0);
  const parent = target.parents[depth];
  if (!parent)
    return convertToOperands(
      target.decode(start, end),
      digits === undefined ? NumericKind.unsigned : target.numericKind,
      digits,
    );
  const values = readRange(target, digits, [parent.ranks.rank(start), parent.ranks.rank(end)], depth + 1);
  return expandPresent(parent.present.decode(start, end), values);
}

/** The result is in scratch memory. */
export function readSample(target: Target, ranges: readonly SampleRange[]): Sample {
  const values = scratch.allocate(8, countSampledRows(ranges));
  return withScratch(() => {
    const digits = findDigits(target, target.parents.length > 0 ? [0, Math.min(target.length, RANGE_ROWS)] : ranges[0]);
    for (const [index, range] of ranges.entries()) {
      const part = readRange(target, digits, range);
      part.writeTo(values.array, values.byteOffset + index * part.byteLength);
    }
    return { values, digits };
  });
}

/** Pairs of u16 row indices, in scratch memory. */
const allocatePairs = (): Uint16Array => viewAsTypedArray(scratch.allocate(2, 2 * PAIR_COUNT), numberTypes.u16);

const getSampledIndex = (pairIndex: number, rowCount: number): number => ((pairIndex + 1) * ROW_STRIDE) % rowCount;

/** `near` pairs rows with their predecessors, and `far` with rows at a distance. */
export type RowPairs = Readonly<Record<'near' | 'far', Uint16Array>>;

export function pairRows(rowCount: number): RowPairs {
  const [near, far] = [allocatePairs(), allocatePairs()];
  for (let i = 0; i < PAIR_COUNT; i++) {
    const row = getSampledIndex(i, rowCount);
    near[2 * i] = far[2 * i] = row;
    near[2 * i + 1] = row > 0 ? row - 1 : 1;
    far[2 * i + 1] = (row + 1 + getSampledIndex(i * 3, rowCount - 1)) % rowCount;
  }
  return { near, far };
}

/** Pairs rows that have the same key. A row that has no such partner keeps an unrelated one, from `unrelated`. */
export function pairRowsByKey(groups: KeyGroups, unrelated: Uint16Array): RowPairs {
  const [keys, rows] = [groups.keys, groups.rows].map((span) => viewAsTypedArray(span, numberTypes.u16));
  const ends = viewAsTypedArray(groups.ends, numberTypes.i32);
  const [near, far] = [allocatePairs(), allocatePairs()];
  for (let i = 0; i < 2 * PAIR_COUNT; i += 2) {
    const index = unrelated[i];
    const otherRow = unrelated[i + 1];
    const key = keys[rows[index]];
    const start = key > 0 ? ends[key - 1] : 0;
    const size = ends[key] - start;
    near[i] = far[i] = rows[index];
    near[i + 1] = index > start ? rows[index - 1] : otherRow;
    far[i + 1] = size > 1 ? rows[start + ((index - start + 1 + (otherRow % (size - 1))) % size)] : otherRow;
  }
  return { near, far };
}

export interface PairStatistics {
  /** The collision entropy: minus the logarithm of the fraction of pairs that are equal. */
  readonly entropy: number;
  /** The mean bit width of the differences. */
  readonly bitWidth: number;
}

const totals = new Uint32Array(new ArrayBuffer(8));

/** Compares the two rows of each pair, after subtracting `operands` if they are given. */
export function measurePairs(values: Span, pairs: Uint16Array, operands?: Span): PairStatistics {
  const { array, byteOffset } = operands ?? values;
  // biome-ignore format: an array and its offset belong together
  crossColumnKernels.measurePairs(operands ? 1 : 0, values.length, PAIR_COUNT, values.array, values.byteOffset,
    array, byteOffset, pairs, 0, totals, 0);
  return { entropy: Math.log2((PAIR_COUNT + 1) / (totals[0] + 1)), bitWidth: totals[1] / PAIR_COUNT };
}
