import type { BinaryArray, CanonicalArray } from '../../arrays/canonical.ts';
import { getValidity, getValidValues } from '../../arrays/nulls.ts';
import { getValueIndices, getVariantIndices } from '../../arrays/take.ts';
import { getDictionaryKeys, toByteRows } from '../../schemes/text/byte-rows.ts';
import { findDistinctValues } from '../../schemes/text/distinct.ts';
import { getBit } from '../../types/bitmaps.ts';
import { numberTypes, viewAsTypedArray } from '../../types/numbers.ts';

/** As `getRowKeys`, but no key is a prefix of another, so that keys can be joined. */
function getDelimitedKeys(array: CanonicalArray): string[] {
  const createKeys = (getKey: (row: number) => string): string[] =>
    Array.from({ length: array.length }, (_, row) => getKey(row));
  switch (array.kind) {
    case 'numbers':
    case 'bytes':
      return getDictionaryKeys(toByteRows(array) as BinaryArray).map((key) => `${key.length}:${key}`);
    case 'bits':
      return createKeys((row) => `${getBit(array.bits, row)}`);
    case 'masked':
    case 'options': {
      const [keys, indices] = [getDelimitedKeys(getValidValues(array)), getValueIndices(getValidity(array))];
      return createKeys((row) => (indices[row] < 0 ? '!' : `?${keys[indices[row]]}`));
    }
    case 'struct': {
      const fields = array.fields.map(getDelimitedKeys);
      return createKeys((row) => `(${fields.map((keys) => keys[row])})`);
    }
    case 'list': {
      const [keys, { offsets }] = [getDelimitedKeys(array.items), array];
      return createKeys(
        (row) => `${offsets.get(row + 1) - offsets.get(row)}(${keys.slice(offsets.get(row), offsets.get(row + 1))})`,
      );
    }
    case 'variants': {
      const [variants, indices] = [array.variants.map(getDelimitedKeys), getVariantIndices(array)];
      return createKeys((row) => `${array.tags.get(row)}:${variants[array.tags.get(row)][indices[row]]}`);
    }
  }
}

/** A string for each row, which two rows share exactly if they have the same value. */
export function getRowKeys(array: CanonicalArray): string[] {
  const rows = toByteRows(array);
  return rows ? getDictionaryKeys(rows) : getDelimitedKeys(array);
}

export interface DistinctRows {
  /** A code for each row, in order of first occurrence. */
  readonly codes: Int32Array;
  /** The row in which each code first occurs. */
  readonly firstRows: Int32Array;
}

/** The result is in scratch memory. */
export function findDistinctRows(array: CanonicalArray): DistinctRows {
  const rows = array.length > 0 ? toByteRows(array) : undefined;
  const distinct = rows && findDistinctValues(rows);
  if (distinct) {
    const [codes, firstRows] = [distinct.codes, distinct.firstRows].map((span) =>
      viewAsTypedArray(span, numberTypes.i32),
    );
    return { codes, firstRows };
  }
  const codeByKey = new Map<string, number>();
  const firstRows: number[] = [];
  const getCode = (key: string, row: number): number =>
    codeByKey.getOrInsertComputed(key, () => firstRows.push(row) - 1);
  return { codes: Int32Array.from(getRowKeys(array), getCode), firstRows: Int32Array.from(firstRows) };
}
