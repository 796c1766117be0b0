// Inference for the values of one class at one path: Sets, Maps, a kind of typed array, or a kind of Temporal value.
import type { TypedArray } from '../addon/memory-kernels.ts';
import { addPathSegment, createDetachedError, createRangeError } from '../types/conversion-error.ts';
import { isTypedArrayClass } from '../types/js-type.ts';
import { getElementType, isDetached, type NumberType } from '../types/numbers.ts';
import { getTemporalNanoseconds } from '../types/temporal.ts';
import { NANOSECONDS } from '../types/time.ts';
import { createList, type JsClass, type TemporalClass, type Type, t } from '../types/type.ts';

/** What a class shape needs of the shape of its items. */
interface ItemShape<Self> {
  addValue(value: unknown, depth: number): void;
  merge(other: Self): void;
  resolveType(): Type;
}

export class ClassShape<Shape extends ItemShape<Shape>> {
  readonly jsClass: JsClass;
  /** The items of a Set, or the keys and the values of a Map. */
  readonly children: Shape[];
  private minLength = Infinity;
  private maxLength = 0;
  /** Microseconds cover the whole range of Temporal, and nanoseconds only the years 1677 to 2262. */
  private exceedsNanosecondRange = false;
  private needsNanoseconds = false;

  constructor(jsClass: JsClass, createShape: () => Shape) {
    this.jsClass = jsClass;
    this.children = Array.from({ length: jsClass === 'Set' ? 1 : jsClass === 'Map' ? 2 : 0 }, createShape);
  }

  addValue(value: unknown, depth: number): void {
    const { jsClass } = this;
    if (isTypedArrayClass(jsClass)) this.addTypedArray(value as TypedArray);
    else if (this.children.length > 0) this.addItems(value as Iterable<unknown>, depth);
    else this.addTemporal(value, getTemporalNanoseconds(value, jsClass as TemporalClass));
  }

  private addTemporal(value: unknown, nanoseconds: bigint): void {
    if (this.jsClass === 'PlainDate') return;
    this.exceedsNanosecondRange ||= BigInt.asIntN(64, nanoseconds) !== nanoseconds;
    this.needsNanoseconds ||= nanoseconds % NANOSECONDS.us !== 0n;
    if (this.exceedsNanosecondRange && this.needsNanoseconds)
      throw createRangeError(value, '64 bits of a unit that is exact for it and the earlier rows');
  }

  private addTypedArray(array: TypedArray): void {
    if (array.length === 0 && isDetached(array)) throw createDetachedError();
    this.minLength = Math.min(this.minLength, array.length);
    this.maxLength = Math.max(this.maxLength, array.length);
  }

  private addItems(items: Iterable<unknown>, depth: number): void {
    const [first, second] = this.children;
    let index = 0;
    try {
      for (const item of items) {
        first.addValue(second ? (item as unknown[])[0] : item, depth);
        second?.addValue((item as unknown[])[1], depth);
        index++;
      }
    } catch (thrown) {
      throw addPathSegment(index, thrown);
    }
  }

  merge(other: ClassShape<Shape>): void {
    for (const [index, child] of this.children.entries()) child.merge(other.children[index]);
    this.minLength = Math.min(this.minLength, other.minLength);
    this.maxLength = Math.max(this.maxLength, other.maxLength);
    this.exceedsNanosecondRange ||= other.exceedsNanosecondRange;
    this.needsNanoseconds ||= other.needsNanoseconds;
  }

  resolveType(): Type {
    const { jsClass, minLength, maxLength } = this;
    const [first, second] = this.children.map((child) => child.resolveType());
    const unit = this.exceedsNanosecondRange ? 'us' : 'ns';
    switch (jsClass) {
      case 'Set':
        return t.set(first);
      case 'Map':
        return t.entries(first, second);
      case 'Instant':
        return t.instant(unit);
      case 'PlainDate':
        return t.plainDate;
      case 'PlainTime':
        return t.plainTime;
      case 'PlainDateTime':
        return t.plainDateTime(unit);
      case 'ZonedDateTime':
        return t.zonedDateTime(unit);
      default: {
        const size = minLength === maxLength && maxLength > 0 ? maxLength : undefined;
        return createList(getElementType(jsClass) as NumberType, size, jsClass);
      }
    }
  }
}
