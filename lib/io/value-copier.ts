import type { TypedArray } from '../addon/memory-kernels.ts';
import { getJsTypeOfValue, isPlainObject, isTypedArrayClass, JsType } from '../types/js-type.ts';
import type { TypedArrayClass } from '../types/type.ts';

type Row = Record<string, unknown>;

/** V8 spreads an object with this many keys slowly, so its copy is a hash table: an object with no prototype. */
const MIN_HASHED_KEYS = 128;

/** Makes deep copies of storable values, and estimates their uncompressed size. */
export class ValueCopier {
  byteLength = 0;

  copy(value: unknown): unknown {
    if (typeof value === 'object' && value !== null) return this.copyObject(value);
    this.byteLength += typeof value === 'string' ? 4 + value.length : 8;
    return value;
  }

  private copyObject(value: object): unknown {
    this.byteLength += 4;
    const jsType = getJsTypeOfValue(value);
    switch (jsType) {
      case JsType.array:
        return Array.from(value as unknown[], (item) => this.copy(item));
      case JsType.date:
        return new Date(value as Date);
      case JsType.binary:
        this.byteLength += (value as Uint8Array).length;
        return new Uint8Array(value as Uint8Array);
      case JsType.object:
        return isPlainObject(value) ? this.copyRow(value as Row) : value;
      case 'Set':
        return new Set(Array.from(value as Set<unknown>, (item) => this.copy(item)));
      case 'Map':
        return new Map(Array.from(value as Map<unknown, unknown>, ([key, item]) => [this.copy(key), this.copy(item)]));
      default:
        // Temporal values are immutable.
        return isTypedArrayClass(jsType) ? this.copyTypedArray(value as TypedArray, jsType) : value;
    }
  }

  private copyTypedArray(array: TypedArray, jsClass: TypedArrayClass): TypedArray {
    this.byteLength += array.byteLength;
    return new (globalThis[jsClass] as new (array: TypedArray) => TypedArray)(array);
  }

  private copyRow(value: Row): Row {
    const keys = Object.keys(value);
    const isWide = keys.length >= MIN_HASHED_KEYS;
    const row: Row = isWide ? Object.create(null) : { ...value };
    for (const key of keys) {
      const field = isWide ? value[key] : row[key];
      const copy = this.copy(field);
      if (isWide || typeof field === 'object') row[key] = copy;
    }
    return row;
  }
}
