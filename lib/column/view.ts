import { formatValue } from '#platform';
import { allocateSpan } from '../addon/allocate.ts';
import { withScratch } from '../addon/scratch.ts';
import { BuilderContext } from '../builders/array-builder.ts';
import { RowGroupBuilder } from '../builders/row-group-builder.ts';
import { convertsTimes, createValueConverter } from '../compute/convert-values.ts';
import { BitmapArray } from '../encodings/bitmap.ts';
import { copyArray } from '../encodings/copy.ts';
import type { LogicalArray } from '../encodings/logical-array.ts';
import { NullArray, OptionsArray } from '../encodings/nested/options.ts';
import { StructArray } from '../encodings/nested/struct.ts';
import { getCompressor } from '../schemes/registry.ts';
import { type ColumnChunk, RowGroup } from '../serde/row-group.ts';
import { allocateBitmap, fillBits } from '../types/bitmaps.ts';
import { addRowIndex, ConversionError } from '../types/conversion-error.ts';
import { createCorruptionError } from '../types/errors.ts';
import {
  getFieldIndex,
  type OptionalType,
  omitRest,
  quoteName,
  type StructType,
  selectChildren,
  type Type,
} from '../types/type.ts';
import { getValueType, isRecord, stripNullable } from '../types/type-parts.ts';
import { PaddedStructArray } from './padded-struct.ts';

const NO_VIEWS: readonly RowGroupView[] = [];

/** The rows of a row group as a column exposes them: all, some of their fields, or under a wider type. */
export class RowGroupView {
  private cachedArray: LogicalArray | undefined = undefined;
  /** The view that this one only widens. Widening starts from there again, so that no rows are converted twice. */
  narrowest: RowGroupView | undefined = undefined;
  padding: Padding | undefined = undefined;
  readonly type: Type;
  readonly rowGroup: RowGroup;
  /** The column chunks that the rows are read from. */
  readonly chunks: readonly ColumnChunk[];
  private createArray: (() => LogicalArray) | undefined;
  /** The views whose rows `createArray` reads. */
  private sources: readonly RowGroupView[];
  /** Where a record's fields can be read without one another. */
  readonly fields: readonly RowGroupView[] | undefined;

  constructor(
    type: Type,
    rowGroup: RowGroup,
    chunks: readonly ColumnChunk[],
    createArray: (() => LogicalArray) | undefined,
    sources: readonly RowGroupView[] = NO_VIEWS,
    fields?: readonly RowGroupView[],
  ) {
    this.type = type;
    this.rowGroup = rowGroup;
    this.chunks = chunks;
    this.createArray = createArray;
    this.sources = sources;
    this.fields = fields;
  }

  /** Verified and parsed when first asked for. */
  get array(): LogicalArray {
    return this.cachedArray ?? this.resolveArray();
  }

  /** A chain of views may be longer than the call stack. Each releases its sources once it has its rows. */
  private resolveArray(): LogicalArray {
    for (const stack: RowGroupView[] = [this]; stack.length > 0;) {
      const { length } = stack;
      const view = stack[length - 1];
      for (const source of view.sources) if (!source.cachedArray) stack.push(source);
      if (stack.length > length) continue;
      view.cachedArray ??= view.createArray?.();
      view.createArray = undefined;
      view.sources = NO_VIEWS;
      stack.pop();
    }
    return this.cachedArray as LogicalArray;
  }

  /** A view of the same column chunks, whose rows are made from these. */
  map(type: Type, createArray: (array: LogicalArray) => LogicalArray, rowGroup = this.rowGroup): RowGroupView {
    return new RowGroupView(type, rowGroup, this.chunks, () => createArray(this.array), [this]);
  }

  /** The column chunk that has exactly these rows, if there is one. Its statistics then describe them. */
  get chunk(): ColumnChunk | undefined {
    const chunk = this.chunks.length === 1 && this.rowGroup.chunks.length > 0 ? this.chunks[0] : undefined;
    return chunk && getValueType(chunk.type).name === getValueType(this.type).name ? chunk : undefined;
  }
}

/** A row group that no file holds yet. */
export const createDerivedRowGroup = (type: Type, length: number): RowGroup =>
  new RowGroup(type, length, [], undefined);

export function createView(rowGroup: RowGroup): RowGroupView {
  const { type, chunks } = rowGroup;
  if (!isRecord(type)) return new RowGroupView(type, rowGroup, chunks, () => chunks[0].array);
  const fields = chunks.map((chunk) => new RowGroupView(chunk.type, rowGroup, [chunk], () => chunk.array));
  return createRecordView(type, rowGroup, fields, chunks);
}

