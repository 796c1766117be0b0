// Vectors of structs, lists and unions, given the writers of their children.
import type { LogicalType } from '@duckdb/node-bindings';
import { scratch } from '../../addon/scratch.ts';
import type { Span } from '../../addon/span.ts';
import {
  BooleanArray,
  type CanonicalListArray,
  type CanonicalStructArray,
  type CanonicalVariantsArray,
} from '../../arrays/canonical.ts';
import { PrimitiveArray } from '../../arrays/physical-array.ts';
import { allocateBitmap, writeBits } from '../../types/bitmaps.ts';
import { createCorruptionError } from '../../types/errors.ts';
import { numberTypes, viewAsBytes, viewAsTypedArray } from '../../types/numbers.ts';
import { checkItemSlotCount } from '../fixed-sizes.ts';
import { duckdb } from './bindings.ts';
import { createCopyingWriter } from './numbers.ts';
import {
  copyToScratch,
  copyToVector,
  expandToSlots,
  isValidSlot,
  type VectorSlots,
  type VectorWriter,
  writeVector,
} from './vector.ts';

const getLogicalTypes = (writers: readonly VectorWriter[]): LogicalType[] =>
  writers.map(({ logicalType }) => logicalType);

function createSlots(length: number, isValid: (slot: number) => boolean): VectorSlots {
  const bits = allocateBitmap(length);
  writeBits(bits, length, isValid);
  return { length, validity: new BooleanArray(length, bits) };
}

export const createStructWriter = (names: readonly string[], fields: readonly VectorWriter[]): VectorWriter => ({
  logicalType: duckdb.create_struct_type(getLogicalTypes(fields), names),
  write(vector, values, slots) {
    for (const [i, field] of (values as CanonicalStructArray).fields.entries())
      writeVector(fields[i], duckdb.struct_vector_get_child(vector, i), field, slots);
  },
});

/** An entry is a 64-bit offset and a 64-bit length. */
function createListEntries({ offsets, items }: CanonicalListArray, slots: VectorSlots): Span {
  const entries = scratch.allocate(4, 4 * slots.length);
  const words = viewAsTypedArray(entries, numberTypes.i32).fill(0);
  for (let slot = 0, row = 0, start = 0; slot < slots.length; slot++) {
    const end = isValidSlot(slots, slot) ? offsets.get(++row) : start;
    if (end < start || end > items.length) {
      throw createCorruptionError(`a list ends at item ${end >>> 0}, expected ${start} to ${items.length}`);
    }
    words[4 * slot] = start;
    words[4 * slot + 2] = end - start;
    start = end;
  }
  return entries;
}

/** A map has the layout of a list of structs, so its `logicalType` may be given. */
export const createListWriter = (
  item: VectorWriter,
  logicalType = duckdb.create_list_type(item.logicalType),
): VectorWriter => ({
  logicalType,
  write(vector, values, slots) {
    const { items } = values as CanonicalListArray;
    copyToVector(vector, createListEntries(values as CanonicalListArray, slots));
    duckdb.list_vector_reserve(vector, items.length);
    duckdb.list_vector_set_size(vector, items.length);
    writeVector(item, duckdb.list_vector_get_child(vector), items, { length: items.length });
  },
});

export const createArrayWriter = (item: VectorWriter, size: number): VectorWriter => ({
  logicalType: duckdb.create_array_type(item.logicalType, size),
  write(vector, values, slots) {
    const { items } = values as CanonicalListArray;
    const length = size * slots.length;
    checkItemSlotCount(length, Infinity);
    const itemSlots = slots.validity
      ? createSlots(length, (slot) => isValidSlot(slots, Math.floor(slot / size)))
      : { length };
    writeVector(item, duckdb.array_vector_get_child(vector), items, itemSlots);
  },
});

/** A union is a struct of the tag and of every member, which is null unless the tag selects it. */
export function createUnionWriter(names: readonly string[], members: readonly VectorWriter[]): VectorWriter {
  const tagWriter = createCopyingWriter('UTINYINT');
  return {
    logicalType: duckdb.create_union_type(getLogicalTypes(members), names),
    write(vector, values, slots) {
      const { tags, variants } = values as CanonicalVariantsArray;
      const denseTags = new PrimitiveArray(copyToScratch(tags));
      const slotTags = viewAsBytes((expandToSlots(denseTags, slots) as PrimitiveArray).values);
      const invalidTag = slotTags.find((tag) => tag >= members.length);
      if (invalidTag !== undefined)
        throw createCorruptionError(`a tag is ${invalidTag}, expected less than ${members.length}`);
      writeVector(tagWriter, duckdb.struct_vector_get_child(vector, 0), denseTags, slots);
      for (const [tag, member] of members.entries()) {
        const memberSlots = createSlots(slots.length, (slot) => slotTags[slot] === tag && isValidSlot(slots, slot));
        writeVector(member, duckdb.struct_vector_get_child(vector, tag + 1), variants[tag], memberSlots);
      }
    },
  };
}
