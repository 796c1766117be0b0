// Dictionary and run-end arrays, for the fields that were read from one.

import { allocateSpan } from '../../addon/allocate.ts';
import { withScratch } from '../../addon/scratch.ts';
import { Span } from '../../addon/span.ts';
import type { CanonicalArray } from '../../arrays/canonical.ts';
import { concatArrays } from '../../arrays/concat.ts';
import { createEmptyArray } from '../../arrays/empty.ts';
import { allocateIndices } from '../../arrays/selection.ts';
import { copyCanonicalArray } from '../../async/shared-array.ts';
import type { SizeLimit } from '../../types/max-bytes.ts';
import type { DictionaryOrder } from '../../types/metadata.ts';
import { getIntegerRange, type NumberType } from '../../types/numbers.ts';
import { type Type, t } from '../../types/type.ts';
import { castIntegers } from '../integers.ts';
import { EntryKey } from './column-metadata.ts';
import { findDistinctRows, getRowKeys } from './distinct-rows.ts';
import { type ArrowType, TypeId } from './schema.ts';
import { toArrowNumberType } from './write-numbers.ts';
import {
  createBuffers,
  getBuffersByteLength,
  getEntry,
  getSlotCount,
  type LazyBuffer,
  markNullSlots,
  type Slots,
  type ValueWriter,
  type WriteCodes,
  type WriterContext,
} from './writer.ts';

/** The type of dictionary indices or run ends. Rows from several inputs may need a wider one than each input had. */
class IndexType {
  private type: NumberType;

  constructor(type: NumberType) {
    this.type = type;
  }

  get arrowType(): ArrowType {
    return toArrowNumberType(this.type);
  }

  widenFor(maxValue: number): void {
    while (this.type.byteWidth < 4 && maxValue > getIntegerRange(this.type).max)
      this.type = this.type.byteWidth === 1 ? t.i16 : t.i32;
  }

  /** `getValues` is called when the type is final. */
  createBuffer(length: number, getValues: () => Int32Array): LazyBuffer {
    const getType = (): NumberType => this.type;
    return {
      get byteLength() {
        return getType().byteWidth * length;
      },
      write(output, byteOffset) {
        const { byteWidth, numericKind } = getType();
        withScratch(() =>
          castIntegers(Span.of(getValues()), new Span(output, byteOffset, byteWidth, length), numericKind),
        );
      },
    };
  }
}

/** Undefined unless the entry `key` names one of `validTypes`. */
function createIndexType(
  context: WriterContext,
  key: string,
  validTypes: readonly NumberType[],
): IndexType | undefined {
  const typeName = getEntry(context, key);
  const type = validTypes.find(({ name }) => name === typeName);
  if (type) context.schema.adaptiveFieldCount++;
  return type && new IndexType(type);
}

/** Collects the values of one field from all record batches, so that they share one dictionary. */
class DictionaryBuilder {
  /** Whether the source's order has a meaning, and covers every value. */
  isOrdered: boolean;
  /** For each provisional code, its index in the dictionary. */
  indexByCode = new Int32Array(0);
  private readonly codeByKey = new Map<string, number>();
  private readonly chunks: CanonicalArray[] = [];
  private readonly order: DictionaryOrder | undefined;

  constructor(order: DictionaryOrder | undefined) {
    this.order = order;
    this.isOrdered = order?.isOrdered ?? false;
  }

  get entryCount(): number {
    return this.codeByKey.size;
  }

  /** A provisional code for each slot, which outlives scratch memory. A null slot has -1. */
  addCodes(values: CanonicalArray, codes: Int32Array, slots: Slots, limit: SizeLimit): Int32Array {
    const newRows: number[] = [];
    const addEntry = (row: number): number => {
      newRows.push(row);
      return this.codeByKey.size;
    };
    const sharedCodes = Int32Array.from(getRowKeys(values), (key, row) =>
      this.codeByKey.getOrInsertComputed(key, () => addEntry(row)),
    );
    if (newRows.length > 0) {
      const entries = values.takeOrFill(Int32Array.from(newRows));
      limit.add(entries.getCanonicalSize());
      this.chunks.push(copyCanonicalArray(entries));
    }
    const output = allocateIndices((slots ?? codes).length, allocateSpan);
    if (slots) for (let i = 0; i < output.length; i++) output[i] = slots[i] < 0 ? -1 : sharedCodes[codes[slots[i]]];
    else for (let i = 0; i < output.length; i++) output[i] = sharedCodes[codes[i]];
    return output;
  }

  /** The values in the source's order, and then those that it lacks in order of first occurrence. */
  finish(type: Type): CanonicalArray {
    const orderedCodes = new Set(this.order?.keys.flatMap((key) => this.codeByKey.get(key) ?? []));
    this.isOrdered &&= orderedCodes.size === this.entryCount;
    for (const code of this.codeByKey.values()) orderedCodes.add(code);
    const codes = Int32Array.from(orderedCodes);
    this.indexByCode = new Int32Array(codes.length);
    for (let index = 0; index < codes.length; index++) this.indexByCode[codes[index]] = index;
    return codes.length > 0 ? concatArrays(this.chunks, type).takeOrFill(codes) : createEmptyArray(type);
  }

