import type { Span } from '../addon/span.ts';
import type { Encoding } from '../arrays/array.ts';
import type { CanonicalArray } from '../arrays/canonical.ts';
import { type PhysicalArray, PrimitiveArray } from '../arrays/physical-array.ts';
import { ConstantArray } from '../encodings/constant.ts';
import { NumericKind } from '../types/numbers.ts';
import type { Type } from '../types/type.ts';
import {
  type CompressedChunk,
  type Compressor,
  type LogicalScheme,
  SchemeExclusions,
  SchemeInput,
  type SchemeVersion,
  type SelectedEstimate,
} from './compressor.ts';
import { isAtLeast, LEVELS, type Level, type LevelSettings } from './levels.ts';
import { SchemeSelector } from './scheme-selector.ts';

/** Patches of patches end here. */
const MAX_DEPTH = 7;

const createExactEstimate = (array: PhysicalArray): SelectedEstimate => ({
  cost: array.byteLength,
  encode: () => array,
  encodeFull: (full) => full.compressor.selectScheme(full).encode(),
});

/** Chooses a tree of encodings: a scheme encodes an array, and its children are compressed in turn. */
export class CascadingCompressor implements Compressor {
  readonly level: LevelSettings;
  private readonly allowedIds: ReadonlySet<string>;
  private readonly integerSchemes: SchemeVersion[] = [];
  private readonly floatSchemes: SchemeVersion[] = [];
  private readonly schemesByKind = new Map<Type['kind'], LogicalScheme[]>();

  /** Schemes are tried in the given order. Raw and constant arrays need no scheme. */
  constructor(schemes: readonly (SchemeVersion | LogicalScheme)[], allowedIds: ReadonlySet<string>, level: Level) {
    this.level = LEVELS[level];
    this.allowedIds = allowedIds;
    for (const scheme of schemes) {
      if (!isAtLeast(level, scheme.minLevel ?? 'fast') || !scheme.encodings.every((encoding) => this.allows(encoding)))
        continue;
      if ('kinds' in scheme) {
        for (const kind of scheme.kinds)
          this.schemesByKind.set(kind, [...(this.schemesByKind.get(kind) ?? []), scheme]);
      } else {
        if (scheme.accepts !== 'floats') this.integerSchemes.push(scheme);
        if (scheme.accepts !== 'integers') this.floatSchemes.push(scheme);
      }
    }
  }

  allows(encoding: Encoding): boolean {
    return this.allowedIds.has(encoding.id);
  }

  includes({ name }: SchemeVersion): boolean {
    return this.integerSchemes.some((scheme) => scheme.name === name);
  }

  compress(canonical: CanonicalArray, type: Type, exclusions: number = SchemeExclusions.none): CompressedChunk {
    for (const scheme of this.schemesByKind.get(type.kind) ?? []) {
      const chunk = exclusions & (scheme.excludedBy ?? 0) ? undefined : scheme.compress(canonical, type, this);
      if (chunk) return chunk;
    }
    throw new TypeError(`No scheme compresses ${type.name}`);
  }

  compressPhysical(values: Span, numericKind: NumericKind, exclusions?: number): PhysicalArray {
    return this.selectScheme(new SchemeInput(this, values, numericKind, exclusions)).encode();
  }

  selectScheme(input: SchemeInput, maxCost = Infinity, allowsTransforms = true): SelectedEstimate {
    const { values, depth } = input;
    if (depth >= MAX_DEPTH || (depth > 0 && values.byteLength <= this.level.negligibleBytes / 2)) {
      return createExactEstimate(new PrimitiveArray(values));
    }
    if (input.stats.runCount === 1) return createExactEstimate(new ConstantArray(input.stats.min, input.length));
    const selector = new SchemeSelector(input);
    let { exclusions } = input;
    for (const scheme of input.numericKind === NumericKind.float ? this.floatSchemes : this.integerSchemes) {
      const { estimationKind } = scheme;
      if (exclusions & scheme.excludedBy || (estimationKind === 'transform' && !allowsTransforms)) continue;
      if (estimationKind !== 'free' && selector.cost <= input.negligibleBytes) continue;
      if (estimationKind !== 'free' && estimationKind !== 'leaf' && depth >= this.level.maxNestedDepth) continue;
      const { decodeCostWeight } = this.level;
      const decodePenalty = decodeCostWeight * scheme.decodePenalty + (1 - decodeCostWeight);
      const estimate = scheme.estimate(input, Math.min(maxCost, selector.cost) / decodePenalty);
      if (!estimate) continue;
      selector.addEstimate(estimate, estimate.cost * decodePenalty, scheme);
      exclusions |= estimate.excludes ?? 0;
    }
    return selector;
  }
}
