// The dictionaries in a column's metadata come from all the rows of its source. A file lists only the values that it holds.
import { withScratch } from '../addon/scratch.ts';
import { BinaryArray, type CanonicalArray } from '../arrays/canonical.ts';
import { getValidValues, hasValidity } from '../arrays/nulls.ts';
import { getDictionaryKeys, toByteRows } from '../schemes/text/byte-rows.ts';
import { findDistinctValues } from '../schemes/text/distinct.ts';
import { type ColumnMetadata, createMetadata, type DictionaryOrder, getMetadataChildren } from '../types/metadata.ts';
import type { Type } from '../types/type.ts';
import { getValueType } from '../types/type-parts.ts';

const FIRST_BATCH_ROWS = 4096;

const containsDictionary = ({ dictionary, children }: ColumnMetadata): boolean =>
  dictionary !== undefined || children.values().some(containsDictionary);

function getChildArrays(array: CanonicalArray): readonly CanonicalArray[] {
  if (array.kind === 'list') return [array.items];
  return array.kind === 'struct' ? array.fields : array.kind === 'variants' ? array.variants : [];
}

/** Finds which of the listed values occur, at one node of the metadata and below it. */
export class DictionaryUsage {
  private readonly children = new Map<string, DictionaryUsage>();
  /** In order of first occurrence. */
  private readonly usedKeys = new Set<string>();
  private readonly unusedKeys = new Set<string>();
  private listedKeys: readonly string[] = [];

  addArray(array: CanonicalArray, type: Type, metadata: ColumnMetadata): void {
    if (metadata.dictionary) this.listKeys(metadata.dictionary.keys);
    if (this.unusedKeys.size === 0 && !metadata.children.values().some(containsDictionary)) return;
    withScratch(() => {
      let values = array;
      while (hasValidity(values)) values = getValidValues(values);
      const rows = this.unusedKeys.size > 0 ? toByteRows(values) : undefined;
      if (rows) this.addRows(rows);
      const { names, types } = getMetadataChildren(getValueType(type));
      for (const [index, child] of getChildArrays(values).entries()) {
        const childMetadata = metadata.children.get(names[index]);
        if (childMetadata) this.getChild(names[index]).addArray(child, types[index], childMetadata);
      }
    });
  }

  /** `metadata` without the values that no added array has, and without dictionaries of more than `maxKeyCount`. */
  removeUnused({ entries, children, dictionary }: ColumnMetadata, maxKeyCount: number): ColumnMetadata | undefined {
    return createMetadata(
      entries,
      [...children].map(([name, child]) => [name, this.getChild(name).removeUnused(child, maxKeyCount)]),
      dictionary && this.usedKeys.size <= maxKeyCount ? this.filterDictionary(dictionary) : undefined,
    );
  }

  /** An exporter lists values in order of first occurrence by default, so that order is stored only if it has a meaning. */
  private filterDictionary({ keys: listedKeys, isOrdered }: DictionaryOrder): DictionaryOrder | undefined {
    const keys = listedKeys.filter((key) => this.usedKeys.has(key));
    const isDefaultOrder = this.usedKeys.values().every((key, index) => key === keys[index]);
    return isDefaultOrder && !isOrdered ? undefined : { keys, isOrdered };
  }

  private listKeys(keys: readonly string[]): void {
    if (keys === this.listedKeys) return;
    this.listedKeys = keys;
    for (const key of keys) if (!this.usedKeys.has(key)) this.unusedKeys.add(key);
  }

  /** The first few rows usually have every value, so each batch is four times as long as the one before. */
  private addRows({ length, offsets, data }: BinaryArray): void {
    for (let start = 0, end = FIRST_BATCH_ROWS; start < length && this.unusedKeys.size > 0; start = end, end *= 4) {
      const rows = new BinaryArray(offsets.slice(start, Math.min(end, length) + 1), data);
      const firstRows = findDistinctValues(rows)?.firstRows;
      for (const key of getDictionaryKeys(firstRows ? rows.take({ indices: firstRows }) : rows))
        if (this.unusedKeys.delete(key)) this.usedKeys.add(key);
    }
  }

  private getChild(name: string): DictionaryUsage {
    return this.children.getOrInsertComputed(name, () => new DictionaryUsage());
  }
}