export function createRecordView(
  type: StructType,
  rowGroup: RowGroup,
  fields: readonly RowGroupView[],
  chunks: readonly ColumnChunk[] = [...new Set(fields.flatMap((field) => field.chunks))],
): RowGroupView {
  return new RowGroupView(
    type,
    rowGroup,
    chunks,
    () =>
      new StructArray(
        type,
        rowGroup.length,
        fields.map(({ array }) => array),
      ),
    fields,
    fields,
  );
}

/** A struct view that holds only some of its fields. The others are absent from every row. */
interface Padding {
  /** The same rows, under a struct of only those fields. */
  readonly compact: RowGroupView;
  /** Maps the index of a field in the view's type to its index in `compact`. */
  readonly compactIndices: ReadonlyMap<number, number>;
}

/** Above this many absent fields, a struct view does not create a child for each. */
const MAX_EXPLICIT_ABSENT_FIELDS = 64;

function createAbsentView(rowGroup: RowGroup, type: Type): RowGroupView {
  return new RowGroupView(type, rowGroup, [], () => new NullArray(type as OptionalType, rowGroup.length));
}

/** `fields` is keyed by index in `type`. The fields that it lacks must be optional. */
function createPaddedRecord(
  type: StructType,
  rowGroup: RowGroup,
  fields: ReadonlyMap<number, RowGroupView>,
): RowGroupView {
  if (type.names.length - fields.size <= MAX_EXPLICIT_ABSENT_FIELDS) {
    return createRecordView(
      type,
      rowGroup,
      type.types.map((fieldType, index) => fields.get(index) ?? createAbsentView(rowGroup, fieldType)),
    );
  }
  const indices = [...fields.keys()].sort((a, b) => a - b);
  const compact = createRecordView(
    selectChildren(type, indices),
    rowGroup,
    indices.map((index) => fields.get(index) as RowGroupView),
  );
  const compactIndices = new Map(indices.map((index, compactIndex) => [index, compactIndex]));
  const view = compact.map(type, (array) => new PaddedStructArray(type, array as StructArray, compactIndices));
  view.padding = { compact, compactIndices };
  return view;
}

/** The same rows without the padded fields, at any depth of structs. It is `view` itself if there are none. */
export function removePadding(view: RowGroupView): RowGroupView {
  const compact = view.padding?.compact ?? view;
  const fields = compact.fields?.map(removePadding);
  if (!fields || fields.every((field, index) => field === compact.fields?.[index])) return compact;
  const type = selectChildren(
    compact.type as StructType,
    [...fields.keys()],
    fields.map((field) => field.type),
  );
  return createRecordView(type, compact.rowGroup, fields);
}

/** One field of a view whose type is a struct. */
export function getFieldView(view: RowGroupView, index: number): RowGroupView {
  const { types } = view.type as StructType;
  if (view.padding) {
    const compactIndex = view.padding.compactIndices.get(index);
    return compactIndex === undefined
      ? createAbsentView(view.rowGroup, types[index])
      : getFieldView(view.padding.compact, compactIndex);
  }
  return view.fields?.[index] ?? view.map(types[index], (array) => (array as StructArray).fields[index]);
}

/** The values under `key` among the rest fields of a struct view, as `type`. No statistics describe them. */
export function getRestField(view: RowGroupView, key: string, type: Type): RowGroupView {
  const { names, rest } = view.type as StructType;
  const entries = getFieldView(view, names.length - 1);
  const convertValue = createValueConverter(rest as Type, type);
  const getValue = (map: unknown): unknown =>
    map && Object.hasOwn(map, key) ? convertValue((map as Record<string, unknown>)[key]) : undefined;
  return convertView(entries, type, getValue, createDerivedRowGroup(type, view.rowGroup.length));
}

/** The end of the error for an instant of `storedType` that does not fit a joined type. */
export const explainFinerUnit = (storedType: Type): string =>
  `; it is stored as ${storedType.name}, and was joined with rows whose finer unit has a smaller range`;

/** The start of an error whose row counts from that of the row group. */
function describeSource({ chunks: [chunk], fields, rowGroup }: RowGroupView): string {
  const name = !fields && isRecord(rowGroup.type) ? rowGroup.type.names[rowGroup.chunks.indexOf(chunk)] : undefined;
  const fileName = chunk?.frame.fileName;
  return `In ${name === undefined ? '' : `the field ${quoteName(name)} of `}a row group${fileName ? ` of ${fileName}` : ''}: `;
}

