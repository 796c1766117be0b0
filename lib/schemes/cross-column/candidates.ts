// Finds the references that are likely to shrink a target: first from pairs of rows, then from the whole sample.

import { withScratch } from '../../addon/scratch.ts';
import type { Span } from '../../addon/span.ts';
import { assignKeys } from '../../encodings/cross-column/keys.ts';
import type { ReferencedField } from '../../encodings/cross-column/reference.ts';
import { splitValidity } from '../../encodings/masked.ts';
import { NumericKind } from '../../types/numbers.ts';
import { type Compressor, SchemeExclusions, SchemeInput } from '../compressor.ts';
import { HEADER_BYTES } from '../estimate.ts';
import { METHODS, type Method, type SampledReference, type SampledTarget } from './methods.ts';
import {
  chooseRanges,
  countSampledRows,
  measurePairs,
  pairRows,
  pairRowsByKey,
  type RowPairs,
  readSample,
  type Sample,
  type SampleRange,
} from './sample.ts';
import type { SearchSettings } from './settings.ts';
import type { Target } from './targets.ts';
import { groupRows } from './transforms.ts';

export interface Candidate {
  readonly target: Target;
  readonly method: Method;
  readonly field: ReferencedField;
  /** The estimated number of bytes saved. */
  readonly saving: number;
}

/** With more keys than this for each row, too few rows share one. */
const MAX_KEYS_PER_ROW = 0.6;

/** A sample is too short to pay for the entries of a dictionary of tuples. */
const SAMPLE_EXCLUSIONS = SchemeExclusions.noTrend | SchemeExclusions.noTuples;

/** It holds scratch memory from its construction on. */
export class CandidateFinder {
  private readonly compressor: Compressor;
  private readonly settings: SearchSettings;
  private readonly rowCount: number;
  private readonly ranges: readonly SampleRange[];
  private readonly pairs: RowPairs;
  private readonly references: SampledReference[] = [];
  private readonly referenceSamples = new Map<Target, Sample>();

  constructor(compressor: Compressor, settings: SearchSettings, rowCount: number) {
    this.compressor = compressor;
    this.settings = settings;
    this.rowCount = rowCount;
    this.ranges = chooseRanges(rowCount, settings.maxRangeCount);
    this.pairs = pairRows(countSampledRows(this.ranges));
  }

  /** `values` is the target that has the values of `field`. Its sample stays in scratch memory. */
  addReference(field: ReferencedField, values: Target): void {
    const sample = readSample(values, this.ranges);
    this.referenceSamples.set(values, sample);
    const keys = assignKeys(sample.values);
    const groups =
      keys.keyCount > 1 && keys.keyCount <= MAX_KEYS_PER_ROW * keys.keys.length ? groupRows(keys) : undefined;
    const isNumeric = splitValidity(field.array).numbers !== undefined;
    this.references.push({
      field,
      sample,
      isNumeric,
      groups: groups && { ...groups, ...pairRowsByKey(groups, this.pairs.far) },
    });
  }

  /** The fewest bytes that a reference must save. */
  getMinSaving({ byteLength, kind, length }: Target): number {
    const { minSavedFraction, minSavedBits, minSavedBitmapBits } = this.settings;
    // A target under an options array still needs every row of its reference.
    const savedBits = Math.max(minSavedBitmapBits * this.rowCount, kind === 'flags' ? 0 : minSavedBits * length);
    return Math.max(minSavedFraction * byteLength, savedBits / 8, 2 * HEADER_BYTES);
  }

  findCandidates(targets: readonly Target[]): Candidate[] {
    return targets
      .filter((target) => target.byteLength > this.getMinSaving(target))
      .flatMap((target) => withScratch(() => this.findTargetCandidates(target)));
  }

  private findTargetCandidates(target: Target): Candidate[] {
    const { pairs } = this;
    const sample = this.referenceSamples.get(target) ?? readSample(target, this.ranges);
    const [near, far] = [measurePairs(sample.values, pairs.near), measurePairs(sample.values, pairs.far)];
    const sampled = { target, sample, pairs, near, far };
    const minSaving = this.getMinSaving(target) - this.settings.estimateTolerance * target.byteLength;
    return METHODS.flatMap((method) =>
      this.screenReferences(method, sampled).map((reference) => ({
        target,
        method,
        field: reference.field,
        saving: target.byteLength - withScratch(() => this.estimateByteLength(method, sampled, reference)),
      })),
    ).filter(({ saving }) => saving >= minSaving);
  }

  private screenReferences(method: Method, sampled: SampledTarget): SampledReference[] {
    const { maxScreenRatio, estimatesPerMethod } = this.settings;
    return this.references
      .filter(({ field }) => field.index !== sampled.target.fieldIndex)
      .map((reference) => ({ reference, ratio: method.screen(sampled, reference) }))
      .filter(({ ratio }) => ratio < maxScreenRatio)
      .sort((a, b) => a.ratio - b.ratio)
      .slice(0, estimatesPerMethod)
      .map(({ reference }) => reference);
  }

  private estimateByteLength(method: Method, { target, sample }: SampledTarget, reference: SampledReference): number {
    const { rows, table } = method.transformSample(sample.values, reference);
    const estimateCost = (values: Span, numericKind: NumericKind): number =>
      this.compressor.selectScheme(new SchemeInput(this.compressor, values, numericKind, SAMPLE_EXCLUSIONS)).cost;
    const tableCost = table.reduce((cost, child) => cost + estimateCost(child, NumericKind.signed), 0);
    const sampleLength = sample.values.length;
    // A table grows more slowly than the row count, unless most rows of the sample added to it.
    const growthExponent = Math.min(1, 0.5 + (table.at(-1)?.length ?? 0) / sampleLength);
    return (
      (estimateCost(...rows) * target.length) / sampleLength +
      tableCost * (this.rowCount / sampleLength) ** growthExponent
    );
  }
}
