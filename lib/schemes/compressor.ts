// The interfaces between the compressor and its schemes. An encoding is a layout; a scheme decides when to use one.

import { scratch } from '../addon/scratch.ts';
import type { Span } from '../addon/span.ts';
import type { Encoding } from '../arrays/array.ts';
import type { CanonicalArray } from '../arrays/canonical.ts';
import { BLOCK_ROWS, countBlocks, type PhysicalArray } from '../arrays/physical-array.ts';
import type { LogicalArray } from '../encodings/logical-array.ts';
import type { NumericKind } from '../types/numbers.ts';
import type { Type } from '../types/type.ts';
import type { Level, LevelSettings } from './levels.ts';
import { Statistics } from './statistics.ts';

/** What a parent knows about its child, so that schemes which cannot help are skipped. Combine them with `|`. */
export const SchemeExclusions = {
  none: 0,
  /** Equal neighbours are rare. */
  noRuns: 1,
  /** Equal values are rare, or the values are a dictionary's codes or entries already. */
  noDictionary: 2,
  /** A value says nothing about the next. */
  noTrend: 4,
  noDivisor: 8,
  /** Only equality is meaningful, as for the bytes of a bitmap. */
  noMagnitude: 16,
  /** Padding to a whole block costs more than it can save. */
  noBlocks: 32,
  /** The values are differences already, so theirs would be of the second order, which is the last that is tried. */
  areDeltas: 64,
  /** A dictionary of tuples is not worth its estimate. */
  noTuples: 128,
  /** Every value differs from all the others. */
  distinct: 1 | 2,
} as const;

/** A compressed array, with the statistics that the footer holds. It may borrow its input and scratch memory. */
export interface CompressedChunk {
  readonly array: LogicalArray;
  /** Absent values count too. */
  readonly nullCount: number;
  /** The bounds of the values that are not null, for types that have an order. */
  readonly min?: Span;
  readonly max?: Span;
}

/** Schemes call it to compress their children. Every input has at least one row. */
export interface Compressor {
  readonly level: LevelSettings;
  /** Whether the edition has this encoding. */
  allows(encoding: Encoding): boolean;
  /** Whether the level, the edition and the option `schemes` all include this scheme for integers. */
  includes(scheme: SchemeVersion): boolean;
  compress(canonical: CanonicalArray, type: Type, exclusions?: number): CompressedChunk;
  compressPhysical(values: Span, numericKind: NumericKind, exclusions?: number): PhysicalArray;
  /** The cheapest way to encode `input`. The caller has no use for a cost above `maxCost`. */
  selectScheme(input: SchemeInput, maxCost?: number, allowsTransforms?: boolean): SelectedEstimate;
}

/** What a scheme expects an input to cost. */
export interface CostEstimate {
  /** In bytes, with headers and children, and with the decode penalties of the children. */
  readonly cost: number;
  /** Returns undefined if the whole input turns out not to suit the scheme, though its sample did. */
  encode(): PhysicalArray | undefined;
  /** Applies the same schemes to the input of which this one was a sample. */
  encodeFull?(full: SchemeInput): PhysicalArray | undefined;
  /** Applies the same parameters to a page of this input, where finding them again would be slow. */
  encodePage?(page: SchemeInput): PhysicalArray | undefined;
  /** `SchemeExclusions` for the later schemes that cannot beat this estimate. */
  readonly excludes?: number;
}

/** The compressor's choice, which can always be encoded. */
export interface SelectedEstimate extends CostEstimate {
  encode(): PhysicalArray;
  encodeFull(full: SchemeInput): PhysicalArray;
}

interface BaseScheme {
  readonly name: string;
  /** The edition must allow all of these. A scheme that is the only way to store its types lists none. */
  readonly encodings: readonly Encoding[];
  /** The lowest level that tries the scheme. By default, every level does. */
  readonly minLevel?: Level;
}

