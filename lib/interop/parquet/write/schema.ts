// Maps a lanepack type to Parquet's schema, with functions that shred canonical arrays into the data of its leaves.

import type { KeyValue, SchemaElement } from 'hyparquet';
import { withScratch } from '../../../addon/scratch.ts';
import type { CanonicalArray, CanonicalListArray, CanonicalStructArray } from '../../../arrays/canonical.ts';
import { type ColumnDescriptor, withMetadata } from '../../../serde/descriptor.ts';
import type { DictionaryOrder } from '../../../types/metadata.ts';
import { getMetadataChildren } from '../../../types/metadata.ts';
import {
  allowsMissing,
  getChildTypes,
  getChunkFields,
  getItemType,
  getStorageType,
  getValueType,
  type ListType,
  type MapType,
  type Type,
} from '../../../types/type.ts';
import { PRESENT_KEY } from '../../arrow/hints.ts';
import { type ArrowField, TypeId } from '../../arrow/schema.ts';
import { getPlan, type SchemaPlan } from '../../arrow/schema-plan.ts';
import { addFieldPath, joinPath } from '../../field-errors.ts';
import { checkFixedSize } from '../../fixed-sizes.ts';
import { ARROW_SCHEMA_KEY, FIELD_ID_KEY } from '../format.ts';
import type { LeafData } from './column-chunk.ts';
import { createIndexTypeFitter, restrictMetadata } from './column-metadata.ts';
import { createEntrySorter } from './dictionary-order.ts';
import { createTypeError, getLeafType } from './leaf-types.ts';
import { addOptionalLevel, addRepeatedLevel, type Levels } from './levels.ts';
import { encodeAbsence, splitNulls } from './nulls.ts';

/** Calls `emit` for each leaf, in the order of the schema. `levels` are those of the rows of `array`. */
type Shred = (array: CanonicalArray, levels: Levels, emit: (leaf: LeafData) => void) => void;

export interface TablePlan {
  /** Depth first, from the root. */
  readonly elements: SchemaElement[];
  readonly fields: readonly { readonly type: Type; readonly shred: Shred }[];
  /** Call it after the last row group, since the Arrow schema depends on the values. */
  getMetadata(): KeyValue[];
}

interface Context {
  /** The schema so far. */
  readonly elements: SchemaElement[];
  /** The names of the schema elements down to the field. */
  readonly names: string[];
  /** The dotted name that errors use. */
  readonly path: string;
  /** The same field in the Arrow schema. */
  readonly field: ArrowField;
  /** Only a top-level field has one. */
  readonly order?: DictionaryOrder;
}

function getChildContext(parent: Context, name: string, index: number, path = joinPath(parent.path, name)): Context {
  const { children } = parent.field.type.dictionary ?? parent.field.type;
  return { elements: parent.elements, names: [...parent.names, name], path, field: (children as ArrowField[])[index] };
}

function planChildren(names: readonly string[], types: readonly Type[], context: Context): Shred {
  const children = types.map((type, i) => planField(type, getChildContext(context, names[i], i)));
  return (array, levels, emit) => {
    for (const [i, shred] of children.entries())
      withScratch(() => shred((array as CanonicalStructArray).fields[i], levels, emit));
  };
}

/** Adds the repeated group of a LIST or a MAP. */
function planItems(type: ListType | MapType, isMap: boolean, context: Context): Shred {
  const item = getItemType(type);
  const name = isMap ? 'key_value' : 'list';
  context.elements.push({ name, repetition_type: 'REPEATED', num_children: isMap ? 2 : 1 });
  const group = getChildContext(context, name, 0, context.path);
  const shredItems = isMap
    ? planChildren(['key', 'value'], getChildTypes(item), group)
    : planField(item, { ...group, names: [...group.names, 'element'] });
  return (array, levels, emit) => {
    const lists = array as CanonicalListArray;
    if (type.kind === 'list' && type.size !== undefined) checkFixedSize(lists, type.size);
    shredItems(lists.items, addRepeatedLevel(levels, lists), emit);
  };
}

