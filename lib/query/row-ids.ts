// Between the rows of encoded arrays and the ids of a key table.

import { scratch } from '../addon/scratch.ts';
import type { Span } from '../addon/span.ts';
import { BooleanArray, type CanonicalArray, CanonicalOptionsArray } from '../arrays/canonical.ts';
import { createEmptyArray } from '../arrays/empty.ts';
import { fillNulls, getValidity, getValidValues, hasValidity, selectPresent } from '../arrays/nulls.ts';
import { decodeValues, type PhysicalArray, PrimitiveArray } from '../arrays/physical-array.ts';
import { gatherValues } from '../arrays/take.ts';
import type { ArraySlice } from '../compute/take-table.ts';
import { expandPresent } from '../encodings/cross-column/keys.ts';
import { MappingArray } from '../encodings/cross-column/mapping.ts';
import { DictionaryArray } from '../encodings/dictionary.ts';
import { MaskedArray } from '../encodings/masked.ts';
import { OptionsArray } from '../encodings/nested/options.ts';
import { NumericArray } from '../encodings/numeric.ts';
import { RunEndArray } from '../encodings/run-end.ts';
import { TextDictionaryArray } from '../encodings/text/dictionary.ts';
import { TemplateArray } from '../encodings/text/template.ts';
import { compareValues } from '../predicates/compare-values.ts';
import { createIntegerRange } from '../predicates/physical-predicate.ts';
import { getStorageType, type Type, t } from '../types/type.ts';
import { allowsMissing, getChildTypes, getPhysicalType, getValueType } from '../types/type-parts.ts';
import type { KeyTable } from './key-table.ts';
import { BooleanKeyTable, NumberKeyTable } from './number-keys.ts';
import { TextKeyTable } from './text-keys.ts';
import { CompositeKeyTable } from './tuple-keys.ts';

/** `role` is the subject of the error for a type whose values have no order. */
export function createKeyTable(columnType: Type, role: string): KeyTable {
  const type = getValueType(columnType);
  const physicalType = getPhysicalType(type);
  if (physicalType) return new NumberKeyTable(physicalType);
  if (type.kind === 'bool' || type.kind === 'never') return new BooleanKeyTable();
  if (type.kind === 'string' || type.kind === 'binary') return new TextKeyTable(type.kind === 'string');
  const storageType = getStorageType(type);
  if (storageType === type) throw new TypeError(`${role} has the type ${columnType.name}, expected one with an order`);
  const tables = getChildTypes(storageType).map((field) => createKeyTable(field, role));
  return new CompositeKeyTable(tables, type.kind === 'decimal');
}

/** Gives the next of `ids` to each row whose bit is set, and 0 to the others. */
function expandIds(present: BooleanArray, ids: Span): Span {
  const out = expandPresent(present, ids);
  fillNulls(present, 4, out.array, out.byteOffset);
  return out;
}

function assignCanonicalIds(table: KeyTable, array: CanonicalArray): Span {
  if (array.length === 0) return scratch.allocate(4, 0);
  if (!hasValidity(array)) return table.assignIds(array);
  return expandIds(getValidity(array), assignCanonicalIds(table, getValidValues(array)));
}

function assignPhysicalIds(table: KeyTable, { array: stored, start, end }: ArraySlice<PhysicalArray>): Span {
  const array = (stored instanceof MappingArray && stored.toDictionary()) || stored;
  const assignAll = (child: PhysicalArray): Span =>
    assignPhysicalIds(table, { array: child, start: 0, end: child.length });
  if (array instanceof DictionaryArray && array.entries.array.length <= end - start)
    return gatherValues(assignAll(array.entries.array), decodeValues(array.codes, start, end));
  if (array instanceof RunEndArray && array.values.array.length <= end - start) {
    const runIds = new PrimitiveArray(assignAll(array.values.array));
    return decodeValues(new RunEndArray(array.length, array.ends.array, runIds), start, end);
  }
  return table.assignIds(array.decode(start, end));
}

/** The id of each row, in scratch memory. Each entry of a dictionary and each run is looked up once. */
export function assignRowIds(table: KeyTable, { array, start, end }: ArraySlice): Span {
  if (start === end) return scratch.allocate(4, 0);
  if (array instanceof NumericArray) return assignPhysicalIds(table, { array: array.physical, start, end });
  if (array instanceof TextDictionaryArray && array.entries.length <= end - start) {
    const entryIds = table.assignIds(array.entries.decode(0, array.entries.length));
    return gatherValues(entryIds, decodeValues(array.codes, start, end));
  }
  if (array instanceof TemplateArray && table instanceof TextKeyTable)
    return table.runIds.assignIds({ array, start, end }) ?? table.assignIds(array.decode(start, end));
  if (array instanceof MaskedArray) {
    const ids = assignRowIds(table, { array: array.values, start, end });
    fillNulls(array.validity.decode(start, end), 4, ids.array, ids.byteOffset);
    return ids;
  }
  if (!(array instanceof OptionsArray)) return assignCanonicalIds(table, array.decode(start, end));
  const values = { array: array.values, start: array.ranks.rank(start), end: array.ranks.rank(end) };
  return expandIds(array.present.decode(start, end), assignRowIds(table, values));
}

/** The type of a key or an aggregate in a result, where an absent value is null too. */
export const getResultType = (type: Type, isNullable = allowsMissing(type)): Type =>
  isNullable ? t.nullable(getValueType(type)) : getValueType(type);

/** A set bit for each id that is not 0, in scratch memory. */
export const findNonNullIds = (ids: Span): BooleanArray =>
  new BooleanArray(ids.length, compareValues(ids, createIntegerRange(4, 0n, 0n, 1)));

/** The values of `ids` as an array of `type`, a result type. */
export function takeKeys(table: KeyTable, ids: Span, type: Type): CanonicalArray {
  if (type.kind !== 'nullable') return table.takeValues(ids);
  const present = findNonNullIds(ids);
  const validIds = selectPresent(present, ids);
  return new CanonicalOptionsArray(present, validIds.length > 0 ? table.takeValues(validIds) : createEmptyArray(type));
}
