// Cost estimates that several schemes share.

import { countBlocks, type PhysicalArray } from '../arrays/physical-array.ts';
import { NumericKind } from '../types/numbers.ts';
import type { CostEstimate, SchemeInput } from './compressor.ts';

/** About what an array's tag and varints take. */
export const HEADER_BYTES = 4;

/** The input as one child that has a row for each of its rows. */
export interface Transform {
  readonly child: SchemeInput;
  /** The cost of everything but the child. */
  readonly cost: number;
  createArray(child: PhysicalArray): PhysicalArray;
}

/** Where runs are long, an encoding that does not use them still costs at least a patch for each run. */
const MIN_BYTES_PER_RUN = 1.25;

export const isCostlierThanRunEnd = (input: SchemeInput, maxCost: number): boolean =>
  maxCost < input.length / 8 && maxCost < input.stats.runCount * MIN_BYTES_PER_RUN;

const getMeanBitWidth = ({ stats, length }: SchemeInput): number => stats.blockWidthSum / countBlocks(length);

/** Bit-packing is estimated from the widths of all blocks. Scaling by rows alone would win whenever narrow ones were sampled. */
function getSampleScale(input: SchemeInput): number {
  const { sample } = input;
  const hasWidths = input.numericKind !== NumericKind.float && getMeanBitWidth(sample) > 0;
  return ((hasWidths ? getMeanBitWidth(input) / getMeanBitWidth(sample) : 1) * input.length) / sample.length;
}

/** Estimates by transforming the sample and estimating its child. A short input is transformed only this once. */
export function estimateTransform(
  input: SchemeInput,
  maxCost: number,
  transform: (input: SchemeInput) => Transform | undefined,
  excludes = 0,
): CostEstimate | undefined {
  const { sample, compressor } = input;
  const sampled = transform(sample);
  if (!sampled) return undefined;
  const scale = getSampleScale(input);
  const child = compressor.selectScheme(sampled.child, maxCost / scale);
  const encodeFull = (full: SchemeInput): PhysicalArray | undefined => {
    if (full === sample) return sampled.createArray(child.encode());
    const transformed = transform(full);
    return transformed?.createArray(child.encodeFull(transformed.child));
  };
  return { cost: (sampled.cost + child.cost) * scale, encode: () => encodeFull(input), encodeFull, excludes };
}
