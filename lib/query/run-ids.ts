// Keys such as `user-123` are one template around a number, so most rows find their id by that number, with no string.

import { NO_BYTES, type Span } from '../addon/span.ts';
import { BooleanArray } from '../arrays/canonical.ts';
import { findMinMax } from '../arrays/min-max.ts';
import { selectPresent } from '../arrays/nulls.ts';
import { decodeValues } from '../arrays/physical-array.ts';
import { gatherValues } from '../arrays/take.ts';
import type { ArraySlice } from '../compute/take-table.ts';
import { allocateZeroed } from '../encodings/batch-decoder.ts';
import type { TemplateArray } from '../encodings/text/template.ts';
import { compareValues } from '../predicates/compare-values.ts';
import { createIntegerRange } from '../predicates/physical-predicate.ts';
import { NumericKind, numberTypes, viewAsTypedArray } from '../types/numbers.ts';
import { growSpan } from './arrays.ts';
import type { KeyTable } from './key-table.ts';

/** The table has at most this many elements for each row of the slice that made it grow. */
const MAX_SPACING = 32;

export class RunIdCache {
  private readonly table: KeyTable;
  /** The format of the runs in `ids`. */
  private format = '';
  /** For each run, the id of its text, or 0 if no row had it yet. */
  private ids = NO_BYTES;

  constructor(table: KeyTable) {
    this.table = table;
  }

  /** The ids, in scratch memory. Undefined unless each row is one template around a small run. */
  assignIds({ array, start, end }: ArraySlice<TemplateArray>): Span | undefined {
    const onlyStream = array.getOnlyStream();
    if (!onlyStream || onlyStream.runs.byteWidth > 4) return undefined;
    const runs = decodeValues(onlyStream.runs, start, end);
    const maxRun = findMinMax(runs, NumericKind.unsigned).get(1) >>> 0;
    if (maxRun >= Math.max(MAX_SPACING * runs.length, this.ids.length)) return undefined;
    if (onlyStream.format !== this.format) [this.format, this.ids] = [onlyStream.format, allocateZeroed(4, 0)];
    this.ids = growSpan(this.ids, maxRun + 1);
    const ids = gatherValues(this.ids, runs);
    const isNew = new BooleanArray(ids.length, compareValues(ids, createIntegerRange(4, 0n, 0n, 0)));
    const newRuns = selectPresent(isNew, runs);
    if (newRuns.length === 0) return ids;
    this.storeIds(newRuns, this.table.assignIds(array.joinRuns(newRuns)));
    return gatherValues(this.ids, runs);
  }

  private storeIds(runs: Span, newIds: Span): void {
    const [ids, source] = [this.ids, newIds].map((span) => viewAsTypedArray(span, numberTypes.i32));
    for (let i = 0; i < runs.length; i++) ids[runs.get(i)] = source[i];
  }
}
