import type { GroupedRowsArgs } from '../addon/query-kernels.ts';
import type { Span } from '../addon/span.ts';
import type { CanonicalArray } from '../arrays/canonical.ts';
import { getValidity, getValidValues, hasValidity, selectPresent } from '../arrays/nulls.ts';
import type { ArraySlice } from '../compute/take-table.ts';

export interface GroupedValues {
  readonly values: CanonicalArray;
  readonly ids: Span;
}

/** Some rows of one field, with their groups. The aggregates of the field share its decoded values. */
export class FieldRows {
  readonly slice: ArraySlice;
  readonly ids: Span;
  readonly groupCount: number;
  private cachedValid: GroupedValues | undefined = undefined;

  constructor(slice: ArraySlice, ids: Span, groupCount: number) {
    this.slice = slice;
    this.ids = ids;
    this.groupCount = groupCount;
  }

  /** The rows that are neither null nor absent, in scratch memory. */
  get valid(): GroupedValues {
    if (this.cachedValid) return this.cachedValid;
    const { array, start, end } = this.slice;
    let [values, ids] = [array.decode(start, end), this.ids];
    for (; hasValidity(values); values = getValidValues(values)) ids = selectPresent(getValidity(values), ids);
    this.cachedValid = { values, ids };
    return this.cachedValid;
  }

  getKernelArgs(ids: Span): GroupedRowsArgs {
    return [ids.length, this.groupCount, ids.array, ids.byteOffset];
  }
}
