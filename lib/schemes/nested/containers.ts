// Containers keep their canonical layout, and have their children compressed.
import type {
  CanonicalArray,
  CanonicalListArray,
  CanonicalStructArray,
  CanonicalVariantsArray,
} from '../../arrays/canonical.ts';
import type { PrimitiveArray } from '../../arrays/physical-array.ts';
import type { LogicalArray } from '../../encodings/logical-array.ts';
import { EmptyArray } from '../../encodings/nested/children.ts';
import { ListArray } from '../../encodings/nested/list.ts';
import type { ProductType } from '../../encodings/nested/row-assembler.ts';
import { StructArray } from '../../encodings/nested/struct.ts';
import { VariantsArray } from '../../encodings/nested/variants.ts';
import { NumericKind } from '../../types/numbers.ts';
import {
  type EnumType,
  getItemType,
  type ListType,
  type MapType,
  type Type,
  type UnionType,
} from '../../types/type.ts';
import { type Compressor, type LogicalScheme, SchemeExclusions } from '../compressor.ts';
import { createNumericScheme } from '../numeric.ts';
import { areVectors, encodeVectorItems } from '../pages.ts';

const compressChild = (canonical: CanonicalArray, type: Type, compressor: Compressor): LogicalArray =>
  canonical.length > 0 ? compressor.compress(canonical, type).array : new EmptyArray(type, 0);

export const listScheme: LogicalScheme<CanonicalListArray, ListType | MapType> = {
  name: 'list',
  encodings: [],
  kinds: ['list', 'map'],
  compress(canonical, type, compressor) {
    const { offsets, items } = canonical;
    const itemType = getItemType(type);
    const offsetArray = compressor.compressPhysical(offsets, NumericKind.unsigned, SchemeExclusions.noDictionary);
    const vectors = areVectors(canonical, itemType, compressor)
      ? createNumericScheme(encodeVectorItems).compress(items as PrimitiveArray, itemType, compressor)
      : undefined;
    const itemArray = vectors?.array ?? compressChild(items, itemType, compressor);
    return { array: new ListArray(type, offsetArray, itemArray), nullCount: 0 };
  },
};

export const structScheme: LogicalScheme<CanonicalStructArray, ProductType> = {
  name: 'struct',
  encodings: [],
  kinds: ['struct', 'tuple'],
  compress({ length, fields }, type, compressor) {
    const children = fields.map((field, i) => compressChild(field, type.types[i], compressor));
    return { array: new StructArray(type, length, children), nullCount: 0 };
  },
};

export const variantsScheme: LogicalScheme<CanonicalVariantsArray, EnumType | UnionType> = {
  name: 'variants',
  encodings: [],
  kinds: ['enum', 'union'],
  compress(canonical, type, compressor) {
    const exclusions = SchemeExclusions.noDictionary | SchemeExclusions.noDivisor;
    const tags = compressor.compressPhysical(canonical.tags, NumericKind.unsigned, exclusions);
    const children = canonical.variants.map((variant, tag) => compressChild(variant, type.types[tag], compressor));
    return { array: new VariantsArray(type, tags, children), nullCount: 0 };
  },
};
