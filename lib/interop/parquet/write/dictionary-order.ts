// Arrow's readers take the order of a field's categories from its dictionary pages.
import type { BinaryArray } from '../../../arrays/canonical.ts';
import { getDictionaryKeys } from '../../../schemes/text/byte-rows.ts';
import type { DictionaryOrder } from '../../../types/metadata.ts';
import type { ArrowField } from '../../arrow/schema.ts';

/** Takes the distinct values of each column chunk, and returns their indices in the order of the categories. */
export type SortEntries = (entries: BinaryArray | undefined) => Int32Array | undefined;

/**
 * Readers append the values that the first dictionary page lacks. So `field` is no longer marked as ordered once a
 * column chunk has such a value, one that `order` lacks, or no dictionary.
 */
export function createEntrySorter(field: ArrowField, order: DictionaryOrder): SortEntries {
  const rankByKey = new Map(order.keys.map((key, rank) => [key, rank]));
  let firstRanks: Set<number> | undefined;
  return (entries) => {
    const ranks = entries && getDictionaryKeys(entries).map((key) => rankByKey.get(key) ?? -1);
    firstRanks ??= new Set(ranks);
    if (ranks?.every((rank) => rank >= 0 && firstRanks?.has(rank)))
      return Int32Array.from(ranks.keys()).sort((a, b) => ranks[a] - ranks[b]);
    Object.assign(field, { type: { ...field.type, ordered: false } });
    return undefined;
  };
}