/** A view of `convert` applied to each value. The values are converted and compressed when they are first read. */
export function convertView(
  view: RowGroupView,
  type: Type,
  convert: (value: unknown) => unknown,
  rowGroup = view.rowGroup,
): RowGroupView {
  const { length } = view.rowGroup;
  const convertArray = (array: LogicalArray): LogicalArray => {
    const values = new Array(length);
    array.readValues(0, length, values, 0);
    const builder = new RowGroupBuilder(type, new BuilderContext(allocateSpan, 'declared'), 0, length);
    try {
      for (const value of values) builder.push(convert(value));
    } catch (thrown) {
      const error = addRowIndex(builder.length, thrown);
      if (thrown instanceof ConversionError && convertsTimes(view.type, type) && error instanceof RangeError)
        throw new RangeError(`${describeSource(view)}${error.message}${explainFinerUnit(view.type)}`);
      if (!(error instanceof TypeError)) throw error;
      throw createCorruptionError(
        `a row group has type ${view.type.name}, expected one that fits ${type.name} (${error.message})`,
      );
    }
    return copyArray(
      getCompressor({ edition: 'latest', level: 'fast' }).compress(builder.toCanonical(), type).array,
      type,
    );
  };
  return view.map(type, (array) => withScratch(() => convertArray(array)), rowGroup);
}

/** The same values under a type that holds them all. Only the fields whose layout must change are recompressed. */
export function widenView(view: RowGroupView, type: Type): RowGroupView {
  if (view.type === type || view.type.name === type.name) return view;
  const narrowest = view.narrowest ?? view;
  if (narrowest.type.name === type.name) return narrowest;
  const wide = createWidenedView(stripNullable(type).name === view.type.name ? view : narrowest, type);
  wide.narrowest = narrowest;
  return wide;
}

function markPresent(values: LogicalArray, type: OptionalType): OptionsArray {
  const bits = allocateBitmap(values.length, allocateSpan);
  fillBits(bits, values.length, true);
  return new OptionsArray(type, BitmapArray.wrap(values.length, bits), values);
}

function createWidenedView(view: RowGroupView, type: Type): RowGroupView {
  if (stripNullable(type).name === view.type.name) return view.map(type, (array) => array);
  if (type.kind === 'optional' && [type.inner, stripNullable(type.inner)].some(({ name }) => name === view.type.name))
    return view.map(type, (array) => markPresent(array, type));
  const record = view.type.kind === 'struct' && isRecord(type) && widenFields(view.padding?.compact ?? view, type);
  return record || convertView(view, type, createValueConverter(view.type, type));
}

const requiredIndexCache = new WeakMap<StructType, number[]>();

function getRequiredIndices(type: StructType): number[] {
  const indices =
    requiredIndexCache.get(type) ?? [...type.types.keys()].filter((i) => type.types[i].kind !== 'optional');
  requiredIndexCache.set(type, indices);
  return indices;
}

/** Widens a struct view field by field. Undefined if `type` has no child for some of its keys. */
function widenFields(view: RowGroupView, type: StructType): RowGroupView | undefined {
  const source = view.type as StructType;
  const fields = new Map<number, RowGroupView>();
  /** The children of `source` whose values go to the rest fields of `type`. */
  const restIndices: number[] = [];
  for (const [sourceIndex, name] of source.names.entries()) {
    const index = Object.hasOwn(source.fields, name) ? getFieldIndex(type, name) : undefined;
    if (index === undefined) restIndices.push(sourceIndex);
    else fields.set(index, widenView(getFieldView(view, sourceIndex), type.types[index]));
  }
  if (restIndices.length > 0 && !type.rest) return undefined;
  const namedCount = fields.size;
  for (const [index, name] of source.rest ? omitRest(type).names.entries() : []) {
    if (!fields.has(index)) fields.set(index, getRestField(view, name, type.types[index]));
  }
  if (restIndices.length > 0) {
    const restIndex = type.names.length - 1;
    const keepsKeys = source.rest && restIndices.length === 1 && fields.size === namedCount;
    const rest = keepsKeys
      ? widenView(getFieldView(view, restIndices[0]), type.types[restIndex])
      : collectRest(view, restIndices, type);
    fields.set(restIndex, rest);
  }
  const missingIndex = getRequiredIndices(type).find((index) => !fields.has(index));
  if (missingIndex === undefined) return createPaddedRecord(type, view.rowGroup, fields);
  throw createCorruptionError(
    `a row group lacks the field ${formatValue(type.names[missingIndex])}, expected ${type.types[missingIndex].name}`,
  );
}

/** The rest child of `type`, made of the children of `view` at `indices`, without the keys that `type` names. */
function collectRest(view: RowGroupView, indices: readonly number[], type: StructType): RowGroupView {
  const source = selectChildren(view.type as StructType, indices);
  const restType = type.types[type.types.length - 1];
  const convertValue = createValueConverter(source, restType);
  return convertView(
    createRecordView(
      source,
      view.rowGroup,
      indices.map((index) => getFieldView(view, index)),
    ),
    restType,
    (row) => {
      const entries = Object.entries(row as object).filter(([key]) => !Object.hasOwn(type.fields, key));
      return entries.length > 0 ? convertValue(Object.fromEntries(entries)) : undefined;
    },
  );
}
