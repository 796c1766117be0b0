// Evaluates a filter for one row group: first from its statistics, and then on its rows.
import { Column } from '../column/column.ts';
import { projectData } from '../column/fields.ts';
import type { RowGroupView } from '../column/view.ts';
import { findMatches, findNulls } from '../compute/compare.ts';
import type { Mask } from '../compute/mask.ts';
import { NEGATED_RESULTS, type PruneResult, pruneChunk, pruneNulls } from '../compute/prune.ts';
import type { ColumnChunk } from '../serde/row-group.ts';
import { allowsMissing } from '../types/type.ts';
import { type FieldFilter, type Filter, listFieldFilters } from './parse-where.ts';

/** The part of a filter that the statistics of a row group do not decide, or else the rows that match. */
export type ResidualFilter = Filter | 'none' | 'all';

function pruneField(rowGroup: RowGroupView, { field, root, predicate }: FieldFilter): PruneResult {
  const { chunk, chunks } = field.projectView(rowGroup);
  // A row group that was written before the field first appeared has no chunk for it.
  const isMissing = chunks.length === 0 || pruneNulls(root.projectView(rowGroup).chunk) === 'all';
  if (typeof predicate !== 'string') return isMissing ? 'none' : pruneChunk(chunk, predicate);
  const nulls = isMissing ? 'all' : allowsMissing(field.type) ? pruneNulls(chunk) : 'none';
  return predicate === 'isNull' ? nulls : NEGATED_RESULTS[nulls];
}

/** It reads only statistics. */
export function pruneRowGroup(rowGroup: RowGroupView, filter: Filter): ResidualFilter {
  if (filter.kind === 'field') {
    const result = pruneField(rowGroup, filter);
    return result === 'some' ? filter : result;
  }
  const absorbing = filter.kind === 'and' ? 'none' : 'all';
  const operands: Filter[] = [];
  for (const operand of filter.operands) {
    const residual = pruneRowGroup(rowGroup, operand);
    if (residual === absorbing) return absorbing;
    if (typeof residual !== 'string') operands.push(residual);
  }
  return operands.length > 0 ? { kind: filter.kind, operands } : NEGATED_RESULTS[absorbing];
}

export const getFilterChunks = (rowGroup: RowGroupView, filter: Filter): ColumnChunk[] =>
  listFieldFilters(filter).flatMap(({ field }) => field.projectView(rowGroup).chunks);

/** Each `and` and `or` of `filter` has an operand, as in a result of `pruneRowGroup`. */
export function evaluateFilter(rows: Column, filter: Filter): Mask {
  if (filter.kind !== 'field') {
    const masks = filter.operands.map((operand) => evaluateFilter(rows, operand));
    return masks.reduce((combined, mask) => combined[filter.kind](mask));
  }
  const { field, predicate } = filter;
  const { slices } = projectData(Column.getData(rows), field);
  if (typeof predicate !== 'string') return findMatches(field.type, slices, predicate);
  const nulls = findNulls(field.type, slices);
  return predicate === 'isNull' ? nulls : nulls.not();
}
