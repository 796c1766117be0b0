import { numericKernels, WIDTH_PER_BLOCK } from '../addon/numeric-kernels.ts';
import { scratch } from '../addon/scratch.ts';
import { BLOCK_ROWS, countBlocks, type PhysicalArray } from '../arrays/physical-array.ts';
import { BitPackedArray, packLazily } from '../encodings/bit-packed.ts';
import type { BitPackingParams } from '../encodings/bit-packing-params.ts';
import { LANE_ROW_BYTES } from '../encodings/packed-reader.ts';
import { NumericKind } from '../types/numbers.ts';
import { type CostEstimate, SchemeExclusions, type SchemeInput } from './compressor.ts';
import { HEADER_BYTES } from './estimate.ts';
import { encodeOutliers, estimatePatchBytes } from './patches.ts';

/** Which reference to use: the best for each scope, zero, or the input's minimum. The numbers are the kernel's. */
export const ReferenceMode = { best: 0, zero: 1, min: 2 } as const;
export type ReferenceMode = (typeof ReferenceMode)[keyof typeof ReferenceMode];

/** What one reference and one bit width cover: a block, all blocks with their padding, or just the rows. */
export type PackingScope = 'block' | 'allBlocks' | 'allRows';

const RESULT_HEADER_BYTES = 16;

/** Finds the cheapest reference and bit width for each scope, with patches counted exactly. Equal ones are merged. */
export function chooseParams(input: SchemeInput, scope: PackingScope, mode: ReferenceMode): BitPackingParams {
  const { values, length } = input;
  const { byteWidth } = values;
  const { table } = input.stats;
  const count = scope === 'block' ? countBlocks(length) : 1;
  const slotCount = scope === 'allRows' ? length : (countBlocks(length) / count) * BLOCK_ROWS;
  const referencesOffset = RESULT_HEADER_BYTES + 4 * (count + 1);
  const result = scratch.allocate(1, referencesOffset + byteWidth * count);
  const { view, byteOffset } = result;
  // biome-ignore format: an array and its offset belong together
  numericKernels.chooseBitPackingParams(byteWidth, length, slotCount, scope === 'block' ? 1 : 0, mode,
    values.array, values.byteOffset, table.array, table.byteOffset, result.array, byteOffset);
  const perBlock = view.getUint8(byteOffset + 13) ? 1 : 0;
  return {
    references: { perBlock, span: result.reinterpret(byteWidth, perBlock ? count : 1, referencesOffset) },
    bitWidth: view.getUint8(byteOffset + 12) ? WIDTH_PER_BLOCK : view.getInt32(byteOffset + 4, true),
    offsets: result.reinterpret(4, count + 1, RESULT_HEADER_BYTES),
    packedBytes: view.getInt32(byteOffset + 8, true),
    outlierCount: view.getInt32(byteOffset, true),
  };
}

/** The values less their references, bit-packed. */
export function encodeBitPacked(input: SchemeInput, params: BitPackingParams): BitPackedArray {
  const { bitWidth, offsets } = params;
  const widths =
    bitWidth === WIDTH_PER_BLOCK
      ? input.compressChild(offsets, NumericKind.unsigned, SchemeExclusions.distinct)
      : bitWidth;
  return new BitPackedArray(input.length, packLazily(input.values, params), widths, encodeOutliers(input, params, 1));
}

/** About what the blocks and their patches take. */
const estimatePackedBytes = (input: SchemeInput, params: BitPackingParams): number =>
  params.packedBytes + estimatePatchBytes(params.outlierCount, input.length, input.stats.rangeWidth);

/** The sum of the bit widths that the blocks would need with no patches. */
function sumUnpatchedWidths({ stats, length }: SchemeInput, scope: PackingScope, mode: ReferenceMode): number {
  if (mode === ReferenceMode.zero) return stats.maxWidthSum;
  return scope === 'block' ? stats.blockWidthSum : stats.rangeWidth * countBlocks(length);
}

/**
 * Estimates a scheme that packs blocks. The statistics give the bit width of every block, and the parameters of the sample
 * show what fraction of that is left once outliers are patched.
 */
export function estimateBlocks(
  input: SchemeInput,
  scope: PackingScope,
  mode: ReferenceMode,
  encode: (input: SchemeInput, params: BitPackingParams) => PhysicalArray,
): CostEstimate {
  const { sample } = input;
  const params = chooseParams(sample, scope, mode);
  const offsetBytes = scope === 'block' ? 2 : 0;
  const referenceBytes = scope === 'block' && mode === ReferenceMode.best ? input.stats.rangeWidth / 8 : 0;
  const fixedBytes = HEADER_BYTES + (mode === ReferenceMode.zero ? 0 : input.values.byteWidth);
  const metadataBytes = fixedBytes + (countBlocks(input.length) - 1) * (offsetBytes + referenceBytes);
  if (sample === input)
    return { cost: metadataBytes + estimatePackedBytes(input, params), encode: () => encode(input, params) };
  const sampleWidths = sumUnpatchedWidths(sample, scope, mode);
  const bytesPerWidth =
    sampleWidths === 0 ? LANE_ROW_BYTES : Math.min(LANE_ROW_BYTES, estimatePackedBytes(sample, params) / sampleWidths);
  return {
    cost: metadataBytes + bytesPerWidth * sumUnpatchedWidths(input, scope, mode),
    encode: () => encode(input, chooseParams(input, scope, mode)),
  };
}
