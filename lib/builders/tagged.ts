import { formatValue } from '#platform';
import {
  type CanonicalArray,
  CanonicalMaskedArray,
  CanonicalOptionsArray,
  CanonicalVariantsArray,
} from '../arrays/canonical.ts';
import { addPathSegment, ConversionError, createTypeMismatch } from '../types/conversion-error.ts';
import { getJsTypeOfType, getJsTypeOfValue, isKeyed, isTypedArrayClass, JsType } from '../types/js-type.ts';
import type { EnumType, UnionType } from '../types/type.ts';
import { getValueType } from '../types/type-parts.ts';
import { type ArrayBuilder, type BuilderContext, ByteBuilder } from './array-builder.ts';
import type { SlotBuilder } from './scalars.ts';

export class MaskedBuilder extends ByteBuilder {
  readonly slots: SlotBuilder;

  constructor(context: BuilderContext, capacity: number, slots: SlotBuilder) {
    super(context, capacity, slots.fixedBytes);
    this.slots = slots;
  }

  push(value: unknown): void {
    if (value === null) this.slots.pushNullSlot();
    else this.slots.push(value);
    this.pushByte(value === null ? 0 : 1);
  }

  override pushAll(values: ArrayLike<unknown>, start: number, end: number): void {
    for (let i = start; i < end; i++) this.push(values[i]);
  }

  override truncate(length: number): void {
    this.length = length;
    this.slots.truncate(length);
  }

  toCanonical(): CanonicalArray {
    return new CanonicalMaskedArray(this.toBitmap(), this.slots.toCanonical());
  }
}

export class OptionsBuilder extends ByteBuilder {
  private readonly missingValue: null | undefined;
  private readonly values: ArrayBuilder;

  constructor(context: BuilderContext, capacity: number, missingValue: null | undefined, values: ArrayBuilder) {
    super(context, capacity);
    this.missingValue = missingValue;
    this.values = values;
  }

  push(value: unknown): void {
    if (value !== this.missingValue) {
      this.context.byteLength += this.values.fixedBytes;
      this.values.push(value);
    }
    this.pushByte(value === this.missingValue ? 0 : 1);
  }

  override truncate(length: number): void {
    if (length === 0) this.length = 0;
    let keptCount = length > 0 ? this.values.length : 0;
    while (this.length > length) keptCount -= this.array[--this.length];
    this.values.truncate(keptCount);
  }

  toCanonical(): CanonicalArray {
    return new CanonicalOptionsArray(this.toBitmap(), this.values.toCanonical());
  }
}

abstract class VariantsBuilder extends ByteBuilder {
  private readonly variants: readonly ArrayBuilder[];

  constructor(context: BuilderContext, capacity: number, variants: readonly ArrayBuilder[]) {
    super(context, capacity);
    this.variants = variants;
  }

  protected pushVariant(tag: number, value: unknown): void {
    const variant = this.variants[tag];
    this.context.byteLength += variant.fixedBytes;
    variant.push(value);
    this.pushByte(tag);
  }

  override truncate(length: number): void {
    const keptCounts = this.variants.map((variant) => variant.length);
    while (this.length > length) keptCounts[this.array[--this.length]]--;
    for (const [tag, variant] of this.variants.entries()) variant.truncate(keptCounts[tag]);
  }

  toCanonical(): CanonicalArray {
    const variants = this.variants.map((variant) => variant.toCanonical());
    return new CanonicalVariantsArray(this.toSpan(), variants);
  }
}

export class EnumBuilder extends VariantsBuilder {
  private readonly tags: Map<unknown, number>;

  constructor(context: BuilderContext, capacity: number, variants: readonly ArrayBuilder[], type: EnumType) {
    super(context, capacity, variants);
    this.tags = new Map(type.names.map((name, tag) => [name, tag]));
  }

  push(value: unknown): void {
    if (!isKeyed(value)) throw createTypeMismatch('{ tag, value }', value);
    const tag = this.tags.get(value.tag);
    if (tag === undefined)
      throw addPathSegment('tag', createTypeMismatch(`one of ${formatValue([...this.tags.keys()])}`, value.tag));
    for (const key in value) {
      if (key !== 'tag' && key !== 'value') rejectUnknownKey(value, key);
    }
    try {
      this.pushVariant(tag, value.value);
    } catch (thrown) {
      throw addPathSegment('value', thrown);
    }
  }
}

/** To drop a value that the type has no field for would lose it. */
export function rejectUnknownKey(object: Record<string, unknown>, key: string): void {
  if (Object.hasOwn(object, key) && object[key] !== undefined)
    throw addPathSegment(key, new ConversionError('the type has no such field'));
}

export class UnionBuilder extends VariantsBuilder {
  /** The JS type of each member. */
  private readonly jsTypes: (JsType | undefined)[];
  private readonly type: UnionType;

  constructor(context: BuilderContext, capacity: number, variants: readonly ArrayBuilder[], type: UnionType) {
    super(context, capacity, variants);
    this.type = type;
    this.jsTypes = type.types.map(getJsTypeOfType);
  }

  push(value: unknown): void {
    const { jsTypes } = this;
    const jsType = getJsTypeOfValue(value);
    let tag = 0;
    while (tag < jsTypes.length && jsTypes[tag] !== jsType) tag++;
    if (tag === jsTypes.length) tag = this.context.allowsConversion ? this.findConvertingMember(jsType) : -1;
    if (tag < 0) throw createTypeMismatch(this.type.name, value);
    this.pushVariant(tag, value);
  }

  /** A timestamp takes a Date, and a list a typed array. Returns -1 if there is no such member. */
  private findConvertingMember(jsType: JsType | undefined): number {
    if (jsType === JsType.date) return this.type.types.findIndex((member) => getValueType(member).kind === 'timestamp');
    return isTypedArrayClass(jsType) ? this.jsTypes.indexOf(JsType.array) : -1;
  }
}