/** One version of a scheme for physical arrays. These compete by their estimates. */
export interface SchemeVersion extends BaseScheme {
  readonly accepts: 'integers' | 'floats' | 'numbers';
  /** Multiplies the estimate: the price of decoding more slowly than plain bit-unpacking. */
  readonly decodePenalty: number;
  /** `SchemeExclusions`, any of which skips the scheme. */
  readonly excludedBy: number;
  /**
   * `free` is estimated for any input, and `leaf` only if there is something to save. The others are also estimated only
   * near the root, and `transform`, which uses `estimateTransform`, not where it has already lost on a sample.
   */
  readonly estimationKind: 'free' | 'leaf' | 'nested' | 'transform';
  /** May return undefined as soon as the cost is sure to exceed `maxCost`. */
  estimate(input: SchemeInput, maxCost: number): CostEstimate | undefined;
}

/** A scheme for arrays of a logical type. Each applies its own threshold, and the first that accepts an array is used. */
export interface LogicalScheme<Canonical extends CanonicalArray = CanonicalArray, T extends Type = Type>
  extends BaseScheme {
  readonly kinds: readonly T['kind'][];
  readonly excludedBy?: number;
  compress(canonical: Canonical, type: T, compressor: Compressor): CompressedChunk | undefined;
}

/** Up to this many rows, sampling would save less than encoding twice costs. */
const MAX_UNSAMPLED_ROWS = 3 * BLOCK_ROWS;

const BLOCKS_PER_SAMPLE_BLOCK = 16;

/** Physical values that are to be compressed, with their cached statistics and sample. */
export class SchemeInput {
  readonly compressor: Compressor;
  readonly values: Span;
  readonly length: number;
  readonly numericKind: NumericKind;
  readonly exclusions: number;
  /** The number of physical arrays above this one. */
  readonly depth: number;
  /** Once the best estimate is this small, only `free` schemes are estimated. */
  negligibleBytes: number;
  /** Set for a page of a long input, and its children. `encodeFull` then estimates no other scheme. */
  isPage = false;
  private cachedStats: Statistics | undefined = undefined;
  private cachedSample: SchemeInput | undefined = undefined;

  constructor(compressor: Compressor, values: Span, numericKind: NumericKind, exclusions = 0, depth = 0) {
    this.compressor = compressor;
    this.values = values;
    this.length = values.length;
    this.numericKind = numericKind;
    this.exclusions = exclusions;
    this.depth = depth;
    this.negligibleBytes = compressor.level.negligibleBytes;
  }

  get stats(): Statistics {
    this.cachedStats ??= new Statistics(this.values, this.numericKind);
    return this.cachedStats;
  }

  /** A few whole, aligned blocks from across the input; or the input itself, if it is short. */
  get sample(): SchemeInput {
    if (this.length <= MAX_UNSAMPLED_ROWS) return this;
    const { compressor, numericKind, exclusions, depth } = this;
    this.cachedSample ??= new SchemeInput(
      compressor,
      sampleBlocks(this.values, compressor.level.maxSampleBlocks),
      numericKind,
      exclusions,
      depth,
    );
    return this.cachedSample;
  }

  createChild(values: Span, numericKind: NumericKind, exclusions: number): SchemeInput {
    const child = new SchemeInput(this.compressor, values, numericKind, exclusions, this.depth + 1);
    child.negligibleBytes = this.negligibleBytes;
    child.isPage = this.isPage;
    return child;
  }

  compressChild(values: Span, numericKind: NumericKind, exclusions: number): PhysicalArray {
    return this.compressor.selectScheme(this.createChild(values, numericKind, exclusions)).encode();
  }
}

function sampleBlocks(values: Span, maxBlockCount: number): Span {
  const count = Math.min(maxBlockCount, Math.ceil(countBlocks(values.length) / BLOCKS_PER_SAMPLE_BLOCK));
  const getBlock = (index: number): Span => {
    const start = Math.floor(((index + 0.5) / count) * (values.length >>> 10)) * BLOCK_ROWS;
    return values.slice(start, start + BLOCK_ROWS);
  };
  if (count === 1) return getBlock(0);
  const sample = scratch.allocate(values.byteWidth, count * BLOCK_ROWS);
  for (let i = 0; i < count; i++)
    getBlock(i).writeTo(sample.array, sample.byteOffset + i * BLOCK_ROWS * values.byteWidth);
  return sample;
}
