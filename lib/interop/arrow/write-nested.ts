import { getValueLengths } from '../../arrays/binary.ts';
import type { CanonicalListArray, CanonicalStructArray } from '../../arrays/canonical.ts';
import { getMetadataChildren } from '../../types/metadata.ts';
import type { ListType, StructType, TupleType } from '../../types/type.ts';
import { checkFixedSize, checkItemSlotCount, expandItemSlots, expandItems } from '../fixed-sizes.ts';
import { isExportableMap } from '../map-keys.ts';
import { EntryKey, LIST_ITEM_NAME, listUserEntries, MAP_ENTRIES_NAME, MAP_FIELD_NAMES } from './column-metadata.ts';
import { type ArrowType, hasLargeOffsets, TypeId } from './schema.ts';
import {
  copyIntegers,
  createBuffers,
  type FieldWriter,
  type FieldWriterFactory,
  getChildContext,
  getEntry,
  getFieldName,
  getSlotCount,
  getSlotOffsets,
  selectTypeId,
  type ValueWriter,
  type WriteArray,
  type WriterContext,
} from './writer.ts';

/** `names` are the default Arrow names of the fields. */
export function createStructWriter(
  type: StructType | TupleType,
  context: WriterContext,
  createChild: FieldWriterFactory,
  names?: readonly string[],
): ValueWriter {
  const children = getMetadataChildren(type);
  const fields = children.names.map((name, i) =>
    createChild(children.types[i], getChildContext(context, names?.[i] ?? name, name, context.hasNullSlots)),
  );
  return {
    type: { typeId: TypeId.Struct, children: fields.map(({ field }) => field) },
    write(canonical, slots, state) {
      const arrays = fields.map((field, i) => field.write((canonical as CanonicalStructArray).fields[i], slots, state));
      return createBuffers(getSlotCount(canonical, slots), [], arrays);
    },
  };
}

function createOffsetsWriter(type: ArrowType, writeItems: WriteArray): ValueWriter {
  const byteWidth = hasLargeOffsets(type.typeId) ? 8 : 4;
  const isView = type.typeId === TypeId.ListView || type.typeId === TypeId.LargeListView;
  return {
    type,
    write(canonical, slots, state) {
      const list = canonical as CanonicalListArray;
      const offsets = getSlotOffsets(list, slots);
      const length = offsets.length - 1;
      const integers = isView ? [offsets.slice(0, length), getValueLengths({ offsets })] : [offsets];
      const buffers = integers.map((values) => copyIntegers(values, byteWidth));
      return createBuffers(length, buffers, [writeItems(list.items, undefined, state)]);
    },
  };
}

const createFixedSizeListWriter = (size: number, items: FieldWriter): ValueWriter => ({
  type: { typeId: TypeId.FixedSizeList, stride: size, children: [items.field] },
  write(canonical, slots, state) {
    const list = canonical as CanonicalListArray;
    checkFixedSize(list, size);
    const length = getSlotCount(list, slots);
    if (!slots) return createBuffers(length, [], [items.write(list.items, undefined, state)]);
    checkItemSlotCount(length * size, state.limit.maxBytes);
    const child =
      items.isCanonical && list.items.kind === 'numbers'
        ? items.write(expandItems(list.items, slots, size), undefined, state)
        : items.write(list.items, expandItemSlots(slots, size), state);
    return createBuffers(length, [], [child]);
  },
});

export function createMapWriter(
  entry: TupleType,
  context: WriterContext,
  createChild: FieldWriterFactory,
): ValueWriter {
  const entryContext = getChildContext(context, MAP_ENTRIES_NAME, '0', false);
  const entries = createStructWriter(entry, { ...entryContext, path: context.path }, createChild, MAP_FIELD_NAMES);
  const metadata = new Map(listUserEntries(entryContext.metadata?.entries));
  const children = [{ name: getFieldName(entryContext), type: entries.type, nullable: false, metadata }];
  const keysSorted = getEntry(context, EntryKey.type) === 'SortedMap';
  return createOffsetsWriter({ typeId: TypeId.Map, children, keysSorted }, entries.write);
}

export function createListWriter(type: ListType, context: WriterContext, createChild: FieldWriterFactory): ValueWriter {
  const { size, inner } = type;
  if (isExportableMap(type)) return createMapWriter(inner as TupleType, context, createChild);
  const items = createChild(
    inner,
    getChildContext(context, LIST_ITEM_NAME, '0', size !== undefined && context.hasNullSlots),
  );
  if (size !== undefined) return createFixedSizeListWriter(size, items);
  const typeId = selectTypeId(context, TypeId.List, TypeId.LargeList, TypeId.ListView, TypeId.LargeListView);
  return createOffsetsWriter({ typeId, children: [items.field] }, items.write);
}
