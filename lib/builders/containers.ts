import type { TypedArray } from '../addon/memory-kernels.ts';
import { type CanonicalArray, CanonicalListArray, CanonicalStructArray } from '../arrays/canonical.ts';
import {
  addPathSegment,
  createDetachedError,
  createItemLimitError,
  createSizeError,
  createTypeMismatch,
} from '../types/conversion-error.ts';
import { getJsTypeOfValue, isKeyed, isTypedArrayClass } from '../types/js-type.ts';
import { MAX_ITEMS } from '../types/limits.ts';
import { getTypedArrayName, isDetached } from '../types/numbers.ts';
import type { ListClass, ListType } from '../types/type.ts';
import { ArrayBuilder, type BuilderContext, OffsetBuilder } from './array-builder.ts';
import { createKeyCheck, type KeyCheck } from './distinct-keys.ts';
import type { NumberBuilder } from './scalars.ts';

const isList = (value: unknown): value is ArrayLike<unknown> =>
  Array.isArray(value) || getTypedArrayName(value) !== undefined;

export class ListBuilder extends OffsetBuilder {
  protected readonly items: ArrayBuilder;

  private readonly size: number | undefined;

  constructor(context: BuilderContext, capacity: number, items: ArrayBuilder, size?: number) {
    super(context, capacity);
    this.items = items;
    this.size = size;
  }

  push(value: unknown): void {
    if (!Array.isArray(value) && !(this.context.allowsConversion && isList(value)))
      throw createTypeMismatch('an Array', value);
    this.pushItems(value);
  }

  protected pushItems(values: ArrayLike<unknown>, checkKeys?: KeyCheck): void {
    const { items } = this;
    const length = this.reserveItems(values);
    try {
      items.pushAll(values, 0, length);
    } catch (thrown) {
      throw addPathSegment(items.length - this.end, thrown);
    }
    checkKeys?.(values as unknown[]);
    this.pushEnd(items.length);
  }

  /** Checks and returns the length. */
  protected reserveItems(values: ArrayLike<unknown>): number {
    const { items, size } = this;
    const { length } = values;
    if (length === 0 && isDetached(values)) throw createDetachedError();
    if (size !== undefined && length !== size) throw createSizeError(values, size);
    if (items.length + length > MAX_ITEMS) throw createItemLimitError();
    this.context.addBytes(length * items.fixedBytes);
    return length;
  }

  override truncate(length: number): void {
    this.length = length;
    this.items.truncate(this.end);
  }

  toCanonical(): CanonicalArray {
    return new CanonicalListArray(this.getOffsets(), this.items.toCanonical());
  }
}

/** Sets, Maps and typed arrays. */
export class CollectionBuilder extends ListBuilder {
  private readonly jsClass: ListClass;
  private readonly checkKeys: KeyCheck | undefined;

  constructor(context: BuilderContext, capacity: number, items: ArrayBuilder, type: ListType) {
    super(context, capacity, items, type.size);
    this.jsClass = type.jsClass as ListClass;
    this.checkKeys = context.allowsConversion ? createKeyCheck(type) : undefined;
  }

  override push(value: unknown): void {
    const { jsClass, items } = this;
    if (getTypedArrayName(value) === jsClass) {
      this.reserveItems(value as TypedArray);
      (items as NumberBuilder<TypedArray>).pushTypedArray(value as TypedArray);
      this.pushEnd(items.length);
    } else if (getJsTypeOfValue(value) === jsClass) {
      this.pushItems([...(value as Iterable<unknown>)], this.checkKeys);
    } else if (this.context.allowsConversion && isTypedArrayClass(jsClass) && isList(value)) {
      this.pushItems(value);
    } else {
      throw createTypeMismatch(`an instance of ${jsClass}`, value);
    }
  }
}

const { hasOwnProperty: hasOwnKey } = Object.prototype;

export class MapBuilder extends ListBuilder {
  private readonly excludedKeys: ReadonlyMap<string, unknown> | undefined;

  /** The keys of `excludedKeys` are skipped: they are the named fields of a struct with rest fields. */
  constructor(
    context: BuilderContext,
    capacity: number,
    keys: ArrayBuilder,
    values: ArrayBuilder,
    excludedKeys?: ReadonlyMap<string, unknown>,
  ) {
    super(context, capacity, new TupleBuilder([keys, values]));
    this.excludedKeys = excludedKeys;
  }

  override push(value: unknown): void {
    if (!isKeyed(value)) throw createTypeMismatch('a plain object', value);
    const entries = this.items as TupleBuilder;
    const [keys, values] = entries.fields;
    const { excludedKeys } = this;
    for (const key in value) {
      if (!hasOwnKey.call(value, key) || excludedKeys?.has(key)) continue;
      const item = value[key];
      if (item === undefined) continue;
      try {
        this.context.addBytes(entries.fixedBytes);
        keys.push(key);
        values.push(item);
      } catch (thrown) {
        throw addPathSegment(key, thrown);
      }
      entries.length++;
    }
    this.pushEnd(entries.length);
  }
}

export abstract class FieldsBuilder extends ArrayBuilder {
  readonly fields: readonly ArrayBuilder[];

  /** Even a value with no fields counts for a byte, so that the canonical size bounds the number of values. */
  constructor(fields: readonly ArrayBuilder[]) {
    super(fields.reduce((sum, field) => sum + field.fixedBytes, 0) || 1);
    this.fields = fields;
  }

  protected findFailedFieldIndex(): number {
    return this.fields.findIndex((field) => field.length === this.length);
  }

  override truncate(length: number): void {
    this.length = length;
    for (const field of this.fields) field.truncate(length);
  }

  toCanonical(): CanonicalArray {
    return new CanonicalStructArray(
      this.length,
      this.fields.map((field) => field.toCanonical()),
    );
  }
}

export class TupleBuilder extends FieldsBuilder {
  push(value: unknown): void {
    const { fields } = this;
    if (!isList(value) || value.length !== fields.length)
      throw createTypeMismatch(`an Array of ${fields.length}`, value);
    try {
      for (let i = 0; i < fields.length; i++) fields[i].push(value[i]);
    } catch (thrown) {
      throw addPathSegment(this.findFailedFieldIndex(), thrown);
    }
    this.length++;
  }
}
