// Maps Parquet's schema to an Arrow schema, which then maps to a lanepack type as it does in `fromArrow`.

import type { SchemaElement } from 'hyparquet';
import { createUnknownFieldError } from '../../../column/fields.ts';
import type { TimeUnit } from '../../../types/type.ts';
import { type ArrowField, type ArrowType, TypeId } from '../../arrow/schema.ts';
import { addFieldPath, joinPath } from '../../field-errors.ts';
import { CREATOR } from '../format.ts';
import type { Leaf } from './column-chunk.ts';
import type { Footer, SchemaNode } from './footer.ts';
import { applyHint, getChildHint, getFieldMetadata } from './hints.ts';
import { getAnnotation, getArrowType, getPhysicalType } from './leaf-types.ts';
import type { Levels } from './pages.ts';

/** A leaf, a struct, or a list, whose one child is its item. */
export interface ParquetField {
  readonly arrowField: ArrowField;
  /** The dotted name that errors use. */
  readonly path: string;
  readonly isOptional: boolean;
  /** The levels at which the field has a value. */
  readonly levels: Levels;
  /** The index of its first leaf among the selected ones. Any of its leaves has its nulls and its list lengths. */
  readonly chunkIndex: number;
  readonly children: readonly ParquetField[];
  readonly leaf?: Leaf;
}

type Shape = Pick<ParquetField, 'children' | 'leaf'> & { readonly type: ArrowType };

interface Context extends Pick<ParquetField, 'path' | 'levels'> {
  /** The same field in the ARROW:schema metadata. */
  readonly hint: ArrowField | undefined;
}

const isRepeated = ({ element }: SchemaNode): boolean => element.repetition_type === 'REPEATED';

/** The format's backward-compatibility rules: whether the repeated field of a LIST is itself the item. */
function isTwoLevelList(list: SchemaNode, { element: { name }, children }: SchemaNode): boolean {
  return children.length !== 1 || isRepeated(children[0]) || name === 'array' || name === `${list.element.name}_tuple`;
}

const createParentShape = (typeId: number, children: readonly ParquetField[]): Shape => ({
  type: { typeId, children: children.map(({ arrowField }) => arrowField) },
  children,
});

const changeArrowField = (field: ParquetField, changes: Partial<ArrowField>): ParquetField => ({
  ...field,
  arrowField: { ...field.arrowField, ...changes },
});

class SchemaMapper {
  readonly leaves: Leaf[] = [];
  private readonly int96Units: ReadonlyMap<number, TimeUnit>;
  private readonly isOwnFile: boolean;

  constructor(int96Units: ReadonlyMap<number, TimeUnit>, isOwnFile: boolean) {
    this.int96Units = int96Units;
    this.isOwnFile = isOwnFile;
  }

  /** `element` is the schema element that stands for the field, if there is one. */
  createField(name: string, context: Context, mapShape: () => Shape, element?: SchemaElement): ParquetField {
    const { path, levels, hint } = context;
    const chunkIndex = this.leaves.length;
    try {
      const { type, children, leaf } = mapShape();
      const isOptional = element?.repetition_type === 'OPTIONAL';
      const metadata = getFieldMetadata(hint, element);
      const arrowField = { name, type: applyHint(type, hint, this.isOwnFile, element), nullable: isOptional, metadata };
      return { arrowField, path, isOptional, levels, chunkIndex, children, leaf };
    } catch (error) {
      throw addFieldPath(error, path);
    }
  }

  /** `parent` is the context of the struct whose fields `nodes` are. */
  mapFields(nodes: readonly SchemaNode[], parent: Context, indices = [...nodes.keys()]): ParquetField[] {
    return indices.map((index) => {
      const { name } = nodes[index].element;
      const context = { ...parent, path: joinPath(parent.path, name), hint: getChildHint(parent.hint, index) };
      return this.mapField(nodes[index], name, context);
    });
  }

