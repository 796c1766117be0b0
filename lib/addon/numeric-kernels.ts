import { operations } from './load.ts';
import type { BufferArgs } from './memory-kernels.ts';
import type { ByteWidth } from './span.ts';

/** Kernels take numbers only, so a flag is 0 or 1. */
export type Flag = 0 | 1;

/** As `bitWidth`: each block has its own, which follows from the offsets. */
export const WIDTH_PER_BLOCK = 255;

type Range = [start: number, end: number];
/** The offsets are u32, and are not read unless `bitWidth` is WIDTH_PER_BLOCK. */
type Widths = [bitWidth: number, ...offsets: BufferArgs];
type References = [perBlock: Flag, ...references: BufferArgs];
/** The output for patches: their rows, as u32, and their values. A result above `capacity` means that they overflow. */
type PatchesOut = [...rows: BufferArgs, ...values: BufferArgs];
type Exponents = [e: number, f: number];

/** native/kernels/ documents each kernel. A boolean result is false for corrupt input. */
interface NumericKernels {
  countSetBits(count: number, ...bitmap: BufferArgs): number;
  copyBits(skip: number, count: number, ...rest: [...from: BufferArgs, ...to: BufferArgs]): void;
  forwardFillNulls(
    byteWidth: ByteWidth,
    count: number,
    ...rest: [...validity: BufferArgs, ...values: BufferArgs, ...out: BufferArgs]
  ): void;
  fillNullsWithValue(
    byteWidth: ByteWidth,
    count: number,
    ...rest: [...validity: BufferArgs, ...fill: BufferArgs, ...values: BufferArgs]
  ): void;

  computeStatistics(
    byteWidth: ByteWidth,
    kind: number,
    count: number,
    ...rest: [...values: BufferArgs, ...out: BufferArgs]
  ): void;
  chooseBitPackingParams(
    byteWidth: ByteWidth,
    count: number,
    paddedCount: number,
    perBlock: Flag,
    referenceMode: number,
    ...rest: [...values: BufferArgs, ...statistics: BufferArgs, ...out: BufferArgs]
  ): void;
  packBlocks(
    byteWidth: ByteWidth,
    count: number,
    packedBytes: number,
    ...rest: [...Widths, ...References, ...values: BufferArgs, ...out: BufferArgs]
  ): void;
  applyReferences(
    byteWidth: ByteWidth,
    ...rest: [...Range, subtract: Flag, ...References, ...values: BufferArgs, ...out: BufferArgs]
  ): void;
  packShort(
    byteWidth: ByteWidth,
    count: number,
    bitWidth: number,
    ...rest: [...reference: BufferArgs, ...values: BufferArgs, ...out: BufferArgs]
  ): void;
  findPatches(
    byteWidth: ByteWidth,
    count: number,
    capacity: number,
    storeDifferences: Flag,
    ...rest: [...Widths, ...References, ...values: BufferArgs, ...PatchesOut]
  ): number;
  findMajority(byteWidth: ByteWidth, count: number, ...rest: [...values: BufferArgs, ...majority: BufferArgs]): number;

  encodeDelta(
    byteWidth: ByteWidth,
    count: number,
    ...rest: [...values: BufferArgs, ...bases: BufferArgs, ...deltas: BufferArgs]
  ): void;
  /** Returns the largest quotient, or 0 if the values share no divisor. */
  findDivisor(
    byteWidth: ByteWidth,
    count: number,
    ...rest: [...values: BufferArgs, ...statistics: BufferArgs, ...baseThenDivisor: BufferArgs]
  ): number;
  divideValues(
    byteWidth: ByteWidth,
    narrow: Flag,
    count: number,
    ...rest: [...terms: BufferArgs, ...values: BufferArgs, ...quotients: BufferArgs]
  ): void;
  multiplyValues(
    byteWidth: ByteWidth,
    narrow: Flag,
    count: number,
    ...rest: [...terms: BufferArgs, ...quotients: BufferArgs, ...out: BufferArgs]
  ): void;
  findRuns(
    byteWidth: ByteWidth,
    count: number,
    capacity: number,
    ...rest: [...values: BufferArgs, ...ends: BufferArgs, ...runValues: BufferArgs]
  ): number;
  /** `entropy` is a double. */
  estimateDistinct(
    byteWidth: ByteWidth,
    count: number,
    sampleSize: number,
    ...rest: [...values: BufferArgs, measuresEntropy: Flag, ...entropy: BufferArgs]
  ): number;
  /** Returns the entropy of all codes in bits. The workspace has 24 bytes for each entry; the other arrays are u16. */
  rankByFrequency(
    count: number,
    entryCount: number,
    ...rest: [...codes: BufferArgs, ...workspace: BufferArgs, ...order: BufferArgs, ...ranks: BufferArgs]
  ): number;
  /** Returns the number of entries, or 0 if they do not fit. */
  buildDictionary(
    byteWidth: ByteWidth,
    kind: number,
    count: number,
    capacity: number,
    ...rest: [
      ...values: BufferArgs,
      ...statistics: BufferArgs,
      ...workspace: BufferArgs,
      ...entries: BufferArgs,
      ...codes: BufferArgs,
    ]
  ): number;
  /** `indexByteWidth` is 1, 2 or 4. */
  takeValues(
    byteWidth: ByteWidth,
    indexByteWidth: ByteWidth,
    tableSize: number,
    count: number,
    ...rest: [...table: BufferArgs, ...indices: BufferArgs, ...out: BufferArgs]
  ): boolean;

  /** Returns e * 256 + f, or -1 if most values are not decimals. */
  chooseExponents(byteWidth: ByteWidth, count: number, ...values: BufferArgs): number;
  encodeAlp(
    byteWidth: ByteWidth,
    narrow: Flag,
    ...rest: [
      ...Exponents,
      count: number,
      capacity: number,
      ...values: BufferArgs,
      ...integers: BufferArgs,
      ...PatchesOut,
    ]
  ): number;
  decodeAlp(
    byteWidth: ByteWidth,
    narrow: Flag,
    ...rest: [...Exponents, count: number, ...integers: BufferArgs, ...out: BufferArgs]
  ): void;
  /** The multipliers are i32. */
  encodeFloatMultiples(
    byteWidth: ByteWidth,
    count: number,
    ...rest: [...base: BufferArgs, ...values: BufferArgs, ...multipliers: BufferArgs, ...corrections: BufferArgs]
  ): void;
  chooseAlpRdSplit(byteWidth: ByteWidth, count: number, ...rest: [...values: BufferArgs, ...split: BufferArgs]): void;
  encodeAlpRd(
    byteWidth: ByteWidth,
    rightWidth: number,
    partCount: number,
    count: number,
    capacity: number,
    ...rest: [...parts: BufferArgs, ...values: BufferArgs, ...codes: BufferArgs, ...PatchesOut]
  ): number;
}

export const numericKernels = operations as NumericKernels;
