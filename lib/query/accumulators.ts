// The state of each kind of aggregate, for all groups. `add` may allocate scratch memory.

import { toBufferArgs } from '../addon/cross-column-kernels.ts';
import type { BufferArgs } from '../addon/memory-kernels.ts';
import type { Flag } from '../addon/numeric-kernels.ts';
import { queryKernels } from '../addon/query-kernels.ts';
import { scratch } from '../addon/scratch.ts';
import { Span } from '../addon/span.ts';
import { BooleanArray } from '../arrays/canonical.ts';
import { selectPresent } from '../arrays/nulls.ts';
import { PrimitiveArray } from '../arrays/physical-array.ts';
import { widenFloats } from '../arrays/sum-accumulator.ts';
import { gatherValues } from '../arrays/take.ts';
import { toOwnedArray } from '../compute/filter.ts';
import type { Extreme } from '../compute/min-max.ts';
import { allocateZeroed } from '../encodings/batch-decoder.ts';
import { unpackFlags } from '../encodings/cross-column/keys.ts';
import { IS_VALID } from '../predicates/compiled-predicate.ts';
import { createKeyGetter } from '../predicates/keys.ts';
import { allocateBitmap } from '../types/bitmaps.ts';
import { type NumberType, numberTypes, viewAsTypedArray } from '../types/numbers.ts';
import type { Type } from '../types/type.ts';
import { growSpan, invertPermutation } from './arrays.ts';
import type { FieldRows } from './field-rows.ts';
import { WordTable } from './hash-tables.ts';
import type { KeyTable } from './key-table.ts';
import { assignRowIds, createKeyTable, findNonNullIds } from './row-ids.ts';
import { decodeWords, encodeWords, pairIds } from './sort-words.ts';
import { splitWords } from './tuple-keys.ts';

export interface Accumulator {
  add(rows: FieldRows): void;
  /** The canonical size of what it keeps beyond a few numbers for each group. */
  readonly byteLength?: number;
}

/** A count and 8 more bytes for each group. */
export class GroupCells {
  private cells = allocateZeroed(8, 2);
  protected doubles = viewAsTypedArray(this.cells, numberTypes.f64);
  protected halves = viewAsTypedArray(this.cells.reinterpret(4, 4), numberTypes.i32);

  getCount(group: number): number {
    return this.doubles[2 * group] ?? 0;
  }

  /** A byte for each group, which is 1 if it has counted something. Unlike the cells, these fit the cache. */
  findCounted(): Uint8Array {
    const { doubles } = this;
    const flags = new Uint8Array(doubles.length / 2);
    for (let group = 0; group < flags.length; group++) flags[group] = +(doubles[2 * group] > 0);
    return flags;
  }

  /** The count of each group, or with `isValue` its value as a double, in scratch memory. */
  takeDoubles(groups: Int32Array, isValue = false): Float64Array {
    const { doubles } = this;
    const out = viewAsTypedArray(scratch.allocate(8, groups.length), numberTypes.f64);
    for (let i = 0, offset = +isValue; i < groups.length; i++)
      out[i] = 2 * groups[i] < doubles.length ? doubles[2 * groups[i] + offset] : 0;
    return out;
  }

  protected reserveCells(groupCount: number): BufferArgs {
    if (2 * groupCount > this.cells.length) {
      this.cells = growSpan(this.cells, 2 * groupCount);
      this.doubles = new Float64Array(this.cells.array.buffer);
      this.halves = new Int32Array(this.cells.array.buffer);
    }
    return toBufferArgs(this.cells);
  }

  countIds(ids: Span, groupCount: number): void {
    queryKernels.countGroupRows(ids.length, groupCount, ...toBufferArgs(ids), ...this.reserveCells(groupCount));
  }
}

/** Counts the rows that are not null, without decoding their values. */
export class CountAccumulator extends GroupCells implements Accumulator {
  add({ slice: { array, start, end }, ids, groupCount }: FieldRows): void {
    const validity = new BooleanArray(end - start, allocateBitmap(end - start));
    array.compare(IS_VALID, start, end, validity.bits);
    this.countIds(selectPresent(validity, ids), groupCount);
  }
}

export class DistinctAccumulator extends GroupCells implements Accumulator {
  private readonly values: KeyTable;
  /** Of a group and a value. */
  private readonly pairs = new WordTable();

  constructor(values: KeyTable) {
    super();
    this.values = values;
  }

  get byteLength(): number {
    return this.values.byteLength + this.pairs.keys.byteLength;
  }

  add({ slice, ids, groupCount }: FieldRows): void {
    const { pairs } = this;
    const valueIds = assignRowIds(this.values, slice);
    const firstNewId = pairs.size;
    pairs.assignIds(selectPresent(findNonNullIds(valueIds), pairIds(ids, valueIds)));
    const [groups] = splitWords(pairs.keys.slice(firstNewId, pairs.size));
    this.countIds(groups, groupCount);
  }
}

/** Each group's values are added in row order. */
export class FloatSumAccumulator extends GroupCells implements Accumulator {
  add(rows: FieldRows): void {
    const { values, ids } = rows.valid;
    if (ids.length === 0) return;
    const doubles = toBufferArgs(widenFloats((values as PrimitiveArray).values, 8));
    queryKernels.sumGroupDoubles(...rows.getKernelArgs(ids), ...doubles, ...this.reserveCells(rows.groupCount));
  }

  getNumber(group: number): number {
    return this.doubles[2 * group + 1];
  }
}

