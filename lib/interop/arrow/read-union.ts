import { Span } from '../../addon/span.ts';
import { CanonicalVariantsArray } from '../../arrays/canonical.ts';
import { createConstantBitmap } from '../../arrays/nulls.ts';
import { allocateIndices } from '../../arrays/selection.ts';
import { createCorruptionError } from '../../types/errors.ts';
import { getJsTypeOfType } from '../../types/js-type.ts';
import { type ColumnMetadata, createMetadata } from '../../types/metadata.ts';
import { createNamedType, type Type, t } from '../../types/type.ts';
import type { ArrowArray } from './arrays.ts';
import { describeChildren, type Entry, EntryKey, getMemberName, getNullChildName } from './column-metadata.ts';
import { getKinds, NULL_VARIANT } from './hints.ts';
import { createFieldReader } from './read-field.ts';
import { getChildContexts, getDistinctNames } from './read-nested.ts';
import { type FieldContext, hasNulls, readValidity, type ValueReader, type ValueReaderFactory } from './reader.ts';
import { type ArrowField, UnionMode } from './schema.ts';
import { allocateDoubles, ChunkedSelection, getRow, type RowSelection, takeIntegers } from './selection.ts';

/** The child index of each row, and its row in that child. */
function locateRows(
  { field: { type } }: FieldContext,
  array: ArrowArray,
  rows: RowSelection,
): [Int32Array, ChunkedSelection] {
  const children = new Int32Array(128).fill(-1);
  for (const [child, id] of Array.from(type.typeIds ?? []).entries()) children[id] = child;
  const ids = takeIntegers(array.typeIds, rows);
  const rowChildren = allocateIndices(ids.length).map((_, i) => children[ids[i]] ?? -1);
  const unknown = rowChildren.findIndex((child) => !array.children[child]);
  if (unknown >= 0)
    throw createCorruptionError(`a union has type id ${ids[unknown]}, expected one of [${type.typeIds}]`);
  const localRows =
    type.mode === UnionMode.dense
      ? takeIntegers(array.offsets, rows)
      : allocateDoubles(rows.count).map((_, i) => getRow(rows, i));
  return [rowChildren, new ChunkedSelection(array.children.length, rowChildren, localRows)];
}

const hasMissingHint = (field: ArrowField): boolean =>
  getKinds(field).some((kind) => kind === 'optional' || kind === 'nullable');

/** A union needs no tags if each member has a distinct JS type, which one that is hinted as missing does not. */
function canOmitTags(context: FieldContext, members: readonly Type[]): boolean {
  const jsTypes = new Set(members.map(getJsTypeOfType));
  return (
    !getKinds(context.field).includes('enum') &&
    !context.field.type.children?.some(hasMissingHint) &&
    jsTypes.size > 1 &&
    jsTypes.size === members.length &&
    !jsTypes.has(undefined)
  );
}

/** Whether `toArrow` writes this layout without any metadata. `memberCount` is 0 for an enum. */
function hasDefaultLayout({ field }: FieldContext, children: readonly ArrowField[], memberCount: number): boolean {
  if (getKinds(field).includes('enum') || children.some((child) => getKinds(child).includes(NULL_VARIANT))) return true;
  const { mode, typeIds } = field.type;
  const isPlain = (child: ArrowField, position: number): boolean => !child.nullable && typeIds?.[position] === position;
  return mode === UnionMode.dense && !field.nullable && memberCount === children.length && children.every(isPlain);
}

/** Adds the mode, the type ids and the children that are no variants to the `metadata` of the variants. */
function describeLayout(
  { field: { type } }: FieldContext,
  variantChildren: readonly number[],
  metadata: ColumnMetadata | undefined,
): ColumnMetadata | undefined {
  const nullChildren = (type.children ?? []).flatMap(({ name }, position) =>
    variantChildren.includes(position)
      ? []
      : [[getNullChildName(position), createMetadata([[EntryKey.name, name ?? '']], [])] as const],
  );
  const entries: Entry[] = [
    [EntryKey.type, type.mode === UnionMode.dense ? 'DenseUnion' : 'SparseUnion'],
    [EntryKey.typeIds, Array.from(type.typeIds ?? []).join()],
  ];
  return createMetadata(entries, [...(metadata?.children ?? []), ...nullChildren]);
}

/** A `t.union`, with the nulls of its children moved outside, or else a `t.enum` whose tags are their names. */
export function createUnionReader(context: FieldContext, createChild: ValueReaderFactory): ValueReader {
  const contexts = getChildContexts(context);
  const readers = contexts.map(createChild);
  const childIndices = contexts.map((_, child) => child);
  const isNullVariant = contexts.map(({ field }) => getKinds(field).includes(NULL_VARIANT));
  const nonNullChildren = childIndices.filter((child) => readers[child].type.kind !== 'never');
  const isUntagged = canOmitTags(
    context,
    nonNullChildren.map((child) => readers[child].type),
  );
  const variantChildren = isUntagged ? nonNullChildren : childIndices.filter((child) => !isNullVariant[child]);
  const names = isUntagged ? undefined : getDistinctNames(variantChildren.map((child) => contexts[child]));
  const variants = variantChildren.map((child, tag) => {
    const nullable = !isUntagged && (contexts[child].field.nullable || hasNulls(readers[child], contexts[child]));
    return createFieldReader(
      contexts[child],
      readers[child],
      names?.[tag] ?? getMemberName(readers[child].type),
      nullable,
    );
  });
  const types = variants.map(({ type }) => type);
  const tagByChild = childIndices.map((child) => variantChildren.indexOf(child));
  const exposesNulls = (child: number): boolean =>
    isUntagged && !isNullVariant[child] && hasNulls(readers[child], contexts[child]);
  const metadata = describeChildren(variants, names);
  const isDefault = hasDefaultLayout(context, context.field.type.children ?? [], isUntagged ? variants.length : 0);
  return {
    type: names ? createNamedType('enum', names, types) : t.union(types),
    metadata: isDefault ? metadata : describeLayout(context, variantChildren, metadata),
    nulls: {
      mayOccur: childIndices.some(exposesNulls),
      readValidity: (array, rows) =>
        locateRows(context, array, rows)[1].take(t.bool, (child, childRows) =>
          exposesNulls(child)
            ? readValidity(readers[child], array.children[child], childRows)
            : createConstantBitmap(childRows.count, isNullVariant[child] ? 0 : 1),
        ),
    },
    readValues(array, rows) {
      const [rowChildren, { selections }] = locateRows(context, array, rows);
      if (rowChildren.some((child) => tagByChild[child] < 0))
        throw createCorruptionError('a non-nullable union has a null row, expected a value');
      return new CanonicalVariantsArray(
        Span.of(Uint8Array.from(rowChildren, (child) => tagByChild[child])),
        variantChildren.map((child, tag) => variants[tag].read(array.children[child], selections[child])),
      );
    },
  };
}