/** `type` is neither nullable nor optional, and `base` has the name and the repetition of its schema element. */
function planValues(type: Type, base: SchemaElement, context: Context): Shred {
  const { elements, names, path, field } = context;
  const arrowTypeId = (field.type.dictionary ?? field.type).typeId;
  if ((type.kind === 'struct' || type.kind === 'tuple') && arrowTypeId !== TypeId.Interval) {
    if (type.types.length === 0) throw createTypeError(path, type, 'has no groups without fields');
    elements.push({ ...base, num_children: type.types.length });
    return planChildren(getMetadataChildren(type).names, type.types, context);
  }
  if (type.kind === 'list' || type.kind === 'map') {
    const annotation = arrowTypeId === TypeId.Map ? 'MAP' : 'LIST';
    elements.push({ ...base, num_children: 1, converted_type: annotation, logical_type: { type: annotation } });
    return planItems(type, annotation === 'MAP', context);
  }
  const leafType = getLeafType(type, path, field.metadata ?? undefined);
  const element = { ...base, ...leafType.element };
  elements.push(element);
  const fitIndexType = createIndexTypeFitter(field);
  const sortEntries = context.order && createEntrySorter(field, context.order);
  return (array, levels, emit) => {
    const values = leafType.convert(array);
    fitIndexType?.(values);
    emit({ element, path: names, levels, values, metadata: undefined, sortEntries });
  };
}

/** A field that may be both null and absent stores which it is with the column chunk of its first leaf. */
function shredOptional(shredValues: Shred, presentKey: string | undefined): Shred {
  return (array, levels, emit) => {
    const { validity, values } = splitNulls(array);
    const absence = presentKey && encodeAbsence(array, validity);
    let entries = absence ? [{ key: presentKey, value: absence }] : undefined;
    shredValues(values, addOptionalLevel(levels, validity), (leaf) => {
      emit(entries ? { ...leaf, metadata: [...entries, ...(leaf.metadata ?? [])] } : leaf);
      entries = undefined;
    });
  };
}

function getFieldId({ metadata }: ArrowField): number | undefined {
  const text = metadata?.get(FIELD_ID_KEY);
  return text !== undefined && text === `${Number(text) | 0}` ? Number(text) : undefined;
}

function planField(type: Type, context: Context): Shred {
  const { names, path, field } = context;
  const valueType = getValueType(type);
  const isOptional = allowsMissing(type) || valueType.kind === 'never';
  const base = {
    name: names[names.length - 1],
    repetition_type: isOptional ? 'OPTIONAL' : 'REQUIRED',
    field_id: getFieldId(field),
  } as const;
  const shredValues = planValues(
    valueType.kind === 'zonedDateTime' ? getStorageType(valueType) : valueType,
    base,
    context,
  );
  const shred = isOptional ? shredOptional(shredValues, field.metadata?.get(PRESENT_KEY)) : shredValues;
  return (array, levels, emit) => {
    try {
      shred(array, levels, emit);
    } catch (error) {
      throw addFieldPath(error, path);
    }
  };
}

/** An entry that is not text is only in the Arrow schema. */
function listKeyValues(plan: SchemaPlan): KeyValue[] {
  const entries = [...(plan.schema.metadata ?? [])].filter((entry) => entry.every((text) => text.isWellFormed()));
  entries.push([ARROW_SCHEMA_KEY, plan.encodeMessage().toBase64()]);
  return entries.map(([key, value]) => ({ key, value }));
}

export function createTablePlan(descriptor: ColumnDescriptor): TablePlan {
  const metadata = restrictMetadata(descriptor.metadata, descriptor.type);
  const arrowPlan = getPlan(withMetadata(descriptor, metadata));
  const { schema } = arrowPlan;
  const { names, types } = descriptor.type.kind === 'struct' ? descriptor.type : getChunkFields(descriptor.type);
  const elements: SchemaElement[] = [{ name: 'schema', num_children: names.length }];
  const getOrder = (name: string) => metadata?.children.get(name)?.dictionary;
  const fields = types.map((type, i) => ({
    type,
    shred: planField(type, {
      elements,
      names: [names[i]],
      path: names[i],
      field: schema.fields[i],
      order: getOrder(names[i]),
    }),
  }));
  return { elements, fields, getMetadata: () => listKeyValues(arrowPlan) };
}