/** Exact, for integers, booleans, and one limb of wide decimals. */
export class IntegerSumAccumulator extends GroupCells implements Accumulator {
  private carries = allocateZeroed(8, 0);
  private readonly isSigned: Flag;
  private readonly limbIndex: number;

  constructor(isSigned: boolean, limbIndex: number) {
    super();
    this.isSigned = isSigned ? 1 : 0;
    this.limbIndex = limbIndex;
  }

  add(rows: FieldRows): void {
    const { values, ids } = rows.valid;
    if (ids.length === 0) return;
    const limb = values.kind === 'struct' ? values.fields[this.limbIndex] : values;
    const integers = limb.kind === 'bits' ? unpackFlags(limb) : (limb as PrimitiveArray).values;
    this.carries = growSpan(this.carries, rows.groupCount);
    // biome-ignore format: one line of sizes, one of buffers
    queryKernels.sumGroupIntegers(integers.byteWidth, this.isSigned, ...rows.getKernelArgs(ids),
      ...toBufferArgs(integers), ...this.reserveCells(rows.groupCount), ...toBufferArgs(this.carries));
  }

  getBigint(group: number): bigint {
    const { halves } = this;
    const carry = BigInt(this.carries.getDouble(group)) << 64n;
    return carry + (BigInt(halves[4 * group + 3]) << 32n) + BigInt(halves[4 * group + 2] >>> 0);
  }

  /** The nearest double. */
  getNumber(group: number): number {
    const { halves } = this;
    if (this.carries.getDouble(group) !== 0) return Number(this.getBigint(group));
    return halves[4 * group + 3] * 2 ** 32 + (halves[4 * group + 2] >>> 0);
  }
}

export class NumberExtremeAccumulator extends GroupCells implements Accumulator {
  private readonly type: NumberType;
  private readonly extreme: Extreme;

  constructor(type: NumberType, extreme: Extreme) {
    super();
    this.type = type;
    this.extreme = extreme;
  }

  add(rows: FieldRows): void {
    const { values, ids } = rows.valid;
    if (ids.length === 0) return;
    const words = toBufferArgs(encodeWords((values as PrimitiveArray).values, this.type, this.extreme));
    queryKernels.findGroupMinima(...rows.getKernelArgs(ids), ...words, ...this.reserveCells(rows.groupCount));
  }

  /** In scratch memory. */
  takeValues(groups: Int32Array): PrimitiveArray {
    const words = scratch.allocate(4, 2 * groups.length);
    const out = viewAsTypedArray(words, numberTypes.i32);
    for (let i = 0; i < out.length; i++) out[i] = ~this.halves[4 * groups[i >>> 1] + 2 + (i & 1)];
    return new PrimitiveArray(decodeWords(words.reinterpret(8, groups.length), this.type, this.extreme));
  }
}

/**
 * For values that are no numbers. Those of each slice are ranked, so only each group's best one becomes a JS value, and is
 * compared with that of the earlier slices.
 */
export class RankedExtremeAccumulator extends GroupCells implements Accumulator {
  readonly values: unknown[] = [];
  private readonly type: Type;
  private readonly sign: number;
  /** For each group, one more than the index of its best row in the current slice. Otherwise zeros. */
  private bestRows = allocateZeroed(4, 0);

  constructor(type: Type, extreme: Extreme) {
    super();
    this.type = type;
    this.sign = extreme === 'min' ? 1 : -1;
  }

  add({ slice, ids, groupCount }: FieldRows): void {
    const table = createKeyTable(this.type, 'The field');
    const valueIds = assignRowIds(table, slice);
    const present = findNonNullIds(valueIds);
    const [groups, validIds] = [ids, valueIds].map((span) => selectPresent(present, span));
    this.countIds(groups, groupCount);
    const order = table.sortIds();
    const best = this.findBestRanks(groups, gatherValues(Span.of(invertPermutation(order)), validIds), groupCount);
    if (best.groups.length === 0) return;
    const values = new Array(best.groups.length);
    const bestIds = Span.of(Int32Array.from(best.ranks, (rank) => order[rank]));
    toOwnedArray(table.takeValues(bestIds), this.type).readValues(0, values.length, values, 0);
    this.mergeValues(best.groups, values, groupCount);
  }

  private findBestRanks(groupSpan: Span, rankSpan: Span, groupCount: number): { groups: number[]; ranks: number[] } {
    this.bestRows = growSpan(this.bestRows, groupCount);
    const [positions, rowGroups, rowRanks] = [this.bestRows, groupSpan, rankSpan].map((span) =>
      viewAsTypedArray(span, numberTypes.i32),
    );
    const [groups, ranks]: number[][] = [[], []];
    for (let row = 0; row < rowGroups.length; row++) {
      const [group, rank] = [rowGroups[row], rowRanks[row]];
      positions[group] ||= groups.push(group);
      const index = positions[group] - 1;
      if (index === ranks.length || this.sign * (rank - ranks[index]) < 0) ranks[index] = rank;
    }
    for (const group of groups) positions[group] = 0;
    return { groups, ranks };
  }

  private mergeValues(groups: readonly number[], candidates: readonly unknown[], groupCount: number): void {
    const { values, sign } = this;
    const getKey = createKeyGetter(this.type);
    while (values.length < groupCount) values.push(null);
    for (const [index, group] of groups.entries()) {
      const [candidate, best] = [candidates[index], values[group]];
      if (best === null || (sign > 0 ? getKey(candidate) < getKey(best) : getKey(candidate) > getKey(best)))
        values[group] = candidate;
    }
  }
}
