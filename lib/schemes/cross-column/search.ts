// Encodes fields of a row group again, each against others, where that makes them smaller.

import { withScratch } from '../../addon/scratch.ts';
import type { PhysicalArray } from '../../arrays/physical-array.ts';
import { copyPhysicalArray } from '../../encodings/copy.ts';
import { hasKeys } from '../../encodings/cross-column/keys.ts';
import { mapping } from '../../encodings/cross-column/mapping.ts';
import { Reference } from '../../encodings/cross-column/reference.ts';
import type { LogicalArray } from '../../encodings/logical-array.ts';
import type { Compressor } from '../compressor.ts';
import { type Candidate, CandidateFinder } from './candidates.ts';
import { ReferenceGraph } from './reference-graph.ts';
import { SEARCH_SETTINGS, type SearchSettings } from './settings.ts';
import { FieldTargets, type Target } from './targets.ts';

/** A field that depends on others. */
export interface DependentField {
  readonly array: LogicalArray;
  readonly referenceIndices: readonly number[];
}

/** This many of the first possible references are tried for every field, since keys tend to lead a record. */
const LEADING_REFERENCE_COUNT = 8;

export const searchesReferences = (compressor: Compressor, rowCount: number): boolean =>
  rowCount >= (SEARCH_SETTINGS[compressor.level.name]?.minRowCount ?? Infinity) && compressor.allows(mapping);

class ReferenceSearch {
  private readonly compressor: Compressor;
  private readonly settings: SearchSettings;
  private readonly arrays: readonly LogicalArray[];
  private readonly fields: readonly FieldTargets[];
  private readonly graph = new ReferenceGraph();

  constructor(compressor: Compressor, arrays: readonly LogicalArray[]) {
    this.compressor = compressor;
    this.settings = SEARCH_SETTINGS[compressor.level.name] as SearchSettings;
    this.arrays = arrays;
    this.fields = arrays.map((array, index) => new FieldTargets(index, array));
  }

  run(): (DependentField | undefined)[] {
    const { fields, settings } = this;
    const usable = [...fields.keys()].filter((index) => this.isUsableReference(index));
    for (let start = 0; start < fields.length; start += settings.blockFieldCount) {
      const end = start + settings.blockFieldCount;
      const referenceIndices = usable.filter(
        (index, order) => order < LEADING_REFERENCE_COUNT || (index >= start && index < end),
      );
      if (referenceIndices.length > 0) withScratch(() => this.searchBlock(fields.slice(start, end), referenceIndices));
    }
    return fields.map(({ rebuild }, index) => {
      const referenceIndices = this.graph.getReferences(index);
      return referenceIndices.length > 0 ? { array: rebuild(), referenceIndices } : undefined;
    });
  }

  /** A field that is mostly absent says little about the others. */
  private isUsableReference(index: number): boolean {
    const array = this.arrays[index];
    return hasKeys(array) && 2 * this.getValueTarget(index).length >= array.length;
  }

  private getValueTarget(index: number): Target {
    return this.fields[index].targets.at(-1) as Target;
  }

  /** Greedily, from the largest estimated saving. */
  private searchBlock(block: readonly FieldTargets[], referenceIndices: readonly number[]): void {
    const { arrays, settings, graph } = this;
    const finder = new CandidateFinder(this.compressor, settings, arrays[0].length);
    for (const index of referenceIndices)
      finder.addReference({ index, name: '', array: arrays[index] }, this.getValueTarget(index));
    const candidates = finder.findCandidates(block.flatMap(({ targets }) => targets));
    const trialCounts = new Map<Target, number>();
    for (const candidate of candidates.sort((a, b) => b.saving - a.saving)) {
      const { target, field } = candidate;
      const trialCount = trialCounts.get(target) ?? 0;
      if (target.replacement || trialCount === settings.trialsPerTarget) continue;
      if (!graph.allowsEdge(target.fieldIndex, field.index)) continue;
      trialCounts.set(target, trialCount + 1);
      target.replacement = withScratch(() => this.encodeCandidate(candidate, finder.getMinSaving(target)));
      if (target.replacement) graph.addEdge(target.fieldIndex, field.index);
    }
  }

  private encodeCandidate({ target, method, field }: Candidate, minSaving: number): PhysicalArray | undefined {
    const reference = new Reference(
      field,
      target.parents.map(({ present }) => present),
      target.length,
    );
    const array = method.encode(target, reference, this.compressor);
    return array && array.byteLength <= target.byteLength - minSaving ? copyPhysicalArray(array) : undefined;
  }
}

/**
 * `arrays` are the compressed fields of a row group for which `searchesReferences` holds. The result has an element for
 * each, which is undefined if the field is best left as it is.
 */
export const findDependentFields = (
  compressor: Compressor,
  arrays: readonly LogicalArray[],
): (DependentField | undefined)[] => new ReferenceSearch(compressor, arrays).run();
