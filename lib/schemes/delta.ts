import { numericKernels } from '../addon/numeric-kernels.ts';
import { scratch } from '../addon/scratch.ts';
import { countBlocks } from '../arrays/physical-array.ts';
import { DeltaArray, delta } from '../encodings/delta.ts';
import { NumericKind } from '../types/numbers.ts';
import { SchemeExclusions, type SchemeInput } from './compressor.ts';
import { estimateTransform, HEADER_BYTES, isCostlierThanRunEnd, type Transform } from './estimate.ts';
import { Scheme } from './scheme.ts';

const { areDeltas, distinct, noDictionary, noDivisor, noMagnitude, noTrend } = SchemeExclusions;

/** Above `fast`, deltas may be taken twice, for smooth series; `compact` also orders them by frequency. */
function getChildExclusions({ compressor, exclusions }: SchemeInput): number {
  const { name } = compressor.level;
  const trend = name === 'fast' || exclusions & areDeltas ? noTrend : 0;
  return areDeltas | trend | noDivisor | (name === 'compact' ? 0 : noDictionary);
}

function transformToDeltas(input: SchemeInput): Transform {
  const { values, length } = input;
  const { byteWidth } = values;
  const bases = scratch.allocate(byteWidth, countBlocks(length));
  const deltas = scratch.allocate(byteWidth, length);
  // biome-ignore format: an array and its offset belong together
  numericKernels.encodeDelta(byteWidth, length, values.array, values.byteOffset, bases.array, bases.byteOffset,
    deltas.array, deltas.byteOffset);
  return {
    child: input.createChild(deltas, NumericKind.signed, getChildExclusions(input)),
    cost: HEADER_BYTES + bases.byteLength,
    createArray: (child) => new DeltaArray(input.compressChild(bases, input.numericKind, distinct), child),
  };
}

/** For values that are each close to the one before. It decodes in two passes, and `get` decodes a block. */
export const DeltaScheme = new Scheme([
  {
    name: 'delta',
    encodings: [delta],
    decodePenalty: 1.1,
    accepts: 'integers',
    excludedBy: noTrend | noMagnitude,
    estimationKind: 'transform',
    estimate(input, maxCost) {
      if (!input.stats.hasTrend || isCostlierThanRunEnd(input, maxCost)) return undefined;
      return estimateTransform(input, maxCost, transformToDeltas);
    },
  },
]);
