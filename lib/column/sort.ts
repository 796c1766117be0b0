import { formatValue } from '#platform';
import { createKeyTable } from '../query/row-ids.ts';
import { sortRows } from '../query/sort.ts';
import { checkMaxBytes, type SizeLimitOptions } from '../types/max-bytes.ts';
import { readOptions } from '../types/options.ts';
import type { Type } from '../types/type.ts';
import { type ColumnData, deriveData } from './column-data.ts';
import { resolveColumnLimit } from './decoded-size.ts';
import { describeField, type FieldPath, type Projection, projectData, projectPath } from './fields.ts';
import { checkRowIndex } from './options.ts';
import { countRows } from './slices.ts';
import { takeSlices } from './take.ts';
import { type ColumnSortKey, findTopRows } from './top-rows.ts';

export interface SortOptions extends SizeLimitOptions {
  /** For the keys that do not say. */
  descending?: boolean;
  /** Only the first rows, which is far faster than sorting all. */
  limit?: number;
}

/** An Array as `field` is a nested path. */
export type SortKeyOf<Name = string> =
  Name | { readonly field: Name | readonly string[]; readonly descending?: boolean };

export const SORT_OPTION_NAMES = ['descending', 'limit', 'maxBytes'] as const;

/** Below this share of the rows, selecting the first ones is faster than sorting all. */
const MAX_TOP_SHARE = 1 / 16;

function checkDescending(descending: unknown): boolean {
  if (typeof descending === 'boolean') return descending;
  throw new TypeError(`descending is ${formatValue(descending)}, expected a boolean`);
}

/** Validates the keys of `sortBy` for rows of `type`. */
export function parseSortKeys(
  type: Type,
  keys: SortKeyOf | readonly SortKeyOf[],
  isDescendingByDefault = false,
): { field: Projection; isDescending: boolean }[] {
  return [keys].flat().map((key) => {
    const { field: path, descending = isDescendingByDefault } =
      typeof key === 'string'
        ? { field: key, descending: undefined }
        : readOptions('a key of sortBy', key ?? null, ['field', 'descending']);
    const field = projectPath(type, path as FieldPath);
    createKeyTable(field.type, describeField(path as FieldPath));
    return { field, isDescending: checkDescending(descending) };
  });
}

function findSortedRows(data: ColumnData, keys: readonly ColumnSortKey[], options: SortOptions): ArrayLike<number> {
  const rowCount = countRows(data.slices);
  const { limit = rowCount } = options;
  if (limit !== Infinity) checkRowIndex('limit', limit, Number.MAX_SAFE_INTEGER);
  const maxBytes = resolveColumnLimit(data, options.maxBytes);
  if (limit === 0) return [];
  if (keys.length > 0 && limit < MAX_TOP_SHARE * rowCount) {
    checkMaxBytes(8 * limit, maxBytes);
    return findTopRows(keys, limit);
  }
  return sortRows(keys, rowCount, maxBytes).subarray(0, limit);
}

/** Without `keys`, the rows are sorted by their own values. */
export function sortData(
  data: ColumnData,
  keys: SortKeyOf | readonly SortKeyOf[] | undefined,
  options: SortOptions,
): ColumnData {
  const {
    slices,
    descriptor: { type },
  } = data;
  const isDescending = checkDescending(options.descending ?? false);
  if (keys === undefined) createKeyTable(type, 'A column to sort');
  const sortKeys =
    keys === undefined
      ? [{ type, slices, isDescending }]
      : parseSortKeys(type, keys, isDescending).map((key) => ({
          type: key.field.type,
          slices: projectData(data, key.field).slices,
          isDescending: key.isDescending,
        }));
  return deriveData(data, takeSlices(slices, findSortedRows(data, sortKeys, options)));
}
