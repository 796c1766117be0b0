// Gives an array its own memory, by passing its serialized fields back to its encoding's `parse`.

import { allocateSpan } from '../addon/allocate.ts';
import type { ByteWidth, Span } from '../addon/span.ts';
import type { EncodedArray, LazyBuffer, SerializedField } from '../arrays/array.ts';
import type { PhysicalArray, PhysicalEncoding } from '../arrays/physical-array.ts';
import type { NullableType, Type } from '../types/type.ts';
import type { Reference, ReferenceReader } from './cross-column/reference.ts';
import type { FieldReader, LogicalArray, LogicalEncoding } from './logical-array.ts';
import { createNumericArray, NumericArray } from './numeric.ts';

class FieldCopier implements FieldReader, ReferenceReader {
  private readonly fields: readonly SerializedField[];
  private nextIndex = 0;

  constructor(array: EncodedArray) {
    this.fields = array.serializedFields;
  }

  readNumber(): number {
    return this.fields[this.nextIndex++] as number;
  }

  readBuffer(byteWidth: ByteWidth, length: number): Span {
    const copy = allocateSpan(byteWidth, length);
    (this.fields[this.nextIndex++] as LazyBuffer).writeTo(copy.array, copy.byteOffset);
    return copy;
  }

  /** The referenced field is shared, not copied. */
  readReference(): Reference {
    return this.fields[this.nextIndex++] as Reference;
  }

  readPresentValues(type: Type): LogicalArray {
    return this.readArray('', type);
  }

  readDeferred<T>(_fieldName: string, parse: (reader: FieldCopier) => T): () => T {
    this.nextIndex++;
    const parsed = parse(this);
    return () => parsed;
  }

  readPhysicalArray(): PhysicalArray {
    return copyPhysicalArray(this.fields[this.nextIndex++] as PhysicalArray);
  }

  readArray(_name: string, type: Type): LogicalArray {
    return copyArray(this.fields[this.nextIndex++] as LogicalArray, type);
  }
}

export const copyPhysicalArray = (array: PhysicalArray): PhysicalArray =>
  (array.encoding as PhysicalEncoding).parse(new FieldCopier(array), array.byteWidth, array.length);

/** The result of a scheme borrows scratch memory and its input. This copy borrows nothing. */
export function copyArray(array: LogicalArray, type: Type): LogicalArray {
  if (array instanceof NumericArray) return createNumericArray(array.type, copyPhysicalArray(array.physical));
  const copy = (array.encoding as LogicalEncoding).parse(new FieldCopier(array), type, array.length);
  return copy ?? copyArray(array, (type as NullableType).inner);
}
