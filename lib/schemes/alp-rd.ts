import { numericKernels } from '../addon/numeric-kernels.ts';
import { scratch } from '../addon/scratch.ts';
import { type Span, ZERO } from '../addon/span.ts';
import { BLOCK_ROWS, countBlocks, type PhysicalArray } from '../arrays/physical-array.ts';
import { AlpRdArray, alpRd, MAX_LEFT_PARTS } from '../encodings/alp-rd.ts';
import { BitPackedArray, packLazily } from '../encodings/bit-packed.ts';
import type { References } from '../encodings/bit-packing-params.ts';
import { LANE_ROW_BYTES } from '../encodings/packed-reader.ts';
import { createShortPacked, shortPacked } from '../encodings/short-packed.ts';
import { NumericKind } from '../types/numbers.ts';
import { SchemeExclusions, type SchemeInput } from './compressor.ts';
import { HEADER_BYTES } from './estimate.ts';
import { PatchBuffer } from './patches.ts';
import { Scheme } from './scheme.ts';

const MAX_LEFT_BITS = 16;
const RANDOM_EXCLUSIONS = SchemeExclusions.distinct | SchemeExclusions.noTrend | SchemeExclusions.noDivisor;

/** Both parts look random, so no scheme is estimated for them. Padding a block this wide would cancel the saving. */
function packLowBits(values: Span, bitWidth: number, { length, compressor }: SchemeInput): PhysicalArray {
  const references: References = { perBlock: 0, span: ZERO.reinterpret(values.byteWidth, 1) };
  const params = {
    references,
    bitWidth,
    offsets: ZERO,
    packedBytes: countBlocks(length) * bitWidth * LANE_ROW_BYTES,
    outlierCount: 0,
  };
  return length % BLOCK_ROWS !== 0 && compressor.allows(shortPacked)
    ? createShortPacked(values, params, undefined)
    : new BitPackedArray(length, packLazily(values, params), bitWidth, undefined);
}

function encodeAlpRd(input: SchemeInput, leftParts: Span, rightWidth: number): AlpRdArray {
  const { values, length } = input;
  const codes = scratch.allocate(2, length);
  const buffer = new PatchBuffer(2, length);
  // biome-ignore format: an array and its offset belong together
  const patchCount = numericKernels.encodeAlpRd(values.byteWidth, rightWidth, leftParts.length, length, buffer.capacity,
    leftParts.array, leftParts.byteOffset, values.array, values.byteOffset, codes.array, codes.byteOffset,
    buffer.rows.array, buffer.rows.byteOffset, buffer.values.array, buffer.values.byteOffset);
  const leftCodes = packLowBits(codes, 32 - Math.clz32(leftParts.length - 1), input);
  const patches = buffer.compress(input, patchCount, NumericKind.unsigned, RANDOM_EXCLUSIONS);
  return new AlpRdArray(rightWidth, leftParts, leftCodes, packLowBits(values, rightWidth, input), patches);
}

/** Saves a few bits on real numbers that are not short decimals, whose signs and exponents take few values. */
export const ALPRDScheme = new Scheme([
  {
    name: 'alprd',
    encodings: [alpRd],
    decodePenalty: 1.02,
    accepts: 'floats',
    excludedBy: SchemeExclusions.noMagnitude,
    estimationKind: 'nested',
    estimate(input, maxCost) {
      const { values, length } = input;
      if (maxCost <= length * (values.byteWidth - MAX_LEFT_BITS / 8)) return undefined;
      // The left parts, their count and the right bit width as u16, then the bits in a block as a u32.
      const split = scratch.allocate(2, MAX_LEFT_PARTS + 4);
      numericKernels.chooseAlpRdSplit(
        values.byteWidth,
        length,
        values.array,
        values.byteOffset,
        split.array,
        split.byteOffset,
      );
      const leftParts = split.slice(0, split.get(MAX_LEFT_PARTS));
      const bitsPerRow = split.view.getUint32(split.byteOffset + 2 * MAX_LEFT_PARTS + 4, true) / BLOCK_ROWS;
      return {
        cost: 8 * HEADER_BYTES + leftParts.byteLength + (length * bitsPerRow) / 8,
        encode: () => encodeAlpRd(input, leftParts, split.get(MAX_LEFT_PARTS + 1)),
        encodePage: (page) => encodeAlpRd(page, leftParts, split.get(MAX_LEFT_PARTS + 1)),
      };
    },
  },
]);
