import { scratch } from '../../addon/scratch.ts';
import type { BooleanArray, CanonicalArray, CanonicalMaskedArray } from '../../arrays/canonical.ts';
import { countTrue, fillNulls, getValidity, getValidValues, hasValidity } from '../../arrays/nulls.ts';
import { PrimitiveArray } from '../../arrays/physical-array.ts';
import { getValueIndices } from '../../arrays/take.ts';
import { getJsClass } from '../../types/js-class.ts';
import { allowsMissing, getChildTypes, getValueType, hasWrapper, type Type, t } from '../../types/type.ts';
import { isExportableMap } from '../map-keys.ts';
import { EntryKey, listUserEntries } from './column-metadata.ts';
import { CLASS_KEY, KINDS_KEY, PRESENT_KEY } from './hints.ts';
import { hasValidityBitmap, type Metadata, TypeId } from './schema.ts';
import { createValueWriter } from './write-values.ts';
import {
  type ArrayBuffers,
  type BatchState,
  copyBitmap,
  type FieldWriter,
  getBuffersByteLength,
  getEntry,
  getFieldName,
  markNullSlots,
  type Slots,
  type ValueWriter,
  type WriteArray,
  type WriterContext,
  withNulls,
} from './writer.ts';

/** The kinds that a reader cannot derive from an Arrow field without a hint. */
const HINTED_KINDS = ['optional', 'repeats', 'lookbacks', 'date', 'never', 'tuple', 'enum'];

const listKinds = (type: Type): string[] =>
  type !== getValueType(type) && 'inner' in type ? [type.kind, ...listKinds(type.inner)] : [type.kind];

/** Removes the nullable and optional layers, and returns the remaining values with their slots. */
function unwrapNulls(canonical: CanonicalArray, slots: Slots): [CanonicalArray, Slots] {
  if (!hasValidity(canonical)) return [canonical, slots];
  const bits = getValidity(canonical);
  if (countTrue(bits) === canonical.length) return unwrapNulls(canonical.values, slots);
  const valueIndices = getValueIndices(bits);
  const values = getValidValues(canonical);
  return unwrapNulls(values, slots ? slots.map((row) => (row < 0 ? -1 : valueIndices[row])) : valueIndices);
}

/** Numbers already have their slots, but a null slot repeats an adjacent value, which may be outside a slice. */
function writeMasked(writer: ValueWriter, { validity, values }: CanonicalMaskedArray, state: BatchState): ArrayBuffers {
  const source = (values as PrimitiveArray).values;
  const zeroed = scratch.allocate(source.byteWidth, source.length);
  source.writeTo(zeroed.array, zeroed.byteOffset);
  fillNulls(validity, zeroed.byteWidth, zeroed.array, zeroed.byteOffset);
  const buffers = writer.write(new PrimitiveArray(zeroed), undefined, state);
  return withNulls(buffers, copyBitmap(validity), validity.length - countTrue(validity));
}

function createNullableWriter(values: ValueWriter, path: string, presentKey: string | undefined): WriteArray {
  const isIndirect = values.type.typeId === TypeId.Dictionary || values.type.typeId === TypeId.RunEndEncoded;
  return (canonical, parentSlots, state) => {
    if (canonical.kind === 'masked' && canonical.values.kind === 'numbers' && !parentSlots && !isIndirect)
      return writeMasked(values, canonical, state);
    if (presentKey && canonical.kind === 'options' && canonical.values.length < canonical.length) {
      const present = parentSlots ? (canonical.present.takeOrFill(parentSlots) as BooleanArray) : canonical.present;
      state.metadata.set(presentKey, copyBitmap(present).toBase64());
    }
    const [rest, slots] = unwrapNulls(canonical, parentSlots);
    if (values.lacksNulls && rest.length < canonical.length)
      throw new TypeError(`Field ${JSON.stringify(path)} has a null, but no child of its Arrow union is nullable`);
    return markNullSlots(values.write(rest, slots, state), slots, rest.length);
  };
}

/** Undefined if a reader derives the kinds from the Arrow field, as it did for one that the column's metadata describes. */
function getKindsHint(type: Type, context: WriterContext): string | undefined {
  const kinds = listKinds(type);
  const isDerivable = (kind: string): boolean =>
    !HINTED_KINDS.includes(kind) ||
    (kind === 'date' && getEntry(context, EntryKey.type) === 'Date64') ||
    (kind === 'enum' && getEntry(context, EntryKey.typeIds) !== undefined);
  return type.name === 'nullable(never)' || kinds.every(isDerivable) ? undefined : kinds.join(' ');
}

/** Undefined if a reader derives the class of the values from the Arrow type. */
function getClassHint(type: Type): string | undefined {
  if (type.kind !== 'list') return getJsClass(type);
  if (type.size !== undefined)
    return type.name === t.fixedSizeList(type.inner, type.size).name ? undefined : (type.jsClass ?? 'Array');
  return isExportableMap(type) && getChildTypes(type.inner)[0].name !== t.string.name ? undefined : type.jsClass;
}

/** The entries that the field was read with, and then the hints. */
function createFieldMetadata(type: Type, context: WriterContext): Metadata {
  const metadata = new Map(listUserEntries(context.metadata?.entries));
  const [kinds, className] = [getKindsHint(type, context), getClassHint(getValueType(type))];
  if (kinds) metadata.set(KINDS_KEY, kinds);
  if (className) metadata.set(CLASS_KEY, className);
  if (hasWrapper(type, 'optional') && hasWrapper(type, 'nullable'))
    metadata.set(PRESENT_KEY, `${PRESENT_KEY}:${context.schema.presenceKeyCount++}`);
  return metadata;
}

export function createFieldWriter(type: Type, context: WriterContext): FieldWriter {
  const { path } = context;
  const name = getFieldName(context);
  if (!name.isWellFormed())
    throw new TypeError(`The name ${JSON.stringify(path)} has a lone surrogate, which UTF-8 cannot hold`);
  const valueType = getValueType(type);
  const declaredNullable = getEntry(context, EntryKey.nullable);
  const isNullable = allowsMissing(type) || declaredNullable === 'true';
  const valueContext = { ...context, hasNullSlots: context.hasNullSlots || isNullable };
  const values = createValueWriter(valueType, valueContext, isNullable, createFieldWriter);
  const metadata = createFieldMetadata(type, context);
  const write = isNullable ? createNullableWriter(values, path, metadata.get(PRESENT_KEY)) : values.write;
  const hidesNulls = declaredNullable === 'false' && !hasValidityBitmap(values.type);
  return {
    field: { name, type: values.type, nullable: !hidesNulls && (isNullable || valueType.kind === 'never'), metadata },
    isCanonical: values.isCanonical ?? false,
    writeCodes: values.writeCodes,
    write(canonical, slots, state) {
      const buffers = write(canonical, slots, state);
      state.limit.add(getBuffersByteLength(buffers));
      return buffers;
    },
  };
}
