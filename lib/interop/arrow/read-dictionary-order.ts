import { withScratch } from '../../addon/scratch.ts';
import type { BinaryArray } from '../../arrays/canonical.ts';
import { sumLengths } from '../../arrays/concat.ts';
import { selectRange } from '../../arrays/selection.ts';
import { getDictionaryKeys, toByteRows } from '../../schemes/text/byte-rows.ts';
import { type DictionaryOrder, joinDictionaries } from '../../types/metadata.ts';
import { getPhysicalType } from '../../types/type.ts';
import type { ArrowArray } from './arrays.ts';
import { type FieldContext, ROW_GROUP_OVERFLOW, readValidity, type ValueReader } from './reader.ts';
import { filterSelection } from './selection.ts';

/** The order of a dictionary that is not declared as ordered is kept only while that takes little space. */
const MAX_UNORDERED_ENTRIES = 512;
const MAX_UNORDERED_KEY_BYTES = 6 << 10;

function readKeys(chunk: ArrowArray, reader: ValueReader): string[] {
  const allRows = selectRange(0, chunk.length);
  const values = reader.readValues(chunk, filterSelection(allRows, readValidity(reader, chunk, allRows)));
  return getDictionaryKeys(toByteRows(values) as BinaryArray);
}

function readOrder(
  chunks: readonly ArrowArray[],
  reader: ValueReader,
  isOrdered: boolean,
): DictionaryOrder | undefined {
  if (!isOrdered && sumLengths(chunks) > MAX_UNORDERED_ENTRIES) return undefined;
  const keys = [...new Set(chunks.flatMap((chunk) => withScratch(() => readKeys(chunk, reader))))];
  return isOrdered || sumLengths(keys) <= MAX_UNORDERED_KEY_BYTES ? { keys, isOrdered } : undefined;
}

/**
 * The order on which the `dictionaries` of a field agree, if their values are strings, binaries or numbers. All the
 * dictionaries of a table share the budget of one row group.
 */
export function readDictionaryOrder(
  { field, budget }: FieldContext,
  dictionaries: readonly (readonly ArrowArray[])[],
  reader: ValueReader,
): DictionaryOrder | undefined {
  const { type } = reader;
  if (type.kind !== 'string' && type.kind !== 'binary' && !getPhysicalType(type)) return undefined;
  const isOrdered = field.type.ordered ?? field.type.isOrdered ?? false;
  try {
    let order: DictionaryOrder | undefined = { keys: [], isOrdered };
    for (const chunks of dictionaries) {
      budget.add(sumLengths(chunks));
      order &&= joinDictionaries([order, readOrder(chunks, reader, isOrdered)]);
    }
    return order;
  } catch (thrown) {
    if (thrown === ROW_GROUP_OVERFLOW) return undefined;
    throw thrown;
  }
}