  private mapField(node: SchemaNode, name: string, parent: Context): ParquetField {
    const { element } = node;
    if (isRepeated(node))
      return this.createField(name, parent, () =>
        this.mapList(TypeId.List, parent, (item) => this.mapItem(node, item)),
      );
    const definition = parent.levels.definition + (element.repetition_type === 'OPTIONAL' ? 1 : 0);
    const context = { ...parent, levels: { ...parent.levels, definition } };
    return this.createField(name, context, () => this.mapShape(node, context), element);
  }

  /** For a repeated element that is itself the item. */
  private mapItem(node: SchemaNode, context: Context): ParquetField {
    return this.createField(context.hint?.name ?? 'item', context, () => this.mapShape(node, context), node.element);
  }

  private mapShape(node: SchemaNode, context: Context): Shape {
    const { element, children } = node;
    const annotation = getAnnotation(element);
    if (annotation === 'VARIANT')
      throw new TypeError(
        `Field ${JSON.stringify(context.path)} has the Parquet type VARIANT, which lanepack cannot hold`,
      );
    if (children.length === 0) return this.mapLeaf(node, context);
    const [repeated] = children;
    const isMap = annotation === 'MAP' || annotation === 'MAP_KEY_VALUE';
    if (!(isMap || annotation === 'LIST') || children.length > 1 || !isRepeated(repeated))
      return createParentShape(TypeId.Struct, this.mapFields(children, context));
    if (isMap && repeated.children.length === 2)
      return this.mapList(TypeId.Map, context, (item) => this.mapEntry(repeated, item));
    return this.mapList(TypeId.List, context, (item) =>
      isTwoLevelList(node, repeated)
        ? this.mapItem(repeated, item)
        : this.mapField(repeated.children[0], item.hint?.name ?? 'item', item),
    );
  }

  /** Some writers declare the key optional, though none may be null. */
  private mapEntry({ children }: SchemaNode, context: Context): ParquetField {
    return this.createField('entries', context, () => {
      const [key, value] = this.mapFields(children, context);
      return createParentShape(TypeId.Struct, [
        changeArrowField(key, { name: 'key', nullable: false }),
        changeArrowField(value, { name: 'value' }),
      ]);
    });
  }

  private mapList(typeId: number, { path, levels, hint }: Context, mapItem: (item: Context) => ParquetField): Shape {
    const itemLevels = { definition: levels.definition + 1, repetition: levels.repetition + 1 };
    return createParentShape(typeId, [mapItem({ path, levels: itemLevels, hint: getChildHint(hint, 0) })]);
  }

  private mapLeaf({ element, leafIndex }: SchemaNode, { path, levels }: Context): Shape {
    const leaf = { index: leafIndex, path, element, physicalType: getPhysicalType(element), maxLevels: levels };
    this.leaves.push(leaf);
    return { type: getArrowType(leaf, this.int96Units.get(leafIndex) ?? 'ns'), children: [], leaf };
  }
}

function findFields({ children }: SchemaNode, fieldNames: readonly string[]): number[] {
  const names = children.map(({ element }) => element.name);
  const indices = new Map(names.map((name, index) => [name, index]));
  return fieldNames.map((name) => {
    const index = indices.get(name);
    if (index === undefined) throw createUnknownFieldError(name, names);
    return index;
  });
}

/** The selected fields as one struct, and their leaves. `int96Units` has a unit for each INT96 leaf, by its index. */
export function mapSchema(
  { metadata, root, arrowSchema }: Footer,
  fieldNames: readonly string[] | undefined,
  int96Units: ReadonlyMap<number, TimeUnit>,
): { table: ParquetField; leaves: readonly Leaf[] } {
  const mapper = new SchemaMapper(int96Units, metadata.created_by === CREATOR);
  const hint = { name: '', nullable: false, type: { typeId: TypeId.Struct, children: arrowSchema?.fields } };
  const context = { path: '', levels: { definition: 0, repetition: 0 }, hint };
  const fields = mapper.mapFields(root.children, context, fieldNames && findFields(root, fieldNames));
  const table = mapper.createField('', context, () => createParentShape(TypeId.Struct, fields));
  return { table: { ...table, chunkIndex: 0 }, leaves: mapper.leaves };
}
