import { withScratch } from '../addon/scratch.ts';
import { Span } from '../addon/span.ts';
import { BooleanArray, type CanonicalArray, CanonicalOptionsArray } from '../arrays/canonical.ts';
import { createEmptyArray } from '../arrays/empty.ts';
import { allocateIndices } from '../arrays/selection.ts';
import { toOwnedArray } from '../compute/filter.ts';
import type { LogicalArray } from '../encodings/logical-array.ts';
import { allocateBitmap, writeBits } from '../types/bitmaps.ts';
import type { Type } from '../types/type.ts';
import { allowsMissing } from '../types/type-parts.ts';
import { GroupCells } from './accumulators.ts';
import {
  type Aggregate,
  type AggregateName,
  createCount,
  createFieldAggregate,
  type FieldAccumulators,
} from './aggregates.ts';
import { FieldRows } from './field-rows.ts';
import type { KeyTable } from './key-table.ts';
import { assignRowIds, getResultType, takeKeys } from './row-ids.ts';
import { TupleIds } from './tuple-keys.ts';

export interface KeyInput {
  readonly type: Type;
  readonly table: KeyTable;
}

export interface AggregateRequest {
  readonly name: AggregateName;
  /** Undefined for the count of rows. */
  readonly field: FieldAccumulators | undefined;
  readonly fraction: number;
}

/** Groups rows by some keys, and aggregates some fields. Its memory follows the groups, and not the rows. */
export class Aggregation {
  /** Those of the keys, and then those of the aggregates. */
  readonly resultTypes: readonly Type[];
  private readonly groups: TupleIds;
  private readonly fields: readonly FieldAccumulators[];
  private readonly aggregates: readonly Aggregate[];
  private readonly rowCounts: GroupCells;
  /** False if the accumulator of a field without nulls counts the rows anyway. */
  private readonly countsRows: boolean;

  constructor(keys: readonly KeyInput[], fields: readonly FieldAccumulators[], requests: readonly AggregateRequest[]) {
    this.groups = new TupleIds(keys.map(({ table }) => table));
    this.fields = fields;
    const aggregates = requests.map(
      ({ name, field, fraction }) => field && createFieldAggregate(name, field, fraction),
    );
    const isNullable = requests.map(({ field }) => keys.length === 0 || (!!field && allowsMissing(field.type)));
    const sharedCounts = aggregates.find((aggregate, i) => aggregate?.cells && !isNullable[i])?.cells;
    this.countsRows = !sharedCounts;
    this.rowCounts = sharedCounts ?? new GroupCells();
    this.aggregates = aggregates.map((aggregate) => aggregate ?? createCount(this.rowCounts));
    this.resultTypes = [
      ...keys.map(({ type }) => getResultType(type)),
      ...this.aggregates.map(({ type, cells }, i) => getResultType(type, !!cells && isNullable[i])),
    ];
  }

  /** The canonical size of the groups, and of the values that are kept. */
  get byteLength(): number {
    const { groups, aggregates, fields } = this;
    let byteLength = groups.byteLength + 8 * groups.size * aggregates.length;
    for (const { byName } of fields)
      for (const accumulator of byName.values()) byteLength += accumulator.byteLength ?? 0;
    return byteLength;
  }

  /** Adds rows `[start, end)` of the arrays of the keys and of the fields. */
  addRows(keyArrays: readonly LogicalArray[], fieldArrays: readonly LogicalArray[], start: number, end: number): void {
    const { groups } = this;
    withScratch(() => {
      const assignKeyIds = (i: number): Span => assignRowIds(groups.tables[i], { array: keyArrays[i], start, end });
      const ids =
        keyArrays.length > 0 ? groups.combineIds(assignKeyIds) : Span.of(allocateIndices(end - start).fill(0));
      if (this.countsRows) this.rowCounts.countIds(ids, groups.size);
      for (const [i, { byName }] of this.fields.entries()) {
        const rows = new FieldRows({ array: fieldArrays[i], start, end }, ids, groups.size);
        withScratch(() => byName.forEach((accumulator) => void accumulator.add(rows)));
      }
    });
  }

  /** The groups that have rows, in ascending order of their keys. Without keys there is always one. */
  listGroups(): Int32Array {
    const groups = withScratch(() => this.groups.sortIds());
    if (this.groups.tables.length === 0) return groups;
    const flags = this.rowCounts.findCounted();
    let length = 0;
    for (let i = 0; i < groups.length; i++) if (flags[groups[i]] === 1) groups[length++] = groups[i];
    return groups.subarray(0, length);
  }

  /** An array of each result type, for at least one of the groups. */
  readResults(groups: Int32Array): LogicalArray[] {
    const { resultTypes, aggregates } = this;
    const { tables } = this.groups;
    return withScratch(() => {
      const keyIds = this.groups.splitIds(Span.of(groups));
      const readResult = (type: Type, i: number): CanonicalArray =>
        i < tables.length
          ? takeKeys(tables[i], keyIds[i], type)
          : readAggregate(aggregates[i - tables.length], groups, type);
      return resultTypes.map((type, i) => withScratch(() => toOwnedArray(readResult(type, i), type)));
    });
  }
}

function readAggregate({ cells, read }: Aggregate, groups: Int32Array, type: Type): CanonicalArray {
  if (!cells || type.kind !== 'nullable') return read(groups);
  const present = new BooleanArray(groups.length, allocateBitmap(groups.length));
  writeBits(present.bits, groups.length, (i) => cells.getCount(groups[i]) > 0);
  const counted = groups.filter((group) => cells.getCount(group) > 0);
  return new CanonicalOptionsArray(present, counted.length > 0 ? read(counted) : createEmptyArray(type));
}
