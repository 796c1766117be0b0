import { formatValue } from '#platform';
import { Container } from '../builders/source.ts';
import type { LogicalArray } from '../encodings/logical-array.ts';
import { OptionsArray } from '../encodings/nested/options.ts';
import { StructArray } from '../encodings/nested/struct.ts';
import { withMetadata } from '../serde/descriptor.ts';
import { adaptMetadata } from '../types/metadata.ts';
import {
  createNamedType,
  getFieldIndex,
  getValueType,
  hasWrapper,
  quoteName,
  type StructType,
  type Type,
  t,
} from '../types/type.ts';
import { type ColumnData, deriveData } from './column-data.ts';
import { convertView, createRecordView, getFieldView, getRestField, type RowGroupView } from './view.ts';

/** The result of `field` or `select`: the new type, and how each row group is mapped to it. */
export interface Projection {
  readonly type: Type;
  /** Set if the result is one field, and not a struct of some. */
  readonly fieldName?: string;
  projectView(view: RowGroupView): RowGroupView;
}

export function projectData(data: ColumnData, { type, fieldName, projectView }: Projection): ColumnData {
  const slices = data.slices.map(({ view, start, end, offset }) => ({ view: projectView(view), start, end, offset }));
  const { descriptor } = data;
  const metadata =
    fieldName === undefined ? adaptMetadata(descriptor, type) : descriptor.metadata?.children.get(fieldName);
  return deriveData(data, slices, withMetadata({ ...descriptor, type, container: Container.array }, metadata));
}

type Row = Record<string, unknown>;

function getStructType(type: Type): StructType {
  const struct = getValueType(type);
  if (struct.kind !== 'struct') throw new TypeError(`A column of ${type.name} has no fields`);
  return struct;
}

/** The type of `row[name]`. A struct with rest fields may have any key. */
function getFieldType(struct: StructType, name: string): Type {
  if (typeof name !== 'string') throw new TypeError(`The name of a field must be a string, not ${formatValue(name)}`);
  if (Object.hasOwn(struct.fields, name)) return struct.fields[name];
  if (struct.rest) return t.optional(struct.rest);
  throw createUnknownFieldError(name, struct.names);
}

export function createUnknownFieldError(name: string, fieldNames: readonly string[]): RangeError {
  const validNames = fieldNames.slice(0, 20).map(formatValue).join(', ') + (fieldNames.length > 20 ? ', ...' : '');
  return new RangeError(`There is no field ${formatValue(name)}; the fields are ${validNames}`);
}

function getNamedFieldView(view: RowGroupView, struct: StructType, name: string, type: Type): RowGroupView {
  const index = getFieldIndex(struct, name);
  return index === undefined ? getRestField(view, name, type) : getFieldView(view, index);
}

const getOwnValue = (row: Row, name: string): unknown => (Object.hasOwn(row, name) ? row[name] : undefined);

/** A type with the nulls and the absence of another. */
function copyNullability(outer: Type, inner: Type): Type {
  const nullable = hasWrapper(outer, 'nullable') ? t.nullable(inner) : inner;
  return hasWrapper(outer, 'optional') ? t.optional(nullable) : nullable;
}

/** The array with only the fields of `selected`, if its layout lets the others go unread. */
function selectFields(array: LogicalArray, selected: StructType): LogicalArray | undefined {
  if (array instanceof StructArray) {
    const indices = selected.names.map((name) => getFieldIndex(array.type as StructType, name) ?? -1);
    return indices.includes(-1)
      ? undefined
      : new StructArray(
          selected,
          array.length,
          indices.map((index) => array.fields[index]),
        );
  }
  if (!(array instanceof OptionsArray)) return undefined;
  const values = selectFields(array.values, selected);
  return (
    values && new OptionsArray(copyNullability(array.type, selected) as OptionsArray['type'], array.present, values)
  );
}

/** Where the struct is null or absent, so is what is taken from it. `project` reads only the fields of `selected`. */
function projectNullableStruct(
  outer: Type,
  selected: StructType,
  inner: Type,
  project: (row: Row) => unknown,
): Projection {
  const type = copyNullability(outer, inner);
  const selectNeeded = (view: RowGroupView): RowGroupView =>
    view.map(outer, (array) => selectFields(array, selected) ?? array);
  return { type, projectView: (view) => convertView(selectNeeded(view), type, (row) => row && project(row as Row)) };
}

/** No row says what fields there are, so any may be asked for. */
const hasNoValues = (type: Type): boolean => getValueType(type).kind === 'never';

export function projectField(type: Type, name: string): Projection {
  if (hasNoValues(type) && typeof name === 'string') return { type, projectView: (view) => view };
  const struct = getStructType(type);
  const field = getFieldType(struct, name);
  if (type !== struct) {
    const selected = createNamedType('struct', [name], [field]);
    return { ...projectNullableStruct(type, selected, field, (row) => getOwnValue(row, name)), fieldName: name };
  }
  return { type: field, fieldName: name, projectView: (view) => getNamedFieldView(view, struct, name, field) };
}

/** The name of a field, or the names that lead to a nested one. */
export type FieldPath = string | readonly string[];

export function toPath(path: FieldPath): readonly string[] {
  if (typeof path === 'string') return [path];
  if (Array.isArray(path) && path.length > 0) return [...path];
  throw new TypeError(`A field is ${formatValue(path)}, expected a name or an Array of nested names`);
}

/** The subject of an error message. */
export function describeField(path: FieldPath): string {
  const names = [path].flat();
  return names.length > 0 ? `The field ${names.map(quoteName).join('.')}` : 'The column';
}

/** A path with no names gives the rows themselves. */
export function projectPath(type: Type, path: FieldPath): Projection {
  const projectNext = (outer: Projection, name: string): Projection => {
    const inner = projectField(outer.type, name);
    return { type: inner.type, projectView: (view) => inner.projectView(outer.projectView(view)) };
  };
  return [path].flat().reduce(projectNext, { type, projectView: (view) => view });
}

export function projectFields(type: Type, fieldNames: readonly string[]): Projection {
  if (!Array.isArray(fieldNames)) throw new TypeError(`select takes an Array of names, not ${formatValue(fieldNames)}`);
  if (hasNoValues(type)) return { type, projectView: (view) => view };
  const struct = getStructType(type);
  const names = [...new Set<string>(fieldNames)];
  const selected = createNamedType(
    'struct',
    names,
    names.map((name) => getFieldType(struct, name)),
  );
  if (type !== struct) {
    return projectNullableStruct(type, selected, selected, (row) =>
      Object.fromEntries(names.map((name) => [name, getOwnValue(row, name)])),
    );
  }
  return {
    type: selected,
    projectView: (view) =>
      createRecordView(
        selected,
        view.rowGroup,
        names.map((name, index) => getNamedFieldView(view, struct, name, selected.types[index])),
      ),
  };
}
