import { operations } from './load.ts';
import type { BufferArgs } from './memory-kernels.ts';
import type { Flag } from './numeric-kernels.ts';
import type { ByteWidth } from './span.ts';
import type { StringArrayArgs } from './text-kernels.ts';

type Range = [start: number, end: number];
/** The values from the first of two limits to the second, or with `negated` all others. */
type RangePredicate = [isFloat: Flag, negated: Flag, ...limits: BufferArgs];
type References = [perBlock: Flag, ...references: BufferArgs];
export type BitPackedArgs = [
  packedBytes: number,
  width: number,
  ...offsets: BufferArgs,
  ...References,
  ...packed: BufferArgs,
];
/** The rows are u32. */
export type PatchArgs = [count: number, ...rows: BufferArgs, ...values: BufferArgs];
type RowIndices = [count: number, ...rows: BufferArgs];
type NumericType = [byteWidth: ByteWidth, kind: number];

export const BitwiseOp = { and: 0, or: 1, not: 2 } as const;
export type BitwiseOp = (typeof BitwiseOp)[keyof typeof BitwiseOp];

export const PARTIAL_SUM_COUNT = 16;

/**
 * native/kernels/compute/ documents each kernel. A boolean result is false for corrupt input. `total` is a signed
 * 128-bit accumulator.
 */
interface ComputeKernels {
  matchRange(
    byteWidth: ByteWidth,
    count: number,
    ...rest: [...RangePredicate, ...values: BufferArgs, ...out: BufferArgs]
  ): void;
  /** `start` and `end` are block indices. */
  matchPacked(
    byteWidth: ByteWidth,
    ...rest: [...Range, ...RangePredicate, ...BitPackedArgs, ...out: BufferArgs]
  ): boolean;
  matchDeltas(
    byteWidth: ByteWidth,
    blockCount: number,
    ...rest: [...RangePredicate, ...bases: BufferArgs, ...deltas: BufferArgs, ...out: BufferArgs]
  ): void;
  matchPatches(
    byteWidth: ByteWidth,
    ...rest: [...Range, ...RangePredicate, ...References, ...PatchArgs, ...out: BufferArgs]
  ): boolean;
  matchMembers(
    byteWidth: ByteWidth,
    count: number,
    memberCount: number,
    ...rest: [...members: BufferArgs, ...values: BufferArgs, ...out: BufferArgs]
  ): void;
  matchStrings(
    ...rest: [...StringArrayArgs, byteLength: number, ...constant: BufferArgs, accepted: number, ...out: BufferArgs]
  ): void;
  expandRunBits(
    ...rest: [...Range, runCount: number, ...ends: BufferArgs, ...runBits: BufferArgs, ...out: BufferArgs]
  ): boolean;

  combineBits(
    operator: BitwiseOp,
    count: number,
    ...rest: [...a: BufferArgs, ...b: BufferArgs, ...out: BufferArgs]
  ): void;
  /** Copies a range of bits to a position, and keeps the bits before that. */
  copyBitRange(...rest: [...Range, position: number, ...from: BufferArgs, ...to: BufferArgs]): void;
  depositBits(
    count: number,
    selectedCount: number,
    ...rest: [...selector: BufferArgs, ...from: BufferArgs, ...out: BufferArgs]
  ): void;
  extractBits(
    count: number,
    selectedCount: number,
    ...rest: [...selector: BufferArgs, ...from: BufferArgs, ...out: BufferArgs]
  ): void;
  listSetBits(
    count: number,
    capacity: number,
    base: number,
    ...rest: [...bitmap: BufferArgs, ...out: BufferArgs]
  ): void;
  filterValues(
    byteWidth: ByteWidth,
    count: number,
    capacity: number,
    ...rest: [...selection: BufferArgs, ...values: BufferArgs, ...out: BufferArgs]
  ): number;

  /** All row indices are less than `end`. */
  takePacked(
    byteWidth: ByteWidth,
    end: number,
    ...rest: [...BitPackedArgs, ...RowIndices, ...out: BufferArgs]
  ): boolean;
  takePatches(
    byteWidth: ByteWidth,
    end: number,
    ...rest: [...References, ...PatchArgs, ...RowIndices, ...out: BufferArgs]
  ): void;
  findRunIndices(runCount: number, ...rest: [...ends: BufferArgs, ...RowIndices, ...out: BufferArgs]): void;

  sumIntegers(
    byteWidth: ByteWidth,
    isSigned: Flag,
    count: number,
    ...rest: [...values: BufferArgs, ...total: BufferArgs]
  ): void;
  /** `start` and `end` are block indices. */
  sumPacked(
    byteWidth: ByteWidth,
    isSigned: Flag,
    ...rest: [...Range, ...BitPackedArgs, ...PatchArgs, ...total: BufferArgs]
  ): boolean;
  sumRuns(
    byteWidth: ByteWidth,
    isSigned: Flag,
    ...rest: [...Range, runCount: number, ...ends: BufferArgs, ...values: BufferArgs, ...total: BufferArgs]
  ): boolean;
  sumFloats(
    byteWidth: ByteWidth,
    count: number,
    nextPartial: number,
    ...rest: [...values: BufferArgs, ...partials: BufferArgs]
  ): void;
  /** Extends `bounds`, a minimum and a maximum, to cover the values. With `reset`, it ignores their old contents. */
  findMinMax(...rest: [...NumericType, reset: Flag, count: number, ...values: BufferArgs, ...bounds: BufferArgs]): void;
  /** Returns false if a value is not exactly representable. */
  castNumbers(
    ...rest: [...from: NumericType, ...to: NumericType, count: number, ...values: BufferArgs, ...out: BufferArgs]
  ): boolean;
}

export const computeKernels = operations as ComputeKernels;
