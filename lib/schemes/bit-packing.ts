import type { Encoding } from '../arrays/array.ts';
import { countBlocks } from '../arrays/physical-array.ts';
import { bitPacked, bitPackedV2 } from '../encodings/bit-packed.ts';
import { LANE_ROW_BYTES } from '../encodings/packed-reader.ts';
import { NumericKind } from '../types/numbers.ts';
import { encodeBitPacked, estimateBlocks, type PackingScope, ReferenceMode } from './bit-packing-params.ts';
import { SchemeExclusions, type SchemeVersion } from './compressor.ts';
import { HEADER_BYTES } from './estimate.ts';
import { Scheme } from './scheme.ts';

const createVersion = (scope: PackingScope, encodings: Encoding[]): SchemeVersion => ({
  name: 'bitpacking',
  encodings,
  decodePenalty: 1,
  accepts: 'integers',
  excludedBy: SchemeExclusions.noMagnitude | SchemeExclusions.noBlocks,
  estimationKind: 'leaf',
  estimate(input, maxCost) {
    const { stats } = input;
    if (input.numericKind === NumericKind.signed && stats.minHasTopBit) return undefined;
    if (stats.minWidthSum * LANE_ROW_BYTES >= maxCost) return undefined;
    // Against an estimate as low as that of frame-of-reference, all that it can save is the references.
    const referenceBytes = countBlocks(input.length) * input.values.byteWidth;
    const costWithReferences = stats.blockWidthSum * LANE_ROW_BYTES + 2 * referenceBytes + 4 * HEADER_BYTES;
    if (maxCost <= costWithReferences && (stats.maxWidthSum - stats.blockWidthSum) * LANE_ROW_BYTES > referenceBytes)
      return undefined;
    return estimateBlocks(input, scope, ReferenceMode.zero, encodeBitPacked);
  },
});

/** For values that are small, and never negative. */
export const BitPackingScheme = new Scheme([
  createVersion('allBlocks', [bitPacked]),
  createVersion('block', [bitPacked, bitPackedV2]),
]);
