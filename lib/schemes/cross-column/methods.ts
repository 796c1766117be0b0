// The three ways to encode a target against a reference.

import type { Span } from '../../addon/span.ts';
import type { PhysicalArray } from '../../arrays/physical-array.ts';
import { DifferenceArray } from '../../encodings/cross-column/difference.ts';
import { KeyedDeltaArray } from '../../encodings/cross-column/keyed-delta.ts';
import { MappingArray } from '../../encodings/cross-column/mapping.ts';
import type { Reference, ReferencedField } from '../../encodings/cross-column/reference.ts';
import { NumericKind } from '../../types/numbers.ts';
import { type Compressor, SchemeExclusions } from '../compressor.ts';
import { encodeIntegers } from './integers.ts';
import { measurePairs, type PairStatistics, type RowPairs, type Sample } from './sample.ts';
import type { Target } from './targets.ts';
import { computeDifferences, computeKeyedDeltas, computeMapping, type KeyGroups } from './transforms.ts';

/** A field that others may refer to, with its sample. */
export interface SampledReference {
  readonly field: ReferencedField;
  readonly sample: Sample;
  /** Whether it can be subtracted. */
  readonly isNumeric: boolean;
  /** Undefined if the keys of the sample hardly recur. */
  readonly groups: (KeyGroups & RowPairs) | undefined;
}

export interface SampledTarget {
  readonly target: Target;
  readonly sample: Sample;
  readonly pairs: RowPairs;
  readonly near: PairStatistics;
  readonly far: PairStatistics;
}

/** Children of a sample. `table` has those that grow with the number of keys, not of rows. */
interface SampleChildren {
  readonly rows: readonly [Span, NumericKind];
  readonly table: readonly Span[];
}

export interface Method {
  /** From pairs of rows: roughly the size against this reference over the size without one. Infinity if it cannot apply. */
  screen(target: SampledTarget, reference: SampledReference): number;
  transformSample(values: Span, reference: SampledReference): SampleChildren;
  /** The result borrows scratch memory. */
  encode(target: Target, reference: Reference, compressor: Compressor): PhysicalArray | undefined;
}

const { signed, unsigned } = NumericKind;
const { noDictionary, noDivisor, noTrend } = SchemeExclusions;

const getPlainBitWidth = ({ near, far }: SampledTarget): number => Math.min(near.bitWidth, far.bitWidth);

/** Above this, so few pairs of rows are equal that chance decides the measurement. */
const MAX_MEASURABLE_ENTROPY = 5.5;

/** For a target that the reference determines, or nearly. */
const mappingMethod: Method = {
  screen({ sample, far }, { groups }) {
    if (!groups || far.entropy === 0) return Infinity;
    const { entropy } = measurePairs(sample.values, groups.far);
    return entropy <= MAX_MEASURABLE_ENTROPY ? entropy / far.entropy : Infinity;
  },
  transformSample(values, { groups }) {
    const { offsets, entries, ranks } = computeMapping(values, groups as KeyGroups);
    return { rows: [ranks, unsigned], table: [offsets, entries] };
  },
  encode(target, reference, compressor) {
    const { offsets, entries, ranks } = computeMapping(target.decode(0, target.length), reference.getKeys());
    return new MappingArray(
      reference,
      compressor.compressPhysical(offsets, unsigned, noDictionary),
      compressor.compressPhysical(entries, target.numericKind),
      compressor.compressPhysical(ranks, unsigned, noDictionary | noDivisor | noTrend),
    );
  },
};

/** For series that are interleaved, where the reference names the series. */
const keyedDeltaMethod: Method = {
  screen(sampled, { groups }) {
    const { target, sample } = sampled;
    if (!groups || target.kind === 'flags' || sample.digits === undefined) return Infinity;
    return (measurePairs(sample.values, groups.near).bitWidth + 1) / (getPlainBitWidth(sampled) + 1);
  },
  transformSample(values, { groups }) {
    const { bases, deltas } = computeKeyedDeltas(values, groups as KeyGroups);
    return { rows: [deltas, signed], table: [bases] };
  },
  encode: (target, reference, compressor) =>
    encodeIntegers(target, compressor, (integers, numericKind) => {
      const { bases, deltas } = computeKeyedDeltas(integers, reference.getKeys());
      const compressedBases = compressor.compressPhysical(bases, numericKind);
      return new KeyedDeltaArray(reference, compressedBases, compressor.compressPhysical(deltas, signed, noTrend));
    }),
};

/** For numbers that lie close to those of the reference. */
const differenceMethod: Method = {
  screen(sampled, reference) {
    const { target, sample, pairs } = sampled;
    const isComparable = sample.digits !== undefined && sample.digits === reference.sample.digits;
    if (target.kind !== 'numbers' || !reference.isNumeric || !isComparable) return Infinity;
    return (
      (measurePairs(sample.values, pairs.near, reference.sample.values).bitWidth + 1) / (sampled.near.bitWidth + 1)
    );
  },
  transformSample: (values, { sample }) => ({ rows: [computeDifferences(values, sample.values), signed], table: [] }),
  encode: (target, reference, compressor) =>
    encodeIntegers(target, compressor, (integers, _, digits) => {
      const differences = computeDifferences(integers, reference.getOperands(digits));
      return new DifferenceArray(reference, digits, compressor.compressPhysical(differences, signed));
    }),
};

export const METHODS: readonly Method[] = [mappingMethod, keyedDeltaMethod, differenceMethod];
