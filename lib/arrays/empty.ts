import { NO_BYTES, Span } from '../addon/span.ts';
import { getItemType, getPhysicalType, getStorageType, type Type } from '../types/type.ts';
import {
  BinaryArray,
  BooleanArray,
  type CanonicalArray,
  CanonicalListArray,
  CanonicalOptionsArray,
  CanonicalStructArray,
  CanonicalVariantsArray,
} from './canonical.ts';
import { PrimitiveArray } from './physical-array.ts';

const ONE_OFFSET = Span.of(new Uint32Array(1));
const NO_BITS = new BooleanArray(0, NO_BYTES);

/** A canonical array of `type` with no rows. */
export function createEmptyArray(logicalType: Type): CanonicalArray {
  const type = getStorageType(logicalType);
  switch (type.kind) {
    case 'bool':
      return NO_BITS;
    case 'string':
    case 'binary':
      return new BinaryArray(ONE_OFFSET, NO_BYTES);
    case 'optional':
      return new CanonicalOptionsArray(NO_BITS, createEmptyArray(type.inner));
    case 'nullable':
    case 'repeats':
    case 'lookbacks':
      return createEmptyArray(type.inner);
    case 'list':
    case 'map':
      return new CanonicalListArray(ONE_OFFSET, createEmptyArray(getItemType(type)));
    case 'struct':
    case 'tuple':
      return new CanonicalStructArray(0, type.types.map(createEmptyArray));
    case 'enum':
    case 'union':
      return new CanonicalVariantsArray(NO_BYTES, type.types.map(createEmptyArray));
    default: {
      const byteWidth = getPhysicalType(type)?.byteWidth;
      return byteWidth ? new PrimitiveArray(NO_BYTES.reinterpret(byteWidth, 0)) : new CanonicalStructArray(0, []);
    }
  }
}
