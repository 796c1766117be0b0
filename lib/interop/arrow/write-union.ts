import { Span } from '../../addon/span.ts';
import type { CanonicalArray, CanonicalVariantsArray } from '../../arrays/canonical.ts';
import { createEmptyArray } from '../../arrays/empty.ts';
import { allocateIndices } from '../../arrays/selection.ts';
import { getVariantIndices } from '../../arrays/take.ts';
import { getMetadataChildren } from '../../types/metadata.ts';
import { viewAsBytes } from '../../types/numbers.ts';
import { type EnumType, never, type UnionType } from '../../types/type.ts';
import { EntryKey, getMemberName, getNullChildName } from './column-metadata.ts';
import { KINDS_KEY, NULL_VARIANT } from './hints.ts';
import { type ArrowField, type Metadata, TypeId, UnionMode } from './schema.ts';
import {
  copyBytes,
  createBuffers,
  type FieldWriterFactory,
  getChildContext,
  getEntry,
  getSlotCount,
  type Slots,
  type ValueWriter,
  type WriterContext,
} from './writer.ts';

/** Arrow's type ids are non-negative 8-bit integers. */
const MAX_UNION_CHILDREN = 128;

/** The arrays of a union's Arrow children. */
interface UnionLayout {
  readonly mode: number;
  readonly typeIds: readonly number[];
  /** For each child, its variant's tag, or the field of a child that has the Null type and is no variant. */
  readonly children: readonly (number | ArrowField)[];
}

const createNullField = (name: string, metadata?: Metadata): ArrowField => ({
  name,
  type: { typeId: TypeId.Null },
  nullable: true,
  metadata,
});

/** A dense union. Null slots reference an extra child of the Null type. */
function getDefaultLayout({ types }: EnumType | UnionType, { path, hasNullSlots }: WriterContext): UnionLayout {
  const nullChildren = hasNullSlots ? [createNullField('null', new Map([[KINDS_KEY, NULL_VARIANT]]))] : [];
  const children = [...types.keys(), ...nullChildren];
  if (children.length <= MAX_UNION_CHILDREN) return { mode: UnionMode.dense, typeIds: [...children.keys()], children };
  throw new TypeError(
    `Field ${JSON.stringify(path)} has more than the ${MAX_UNION_CHILDREN} variants of an Arrow union`,
  );
}

/** The layout of the union that the field was read from, if there was one. */
function getSourceLayout({ types }: EnumType | UnionType, context: WriterContext): UnionLayout | undefined {
  const typeIds = getEntry(context, EntryKey.typeIds)?.split(',').map(Number) ?? [];
  const isValidId = (id: number): boolean => Number.isInteger(id) && id >= 0 && id < MAX_UNION_CHILDREN;
  if (typeIds.length === 0 || !typeIds.every(isValidId) || new Set(typeIds).size < typeIds.length) return undefined;
  let tagCount = 0;
  const children = typeIds.map((_, position) => {
    const name = context.metadata?.children.get(getNullChildName(position))?.entries.get(EntryKey.name);
    return name === undefined ? tagCount++ : createNullField(name);
  });
  const mode = getEntry(context, EntryKey.type) === 'SparseUnion' ? UnionMode.sparse : UnionMode.dense;
  return tagCount === types.length ? { mode, typeIds, children } : undefined;
}

/** The child of each slot, and the slots of each child. */
class UnionSlots {
  readonly positions: Uint8Array;
  /** Each slot's offset in its child, if the union is dense. */
  readonly offsets: Int32Array;
  private readonly valueIndices: Int32Array;
  private readonly childLengths: Int32Array;

  constructor(canonical: CanonicalVariantsArray, slots: Slots, { children }: UnionLayout, nullPosition: number) {
    const length = getSlotCount(canonical, slots);
    const [tags, rowValueIndices] = [viewAsBytes(canonical.tags), getVariantIndices(canonical)];
    const positionByTag = canonical.variants.map((_, tag) => children.indexOf(tag));
    this.positions = new Uint8Array(length);
    this.offsets = allocateIndices(length);
    this.valueIndices = allocateIndices(length);
    this.childLengths = new Int32Array(children.length);
    for (let i = 0; i < length; i++) {
      const row = slots ? slots[i] : i;
      const position = row < 0 ? nullPosition : positionByTag[tags[row]];
      this.positions[i] = position;
      this.offsets[i] = this.childLengths[position]++;
      this.valueIndices[i] = row < 0 ? -1 : rowValueIndices[row];
    }
  }

  getChildSlots(position: number, values: CanonicalArray, mode: number): Slots {
    const { positions, valueIndices } = this;
    if (mode === UnionMode.sparse) return valueIndices.map((index, i) => (positions[i] === position ? index : -1));
    if (this.childLengths[position] === values.length) return undefined;
    const childSlots = allocateIndices(this.childLengths[position]);
    for (let i = 0; i < positions.length; i++)
      if (positions[i] === position) childSlots[this.offsets[i]] = valueIndices[i];
    return childSlots;
  }
}

export const nullWriter: ValueWriter = {
  type: { typeId: TypeId.Null },
  write(canonical, slots) {
    const length = getSlotCount(canonical, slots);
    return { ...createBuffers(length, []), nullCount: length, validity: undefined };
  },
};

/** A null slot goes to a child of the Null type, or else to the first nullable one. */
export function createUnionWriter(
  type: EnumType | UnionType,
  context: WriterContext,
  createChild: FieldWriterFactory,
): ValueWriter {
  const sourceLayout = getSourceLayout(type, context);
  const layout = sourceLayout ?? getDefaultLayout(type, context);
  const { mode, typeIds } = layout;
  const hasNullSlots = sourceLayout !== undefined && (context.hasNullSlots || mode === UnionMode.sparse);
  const { names, types } = getMetadataChildren(type);
  const children = layout.children.map((tag) => {
    if (typeof tag !== 'number') return { field: tag, write: nullWriter.write };
    const name = type.kind === 'enum' ? names[tag] : getMemberName(types[tag]);
    return createChild(types[tag], getChildContext(context, name, names[tag], hasNullSlots));
  });
  const extraPosition = layout.children.findIndex((tag) => typeof tag !== 'number');
  const nullPosition = extraPosition >= 0 ? extraPosition : children.findIndex(({ field }) => field.nullable);
  return {
    type: { typeId: TypeId.Union, mode, typeIds, children: children.map(({ field }) => field) },
    lacksNulls: nullPosition < 0,
    write(values, slots, state) {
      const canonical = values as CanonicalVariantsArray;
      const unionSlots = new UnionSlots(canonical, slots, layout, Math.max(nullPosition, 0));
      const arrays = layout.children.map((tag, position) => {
        const childValues = typeof tag === 'number' ? canonical.variants[tag] : createEmptyArray(never);
        return children[position].write(childValues, unionSlots.getChildSlots(position, childValues, mode), state);
      });
      const ids = unionSlots.positions;
      for (let i = 0; i < ids.length; i++) ids[i] = typeIds[ids[i]];
      const buffers = mode === UnionMode.dense ? [ids, copyBytes(Span.of(unionSlots.offsets))] : [ids];
      return { ...createBuffers(ids.length, buffers, arrays), validity: undefined };
    },
  };
}
