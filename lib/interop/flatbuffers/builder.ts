// Builds FlatBuffers back to front. The `flatbuffers` package takes longer for a column's metadata than copying its
// data does.
import { encodeUtf8, getUtf8ByteLength } from '#platform';
import { type ByteWidth, Span } from '../../addon/span.ts';

/** The field type of an offset to a table, vector or string that was added earlier. */
export const REF = 0;

/** The byte width of an integer field, or REF. */
export type FieldType = ByteWidth | typeof REF;

/** The type of each field of a table, by slot. */
export type TableSchema = readonly FieldType[];

/** Stores a zero in a field of up to four bytes, whose default is another value. */
export const EXPLICIT_ZERO = 2 ** 32;

const SLAB_BYTES = 16 << 10;
const ALIGNMENT = 8;

/** Each `add` method returns the object's distance from the end of its FlatBuffer, which is never 0. */
class Builder {
  /** Zeroed and never reused, so padding needs no writes and finished FlatBuffers stay valid. */
  private slab = Span.of(new Uint8Array(0));
  private view = this.slab.view;
  private end = 0;
  private size = 0;
  /** The vtables of the current FlatBuffer, keyed by the byte widths of the present fields. */
  private readonly vtables = new Map<number, number>();

  /** Builds a FlatBuffer whose root is the table that `addRoot` returns. Not reentrant. */
  build(addRoot: () => number): Span {
    this.end -= this.size;
    this.size = 0;
    this.vtables.clear();
    const root = addRoot();
    const byteOffset = this.reserve(4, ALIGNMENT);
    this.write(byteOffset, REF, root);
    return this.slab.slice(byteOffset, this.end);
  }

  /** Prepends `byteLength` bytes, and returns their offset in the slab. */
  private reserve(byteLength: number, alignment: number): number {
    const size = (this.size + byteLength + alignment - 1) & -alignment;
    if (size > this.end) this.grow(Math.max(SLAB_BYTES, 2 * size));
    this.size = size;
    return this.end - size;
  }

  private grow(capacity: number): void {
    const array = new Uint8Array(capacity);
    this.slab.slice(this.end - this.size, this.end).writeTo(array, capacity - this.size);
    this.slab = Span.of(array);
    this.view = this.slab.view;
    this.end = capacity;
  }

  private write(byteOffset: number, type: FieldType, value: number): void {
    const { view } = this;
    if (type === 1) view.setUint8(byteOffset, value);
    else if (type === 2) view.setUint16(byteOffset, value, true);
    else view.setUint32(byteOffset, type === REF ? this.end - byteOffset - value : value, true);
    if (type === 8) view.setUint32(byteOffset + 4, Math.floor(value / 2 ** 32), true);
  }

  /** Takes at most seven fields. A field whose value is zero is omitted. */
  addTable(schema: TableSchema, ...values: number[]): number {
    let widths = 0;
    let byteLength = 4;
    let alignment = 4;
    for (let slot = 0; slot < values.length; slot++) {
      if (!values[slot]) continue;
      const byteWidth = schema[slot] || 4;
      widths |= byteWidth << (4 * slot);
      byteLength = ((byteLength + byteWidth - 1) & -byteWidth) + byteWidth;
      alignment = Math.max(alignment, byteWidth);
    }
    const vtable = this.vtables.get(widths) ?? this.addVtable(widths, values.length, byteLength);
    const start = this.reserve(byteLength, alignment);
    this.view.setInt32(start, vtable - this.size, true);
    for (let slot = 0; slot < values.length; slot++) {
      if (!values[slot]) continue;
      this.write(start + this.view.getUint16(this.end - vtable + 4 + 2 * slot, true), schema[slot], values[slot]);
    }
    return this.size;
  }

  /** `widths` has four bits for each slot. */
  private addVtable(widths: number, slotCount: number, tableByteLength: number): number {
    const start = this.reserve(4 + 2 * slotCount, 2);
    this.write(start, 2, 4 + 2 * slotCount);
    this.write(start + 2, 2, tableByteLength);
    for (let slot = 0, next = 4; slot < slotCount; slot++) {
      const byteWidth = (widths >>> (4 * slot)) & 15;
      if (byteWidth === 0) continue;
      next = ((next + byteWidth - 1) & -byteWidth) + byteWidth;
      this.write(start + 4 + 2 * slot, 2, next - byteWidth);
    }
    this.vtables.set(widths, this.size);
    return this.size;
  }

  /** A vector of integers or offsets, or of structs that have `perItem` integers each. */
  addVector(type: FieldType, values: ArrayLike<number>, perItem = 1): number {
    const byteWidth = type || 4;
    const start = this.reserve(byteWidth * values.length, perItem > 1 || byteWidth > 4 ? ALIGNMENT : 4);
    for (let i = 0; i < values.length; i++) this.write(start + byteWidth * i, type, values[i]);
    this.write(this.reserve(4, 4), 4, values.length / perItem);
    return this.size;
  }

  addString(text: string): number {
    if (getUtf8ByteLength(text) > text.length) return this.addStringBytes(encodeUtf8(text));
    const start = this.reserveString(text.length);
    for (let i = 0; i < text.length; i++) this.view.setUint8(start + i, text.charCodeAt(i));
    return this.size;
  }

  addStringBytes(bytes: Uint8Array): number {
    const start = this.reserveString(bytes.length);
    (this.slab.array as Uint8Array).set(bytes, start);
    return this.size;
  }

  /** Returns the offset of the contents. A string ends with a zero byte, which its length excludes. */
  private reserveString(byteLength: number): number {
    const start = this.reserve(4 + byteLength + 1, 4);
    this.write(start, 4, byteLength);
    return start + 4;
  }
}

export const builder = new Builder();
