// Finds the parts of a type that some rows use, and removes the others from the type and from canonical arrays.
import { scratch } from '../addon/scratch.ts';
import { getJsTypeOfType } from '../types/js-type.ts';
import { numberTypes, viewAsTypedArray } from '../types/numbers.ts';
import {
  createNamedType,
  getChildTypes,
  getFieldIndex,
  getUnionMembers,
  hasWrapper,
  never,
  replaceInner,
  type StructType,
  selectChildren,
  stripLayout,
  type Type,
  t,
} from '../types/type.ts';
import {
  type CanonicalArray,
  CanonicalListArray,
  CanonicalOptionsArray,
  CanonicalStructArray,
  CanonicalVariantsArray,
} from './canonical.ts';
import { createEmptyArray } from './empty.ts';
import { getValidity, getValidValues } from './nulls.ts';

const REST_KEY = Symbol('rest');

/** Identifies a child of `type` in a way that does not depend on which other children the type has. */
export function getChildKey(type: Type, index: number): unknown {
  if (type.kind === 'struct' && type.rest && index === type.names.length - 1) return REST_KEY;
  if ('names' in type) return type.names[index];
  return type.kind === 'union' ? getJsTypeOfType(type.types[index]) : index;
}

/** Whether a type has parts that rows may leave unused, apart from being optional itself. */
export const containsStructOrUnion = (type: Type): boolean =>
  type.kind === 'struct' || type.kind === 'union' || getChildTypes(type).some(containsStructOrUnion);

/** What has been seen at one path of a type. */
export class TypeUsage {
  /** Whether any value was not `undefined`. */
  isDefined = false;
  /** Whether any value was neither `undefined` nor null. */
  hasValue = false;
  private readonly children = new Map<unknown, TypeUsage>();

  getChild(key: unknown): TypeUsage {
    const child = this.children.get(key) ?? new TypeUsage();
    this.children.set(key, child);
    return child;
  }

  addArray(canonical: CanonicalArray, forcedType: Type): void {
    const type = stripLayout(forcedType);
    if (canonical.length === 0) return;
    this.isDefined ||= type.kind !== 'optional';
    if (type.kind === 'optional' || type.kind === 'nullable') {
      this.addArray(getValidValues(canonical), type.inner);
      return;
    }
    this.hasValue = true;
    const children = getChildArrays(canonical, type);
    for (const [index, childType] of getChildTypes(type).entries()) {
      this.getChild(getChildKey(type, index)).addArray(children[index], childType);
    }
  }

  /** Narrows the type of a column. Its required fields stay even if it has no rows. */
  narrowType(type: Type): Type {
    const narrowChild = (child: Type, index: number): Type =>
      this.getChild(getChildKey(type, index)).narrowSparse(child);
    switch (type.kind) {
      case 'struct':
        return this.narrowStruct(type);
      case 'nullable':
      case 'optional':
        return t[type.kind](this.narrowSparse(type.inner));
      case 'repeats':
      case 'lookbacks':
        return t[type.kind](this.narrowType(type.inner));
      case 'list':
      case 'map':
        return replaceInner(type, narrowChild(type.inner, 0));
      case 'tuple':
        return t.tuple(type.types.map((child, index) => this.getChild(index).narrowType(child)));
      case 'enum':
        return createNamedType('enum', type.names, type.types.map(narrowChild));
      case 'union':
        return t.union(
          type.types.map((member, index) =>
            this.getChild(getChildKey(type, index)).hasValue ? narrowChild(member, index) : never,
          ),
        );
      default:
        return type;
    }
  }

  /** Narrows the type of values that a row need not have. A struct with no values leaves none of its names. */
  private narrowSparse(type: Type): Type {
    return stripLayout(type).kind === 'struct' && !this.hasValue ? never : this.narrowType(type);
  }

  private narrowStruct(type: StructType): Type {
    const getUsage = (index: number): TypeUsage => this.getChild(getChildKey(type, index));
    const indices = [...type.types.keys()].filter(
      (index) => getUsage(index).isDefined || !hasWrapper(type.types[index], 'optional'),
    );
    return selectChildren(
      type,
      indices,
      indices.map((index) => getUsage(index).narrowType(type.types[index])),
    );
  }
}

/** The array of each of `getChildTypes(type)`. Of a map, that is its values. */
function getChildArrays(canonical: CanonicalArray, type: Type): readonly CanonicalArray[] {
  if (canonical.kind === 'list')
    return [type.kind === 'map' ? (canonical.items as CanonicalStructArray).fields[1] : canonical.items];
  return canonical.kind === 'struct' ? canonical.fields : canonical.kind === 'variants' ? canonical.variants : [];
}

/** The index in `source` of the child that `target` has at `targetIndex`. Undefined if `source` lacks it. */
export function findSourceIndex(source: StructType, target: StructType, targetIndex: number): number | undefined {
  const key = getChildKey(target, targetIndex);
  return key === REST_KEY ? source.rest && source.names.length - 1 : getFieldIndex(source, key as string);
}

/** The same values under `targetType`, which `TypeUsage` narrowed from `sourceType`. May hold scratch memory. */
export function narrowArray(canonical: CanonicalArray, sourceType: Type, targetType: Type): CanonicalArray {
  const source = stripLayout(sourceType);
  const target = stripLayout(targetType);
  if (source.name === target.name) return canonical;
  if (canonical.length === 0) return createEmptyArray(targetType);
  if (source.kind === 'union') return narrowUnion(canonical as CanonicalVariantsArray, source.types, target);
  const sourceTypes = getChildTypes(source);
  const targetTypes = getChildTypes(target);
  if (source.kind === 'nullable' || source.kind === 'optional') {
    const values = narrowArray(getValidValues(canonical), source.inner, targetTypes[0]);
    return new CanonicalOptionsArray(getValidity(canonical), values);
  }
  const sourceChildren = getChildArrays(canonical, source);
  const children = targetTypes.map((childType, targetIndex) => {
    const index =
      source.kind === 'struct' ? (findSourceIndex(source, target as StructType, targetIndex) as number) : targetIndex;
    return narrowArray(sourceChildren[index], sourceTypes[index], childType);
  });
  if (canonical.kind === 'variants') return new CanonicalVariantsArray(canonical.tags, children);
  if (canonical.kind === 'struct') return new CanonicalStructArray(canonical.length, children);
  const { offsets, items } = canonical as CanonicalListArray;
  if (source.kind === 'list') return new CanonicalListArray(offsets, children[0]);
  return new CanonicalListArray(
    offsets,
    new CanonicalStructArray(items.length, [(items as CanonicalStructArray).fields[0], children[0]]),
  );
}

function narrowUnion(canonical: CanonicalVariantsArray, sourceMembers: readonly Type[], target: Type): CanonicalArray {
  const sourceJsTypes = sourceMembers.map(getJsTypeOfType);
  const sourceTags = getUnionMembers(target).map((member) => sourceJsTypes.indexOf(getJsTypeOfType(member)));
  const variants = getUnionMembers(target).map((member, tag) =>
    narrowArray(canonical.variants[sourceTags[tag]], sourceMembers[sourceTags[tag]], member),
  );
  if (variants.length === 1) return variants[0];
  const tags = scratch.allocate(1, canonical.length);
  viewAsTypedArray(tags, numberTypes.u8).set(
    viewAsTypedArray(canonical.tags, numberTypes.u8).map((tag) => sourceTags.indexOf(tag)),
  );
  return new CanonicalVariantsArray(tags, variants);
}
