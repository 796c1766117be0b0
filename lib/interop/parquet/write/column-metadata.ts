import { findDistinctValues } from '../../../schemes/text/distinct.ts';
import { type ColumnMetadata, createMetadata } from '../../../types/metadata.ts';
import { getValueType, type Type } from '../../../types/type.ts';
import { EntryKey, INTERVAL_NAMES } from '../../arrow/column-metadata.ts';
import { type ArrowField, TypeId } from '../../arrow/schema.ts';
import { ANNOTATION_KEY } from '../format.ts';
import type { PhysicalValues } from './values.ts';

const DROPPED_KEYS: readonly string[] = [EntryKey.name, EntryKey.nullable, EntryKey.runEnds];

/**
 * Without what would make ARROW:schema disagree with the file: other names and nullability, run-end encoding, an interval
 * that is written as its parts, and the order of a dictionary, unless that is an ordered string field of `tableType`.
 */
export function restrictMetadata(
  metadata: ColumnMetadata | undefined,
  tableType?: Type,
  keepsOrder = false,
): ColumnMetadata | undefined {
  if (!metadata) return undefined;
  const isStringField = (name: string): boolean =>
    tableType?.kind === 'struct' &&
    Object.hasOwn(tableType.fields, name) &&
    getValueType(tableType.fields[name]).kind === 'string';
  const isInterval = metadata.entries.get(ANNOTATION_KEY) === 'INTERVAL';
  const isKept = ([key, value]: [string, string]): boolean =>
    key === EntryKey.type ? isInterval || !INTERVAL_NAMES.includes(value) : !DROPPED_KEYS.includes(key);
  return createMetadata(
    metadata.entries.entries().filter(isKept),
    [...metadata.children].map(([name, child]) => [name, restrictMetadata(child, undefined, isStringField(name))]),
    keepsOrder && metadata.dictionary?.isOrdered ? metadata.dictionary : undefined,
  );
}

/**
 * pyarrow and polars cannot read a dictionary field whose entries overflow its index type. For a field with narrow
 * indices, the result takes the values of each column chunk, and widens the type of `field` once that is necessary.
 */
export function createIndexTypeFitter(field: ArrowField): ((values: PhysicalValues) => void) | undefined {
  const { bitWidth = 32 } = field.type.indices ?? {};
  if (bitWidth >= 32) return undefined;
  let entryCount = 0;
  return (values) => {
    const distinct = values.kind === 'bytes' && values.length > 0 ? findDistinctValues(values) : undefined;
    entryCount += (distinct?.firstRows ?? values).length;
    if (entryCount <= 2 ** (bitWidth - 1)) return;
    Object.assign(field, { type: { ...field.type, indices: { typeId: TypeId.Int, bitWidth: 32, signed: true } } });
  };
}
