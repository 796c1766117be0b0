import { type PhysicalArray, PrimitiveArray } from '../arrays/physical-array.ts';
import { bitPackedV2 } from '../encodings/bit-packed.ts';
import type { BitPackingParams, References } from '../encodings/bit-packing-params.ts';
import { FrameOfReferenceArray, frameOfReference, frameOfReferenceV2 } from '../encodings/frame-of-reference.ts';
import { encodeBitPacked, estimateBlocks, ReferenceMode } from './bit-packing-params.ts';
import { SchemeExclusions, type SchemeInput, type SchemeVersion } from './compressor.ts';
import { Scheme } from './scheme.ts';

export function addReferences(
  input: SchemeInput,
  { perBlock, span }: References,
  differences: PhysicalArray,
): PhysicalArray {
  const references = perBlock
    ? input.compressChild(span, input.numericKind, SchemeExclusions.distinct)
    : new PrimitiveArray(span);
  return new FrameOfReferenceArray(references, perBlock, differences);
}

export const encodeFrameOfReference = (input: SchemeInput, params: BitPackingParams): PhysicalArray =>
  addReferences(input, params.references, encodeBitPacked(input, params));

const common = {
  name: 'for',
  decodePenalty: 1,
  accepts: 'integers',
  excludedBy: SchemeExclusions.noMagnitude | SchemeExclusions.noBlocks,
  estimationKind: 'leaf',
} as const;

/** One reference, which is the minimum, as Vortex's filters require. For values that lie close together. */
const v1: SchemeVersion = {
  ...common,
  encodings: [frameOfReference],
  estimate(input) {
    const scope = input.compressor.allows(bitPackedV2) ? 'block' : 'allBlocks';
    return estimateBlocks(input, scope, ReferenceMode.min, encodeFrameOfReference);
  },
};

/** A reference and a bit width for each block. For values that lie close together within each block. */
const v2: SchemeVersion = {
  ...common,
  encodings: [frameOfReference, frameOfReferenceV2],
  estimate: (input) => estimateBlocks(input, 'block', ReferenceMode.best, encodeFrameOfReference),
};

export const FoRScheme = new Scheme([v1, v2]);
