import { BLOCK_ROWS, countBlocks } from '../arrays/physical-array.ts';
import { createShortPacked, getShortPackedByteLength, shortPacked } from '../encodings/short-packed.ts';
import { chooseParams, ReferenceMode } from './bit-packing-params.ts';
import { SchemeExclusions } from './compressor.ts';
import { HEADER_BYTES } from './estimate.ts';
import { encodeOutliers, estimatePatchBytes } from './patches.ts';
import { Scheme } from './scheme.ts';

/** Its rows of lanes are narrower than a block's, so it unpacks more slowly. */
const DECODE_PENALTY = 1.03;
/** Beyond this, one reference and bit width for all rows lose more than the padding that they save. */
const MAX_ROWS = 8 * BLOCK_ROWS;

/** For short arrays, where padding the last block would be a large fraction of the size. */
export const ShortPackingScheme = new Scheme([
  {
    name: 'shortpacking',
    encodings: [shortPacked],
    decodePenalty: DECODE_PENALTY,
    accepts: 'integers',
    excludedBy: SchemeExclusions.noMagnitude,
    estimationKind: 'free',
    estimate(input) {
      const { values, length } = input;
      if (length > MAX_ROWS || countBlocks(length) * BLOCK_ROWS <= length * DECODE_PENALTY) return undefined;
      const params = chooseParams(input, 'allRows', ReferenceMode.best);
      const packedBytes = values.byteWidth + getShortPackedByteLength(values.byteWidth, length, params.bitWidth);
      return {
        cost: HEADER_BYTES + packedBytes + estimatePatchBytes(params.outlierCount, length, input.stats.rangeWidth),
        // Within one block, the other schemes would find the same parameters and add padding.
        excludes: length < BLOCK_ROWS ? SchemeExclusions.noBlocks : 0,
        encode: () => createShortPacked(values, params, encodeOutliers(input, params, 1)),
      };
    },
  },
]);
