import { Span } from '../addon/span.ts';
import { EncodedArray, type FieldWriter, getFieldsByteLength, type SerializedField } from '../arrays/array.ts';

/** Up to this size, a loop is faster than a call to the addon. */
const SMALL_COPY_BYTES = 64;

/** Writes into an array whose capacity the caller has already checked. */
export class ByteWriter implements FieldWriter {
  readonly array: Uint8Array;
  byteOffset: number;

  constructor(array: Uint8Array, byteOffset: number) {
    this.array = array;
    this.byteOffset = byteOffset;
  }

  writeByte(value: number): void {
    this.array[this.byteOffset++] = value;
  }

  writeUint32(value: number): void {
    for (let shift = 0; shift < 32; shift += 8) this.writeByte(value >>> shift);
  }

  writeVarint(value: number): void {
    for (; value >= 128; value = Math.floor(value / 128)) this.writeByte((value & 127) | 128);
    this.writeByte(value);
  }

  /** V8 keeps a small array on its heap until a view or the addon asks for its buffer, which costs an allocation. */
  private copySmall(span: Span): void {
    const { array, byteOffset, byteLength } = span;
    if (array instanceof Uint8Array) for (let i = 0; i < byteLength; i++) this.writeByte(array[byteOffset + i]);
    else for (let i = 0; i < byteLength; i++) this.writeByte(span.view.getUint8(byteOffset + i));
  }

  writeField(field: SerializedField): void {
    if (typeof field === 'number') {
      this.writeVarint(field);
    } else if (field instanceof EncodedArray) {
      field.serialize(this);
    } else if (field instanceof Span && field.byteLength <= SMALL_COPY_BYTES) {
      this.copySmall(field);
    } else {
      field.writeTo(this.array, this.byteOffset);
      this.byteOffset += field.byteLength;
    }
  }
}

export function toBytes(fields: readonly SerializedField[]): Uint8Array {
  const writer = new ByteWriter(new Uint8Array(getFieldsByteLength(fields)), 0);
  for (const field of fields) writer.writeField(field);
  return writer.array;
}
