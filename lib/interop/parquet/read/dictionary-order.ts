import { getDictionaryKeys } from '../../../schemes/text/byte-rows.ts';
import { type ColumnMetadata, createMetadata } from '../../../types/metadata.ts';
import type { ColumnChunk } from './column-chunk.ts';
import type { ParquetField } from './schema.ts';

function addOrder(metadata: ColumnMetadata, { runs: [run] }: ColumnChunk): ColumnMetadata {
  if (!metadata.dictionary?.isOrdered || !run?.indices || run.entries.kind !== 'bytes') return metadata;
  return { ...metadata, dictionary: { keys: [...new Set(getDictionaryKeys(run.entries))], isOrdered: true } };
}

/** Gives each ordered dictionary among the fields of `table` the order of its page in `chunks`, the first row group. */
export function addDictionaryOrders(
  metadata: ColumnMetadata | undefined,
  table: ParquetField,
  chunks: readonly ColumnChunk[],
): ColumnMetadata | undefined {
  if (!metadata) return undefined;
  const children = new Map(metadata.children);
  for (const { arrowField, leaf, chunkIndex } of table.children) {
    const child = children.get(arrowField.name as string);
    if (leaf && child) children.set(arrowField.name as string, addOrder(child, chunks[chunkIndex]));
  }
  return createMetadata(metadata.entries, [...children], metadata.dictionary);
}
