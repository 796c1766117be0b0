import { type Flag, numericKernels } from '../addon/numeric-kernels.ts';
import { scratch } from '../addon/scratch.ts';
import type { ByteWidth, Span } from '../addon/span.ts';
import type { BitPackingParams } from '../encodings/bit-packing-params.ts';
import { Patches } from '../encodings/patches.ts';
import { NumericKind } from '../types/numbers.ts';
import { SchemeExclusions, type SchemeInput } from './compressor.ts';
import { HEADER_BYTES } from './estimate.ts';

/** The exclusions for ascending row indices. */
export const SORTED_INDEX_EXCLUSIONS = SchemeExclusions.distinct | SchemeExclusions.noDivisor;

/** About what each of `count` ascending row indices takes as a bit-packed delta. */
export const estimateIndexBits = (count: number, length: number): number => Math.log2(length / count) + 2.5;

/** The decode penalty of a patch or a run, each of which takes as long to write as twenty packed values do. */
export const ENTRY_PENALTY_BYTES = 0.4;

export const estimatePatchBytes = (count: number, length: number, valueBits: number): number =>
  count === 0
    ? 0
    : 12 * HEADER_BYTES + count * (ENTRY_PENALTY_BYTES + (estimateIndexBits(count, length) + valueBits) / 8);

/** Scratch memory for a kernel to write patches to. */
export class PatchBuffer {
  readonly capacity: number;
  readonly rows: Span;
  readonly values: Span;

  constructor(byteWidth: ByteWidth, capacity: number) {
    this.capacity = capacity;
    this.rows = scratch.allocate(4, capacity);
    this.values = scratch.allocate(byteWidth, capacity);
  }

  compress(parent: SchemeInput, count: number, numericKind: NumericKind, exclusions: number): Patches | undefined {
    if (count === 0) return undefined;
    const rows = parent.compressChild(this.rows.slice(0, count), NumericKind.unsigned, SORTED_INDEX_EXCLUSIONS);
    return new Patches(rows, parent.compressChild(this.values.slice(0, count), numericKind, exclusions), parent.length);
  }
}

/** Patches for the values that `params` cannot pack: the values themselves, or their differences from the reference. */
export function encodeOutliers(input: SchemeInput, params: BitPackingParams, asDifferences: Flag): Patches | undefined {
  if (params.outlierCount === 0) return undefined;
  const { values } = input;
  const { bitWidth, offsets, references } = params;
  const patches = new PatchBuffer(values.byteWidth, params.outlierCount);
  // biome-ignore format: an array and its offset belong together
  const count = numericKernels.findPatches(values.byteWidth, values.length, patches.capacity, asDifferences, bitWidth,
    offsets.array, offsets.byteOffset, references.perBlock, references.span.array, references.span.byteOffset,
    values.array, values.byteOffset, patches.rows.array, patches.rows.byteOffset,
    patches.values.array, patches.values.byteOffset);
  if (count > patches.capacity) throw new TypeError('The values changed while they were being compressed');
  if (!asDifferences) return patches.compress(input, count, input.numericKind, SchemeExclusions.none);
  // An outlier below its reference wraps around, and is small only as a signed number.
  const { distinct, noTrend, noDivisor } = SchemeExclusions;
  return patches.compress(input, count, NumericKind.signed, distinct | noTrend | noDivisor);
}