  /** In scratch memory. A null slot references the first entry. */
  getIndices(codes: Int32Array): Int32Array {
    const [indices, { indexByCode }] = [allocateIndices(codes.length), this];
    for (let i = 0; i < codes.length; i++) indices[i] = codes[i] < 0 ? 0 : indexByCode[codes[i]];
    return indices;
  }
}

/** Creates the writer of the values that the indices or the runs reference. */
type CreateTarget = (context: WriterContext) => ValueWriter;

/** `isNullable` is false if a null slot stands for a null parent, and so must reference a value. */
export function createDictionaryWriter(
  valueType: Type,
  context: WriterContext,
  isNullable: boolean,
  createTarget: CreateTarget,
): ValueWriter | undefined {
  const indexType = createIndexType(context, EntryKey.indices, [t.i8, t.i16, t.i32, t.i64, t.u8, t.u16, t.u32, t.u64]);
  if (!indexType) return undefined;
  const dictionary = new DictionaryBuilder(context.metadata?.dictionary);
  const needsFiller = context.hasNullSlots && !isNullable;
  const dictionaryCount = context.schema.dictionaries.push((state) => {
    const slots = needsFiller && dictionary.entryCount === 0 ? Int32Array.of(-1) : undefined;
    return target.write(dictionary.finish(valueType), slots, state);
  });
  const target = createTarget({ ...context, hasNullSlots: needsFiller });
  const writeCodes: WriteCodes = (entries, entryCodes, slots, { limit }) => {
    const codes = dictionary.addCodes(entries, entryCodes, slots, limit);
    indexType.widenFor(dictionary.entryCount - 1);
    return createBuffers(codes.length, [indexType.createBuffer(codes.length, () => dictionary.getIndices(codes))]);
  };
  return {
    type: {
      typeId: TypeId.Dictionary,
      id: BigInt(dictionaryCount - 1),
      dictionary: target.type,
      get indices() {
        return indexType.arrowType;
      },
      get ordered() {
        return dictionary.isOrdered;
      },
    },
    writeCodes,
    write(canonical, slots, state) {
      const { codes, firstRows } = findDistinctRows(canonical);
      return writeCodes(canonical.takeOrFill(firstRows), codes, slots, state);
    },
  };
}

/** For each run of equal values or of null slots: where it ends, and its slot among the `valueRows`. */
function findRuns(canonical: CanonicalArray, slots: Slots): Record<'ends' | 'slots' | 'valueRows', Int32Array> {
  const { codes } = findDistinctRows(canonical);
  const length = getSlotCount(canonical, slots);
  const [ends, runSlots, valueRows] = [allocateIndices(length), allocateIndices(length), allocateIndices(length)];
  let [runCount, valueCount] = [0, 0];
  for (let i = 0, previousCode = -2; i < length; i++) {
    const row = slots ? slots[i] : i;
    const code = row < 0 ? -1 : codes[row];
    if (code !== previousCode) {
      runSlots[runCount++] = row < 0 ? -1 : valueCount;
      if (row >= 0) valueRows[valueCount++] = row;
    }
    ends[runCount - 1] = i + 1;
    previousCode = code;
  }
  return {
    ends: ends.slice(0, runCount),
    slots: runSlots.subarray(0, runCount),
    valueRows: valueRows.subarray(0, valueCount),
  };
}

export function createRunEndWriter(
  context: WriterContext,
  isNullable: boolean,
  createTarget: CreateTarget,
): ValueWriter | undefined {
  const endType = createIndexType(context, EntryKey.runEnds, [t.i16, t.i32, t.i64]);
  if (!endType) return undefined;
  const target = createTarget(context);
  const endsField = {
    name: 'run_ends',
    nullable: false,
    get type() {
      return endType.arrowType;
    },
  };
  return {
    type: {
      typeId: TypeId.RunEndEncoded,
      children: [endsField, { name: 'values', nullable: true, type: target.type }],
    },
    lacksNulls: target.lacksNulls,
    write(canonical, slots, state) {
      const length = getSlotCount(canonical, slots);
      const { ends, slots: runSlots, valueRows } = findRuns(canonical, slots);
      endType.widenFor(length);
      const values = target.write(canonical.takeOrFill(valueRows), runSlots, state);
      const children = [
        createBuffers(ends.length, [endType.createBuffer(ends.length, () => ends)]),
        isNullable ? markNullSlots(values, runSlots, valueRows.length) : values,
      ];
      for (const child of children) state.limit.add(getBuffersByteLength(child));
      return { ...createBuffers(length, [], children), validity: undefined };
    },
  };
}
