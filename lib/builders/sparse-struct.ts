// A struct whose fields are mostly optional. Each row costs time only for the keys that it has.

import { mayBeProxy } from '#platform';
import { BooleanArray, type CanonicalArray, CanonicalOptionsArray } from '../arrays/canonical.ts';
import { allocateBitmap, fillBits } from '../types/bitmaps.ts';
import { addPathSegment } from '../types/conversion-error.ts';
import { numberTypes } from '../types/numbers.ts';
import { getFieldIndices, type StructType } from '../types/type.ts';
import { type ArrayBuilder, type BuilderContext, TypedArrayBuilder } from './array-builder.ts';
import { FieldsBuilder } from './containers.ts';
import { checkStructRow, hasRestEntries, type Row } from './struct.ts';
import { rejectUnknownKey } from './tagged.ts';

const MIN_OPTIONAL_FIELDS = 8;

const { hasOwnProperty: hasOwnKey } = Object.prototype;

export function isSparseStruct({ types }: StructType): boolean {
  if (types.length < MIN_OPTIONAL_FIELDS) return false;
  const optionalCount = types.reduce((count, { kind }) => count + Number(kind === 'optional'), 0);
  return optionalCount >= MIN_OPTIONAL_FIELDS && 2 * optionalCount > types.length + 1;
}

/** An optional field, as the indices of the rows that have it. Its struct sets `length` before it pushes a value. */
export class SparseFieldBuilder extends TypedArrayBuilder<Int32Array> {
  private readonly values: ArrayBuilder;

  constructor(context: BuilderContext, capacity: number, values: ArrayBuilder) {
    super(context, numberTypes.i32, capacity, 1);
    this.values = values;
  }

  push(value: unknown): void {
    const { values } = this;
    const valueIndex = values.length;
    this.context.byteLength += values.fixedBytes;
    values.push(value);
    if (valueIndex === this.array.length) this.grow(0);
    this.array[valueIndex] = this.length;
  }

  override truncate(length: number): void {
    let keptCount = length > 0 ? this.values.length : 0;
    while (keptCount > 0 && this.array[keptCount - 1] >= length) keptCount--;
    this.values.truncate(keptCount);
  }

  toCanonical(): CanonicalArray {
    const { array: rows, length, values } = this;
    const bits = allocateBitmap(length, this.context.allocate);
    const bytes = bits.array as Uint8Array;
    fillBits(bits, length, false);
    for (let i = 0; i < values.length; i++) bytes[bits.byteOffset + (rows[i] >>> 3)] |= 1 << (rows[i] & 7);
    return new CanonicalOptionsArray(new BooleanArray(length, bits), values.toCanonical());
  }
}

/** The builder of each optional field is a SparseFieldBuilder. */
export class SparseStructBuilder extends FieldsBuilder {
  private readonly context: BuilderContext;
  private readonly type: StructType;
  private readonly fieldIndices: ReadonlyMap<string, number>;
  private readonly requiredIndices: readonly number[];

  constructor(context: BuilderContext, fields: readonly ArrayBuilder[], type: StructType) {
    super(fields);
    this.context = context;
    this.type = type;
    this.fieldIndices = getFieldIndices(type);
    this.requiredIndices = [...fields.keys()].filter((index) => !(fields[index] instanceof SparseFieldBuilder));
  }

  push(value: unknown): void {
    const row = checkStructRow(this.context, value);
    const { fields, length } = this;
    const areAllFields = this.context.allowsConversion ? this.pushDeclaredKeys(row) : this.pushEnumerableKeys(row);
    if (!areAllFields) this.pushOtherKeys(row);
    for (const index of this.requiredIndices) if (fields[index].length === length) this.pushMissingField(index);
    this.length++;
  }

  override toCanonical(): CanonicalArray {
    for (const field of this.fields) field.length = this.length;
    return super.toCanonical();
  }

  /** Returns whether every key is a field. In a `for in` loop, V8 reads a property quickly whatever the object's shape. */
  private pushEnumerableKeys(row: Row): boolean {
    let areAllFields = true;
    for (const key in row) if (hasOwnKey.call(row, key) && !this.pushField(key, row[key])) areAllFields = false;
    return areAllFields;
  }

  /** A declared field may also be a property that is not enumerable, a getter of a class, or the result of a Proxy's trap. */
  private pushDeclaredKeys(row: Row): boolean {
    const keys = Object.getOwnPropertyNames(row);
    if (Object.getPrototypeOf(row) !== Object.prototype || mayBeProxy(row)) {
      for (const name of this.fieldIndices.keys())
        if (!Object.hasOwn(row, name) && !(name in Object.prototype)) keys.push(name);
    }
    let areAllFields = true;
    for (const key of keys) if (!this.fieldIndices.has(key) || !this.pushField(key, row[key])) areAllFields = false;
    return areAllFields;
  }

  /** Returns false if there is no such field. */
  private pushField(name: string, value: unknown): boolean {
    const index = this.fieldIndices.get(name);
    if (index === undefined || value === undefined) return index !== undefined;
    const field = this.fields[index];
    field.length = this.length;
    try {
      field.push(value);
    } catch (thrown) {
      throw addPathSegment(name, thrown);
    }
    return true;
  }

  /** It throws, unless the field is optional under repeats or lookbacks. */
  private pushMissingField(index: number): void {
    try {
      this.fields[index].push(undefined);
    } catch (thrown) {
      throw addPathSegment(this.type.names[index], thrown);
    }
  }

  private pushOtherKeys(row: Row): void {
    const { type, fields } = this;
    if (!type.rest) {
      for (const key of Object.keys(row)) if (!this.fieldIndices.has(key)) rejectUnknownKey(row, key);
    } else if (hasRestEntries(this.fieldIndices, row)) {
      fields[fields.length - 1].length = this.length;
      fields[fields.length - 1].push(row);
    }
  }
}
